"""A vault's own settings say which notes are days and which are templates."""

import json
import threading

import pytest

from notes_app.core.hits import NO_FILTERS, Filters
from notes_app.notes.folder import Folder
from notes_app.notes.watcher import watch
from tests.support.apps import parts, paths, recall
from tests.support.files import write
from tests.support.system import wait_until

DAY_FIRST = json.dumps({"folder": "Daily", "format": "DD-MM-YYYY"})
PERIODIC = ".obsidian/plugins/periodic-notes/data.json"
TEMPLATE = "---\ntags: [trip]\ndate: 2020-01-01\n---\n- [ ] Pack the passport\n"


def days(desk):
    return {file.path: file.day for file in desk.app.searches.files(NO_FILTERS) if not file.problem}


def tasks(desk):
    return {task.text: task.due for task in desk.app.searches.tasks(NO_FILTERS, "open")}


@pytest.mark.parametrize(
    ("settings", "path"),
    [
        ({".obsidian/daily-notes.json": DAY_FIRST}, "Daily/03-11-2025.md"),
        ({".obsidian/daily-notes.json": DAY_FIRST}, "Archive/03-11-2025 Market day.md"),
        ({"Vault/.obsidian/daily-notes.json": "\ufeff" + DAY_FIRST}, "Vault/Daily/03-11-2025.md"),
        ({".obsidian/daily-notes.json": '{"format": "YYYY/MMMM/DD"}'}, "2025/listopad/03.md"),
        ({".obsidian/daily-notes.json": '{"format": "YYYY-DD-MM"}'}, "2025-03-11.md"),
        ({PERIODIC: '{"daily": {"enabled": true, "format": "MM.DD.YY"}}'}, "11.03.25.md"),
        ({PERIODIC: '{"calendarSets": [{"day": {"enabled": true, "format": "YYMMDD"}}]}'}, "251103.md"),
        ({"logseq/config.edn": '{:journal/file-name-format "dd_MM_yyyy"}'}, "journals/03_11_2025.md"),
    ],
)
def test_a_days_name_is_read_by_the_settings(desk, settings, path):
    desk.has(settings | {path: "- Pruned the medlar.\n"})
    assert days(desk) == {path: "2025-11-03"}
    assert desk.use("read_note", path=path).use.hits[0].time == "2025-11-03"


def test_the_settings_of_a_vault_around_the_notes_folder_hold_too(desk):
    write(desk.folder, {".obsidian/daily-notes.json": DAY_FIRST, "Daily/03-11-2025.md": "x\n"})
    desk.app.folders.choose_folder(desk.folder / "Daily")
    desk.has({})
    assert days(desk) == {"03-11-2025.md": "2025-11-03"}
    assert desk.propose("append_to_note", path="2025-11-04", text="y").path == "04-11-2025.md"


def test_a_plug_in_that_is_switched_off_has_no_say(desk):
    off = {PERIODIC: '{"daily": {"enabled": true, "format": "MM-DD-YYYY"}}', ".obsidian/community-plugins.json": "[]"}
    desk.has(off | {".obsidian/daily-notes.json": DAY_FIRST, "Daily/03-11-2025.md": "x"})
    assert days(desk) == {"Daily/03-11-2025.md": "2025-11-03"}


@pytest.mark.parametrize("broken", ["{", "[]", '{"folder": 3, "format": ["x"], "template": {}}', '{"format": "[[("}'])
def test_broken_settings_cost_no_note(desk, broken):
    names = (".obsidian/daily-notes.json", ".obsidian/templates.json", PERIODIC)
    desk.has(dict.fromkeys(names, broken) | {"2025-11-03.md": "x"})
    assert days(desk) == {"2025-11-03.md": "2025-11-03"}


def test_a_change_to_the_settings_reaches_notes_that_have_not_changed_and_embeds_nothing(bare_app, index_of):
    index_of({"Daily/03-11-2025.md": "Pruned the medlar.", "Vorlagen/Reise.md": "- [ ] Pack"})
    folder = parts(bare_app).engine.folders.all().get("").root
    write(folder, {".obsidian/daily-notes.json": DAY_FIRST, ".obsidian/templates.json": '{"folder": "Vorlagen"}'})
    parts(bare_app).upkeep.scan_to_the_end()
    files = bare_app.searches.files(NO_FILTERS)
    assert [(file.day, file.is_template, file.waiting) for file in files] == [
        ("2025-11-03", False, False),
        ("", True, False),
    ]


