"""A note that is named goes whole, and the conversation stays about it until the user removes it."""

import pytest

from notes_app.assistant.intents import Ask
from notes_app.core.hits import Hit
from tests.support.apps import aside, paths, recall, run_turn
from tests.support.claude_server import call, cite, text
from tests.support.files import QUESTION, pdf, write

LEASE = "---\naliases: [tenancy]\n---\n" + "".join(f"## Part {n}\n\n{'Notice is due. ' * 60}\n\n" for n in range(40))


@pytest.fixture
def app(bare_app, notes):
    bare_app.index(write(notes, {"home/Flat lease.md": LEASE}), keywords_only=True)
    return bare_app


@pytest.mark.parametrize(
    "mention",
    [
        '@"home/Flat lease.md"',
        "@home/Flat lease.md",
        "[[Flat lease]]",
        "[[flat lease#Part 2|it]]",
        "[[Tenancy]]",
        "@tenancy",
    ],
)
def test_a_named_note_goes_whole(app, mention):
    assert [hit.text for hit in recall(app, f"summarise {mention}, please").hits] == [LEASE.removesuffix("\n")]


def test_a_name_ends_where_a_question_without_spaces_goes_on(app, notes):
    write(notes, {"レシピ.md": "天ぷら"})
    app.refresh()
    assert [source.key for source in recall(app, "@レシピを要約して").scope] == ["レシピ.md"]


def test_brackets_in_code_name_nothing(app, notices):
    assert not recall(app, "why does `[[tenancy]]` or [[ -f x ]] fail in bash?").scope
    assert notices == []


def test_forty_pages_go_in_one_request_and_are_cited_by_page(app, claude, notes):
    write(notes, {"report.pdf": pdf(*(f"Finding {page}. " + "word " * 15 for page in range(1, 41)))})
    claude.will(lambda request: [cite(request, "The last finding.", "Finding 40")])
    turn = app.ask("Summarise @report.pdf")
    assert [hit.page for hit in turn.recalled] == list(range(1, 41))
    assert (turn.citations[0].hit.page, len(claude.requests)) == (40, 1)


def test_a_longer_note_comes_with_its_outline_and_size(app, notes):
    chapters = (f"## Chapter {n}\n\n{'It rained all day. ' * 300}\n\nThe key is {n}x.\n\n" for n in range(40))
    write(notes, {"Novel.md": "".join(chapters)})
    app.refresh()
    found = recall(app, "[[Novel]] key 17x")
    assert "The key is 17x" in found.hits[0].text
    assert "240 lines, about 91," in aside(found, "outline")
    assert "line 235: ## Chapter 39" in aside(found, "outline")


def test_the_scope_lasts_and_the_note_is_not_sent_twice(app, claude):
    first = app.ask("Summarise [[Tenancy]]")
    second = app.ask(QUESTION, first.conversation)
    assert (second.recalled, second.scope) == ([], first.scope)
    assert "Other notes were not searched" in aside(second, "scope")
    assert claude.last_sent().count("## Part 39") == 1


def test_a_note_that_changed_is_sent_again(app, claude, notes):
    first = app.ask("Summarise [[Boiler]]")
    write(notes, {"Boiler.md": "Replaced by a heat pump."})
    assert [hit.text for hit in app.ask("And now?", first.conversation).recalled] == ["Replaced by a heat pump."]


def test_a_note_that_was_summarised_away_is_sent_again(app, claude):
    app.settings.change(history_tokens=2000)
    app.ask("And the notice?", app.ask("Summarise [[Tenancy]]").conversation)
    assert "A made-up summary" in claude.last_sent()
    assert claude.last_sent().count("## Part 39") == 1


def test_removing_the_scope_opens_all_notes_again(app, claude):
    first = app.ask("Summarise [[Tenancy]]")
    app.conversations.remove_from_scope(first.conversation, first.scope)
    second = app.ask(QUESTION, first.conversation)
    assert "kitchen.md" in paths(second.recalled)
    assert second.scope == ()


def test_editing_a_question_takes_back_its_mention(app, claude):
    first = app.ask("Summarise [[Boiler]]")
    second = app.ask("Compare with [[Tenancy]]", first.conversation)
    assert len(second.scope) == 2
    assert run_turn(app, Ask(first.conversation, "Shorter", replacing=second.id)).scope == first.scope


def test_the_scope_follows_a_move(app, claude, notes):
    first = app.ask("Summarise [[Boiler]]")
    (notes / "Boiler.md").rename(notes / "Heating.md")
    assert [source.key for source in app.ask("And?", first.conversation).scope] == ["Heating.md"]


def test_an_excluded_note_leaves_the_scope_and_the_requests(app, claude, notices):
    claude.will([text("Fine.")])
    first = app.ask("Summarise [[Tenancy]]")
    assert "Flat lease" in claude.last_sent()
    app.notes.exclude("home/")
    assert app.ask(QUESTION, first.conversation).scope == ()
    assert "Flat lease" not in claude.last_sent()
    assert "no longer about it" in notices[-1]


def test_an_excluded_folder_is_no_longer_said_to_be_the_scope(app, claude):
    first = app.ask("Summarise @home")
    assert "this conversation to home/" in claude.last_sent()
    app.notes.exclude("home/")
    app.ask(QUESTION, first.conversation)
    assert "this conversation to home/" not in claude.last_sent()


def test_claude_is_told_of_a_name_that_nothing_has(app):
    assert aside(recall(app, "Summarise [[Tenacy]]"), "unknown").endswith("Similar names: home/Flat lease.md.")


def test_a_file_that_cannot_be_read_is_named_with_the_reason(app, notes, notices):
    write(notes, {"broken.pdf": b"%PDF-1.4 and no more"})
    app.refresh()
    recall(app, "Summarise @broken.pdf")
    assert notices[-1].startswith("broken.pdf cannot be read: ")


def test_a_note_that_is_named_to_be_added_to_does_not_narrow_what_follows(app, claude):
    claude.will([call("append_to_note", path="Boiler.md", text="Serviced.")])
    first = app.ask("Add that it was serviced to [[Boiler]]")
    assert first.scope == ()
    assert "kitchen.md" in paths(app.ask(QUESTION, first.conversation).recalled)


def test_an_open_note_never_goes_once_it_is_excluded(app, claude):
    looking_at = Hit("note", "oiled oak", why=(), path="kitchen.md", lines=(1, 99))
    run_turn(app, Ask("first", "Hello", looking_at=looking_at))
    assert "has kitchen.md open" in claude.last_sent()
    app.notes.exclude("kitchen.md")
    run_turn(app, Ask("first", "Thanks", looking_at=looking_at))
    assert "kitchen" not in claude.last_sent() and "oiled oak" not in claude.last_sent()
