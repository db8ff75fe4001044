"""Kept answers: when they are stale, refreshing them, their schedules, and what reaches them."""

import asyncio
import os
import subprocess
from datetime import date, timedelta
from pathlib import Path

import pytest

from notes_app.app import NotesApp
from notes_app.assistant.kept import lookups, staleness, watching
from notes_app.assistant.kept.refreshing import all_said, sentences_only_in
from notes_app.conversations.kept_answers import KeptAnswer
from notes_app.conversations.turns import new_conversation_id
from notes_app.core.errors import NotesError
from notes_app.core.hits import OWN_ANSWER
from tests.support.apps import asked, parts
from tests.support.claude_server import Failure, Reply, call, cite, search_tool, text
from tests.support.commands import COMMAND, run, run_json
from tests.support.files import files_holding, write

WORKTOP = "The worktop will be oiled oak, from Zanzibar Joinery."
FITTERS = "The fitters come on 14 March."
KITCHEN = f"# Kitchen\n\n{WORKTOP}\n\n{FITTERS}\n"
FILES = {
    "Kitchen.md": KITCHEN,
    "Garden.md": "# Garden\n\nThe tomatoes need repotting.\n\n- [ ] Mow the lawn\n- [ ] Prune the pear tree\n",
    "Spending.csv": "Payee,Amount\nBistro,10\nBakery,5\n",
    "Books/Dune.md": "---\nstatus: unread\n---\nA desert planet.",
}
QUESTION = "Which wood did we choose for the worktop?"


class Shelf:
    def __init__(self, app, claude, folder):
        self.app, self.claude, self.folder = app, claude, folder
        claude.default = lambda request: [cite(request, "It is oak.", "The worktop")]

    def has(self, files):
        """In place of its content, a file may have None to be deleted, or the path that it is renamed to."""
        write(self.folder, {path: content for path, content in files.items() if isinstance(content, str)})
        for path, content in files.items():
            if content is None:
                (self.folder / path).unlink()
            elif isinstance(content, Path):
                (self.folder / path).rename(self.folder / content)
        self.app.index(self.folder)

    def keep(self, question=QUESTION, *calls):
        if calls:
            self.claude.will(list(calls), [text("There you are.")])
        self.turn = self.app.ask(question)
        assert self.turn.is_done and not any(use.failed for use in self.turn.tool_uses)
        self.id = self.app.answers.keep(self.turn.conversation).id
        assert self.reasons() == ""
        return self.id

    def reasons(self, files=None):
        self.has(files or {})
        self.app.answers.check()
        return " ".join(reason.text for reason in self.answer.reasons)

    @property
    def answer(self):
        return self.app.answers.get(self.id)

    def refresh(self):
        return self.app.asking.carry_out(self.app.answers.question_again(self.id), lambda _: None)

    def days_pass(self, days):
        """Everything stored becomes that much older, the files included."""
        database = parts(self.app).database
        database.run("UPDATE messages SET time = time - ?", days * 86400)
        database.run("DELETE FROM answer_checks")
        for file in filter(os.path.isfile, self.folder.rglob("*")):
            os.utime(file, (file.stat().st_mtime - days * 86400,) * 2)


@pytest.fixture
def shelf(bare_app, claude, tmp_path):
    shelf = Shelf(bare_app, claude, tmp_path / "shelf")
    shelf.has(FILES)
    return shelf


def test_changes_that_bear_on_it_say_why_and_taking_them_back_clears_that(shelf):
    shelf.keep()
    sent = len(shelf.claude.requests), len(shelf.claude.forms)
    for files, reason in [
        ({"Kitchen.md": KITCHEN.replace("oak", "ash")}, "A line that it cites has changed in Kitchen."),
        ({"Kitchen.md": KITCHEN.replace("Joinery.", "Joinery. Or not.")}, "A line that it cites has changed"),
        ({"Kitchen.md": KITCHEN.replace(WORKTOP, "")}, "A line that it cites has changed"),
        ({"Kitchen.md": None}, "It cites Kitchen, which is gone"),
        ({"Kitchen.md": KITCHEN + "\nWe may go for a walnut countertop after all.\n"}, "Kitchen has something new"),
        ({"Call.md": "The joiner says that beech would make a cheaper worktop."}, "Call has something new"),
    ]:
        assert reason in shelf.reasons(files)
        assert shelf.reasons({path: FILES.get(path) for path in files}) == ""
    assert (len(shelf.claude.requests), len(shelf.claude.forms)) == sent


