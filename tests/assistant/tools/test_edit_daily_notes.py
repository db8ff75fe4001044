import json
from datetime import date

import pytest

OBSIDIAN = {
    ".obsidian/daily-notes.json": json.dumps({"folder": "Daily", "format": "YYYY/MMMM/DD ddd", "template": "T/Day"}),
    "T/Day.md": "# {{date:dddd, D MMMM}}\n\n[[{{yesterday}}]] <% tp.file.title %>\n\n## Log\n\n## Tasks\n",
}


def test_a_new_day_starts_from_obsidians_pattern_and_template(desk):
    desk.has(OBSIDIAN)
    desk.do("append_to_note", path="2026-03-04", heading="Log", text="- Met Ana")
    assert desk.text("Daily/2026/March/04 Wed.md") == (
        "# Wednesday, 4 March\n\n[[03 Tue]] 04 Wed\n\n## Log\n\n- Met Ana\n\n## Tasks\n"
    )


def test_a_day_that_has_a_note_is_added_to(desk):
    desk.has(OBSIDIAN | {"Daily/2026/March/04 Wed.md": "- one\n"})
    desk.do("append_to_note", path="2026-03-04", text="- two")
    assert desk.text("Daily/2026/March/04 Wed.md") == "- one\n- two\n"


def test_the_path_of_a_day_without_a_note_starts_one_too(desk):
    desk.has(OBSIDIAN)
    desk.do("append_to_note", path="Daily/2026/March/04 Wed.md", text="- x")
    assert desk.text("Daily/2026/March/04 Wed.md").startswith("# Wednesday")


def test_an_excluded_template_is_not_used(desk):
    desk.has(OBSIDIAN)
    desk.app.notes.exclude("T/")
    desk.do("append_to_note", path="2026-03-04", text="- x")
    assert desk.text("Daily/2026/March/04 Wed.md") == "- x\n"


def test_logseq_keeps_its_days_in_journals(desk):
    desk.has({"logseq/config.edn": '{;; :journals-directory "no"\n :preferred-format :org}'})
    assert desk.propose("append_to_note", path="today", text="* x").path == f"journals/{date.today():%Y_%m_%d}.org"


def test_without_settings_the_notes_themselves_show_the_pattern(desk):
    meetings = {f"Meetings/2026-02-0{day} Standup.md": "x" for day in range(1, 6)}
    desk.has(meetings | {"Diary/2026/2026-02-02.md": "x", "Templates/Daily.md": "# {{title}}\n"})
    desk.do("append_to_note", path="2027-01-05", text="Snow.")
    assert desk.text("Diary/2027/2027-01-05.md") == "# 2027-01-05\nSnow.\n"


def test_with_nothing_to_go_by_no_place_is_guessed(desk):
    desk.has({"a.md": "x"})
    assert "no daily notes to go by" in desk.refusal("append_to_note", path="today", text="x")


GERMAN = {".obsidian/daily-notes.json": json.dumps({"format": "YYYY/MM-MMMM/YYYY-MM-DD dddd", "template": "Day"})}


@pytest.mark.parametrize("path", ["2026-03-04", "2026/03-March/2026-03-04 Wednesday.md"])
def test_a_day_that_has_a_note_in_another_language_gets_no_second(desk, path):
    desk.has(GERMAN | {"2026/03-März/2026-03-04 Mittwoch.md": "- Markt\n"})
    assert (
        desk.propose("append_to_note", path=path, text="- Chor").summary == "edit 2026/03-März/2026-03-04 Mittwoch.md"
    )


@pytest.mark.parametrize("settings", [GERMAN, {}])
@pytest.mark.parametrize(
    ("earlier", "new"),
    [
        ("2026/05-Mai/2026-05-05 Dienstag.md", "2026/10-Oktober/2026-10-01 Donnerstag.md"),
        ("2026/03-mars/2026-03-03 mardi.md", "2026/10-octobre/2026-10-01 jeudi.md"),
    ],
)
def test_a_new_day_is_named_in_the_language_of_the_others(desk, settings, earlier, new):
    desk.has(settings | {earlier: "x"})
    assert desk.propose("append_to_note", path="2026-10-01", text="y").path == new


def test_where_names_have_no_words_the_other_days_texts_show_the_language(desk):
    settings = {".obsidian/daily-notes.json": '{"template": "Day"}', "Day.md": "# {{date:dddd, LL}}\n"}
    desk.has(settings | {"2026-03-03.md": "# Dienstag, 3. März 2026\nChor\n"})
    desk.do("append_to_note", path="2026-03-04", text="Markt")
    assert desk.text("2026-03-04.md").startswith("# Mittwoch, 4. März 2026\n")


