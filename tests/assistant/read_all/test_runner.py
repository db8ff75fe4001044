import asyncio

import pytest

from notes_app.assistant.events import Activity, Phase
from notes_app.assistant.intents import Ask, Retry
from notes_app.assistant.read_all import plan, runner
from notes_app.conversations.turns import TurnState
from notes_app.core.hits import NO_FILTERS, Filters
from notes_app.core.progress import ignore
from tests.support.apps import aside, parts, run_turn
from tests.support.claude_server import FILTERED, Failure, Reply, call, text
from tests.support.reading import citing_every, notes_sent, paths_sent, quoting

QUESTION = "Which books were recommended to me?"
FILLER = "Nothing of note happened, and the weather was mild. " * 4
NOTES = {f"days/{n:02}.md": f"# Day {n}\n\n{FILLER}\n" for n in range(24)} | {
    "days/03.md": f"# Day 3\n\n{FILLER}\n\n## Lunch\n\nAna **recommended** Emma.\n",
    "work/standup.md": "---\ntags: [work]\n---\nBo recommended Dune.\n",
}
quote_books = quoting("recommended")


@pytest.fixture(autouse=True)
def notes_and_a_model_that_quotes(desk, claude, monkeypatch):
    """About three notes to a batch, and next to no wait between tries."""
    monkeypatch.setattr(plan, "BATCH_TOKENS", 250)
    monkeypatch.setattr(runner, "FIRST_WAIT_SECONDS", 0.001)
    desk.has(NOTES)
    claude.fill = quote_books
    claude.default = citing_every("recommended")


def read_all(desk, filters=NO_FILTERS, question=QUESTION, emit=ignore):
    return desk.app.asking.ask(question, None, emit, filters=filters, read_all=True)


def failing_for(path, failure):
    return lambda request: failure if path in [note["path"] for note in notes_sent(request)] else quote_books(request)


def run_with(desk, on_activity):
    """`on_activity` is given the run and its task, on their loop."""

    async def go():
        def emit(event):
            if isinstance(event, Activity):
                on_activity(event, run, task)

        run = desk.app.asking.start(Ask("c", QUESTION, look_for=QUESTION), emit)
        task = asyncio.create_task(run.run())
        return await task

    return asyncio.run(go())


def stopped_halfway(desk):
    def stop(event, _run, task):
        if "1 finding" in event.text and not task.cancelling():
            task.cancel()

    return run_with(desk, stop)


def test_every_note_is_sent_once_and_the_answer_cites_the_lines(desk, claude):
    turn = read_all(desk)
    assert sorted(paths_sent(claude)) == sorted(NOTES)
    assert [(each.hit.path, each.lines) for each in turn.citations] == [
        ("days/03.md", (7, 7)),
        ("work/standup.md", (4, 4)),
    ]
    assert str(turn.reading) == "Read all 25 notes · 2 findings"


def test_its_cost_is_the_turns(desk, claude):
    turn = read_all(desk)
    assert desk.app.conversations.usage_of(turn).prompt_tokens > sum(
        map(sum, (usage.values() for usage in claude.usages))
    )


@pytest.mark.parametrize(("filters", "question"), [(Filters(tag="work"), QUESTION), (NO_FILTERS, f"{QUESTION} @work")])
def test_only_notes_that_pass_are_sent(desk, claude, filters, question):
    read_all(desk, filters, question)
    assert paths_sent(claude) == ["work/standup.md"]


def test_a_quote_must_stand_in_its_own_note_but_may_lack_the_markup(desk, claude):
    def fill(request):
        said = ["Ana recommended Emma", "Cy recommended Ulysses.", "Bo recommended Dune."]
        numbers = [note["number"] for note in notes_sent(request) if note["path"] == "days/03.md"]
        return {"quotes": [{"number": number, "quote": quote} for number in numbers for quote in said]}

    claude.fill = fill
    turn = read_all(desk)
    assert [(hit.text, hit.heading) for hit in turn.recalled] == [("Ana **recommended** Emma.", "Lunch")]
    assert turn.reading.dropped == 2
    assert "Ulysses" not in claude.last_sent()