def test_a_reason_leads_to_the_line(shelf):
    shelf.keep()
    shelf.reasons({"Kitchen.md": KITCHEN + "\nWe may go for a walnut worktop after all.\n"})
    ((_, note, line),) = shelf.answer.reasons
    assert (note.key, line) == ("Kitchen.md", 7)


def test_a_changed_line_is_quoted_and_found_where_it_is_now(shelf):
    shelf.keep()
    shelf.reasons({"Kitchen.md": "Tiles\n\nTaps\n\n" + KITCHEN.replace("oak", "ash")})
    ((said, _, line),) = shelf.answer.reasons
    assert "It was “The worktop will be oiled oak" in said and line == 7


def test_a_figure_that_it_repeats_without_a_citation_is_watched(shelf):
    table = "# Worktop quotes\n\n| Wood | Price |\n|---|---|\n| Oak | £1,460 |\n"
    shelf.has({"Quotes.md": table})
    shelf.claude.default = lambda _: [text("Oak, for £1460.")]
    shelf.keep()
    assert "has changed in Quotes" in shelf.reasons({"Quotes.md": table.replace("1,460", "1,520")})


def test_a_line_that_outdates_a_cited_one_counts_among_other_jottings(shelf):
    shelf.has({"Tom.md": "Tom owes £420 of November rent.\n"})
    shelf.claude.default = lambda request: [cite(request, "Tom does.", "£420")]
    shelf.keep("Who owes me money?")
    day = "- Long walk on the beach\n- Made soup\n{}- Watched a film with Anna\n"
    assert shelf.reasons({"Day.md": day.format("- The sofa was £420\n")}) == ""
    assert "“Tom paid the November rent”" in shelf.reasons({"Day.md": day.format("- Tom paid the November rent\n")})
    assert shelf.answer.reasons[0].line == 3


def test_text_that_the_search_model_cannot_read_must_share_a_word(shelf):
    shelf.has({"Osaka.md": "大阪の家賃は月8万円です。"})
    shelf.claude.default = lambda request: [cite(request, "8万円。", "8万円")]
    shelf.keep("大阪の家賃はいくら？")
    assert shelf.reasons({"Day.md": "今日はラーメンを食べた"}) == ""
    assert shelf.reasons({"Day.md": "家賃が9万円に上がった"})


def test_a_note_that_is_renamed_and_edited_at_once_is_followed(shelf):
    shelf.claude.default = lambda request: [cite(request, "In March.", "14 March")]
    shelf.has({"Kitchen.md": f"{WORKTOP}\n\nFitters: 14 March.\n"})
    shelf.keep("When is the oak worktop fitted?")
    assert shelf.reasons({"Kitchen.md": None, "Refit.md": f"{WORKTOP}\n\nFitters: 14 March.\n\nBuy milk.\n"}) == ""


def test_a_passage_whose_vector_comes_during_a_check_is_looked_at_again(shelf, monkeypatch):
    shelf.keep()
    write(shelf.folder, {"Call.md": "The joiner says that a beech countertop is cheaper."})
    shelf.app.index(keywords_only=True)
    with monkeypatch.context() as patch:
        patch.setattr(watching._Edits, "could_touch", lambda *_: shelf.app.index() and False)
        shelf.app.answers.check()
    assert "Call" in shelf.reasons()


def test_changes_that_have_nothing_to_do_with_it_leave_it_fresh(shelf):
    shelf.keep()
    for files in [
        {"Garden.md": FILES["Garden.md"] + "\nThe cat refuses her food.\n"},
        {"Train.md": "The train leaves at 7:42."},
        {"Kitchen.md": KITCHEN + "\nRing the dentist.\n"},
        {"Kitchen.md": f"# Kitchen\n\n{FITTERS}\n\n\n{WORKTOP}  \n".replace("\n", "\r\n")},
        {"Kitchen.md": KITCHEN.replace("oiled oak", "**oiled oak**")},
        {"Kitchen.md": KITCHEN},
        {"Kitchen.md": Path("Cooking place.md")},
        {"Cooking place.md": KITCHEN.replace(WORKTOP, ""), "Decisions.md": f"# Decisions\n\n{WORKTOP}\n"},
    ]:
        assert shelf.reasons(files) == "", files
    shelf.app.index(rebuild=True)
    assert shelf.reasons() == ""
    assert "has changed" in shelf.reasons({"Decisions.md": "# Decisions\n\nThe worktop will be granite.\n"})