@pytest.mark.parametrize(
    ("template", "filled"),
    [
        ("{{date:LL}} {{date:dd E}} {{date}} {{date-1w:L}}", "March 4, 2026 We 3 04.03.2026 02/25/2026"),
        ('[[<% tp.date.now("YYYY-MM-DD", -1, tp.file.title, "YYYY-MM-DD") %>]]', "[[2026-03-03]]"),
        ("<% tp.date.now('MMMM', 'P-1M') %> <% tp.date.tomorrow() %>", "February 2026-03-05"),
        ('<% tp.date.weekday("ddd D", 1, tp.file.title, "YYYY-MM-DD") %>', "Mon 2"),
        ("<% moment(tp.file.title, 'YYYY-MM-DD').subtract(1, 'years').format('LL') %>", "March 4, 2025"),
        ("{{date+1M:MMM}} {{date+0m:MMM}} <% moment().add(0, 'h').add(1, 'M').format('MMM') %>", "Apr Mar Apr"),
        ("a\n<%- tp.file.title -%>\nb <%_ tp.file.cursor(1) _%> c", "a2026-03-04bc"),
        ('<%* tR += "x" %> <% tp.web.daily_quote() %> <% moment().startOf("week").format("L") %>', None),
    ],
)
def test_a_templates_variables_are_filled_in_and_nothing_is_run(desk, template, filled):
    settings = {
        ".obsidian/daily-notes.json": '{"template": "Day"}',
        ".obsidian/templates.json": '{"dateFormat": "DD.MM.YYYY"}',
    }
    desk.has(settings | {"Day.md": f"{template}\n\n## Log\n"})
    desk.do("append_to_note", path="2026-03-04", text="- x")
    assert desk.text("2026-03-04.md") == f"{filled or template}\n\n## Log\n\n- x\n"


def test_templaters_template_for_the_folder_is_used(desk):
    templater = {"trigger_on_file_creation": True, "folder_templates": [{"folder": "Days", "template": "T/Day.md"}]}
    desk.has(
        {".obsidian/plugins/templater-obsidian/data.json": json.dumps(templater), "T/Day.md": "# <% tp.file.title %>"}
    )
    desk.has({".obsidian/daily-notes.json": '{"folder": "Days/New"}'})
    desk.do("append_to_note", path="2026-03-04", text="x")
    assert desk.text("Days/New/2026-03-04.md") == "# 2026-03-04\nx"


def test_logseqs_template_for_journals_is_used(desk):
    page = "- Day\n  template:: day\n  template-including-parent:: false\n"
    page += "\t- After <% yesterday %>\n\t\t- TODO Plan\n- Other"
    desk.has({"logseq/config.edn": '{:default-templates\n {:journals "day"}}', "pages/Templates.md": page})
    desk.do("append_to_note", path="2026-03-04", text="- x")
    assert desk.text("journals/2026_03_04.md") == "- After [[Mar 3rd, 2026]]\n\t- TODO Plan\n- x\n"


@pytest.mark.parametrize("gap", ["\n", "\n\n"])
def test_additions_go_above_the_embed_that_closes_the_template(desk, gap):
    desk.has(
        {".obsidian/daily-notes.json": '{"template": "Day"}', "Day.md": f"## Notes{gap}![[Day.base#{{{{date}}}}]]"}
    )
    change = desk.do("append_to_note", path="2026-03-04", text="- one")
    assert change.removed == 0
    desk.do("append_to_note", path="2026-03-04", text="- two\n\n![[photo.png]]")
    desk.do("append_to_note", path="2026-03-04.md", text="Three.")
    assert (
        desk.text("2026-03-04.md")
        == f"## Notes{gap}- one\n- two\n\n![[photo.png]]\n\nThree.\n\n![[Day.base#2026-03-04]]"
    )


@pytest.mark.parametrize("files", [OBSIDIAN, {".obsidian/daily-notes.json": "{}"}])
def test_entries_from_two_conversations_go_into_a_day_that_neither_found(desk, files):
    desk.has(files)
    first = desk.propose("append_to_note", path="today", text="- one")
    desk.next_turn("another conversation")
    second = desk.propose("append_to_note", path="today", text="- two")
    assert desk.app.changes.apply_all({first.id: (), second.id: ()}) == {}
    assert desk.text(first.path).endswith("- one\n- two\n")


def test_a_day_that_the_note_app_has_made_empty_meanwhile_is_filled(desk):
    desk.has(OBSIDIAN)
    change = desk.propose("append_to_note", path="2026-03-04", text="- one")
    desk.has({change.path: ""})
    desk.app.changes.apply(change.id)
    assert desk.text(change.path).startswith("# Wednesday")


def test_today_can_be_read_and_a_note_named_so_is_still_its_own(desk):
    desk.has(OBSIDIAN | {"Today.md": "A list"})
    desk.propose("append_to_note", path="today", text="- one")
    assert "- one" in desk.use("read_note", path="today").remark
    assert desk.propose("append_to_note", path="Today", text="more").path == "Today.md"