def test_the_watcher_notices_a_change_to_the_settings(tmp_path):
    write(tmp_path, {".obsidian/app.json": "{}"})
    stop = threading.Event()
    changes = []
    watcher = threading.Thread(target=watch, args=(Folder(tmp_path), lambda: changes.append(1), stop))
    watcher.start()
    try:
        wait_until(lambda: changes)
        write(tmp_path, {".obsidian/templates.json": "{}"})
        wait_until(lambda: len(changes) > 1)
    finally:
        stop.set()
        watcher.join()


@pytest.mark.parametrize(
    "settings",
    [
        {".obsidian/templates.json": '{"folder": "/Meta/vorlagen/"}'},
        {".obsidian/plugins/templater-obsidian/data.json": '{"templates_folder": "Meta/Vorlagen"}'},
        {".obsidian/daily-notes.json": '{"template": "Meta/Vorlagen/Reise"}'},
        {PERIODIC: '{"weekly": {"enabled": true, "template": "Meta/Vorlagen/Reise.md"}}'},
    ],
)
def test_a_template_has_no_tasks_tags_or_date(desk, settings):
    desk.has(settings | {"Meta/Vorlagen/Reise.md": TEMPLATE, "Meta/Vorlagen 2.md": "#trip\n- [ ] Mow\n"})
    assert list(tasks(desk)) == ["Mow"]
    assert [file.path for file in desk.app.searches.files(Filters(tag="trip"))] == ["Meta/Vorlagen 2.md"]
    assert days(desk)["Meta/Vorlagen/Reise.md"] == ""
    assert "Reise.md (file modified" in (listed := desk.use("list_notes").remark)
    assert listed.count("a template") == 1


def test_a_folder_called_templates_holds_notes_if_the_settings_name_another(desk):
    desk.has({".obsidian/templates.json": '{"folder": "T"}', "Work/Templates/a.md": "- [ ] Redesign the invoice"})
    assert list(tasks(desk)) == ["Redesign the invoice"]


def test_a_template_block_of_logseq_holds_no_tasks(desk):
    desk.has({"pages/T.md": "- Day\n  template:: day\n\t- TODO Stretch\n- TODO Write a template for meetings\n"})
    assert list(tasks(desk)) == ["Write a template for meetings"]


def test_a_template_is_recalled_only_when_it_is_asked_for(bare_app, index_of):
    trip = "Pack the passport and the travel insurance papers for the trip.\n"
    index_of({".obsidian/templates.json": '{"folder": "T"}', "T/Trip.md": trip, "Oslo.md": f"Oslo. {trip}"})
    unasked = recall(bare_app, "Which papers do I pack for the trip?")
    assert paths(unasked.hits + unasked.further) == ["Oslo.md"]
    for question in ("Which papers does my trip template list?", "Summarise [[Trip]]", "@T which papers do I pack?"):
        assert "T/Trip.md" in paths(recall(bare_app, question).hits)


def test_the_dates_of_tasks_are_read_by_the_settings(desk):
    board = "- [ ] a @{03/11/2025}\n\n"
    board += '%% kanban:settings\n```\n{"kanban-plugin":"board","date-format":"MM/DD/YYYY"}\n```\n%%'
    desk.has({".obsidian/daily-notes.json": DAY_FIRST, "Board.md": board, "b.md": "- [ ] b @[[03-11-2025]]"})
    assert list(tasks(desk).values()) == ["2025-03-11", "2025-11-03"]


def test_logseq_links_to_a_day_by_its_title(desk):
    config = {"logseq/config.edn": '{:journal/page-title-format "dd-MM-yyyy"}'}
    desk.has(config | {"journals/2025_11_03.md": "- x", "pages/a.md": "- see [[03-11-2025]]"})
    assert "Links: journals/2025_11_03.md" in desk.use("read_note", path="pages/a.md").remark


def test_periodic_notes_have_the_dates_of_their_names_whenever_they_were_created(desk):
    formats = {"daily": "DD.MM.YYYY", "weekly": "gggg-[KW]ww", "monthly": "MM.YYYY"}
    settings = {period: {"enabled": True, "folder": "P", "format": each} for period, each in formats.items()}
    dated = {"P/03.03.2026.md": "2026-03-03", "P/2026-KW10.md": "2026-03-02", "P/03.2026.md": "2026-03"}
    desk.has({PERIODIC: json.dumps(settings)} | dict.fromkeys(dated, "---\ncreated: 2026-04-05 08:00\n---\nx"))
    assert days(desk) == dated