def test_an_old_passage_that_only_climbs_is_no_news_but_an_old_file_that_is_copied_in_is(shelf, monkeypatch):
    shelf.has({"Call.md": "The joiner says that beech would make a cheaper worktop."})
    with monkeypatch.context() as patch:
        run = lookups.Lookup.run
        patch.setattr(lookups.Lookup, "run", lambda *given: [hit for hit in run(*given) if hit.path != "Call.md"])
        shelf.keep()
    assert shelf.reasons({"Kitchen.md": KITCHEN + "\n"}) == ""
    write(shelf.folder, {"Letter.md": "A walnut worktop is on offer."})
    os.utime(shelf.folder / "Letter.md", (1e9, 1e9))
    assert "Letter" in shelf.reasons()


def test_an_edit_between_the_reply_and_keeping_it_counts(shelf):
    turn = shelf.app.ask(QUESTION)
    shelf.has({"Call.md": "The joiner says that beech would make a cheaper worktop."})
    assert "Call" in shelf.app.answers.keep(turn.conversation).reasons[0].text


def test_anything_in_the_note_that_the_question_is_about_counts(shelf):
    shelf.keep("Where does the kitchen stand?")
    assert "Kitchen" in shelf.reasons({"Kitchen.md": KITCHEN + "\nPostponed to May.\n"})


def test_a_query_counts_only_when_its_result_differs(shelf):
    shelf.keep("What did I spend?", call("query_tables", sql="SELECT sum(amount) FROM spending", title="Total"))
    assert shelf.reasons({"Spending.csv": "Payee,Amount\nBakery,5\nThe Bistro,10\n"}) == ""
    assert shelf.reasons({"Spending.csv": Path("Costs.csv")}) == ""
    said = shelf.reasons({"Costs.csv": "Payee,Amount\nBakery,5\nThe Bistro,12\n"})
    assert "“Total” now gives another result, since Costs" in said
    assert "is gone or excluded" in shelf.reasons({"Costs.csv": None})


@pytest.mark.parametrize(
    ("lookup", "unrelated", "relevant"),
    [
        (
            call("search_notes", query="tomato plants"),
            {"A.md": "Bus at 9."},
            {"A.md": "The tomato plants have blight."},
        ),
        (call("find_text", text="Zanzibar"), {"A.md": "Zambia"}, {"A.md": "Paid Zanzibar."}),
        (call("list_tasks"), {"A.md": "- [x] Old"}, {"A.md": "- [ ] New"}),
        (call("list_tasks"), {"A.md": "x"}, {"Garden.md": FILES["Garden.md"].replace("[ ] Mow", "[x] Mow")}),
        (
            call("list_notes", where="status=unread"),
            {"Books/Dune.md": Path("Books/Dune 1.md")},
            {"Books/Dune 1.md": "Read."},
        ),
        (call("read_notes", under="Books"), {"A.md": "x y z"}, {"Books/Emma.md": "A matchmaker."}),
        (call("query_tables", sql="SELECT count(*) FROM tasks"), {"A.md": "x"}, {"A.md": "- [ ] New"}),
    ],
    ids=lambda value: value.get("name", ""),
)
def test_the_lookups_that_claude_made_are_watched(shelf, lookup, unrelated, relevant):
    shelf.keep("Tell me about that, will you?", lookup)
    assert shelf.reasons(unrelated) == ""
    assert shelf.reasons(relevant)


def test_questions_about_tasks_and_periods_watch_all_of_those(shelf):
    shelf.claude.default = lambda _: [text("Not much.")]
    shelf.app.memories.add("The user likes short lists of tasks.")
    shelf.keep("What are my open tasks?")
    assert "a task that the answer lacks: “Ring the bank”" in shelf.reasons({"A.md": "- [ ] Ring the bank"})
    said = shelf.reasons({"A.md": None, "Garden.md": FILES["Garden.md"].replace("[ ] Mow", "[x] Mow")})
    assert said == "“Mow the lawn” in Garden is done, moved or gone." and shelf.answer.reasons[0].line == 5

    shelf.keep("What did I do this week?")
    assert shelf.reasons({"2020-01-01.md": "Went skating."}) == ""
    assert str(date.today()) in shelf.reasons({f"{date.today()}.md": "Went swimming."})
    shelf.days_pass(7)
    assert "“this week” now means" in shelf.reasons()


