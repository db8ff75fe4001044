"""Attachments that have text: how they are sent, cited and read on."""

import pytest

from notes_app.assistant.intents import AskAgain
from notes_app.core.errors import NotesError
from tests.support.apps import run_turn
from tests.support.attachments import ask_with
from tests.support.claude_server import call, cite, images, text
from tests.support.files import pdf, write
from tests.support.pictures import joined_pdf, printed, scanned_pdf, screenshot

LEASE = b"The lease.\n\nThe deposit is 900 pounds.\n"
BOOK = "".join(f"# Chapter {number}\n\n" + "Words that fill a line. " * 400 + "\n\n" for number in range(40))


@pytest.fixture
def lease(bare_app):
    return bare_app.conversations.read_pasted("lease.txt", LEASE)


@pytest.fixture
def cited(bare_app, claude, tmp_path):
    """A citation of a PDF's second page, whose original is gone."""
    file = tmp_path / "lease.pdf"
    file.write_bytes(pdf("The lease.", "The deposit is 900 pounds."))
    claude.will(lambda request: [cite(request, "900 pounds.", "deposit is")])
    (citation,) = bare_app.ask("How much?", attach=[file]).citations
    file.unlink()
    return citation.passage


@pytest.fixture
def book(bare_app, claude, tmp_path):
    write(tmp_path, {"book.md": BOOK + "The butler did it.\n"})
    return ask_with(bare_app, "c", bare_app.conversations.read_attachment(tmp_path / "book.md"))


def test_an_attachment_is_cited_by_its_page(cited):
    assert (cited.kind, cited.path, cited.place) == ("attachment", "lease.pdf", "page 2")


def test_a_citation_is_found_in_the_stored_copy(bare_app, cited):
    located = bare_app.conversations.locate_in_attachment(cited)
    assert located.lines[located.marked[0] - 1] == "The deposit is 900 pounds."


def test_a_note_and_an_attachment_of_one_name_are_cited_apart(bare_app, notes, claude):
    bare_app.index(notes, keywords_only=True)
    claude.will(lambda request: [cite(request, "Oak.", "oiled oak"), cite(request, " 900.", "deposit is")])
    turn = ask_with(
        bare_app, "c", bare_app.conversations.read_pasted("kitchen.md", LEASE), question="Which kitchen worktop?"
    )
    assert [citation.hit.kind for citation in turn.citations] == ["note", "attachment"]


def test_a_follow_up_can_cite_an_earlier_attachment(bare_app, claude, lease):
    ask_with(bare_app, "c", lease)
    claude.will(lambda request: [cite(request, "900.", "deposit is")])
    assert ask_with(bare_app, "c").citations[0].lines == (3, 3)


def test_a_long_one_comes_with_its_outline_and_without_its_end(claude, book):
    assert "line 157: # Chapter 39" in claude.last_sent()
    assert "butler" not in claude.last_sent()


@pytest.mark.parametrize("path", ["attachment:book.md", "book.md"])
def test_a_long_one_can_be_read_on_and_cited(bare_app, claude, book, path):
    claude.will([call("read_note", path=path, start_line=160)], lambda request: [cite(request, "Him.", "butler")])
    assert ask_with(bare_app, "c").citations[0].lines == (161, 161)


def test_it_stays_reachable_after_a_summary(bare_app, claude, lease):
    bare_app.settings.change(history_tokens=2000)
    claude.default = lambda _: [text("A reply of some length. " * 200)]
    ask_with(bare_app, "c", lease)
    for _ in range(3):
        ask_with(bare_app, "c")
    assert "900 pounds" not in claude.last_sent()
    assert "attachment:lease.txt" in claude.last_sent()
    claude.will([call("read_note", path="attachment:lease.txt")])
    ask_with(bare_app, "c")
    assert "900 pounds" in claude.last_sent()


def test_another_conversation_cannot_read_it(bare_app, claude, lease):
    ask_with(bare_app, "one", lease)
    claude.will([call("read_note", path="attachment:lease.txt")])
    assert ask_with(bare_app, "other").tool_uses[0].failed


def test_an_edit_that_leaves_it_out_puts_it_out_of_reach(bare_app, claude, lease):
    first = ask_with(bare_app, "c", lease)
    claude.will([call("read_note", path="attachment:lease.txt")])
    ask_with(bare_app, "c", replacing=first.id)
    assert ["900 pounds" in str(request) for request in claude.requests] == [True, False, False]


def test_asking_again_sends_it_again(bare_app, claude, lease):
    run_turn(bare_app, AskAgain("c", ask_with(bare_app, "c", lease).id))
    assert claude.last_sent().count("900 pounds") == 1


def test_an_answer_can_do_without_it(bare_app, claude, lease):
    turn = ask_with(bare_app, "c", lease)
    run_turn(bare_app, AskAgain("c", turn.id, without=lease.attachment.source("c")))
    assert ["900 pounds" in str(request) for request in claude.requests] == [True, False]


def test_a_refused_file_leaves_no_conversation(bare_app, tmp_path):
    with pytest.raises(NotesError, match="gone.md"):
        bare_app.ask("What is this?", attach=[tmp_path / "gone.md"])
    assert not bare_app.conversations.recent()


def test_too_many_files_are_refused_by_name(bare_app):
    files = [bare_app.conversations.read_pasted(f"{number}.txt", b"Text") for number in range(31)]
    with pytest.raises(NotesError, match="30.txt cannot be attached: a question takes 30 files at most"):
        ask_with(bare_app, "c", *files)


def test_a_screenshot_is_cited_by_its_text(bare_app, claude):
    shot = bare_app.conversations.read_pasted("shot.png", screenshot("Booking reference", "Seat 14C, coach seven"))
    claude.will(lambda request: [cite(request, "14C.", "Seat 14C")])
    (citation,) = ask_with(bare_app, "c", shot).citations
    assert (citation.hit.path, len(images(claude.requests[0]))) == ("shot.png", 1)


def test_a_scan_is_cited_by_its_page(bare_app, claude, tmp_path):
    write(tmp_path, {"scan.pdf": scanned_pdf([printed("The tenancy"), printed("The deposit is 900 pounds")])})
    claude.will(lambda request: [cite(request, "900.", "deposit is")])
    (citation,) = bare_app.ask("How much?", attach=[tmp_path / "scan.pdf"]).citations
    assert citation.passage.place == "page 2"


def test_a_scanned_page_among_typed_ones_is_cited(bare_app, claude, tmp_path):
    write(tmp_path, {"a.pdf": joined_pdf(pdf("A letter."), scanned_pdf([printed("The deposit is 900 pounds")]))})
    claude.will(lambda request: [cite(request, "900.", "deposit is")])
    assert bare_app.ask("How much?", attach=[tmp_path / "a.pdf"]).citations[0].passage.place == "page 2"
    assert "Pages with text from OCR, which may have slips: 2." in claude.last_sent()
