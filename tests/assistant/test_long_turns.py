import json

from notes_app.assistant.request.prompt import MAX_TOOL_ROUNDS
from tests.support.claude_server import Failure, call, text
from tests.support.files import write


def test_a_turn_takes_twenty_five_rounds_and_can_be_continued(app, claude):
    claude.will(*([call("list_notes")] for _ in range(25)), [text("So far, this.")])
    turn = app.ask("Look at everything")
    assert (len(turn.tool_uses), MAX_TOOL_ROUNDS, turn.reached_round_limit) == (25, 25, True)
    assert claude.requests[-1]["tool_choice"] == {"type": "none"}
    claude.will([call("list_notes")])
    assert not app.ask("Continue.", turn.conversation).reached_round_limit


def read_six_books(app, claude, notes):
    write(
        notes,
        {f"book{n}.md": f"Secret {n}.\n" + "Some words that fill a long line of a book. " * 2500 for n in range(6)},
    )
    app.index(keywords_only=True)
    claude.will(*([call("read_note", path=f"book{n}.md")] for n in range(6)), [text("Read.")])
    return app.ask("Hello")


def notes_on_the_secret(request):
    material = request["messages"][0]["content"]
    return {"summary": "Noted: " + material[material.index("Secret") :][:9]}


def test_older_results_give_way_to_notes_on_them(app, claude, notes):
    claude.fill = notes_on_the_secret
    turn = read_six_books(app, claude, notes)
    assert turn.answer == "Read."
    assert "Noted: Secret 0." in claude.last_sent()
    assert all(f"Secret {n}." in claude.last_sent() for n in range(6))
    assert max(len(json.dumps(request)) for request in claude.requests) < 168_000 * 2.5
    assert len(turn.hits) == 6


def test_the_notes_go_with_the_note_that_they_are_on(app, claude, notes):
    claude.fill = notes_on_the_secret
    turn = read_six_books(app, claude, notes)
    app.notes.exclude("book0.md")
    app.settings.change(history_tokens=120_000)
    app.ask("Go on", turn.conversation)
    assert "Secret 0" not in claude.last_sent()


def test_the_turn_goes_on_if_no_notes_can_be_had(app, claude, notes):
    claude.fill = lambda _: Failure(404, "not_found_error")
    assert read_six_books(app, claude, notes).answer == "Read."
    assert "Left out for lack of room" in claude.last_sent()