def test_only_the_answers_that_an_edit_could_touch_are_checked(shelf, monkeypatch):
    shelf.keep()
    checked = []
    monkeypatch.setattr(watching, "Check", lambda *given: checked.append(given) or staleness.Check(*given))
    shelf.reasons()
    shelf.reasons({"Train.md": "The train leaves at 7:42."})
    assert checked == []
    shelf.reasons({"Kitchen.md": KITCHEN + "\nRing the dentist.\n"})
    assert len(checked) == 1


def test_a_refresh_sees_no_answer_of_claudes_and_the_earlier_version_stays(shelf):
    shelf.claude.will(lambda request: [cite(request, "The wood for the worktop is quokka oak.", "The worktop")])
    shelf.keep()
    shelf.claude.will([text("As I said, the wood for the worktop is quokka oak.")])
    shelf.app.ask("Again, which wood for the worktop?", shelf.turn.conversation)
    shelf.app.changes.save_reply(shelf.turn.conversation, shelf.id, "Saved")
    shelf.reasons({"Kitchen.md": KITCHEN.replace("oak", "ash")})

    lookups = [call("search_memory", query="worktop wood"), call("read_conversation", id=shelf.turn.conversation)]
    shelf.claude.will(
        [*lookups, call("search_notes", query="worktop wood")], lambda request: [cite(request, "Ash.", "ash")]
    )
    shelf.refresh()
    assert "quokka" not in shelf.claude.last_sent()
    assert (shelf.answer.answer, shelf.reasons(), len(shelf.answer.versions)) == ("Ash.", "", 2)
    assert "quokka" in shelf.app.conversations.turns(shelf.answer.versions[0].conversation)[0].answer
    assert [each.id for each in shelf.app.conversations.recent()] == [shelf.turn.conversation]


def test_the_rows_of_a_chart_are_compared_and_a_saved_note_takes_the_answers_name(shelf):
    query = call("query_tables", sql="SELECT payee, amount FROM spending", chart="bar")
    shelf.keep("What did I spend?", query)
    shelf.app.answers.rename(shelf.id, "Outgoings")
    shelf.has({"Spending.csv": "Payee,Amount\nBistro,12\nBakery,5\n"})
    shelf.claude.will([query], [text("There you are.")])
    turn = shelf.refresh()
    assert sentences_only_in(all_said(shelf.turn), all_said(turn)) == ["Bistro, 10"]
    assert shelf.app.changes.suggest_name(turn.conversation, turn.id).name.endswith("Outgoings")


def test_a_kept_answer_is_no_evidence_for_another_question_until_it_is_dropped(shelf):
    shelf.claude.will([text("The wood that you chose for the worktop is oak.")])
    shelf.keep()
    shelf.refresh()

    def own_answers():
        shelf.app.refresh()
        return [hit for hit in shelf.app.asking.recall(QUESTION).hits if hit.author == OWN_ANSWER]

    assert own_answers() == []
    shelf.app.answers.drop(shelf.id)
    assert own_answers() and len(shelf.app.conversations.recent()) == 2


def test_a_follow_up_that_was_kept_is_refreshed_with_the_question_before_it_and_its_attachment(shelf, tmp_path):
    first = shelf.app.ask(QUESTION)
    quote = write(tmp_path, {"quote.txt": "Ash costs 900."}) / "quote.txt"
    shelf.id = shelf.app.answers.keep(
        shelf.app.ask("And who makes it?", first.conversation, attach=quote).conversation
    ).id
    assert shelf.refresh().is_done
    assert all(part in shelf.claude.last_sent() for part in (QUESTION, WORKTOP, "Ash costs 900."))
    assert "It is oak." not in shelf.claude.last_sent()


