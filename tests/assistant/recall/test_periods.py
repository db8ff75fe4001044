import os
from datetime import date, timedelta

import pytest

from notes_app.core.hits import Filters
from notes_app.core.period import within
from notes_app.core.progress import ignore
from notes_app.core.times import start_of
from notes_app.search.questions.understanding import period_named
from tests.support.apps import aside, paths, recall, tool
from tests.support.files import write
from tests.support.life import LAST_MONDAY, LAST_WEEK, LONG_AGO, TODAY, ago, daily, sent


def test_a_period_alone_brings_its_notes_in_order_and_nothing_else(shared_life):
    found = recall(shared_life, "what did I do last week")
    assert [next(line for line in LAST_WEEK if line in hit.text) for hit in found.hits] == LAST_WEEK
    assert f"{LAST_MONDAY} to {LAST_MONDAY + timedelta(6)}" in aside(found, "period")
    assert "## Tasks" not in sent(found.hits)


def test_words_that_match_nothing_do_not_hide_the_period(shared_life):
    assert all(line in sent(recall(shared_life, "give me the gist of last week").hits) for line in LAST_WEEK)


def test_a_period_narrows_a_subject(shared_life):
    assert "guest" in sent(recall(shared_life, "who did I have lunch with?").hits)
    assert paths(recall(shared_life, "who did I have lunch with last week?").hits) == [
        f"Daily/{LAST_MONDAY + timedelta(2)}.md"
    ]


def test_a_subject_that_the_period_lacks_is_found_outside_it(shared_life):
    assert "65 euro" in sent(recall(shared_life, "how much was the parking fine last week?").hits)


def test_search_understands_the_period_too(shared_life):
    assert [hit.time for hit in shared_life.search("lunch last week", scope="notes")] == [
        str(LAST_MONDAY + timedelta(2))
    ]


def test_a_day_alone_is_searched_for_as_a_word_too(shared_app):
    assert "quotes.md" in paths(shared_app.search("Friday"))


def test_dates_in_a_filter_overrule_those_in_the_words(shared_life):
    hits = shared_life.search(
        "lunch last week", scope="notes", filters=Filters(after=str(ago(21)), before=str(ago(21)))
    )
    assert {hit.time for hit in hits} == {str(ago(21))}


def test_the_latest_and_the_first_come_first(shared_life):
    assert "Swam 20 " in recall(shared_life, "when did I last swim at the lido?").hits[0].text
    assert "Swam 110 " in shared_life.search("first time at the lido")[0].text


def test_only_the_entry_of_that_day_comes_from_a_log(shared_life):
    (hit,) = recall(shared_life, f"what did I do on {LONG_AGO}?").hits
    assert (hit.path, hit.time, hit.lines) == ("Workshop.md", str(LONG_AGO), (3, 5))


def test_a_year_in_which_no_note_is_dated_is_an_ordinary_word(shared_life):
    found = recall(shared_life, "what is Winston's job in 1984?")
    assert (found.hits[0].path, aside(found, "period")) == ("Books/1984.md", "")


def test_a_files_time_is_never_given_as_a_notes_date(life, claude):
    (hit,) = life.search("parking fine", limit=1)
    assert (hit.to_json()["time"], hit.modified) == ("", str(LAST_MONDAY + timedelta(3)))
    assert "Car.md" not in paths(life.search("parking fine", filters=Filters(after=str(LAST_MONDAY))))
    life.ask("How much was the fine?")
    assert f"Car.md (line 1, undated, file modified {hit.modified})" in claude.last_sent()


def test_what_was_edited_today(life, tmp_path):
    write(tmp_path / "life", daily(ago(20), "Corrected."))
    life.refresh()
    found = recall(life, "what did I edit today")
    assert paths(found.hits) == [f"Daily/{ago(20)}.md"]
    assert f"modified {TODAY:%A} {TODAY}" in aside(found, "period")


def test_with_no_dated_note_the_modified_ones_come_and_are_called_that(bare_app, index_of):
    index_of({"Shed.md": "Felt for the roof."})
    found = recall(bare_app, "what did I do today?")
    assert paths(found.hits) == ["Shed.md"]
    assert "No note is dated then, but 1 undated file last modified then" in aside(found, "period")


def test_a_period_that_does_not_fit_is_sampled_from_end_to_end_and_says_so(bare_app, index_of):
    index_of({f"{ago(days)}.md": f"Day {days}. " + "Much happened. " * 40 for days in range(150)}, keywords_only=True)
    found = recall(bare_app, "the past 150 days")
    assert found.hits[0].time <= str(ago(145)) and found.hits[-1].time >= str(ago(5))
    assert "It has 150 dated notes or entries. Only part is sent" in aside(found, "period")


def test_two_days_of_a_year_of_daily_notes_are_those_two(bare_app, index_of):
    days = [date(2026, 1, 1) + timedelta(count) for count in range(365)]
    index_of({f"{day}.md": f"# {day}\n\nWalked {day.day} km, and compared prices." for day in days}, keywords_only=True)
    both = ["2026-03-03.md", "2026-09-09.md"]
    question = "Compare 2026-03-03 with 2026-09-09"
    assert paths(recall(bare_app, question).hits) == paths(bare_app.search(question)) == both
    assert sorted(paths(recall(bare_app, "how far had I walked on 3 March and 9 September 2026?").hits)) == both
    listed = tool(bare_app, "list_notes", period="2026-03-03 and 2026-09-09").use
    assert listed.summary == "Listed 2 notes, dated 2026-03-03 and 2026-09-09"