def test_claudes_offer_sends_nothing_until_it_is_started(desk, claude):
    claude.will([call("read_everything", look_for="Recommended books", under="days")], [text("Shall I?")])
    turn = desk.app.ask(QUESTION)
    ((proposal, _),) = desk.app.proposals.waiting(turn.conversation)
    assert "24 notes, in days: about $0.00" in proposal.summary
    assert paths_sent(claude) == []
    started = run_turn(desk.app, desk.app.proposals.accept(proposal.id))
    assert (started.opening_text, started.reading.notes_read) == (QUESTION, 24)


def test_passing_faults_and_rate_limits_are_waited_out(desk, claude):
    faults = [
        Failure(429, "rate_limit_error", retry_after="0.05"),
        Failure(529, "overloaded_error"),
        Reply(fault="drop"),
    ]
    claude.fill = lambda request: faults.pop() if faults else quote_books(request)
    assert str(read_all(desk).reading) == "Read all 25 notes · 2 findings"


def test_a_note_that_the_model_refuses_is_named_and_takes_no_other_with_it(desk, claude):
    claude.fill = failing_for("days/04.md", Reply(stop="refusal"))
    turn = read_all(desk)
    assert [file.source.key for file in turn.reading.unread] == ["days/04.md"]
    assert "It read 24 of 25 notes" in aside(turn, "reading")
    assert "these were not: days/04.md (the background model declined)" in claude.last_sent()


def test_a_filtered_note_is_named_and_takes_no_other_with_it(desk, claude):
    claude.fill = failing_for("days/04.md", FILTERED)
    turn = read_all(desk)
    assert [(file.source.key, file.why) for file in turn.reading.unread] == [
        ("days/04.md", "the API's content filter blocked the reply")
    ]
    batches = [tuple(note["path"] for note in notes_sent(form)) for form in claude.forms]
    assert len(batches) == len(set(batches))


def test_many_filtered_notes_in_a_row_do_not_end_the_reading(desk, claude):
    lyrics = {f"lyrics/{n:02}.md": FILLER for n in range(30)}
    desk.has(lyrics)
    claude.fill = lambda request: (
        FILTERED if any(note["path"] in lyrics for note in notes_sent(request)) else quote_books(request)
    )
    reading = read_all(desk).reading
    assert (reading.notes_read, len(reading.unread)) == (25, 30)


def test_a_file_that_cannot_be_read_is_named(desk):
    desk.has({"broken.pdf": b"%PDF-1.4 nothing more"})
    assert [file.source.key for file in read_all(desk).reading.unread] == ["broken.pdf"]


def test_a_server_that_stays_down_fails_the_turn_and_a_retry_reads_only_the_rest(desk, claude):
    answered = []

    def fill(request):
        if len(answered) >= 6:
            return Failure(500)
        answered.extend(note["path"] for note in notes_sent(request))
        return quote_books(request)

    claude.fill = fill
    turn = read_all(desk)
    assert (turn.state, turn.is_read_all_unfinished) == (TurnState.FAILED, True)
    claude.fill = quote_books
    claude.forms.clear()
    assert desk.app.ask(None, turn.conversation).reading.notes_read == 25
    assert sorted(answered + paths_sent(claude)) == sorted(NOTES)


def test_the_same_question_again_pays_only_for_notes_that_changed(desk, claude):
    read_all(desk)
    desk.has({"days/10.md": "Cy recommended Ulysses."})
    claude.forms.clear()
    assert desk.app.asking.offer_read_all("", QUESTION, NO_FILTERS).read_before == 24
    assert read_all(desk).reading.findings == 3
    assert paths_sent(claude) == ["days/10.md"]