@pytest.mark.parametrize("failure", [Failure(403, "permission_error"), Reply([text("Half")], stop="max_tokens")])
def test_a_failed_refresh_leaves_the_answer_as_it_was(shelf, failure):
    shelf.keep()
    shelf.reasons({"Kitchen.md": KITCHEN.replace("oak", "ash")})
    before = shelf.answer
    shelf.claude.will(failure)
    assert "stays as it was" in run("answers", "refresh", shelf.id, status=1).stderr
    assert shelf.answer == before
    shelf.refresh()
    assert len(parts(shelf.app).conversations.versions_of(shelf.id)) == 1


def test_the_commands(shelf):
    conversation = run_json("ask", QUESTION)["conversation"]
    (kept,) = run_json("answers", "keep", conversation, "--every", "week")["answers"]
    assert kept.items() >= {"question": QUESTION, "answer": "It is oak.", "stale": False, "every": "week"}.items()

    write(shelf.folder, {"Kitchen.md": KITCHEN.replace("oak", "ash") + f"\n- [ ] Pay 📅 {date.today()}\n"})
    today = run_json("today", env=os.environ | {"ANTHROPIC_API_KEY": ""})
    assert [task["line"] for task in today["tasks"]] == [7] and today["answers"][0]["stale"]
    assert run_json("answers", "refresh", "--due")["answers"] == []

    shelf.claude.will([text("It is ash.")])
    done = run("answers", "refresh", kept["id"])
    assert "costs about" in done.stderr and "New: It is ash.\nNo longer: It is oak." in done.stdout
    assert run_json("answers", "drop", kept["id"])["answers"] == []
    assert "no kept answer" in run("answers", "refresh", "x", status=1).stderr


@pytest.fixture
def due(shelf):
    """A daily answer that is stale, after an absence of five days."""
    shelf.keep()
    shelf.days_pass(5)
    shelf.app.answers.schedule(shelf.id, "day")
    write(shelf.folder, {"Kitchen.md": KITCHEN.replace("oak", "ash")})
    shelf.claude.requests.clear()
    return shelf


def test_a_schedule_catches_up_once_across_processes(due):
    due.claude.will(Reply([text("It is ash, and slow to say so.")], pause=0.3))
    processes = [subprocess.Popen([*COMMAND, "answers", "refresh", "--due"], stdout=subprocess.DEVNULL) for _ in "ab"]
    asyncio.run(due.app.asking.do_some_jobs(3))
    assert [process.wait(120) for process in processes] == [0, 0]
    due.reasons({"Call.md": "The joiner says that beech would make a cheaper worktop."})
    assert due.app.answers.refresh_due() == {}
    assert len(due.claude.requests) == 1 and len(due.answer.versions) == 2


def test_the_windows_queue_runs_it_and_a_command_that_asks_does_not(due):
    due.app.asking.do_queued_jobs()
    assert due.claude.requests == []
    asyncio.run(due.app.asking.do_some_jobs(3))
    assert len(due.answer.versions) == 2 and due.app.asking.queued_jobs() == 0


def test_a_schedule_skips_the_request_if_nothing_is_stale(due):
    write(due.folder, {"Kitchen.md": KITCHEN})
    assert due.app.answers.refresh_due() == {} and not due.answer.is_due(date.today())
    assert due.claude.requests == []


@pytest.mark.parametrize("leaves_a_mount_point", [False, True])
def test_a_schedule_waits_for_a_drive_that_is_away(due, leaves_a_mount_point):
    away = due.folder.rename(due.folder.with_name("away"))
    if leaves_a_mount_point:
        due.folder.mkdir()
    assert due.app.answers.refresh_due()[due.id] and due.claude.requests == []
    if leaves_a_mount_point:
        due.folder.rmdir()
    away.rename(due.folder)
    assert due.app.answers.refresh_due() == {due.id: ""} and len(due.answer.versions) == 2


def test_with_nobody_watching_it_only_reads(due, site):
    due.app.conversations.set_searches_web(due.turn.conversation, True)
    orders = [
        call("create_note", path="a.md", text="x"),
        call("remember", text="Which wood", user_words="Which wood"),
        call("read_page", url=site.has("/oak")),
        call("read_everything", look_for="wood"),
    ]
    due.claude.will(orders, [text("It is ash.")])
    assert due.app.answers.refresh_due() == {due.id: ""}
    offered = {tool["name"] for tool in due.claude.requests[0]["tools"]}
    assert "search_notes" in offered and offered.isdisjoint(order["name"] for order in orders)
    assert search_tool(due.claude.requests[0]) is None and site.asked_for == []
    assert due.app.proposals.waiting() == [] and due.app.memories.recent() == []
    assert due.answer.latest.conversation not in {job.conversation for job in parts(due.app).jobs.due()}