def test_edits_on_two_days_leave_out_the_day_between(bare_app, tmp_path):
    folder = write(tmp_path / "edited", {f"{days}.md": "Felt for the roof." for days in (1, 2, 3)})
    for days in (1, 2, 3):
        os.utime(folder / f"{days}.md", (start_of(ago(days)) + 3600,) * 2)
    bare_app.index(folder, keywords_only=True)
    assert paths(recall(bare_app, f"what did I edit on {ago(3)} and {ago(1)}").hits) == ["1.md", "3.md"]


def test_a_stored_question_keeps_the_gap_in_its_period(life, claude):
    filters = within(period_named(f"{ago(30)} and {ago(20)}", TODAY), Filters())
    turn = life.asking.ask("What did I do?", None, ignore, [], filters)
    assert life.conversations.turns(turn.conversation)[0].filters == filters


def test_a_template_gives_way_to_what_was_written(bare_app, index_of):
    habits = "## Habits\n- [ ] Stretch for ten minutes\n- [ ] Take the vitamins\n\n"
    query = "\n## Created\n```dataview\nLIST\n```\n"
    index_of({f"{ago(n)}.md": f"{habits}## Journal\nOn day {n} a thing happened to me.\n{query}" for n in range(6)})
    found = sent(recall(bare_app, "the past 7 days").hits)
    assert (found.count("a thing happened"), "vitamins" in found, "dataview" in found) == (6, False, False)


def test_a_month_without_notes_is_said_to_have_none(shared_life):
    assert "No note is dated then" in aside(recall(shared_life, f"what did I do in {ago(200):%B}?"), "period")


def test_the_latest_of_more_than_one_search_holds(bare_app, index_of):
    # The older entries match better, so the latest is not among the best hundred.
    index_of(
        {f"{ago(n)}.md": f"Rowed {n} km." + " Then a long bath." * (n < 30) for n in range(250)}, keywords_only=True
    )
    assert bare_app.search("the last time I rowed")[0].time == str(TODAY)


def test_a_follow_up_can_change_the_period_alone(life, claude):
    first = life.ask("who did I have lunch with last week?")
    assert "guest 30" in sent(life.ask(f"and on {ago(31)}?", first.conversation).recalled)
    assert "Swam 30" in sent(life.ask(f"what happened on {ago(30)}?", first.conversation).recalled)


@pytest.mark.parametrize(
    ("questions", "period"),
    [
        ("what did I do on 2025-09-13? | and the next day?", "Sunday 2025-09-14"),
        ("what did I do on 2025-09-13? | and the week before? | and the week before that?", "2025-08-25 to 2025-08-31"),
        ("what did I do in September 2025? | what about the 13th? | and on Thursday?", "Thursday 2025-09-11"),
        ("Was war im Oktober 2025? | und im März? | und der Monat davor?", "2025-02-01 to 2025-02-28"),
    ],
)
def test_a_follow_up_counts_from_the_period_before(bare_app, index_of, claude, questions, period):
    index_of({"2025-09-13.md": "A day."}, keywords_only=True)
    turn = None
    for question in questions.split(" | "):
        turn = bare_app.ask(question, turn and turn.conversation)
    assert f"was taken as {period}." in aside(turn, "period")


def test_a_question_about_earlier_conversations_brings_them(life, claude):
    life.ask("How much was the fine?")
    turns = [hit.text for hit in recall(life, "what did we talk about today?").hits if hit.kind == "turn"]
    assert turns == ["How much was the fine?", "All right."]


def test_a_subject_that_nothing_matches_gets_no_sample_of_the_period(bare_app, index_of):
    index_of({f"{ago(n)}.md": f"Cooked soup number {n}, tidied up and read for a while." for n in range(80)})
    found = recall(bare_app, "what did the dentist say in the past 80 days?")
    assert (found.hits, found.further) == ([], [])
    assert "It has 80 dated notes or entries. None clearly matches “dentist”. None is sent" in aside(found, "period")


def test_only_the_matching_item_of_a_long_day_goes_and_at_its_own_lines(bare_app, index_of):
    chores = [f"- Tidied shelf {n} in the garage and swept under it" for n in range(8)]
    lines = ["# Day", *chores[:4], "- Dentist: two fillings", "  - back in May", *chores[4:]]
    # A word counts by its rarity, so there must be notes without it.
    index_of({f"{ago(3)}.md": "\n".join(lines), **{f"soup {n}.md": f"Stir {n} times." for n in range(20)}})
    for question in ("dentist in the past 7 days", "what did the dentist say?"):
        (hit,) = recall(bare_app, question).hits
        assert (hit.text, hit.lines) == ("- Dentist: two fillings\n  - back in May", (6, 7))


def test_only_the_matching_row_of_a_day_goes_under_the_names_of_its_columns(bare_app, index_of):
    rows = [
        f"{ago(day)},Corner shop branch {n},Groceries and household goods,{n}.50" for day in (4, 3) for n in range(7)
    ]
    rows.insert(10, f"{ago(3)},Smile clinic,Dentist,80.00")
    index_of({"bank.csv": "\n".join(["Date,Payee,What,Amount", *rows])})
    (hit,) = recall(bare_app, "dentist in the past 7 days").hits
    assert (hit.text, hit.lines, hit.heading) == (rows[10], (12, 12), "Date, Payee, What, Amount")


def test_due_to_does_not_look_ahead(shared_life):
    said = aside(recall(shared_life, f"In {ago(100):%B} my back hurt due to what?"), "period")
    assert f"taken as {ago(100):%Y-%m}-01" in said