def test_the_same_question_on_another_day_is_read_anew(desk, claude):
    desk.app.asking.start(Ask("c", QUESTION, look_for=QUESTION), ignore).release_lease()
    parts(desk.app).database.run("UPDATE messages SET time = time - 31 * 86400")
    assert run_turn(desk.app, Retry("c")).reading.notes_read == 25
    claude.forms.clear()
    read_all(desk)
    assert sorted(paths_sent(claude)) == sorted(NOTES)


def test_after_stop_the_answer_can_be_from_what_was_read(desk, claude):
    assert stopped_halfway(desk).state is TurnState.STOPPED
    turn = run_turn(desk.app, Retry("c", ends_read_all=True))
    assert turn.is_done
    assert "work/standup.md" in [file.source.key for file in turn.reading.unread]
    assert [each.hit.path for each in turn.citations] == ["days/03.md"]


def test_a_pause_lets_batches_under_way_end_and_starts_no_more(desk, claude):
    sent_by_the_pause = []

    def pause_once(event, run, _task):
        if event.phase is Phase.PAUSED:
            sent_by_the_pause.append(len(claude.forms))
            run.may_continue.set()
        elif event.text.startswith("Read 0") and not sent_by_the_pause:
            run.may_continue.clear()

    assert run_with(desk, pause_once).reading.notes_read == 25
    assert sent_by_the_pause == [plan.BATCHES_AT_ONCE]


def test_a_note_that_is_excluded_meanwhile_is_not_sent(desk, claude):
    def exclude(event, _run, _task):
        if event.text.startswith("Read 0") and not desk.app.settings.read().exclusions:
            desk.app.notes.exclude("work/")

    turn = run_with(desk, exclude)
    assert "work/standup.md" not in paths_sent(claude)
    assert str(turn.reading) == "Read all 24 notes · 1 finding"


def test_a_reading_that_the_cap_has_no_room_for_does_not_start(desk, claude):
    desk.app.settings.change(monthly_cap=0.002)
    turn = read_all(desk)
    assert "this month's cap leaves $0.002" in turn.problem
    assert claude.forms == []


def test_findings_beyond_the_room_are_counted_and_told(desk, claude):
    desk.has({f"many/{n}.md": "\n\n".join(f"recommended {n} {line}" for line in range(90)) for n in range(16)})
    claude.default = lambda _request: [text("Many.")]
    turn = read_all(desk, Filters(under="many"))
    assert turn.reading.left_out == 16 * 90 - len(turn.recalled) > 0
    assert len({hit.path for hit in turn.recalled}) == 16
    assert "say that the answer is incomplete" in claude.last_sent()


def found_for(desk, claude, note, quote):
    desk.has({"one/a.md": note})
    claude.fill = lambda request: (
        {"quotes": [{"number": 1, "quote": quote}]} if notes_sent(request) else quote_books(request)
    )
    return [hit.lines[0] for hit in read_all(desk, Filters(under="one")).recalled]


def test_a_quote_is_found_wherever_it_is_a_line_and_not_inside_another(desk, claude):
    assert found_for(desk, claude, "Bo disliked Dune.\n\n- Dune\n\nLater:\n\n- Dune\n", "- Dune") == [3, 7]


def test_a_quote_may_cross_a_cut_between_passages(desk, claude, monkeypatch):
    monkeypatch.setattr(plan, "BATCH_TOKENS", 24_000)
    paragraph = " ".join(f"Sentence {number} is here." for number in range(150))
    assert found_for(desk, claude, f"# A\n\n{paragraph}\n", paragraph) == [3]


def test_a_conversations_scope_holds(desk, claude):
    turn = desk.app.ask("What about @work/standup.md ?")
    assert str(desk.app.asking.offer_read_all(turn.conversation, QUESTION, NO_FILTERS)).startswith("1 note, in work/")
    desk.app.asking.ask(QUESTION, turn.conversation, ignore, read_all=True)
    assert paths_sent(claude) == ["work/standup.md"]