def test_a_schedule_keeps_within_the_cap_and_tries_again_only_what_was_not_paid_for(due):
    due.app.settings.change(monthly_cap=due.app.indexing.this_month().cost + due.answer.cost / 2)
    assert "cap" in due.app.answers.refresh_due()[due.id] and due.claude.requests == []
    assert "cap" in due.answer.problem

    due.app.settings.change(monthly_cap=None)
    due.claude.will(Failure(403, "permission_error"), Reply([text("Half")], stop="max_tokens"))
    assert due.app.answers.refresh_due() and due.app.answers.refresh_due()
    assert due.app.answers.refresh_due() == {} and due.answer.answer == "It is oak."


@pytest.mark.parametrize(
    ("served", "is_due"),
    [([-1], True), ([-400], True), ([0], False), ([3], False), ([0, 400], False), ([-1, 400], True)],
)
def test_a_change_of_clock_repeats_no_day_and_blocks_none_for_long(served, is_due):
    today = date(2027, 3, 1)
    days = tuple(str(today + timedelta(offset)) for offset in served)
    assert KeptAnswer(1, "", "", "", (), (), "day", days, "").is_due(today) is is_due


def test_an_exclusion_makes_it_stale_and_reaches_every_version(shelf):
    shelf.claude.default = lambda _: [text("From Zanzibar Joinery.")]
    shelf.claude.will(lambda request: [cite(request, "From Zanzibar Joinery.", "The worktop")])
    shelf.keep()
    shelf.app.notes.exclude("Kitchen.md")
    assert "excluded" in shelf.reasons()
    shelf.app.notes.lift_exclusion("Kitchen.md")
    assert shelf.reasons() == ""

    version = shelf.refresh()
    shelf.app.notes.exclude("Kitchen.md")
    shelf.app.ask("Go on", version.conversation)
    assert "Zanzibar" not in shelf.claude.last_sent()


def test_a_question_that_was_erased_is_never_asked_again(shelf):
    shelf.claude.will([call("remember", text="The user is called Quokka", user_words="Remember")], [text("Oak.")])
    turn = shelf.app.ask(f"Remember that I am called Quokka. {QUESTION}")
    shelf.id = shelf.app.answers.keep(turn.conversation).id
    shelf.claude.default = lambda _: [text("Oak.")]
    version = shelf.refresh()
    shelf.app.forget(shelf.app.memories.recent()[0].id)
    assert "erased" in shelf.reasons()
    with pytest.raises(NotesError, match="erased"):
        shelf.refresh()
    shelf.app.ask("What about the worktop?", version.conversation)
    assert "Quokka" not in shelf.claude.last_sent()


def test_deleting_its_conversation_leaves_nothing_of_any_version(shelf, home):
    shelf.claude.default = lambda _: [text("It is quokka oak.")]
    shelf.keep(QUESTION, call("search_notes", query="quokka wood"))
    shelf.refresh()
    shelf.app.conversations.delete(shelf.turn.conversation)
    assert shelf.app.answers.listed() == [] and files_holding(home, "quokka") == []


def test_backup_and_restore_bring_it_to_another_computer(shelf, tmp_path):
    shelf.keep()
    shelf.refresh()
    shelf.app.answers.rename(shelf.id, "Worktop")
    shelf.app.backups.back_up(tmp_path / "backup.zip")
    with NotesApp(tmp_path / "other", may_own_chroma=False) as other:
        other.backups.restore(tmp_path / "backup.zip")
        shelf.app = other
        assert shelf.reasons() == "" and (shelf.answer.title, len(shelf.answer.versions)) == ("Worktop", 2)
        assert shelf.reasons({"Kitchen.md": KITCHEN.replace("oak", "ash")})


def test_a_private_or_unfinished_reply_cannot_be_kept(shelf):
    private = asked(shelf.app, new_conversation_id(private=True), QUESTION)
    shelf.claude.will(Failure(403, "permission_error"))
    for turn in (private, shelf.app.ask(QUESTION)):
        with pytest.raises(NotesError, match="be kept"):
            shelf.app.answers.keep(turn.conversation)
