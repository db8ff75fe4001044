"""read_note on pictures and on the pages of PDFs."""

import base64

import pytest

from notes_app.assistant.intents import AskAgain
from notes_app.assistant.request.budget import Budget
from tests.support.apps import asked, run_turn, tool
from tests.support.attachments import colour_of, colours_sent, noise, png, saved, scan
from tests.support.claude_server import call, cite, images
from tests.support.commands import with_mcp
from tests.support.files import drawn_pdf

TEXT_PAGE = b"BT /F1 12 Tf 50 700 Td (The boiler is in the loft.) Tj ET"
BLUE_PAGE = b"0 0 1 rg 0 0 612 792 re f"


@pytest.fixture
def vault(bare_app, tmp_path):
    folder = tmp_path / "vault"
    (folder / "photos").mkdir(parents=True)
    (folder / "photos" / "door.png").write_bytes(png(colour="red"))
    (folder / "scan.pdf").write_bytes(scan("lime", "yellow"))
    (folder / "manual.pdf").write_bytes(drawn_pdf(TEXT_PAGE, BLUE_PAGE))
    bare_app.folders.choose_folder(folder)
    return folder


@pytest.fixture
def looked(bare_app, vault, claude):
    claude.will([call("read_note", path="photos/door.png")])
    return asked(bare_app, "c", "Hello")


def test_a_picture_comes_inside_its_result(claude, looked):
    (result,) = claude.requests[-1]["messages"][-1]["content"]
    assert colours_sent(result) == ["red"]


def test_the_turn_says_that_it_looked(looked):
    assert [use.summary for use in looked.tool_uses] == ["Looked at photos/door.png"]


def test_the_picture_is_sent_again_as_it_was_after_the_file_has_changed(bare_app, vault, claude, looked):
    (vault / "photos" / "door.png").write_bytes(png(colour="blue"))
    asked(bare_app, "c", "Thanks")
    assert colours_sent(claude.requests[-1]) == ["red"]


def test_excluding_the_picture_takes_it_out_of_later_requests(bare_app, claude, looked):
    assert images(claude.requests[-1])
    bare_app.notes.exclude("photos/")
    asked(bare_app, "c", "Thanks")
    assert not images(claude.requests[-1])


def test_an_answer_can_do_without_the_picture(bare_app, claude, looked):
    claude.will([call("read_note", path="photos/door.png")])
    run_turn(bare_app, AskAgain(looked.conversation, looked.id, without=looked.looked_at[0].source))
    assert not images(claude.requests[-1])


@pytest.mark.parametrize("path", ["photos/door.png", "../outside.png", ".hidden.png"])
def test_the_access_check_holds(bare_app, vault, path):
    (vault.parent / "outside.png").write_bytes(png())
    (vault / ".hidden.png").write_bytes(png())
    bare_app.notes.exclude("photos/")
    result = tool(bare_app, "read_note", path=path)
    assert (result.use.failed, result.picture) == (True, None)


def test_a_picture_in_an_added_folder_is_told_from_its_namesake(bare_app, vault, tmp_path):
    (tmp_path / "work" / "photos").mkdir(parents=True)
    (tmp_path / "work" / "photos" / "door.png").write_bytes(png(colour="blue"))
    bare_app.folders.add(tmp_path / "work")
    assert colour_of(tool(bare_app, "read_note", path="work://photos/door.png").picture.data) == "blue"


@pytest.mark.parametrize(
    ("arguments", "colour"),
    [
        ({"path": "scan.pdf"}, "lime"),
        ({"path": "scan.pdf", "page": 2}, "yellow"),
        ({"path": "manual.pdf", "page": 2}, "blue"),
    ],
)
def test_a_page_without_text_comes_as_a_picture(bare_app, vault, arguments, colour):
    assert colour_of(tool(bare_app, "read_note", **arguments).picture.data) == colour


def test_a_pdf_with_text_names_its_other_pages_and_sends_no_picture(bare_app, vault):
    result = tool(bare_app, "read_note", path="manual.pdf")
    assert ("one at a time: 2." in result.remark, result.picture) == (True, None)


def test_a_page_that_is_looked_at_can_still_be_cited(bare_app, vault, claude):
    claude.will([call("read_note", path="manual.pdf", look=True)], lambda request: [cite(request, "Up.", "the loft")])
    turn = asked(bare_app, "c", "Hello")
    assert (turn.citations[0].passage.place, colours_sent(claude.requests[-1])) == ("page 1", ["white"])


def test_a_page_past_the_end_is_an_error_that_counts_them(bare_app, vault):
    assert "has 2 pages" in tool(bare_app, "read_note", path="scan.pdf", page=3).remark


def test_a_page_of_an_attached_scan_can_be_looked_at(bare_app, claude, tmp_path):
    (tmp_path / "scan.pdf").write_bytes(scan("red", "lime", "blue", "yellow"))
    claude.will([call("read_note", path="attachment:scan.pdf", page=4)])
    bare_app.ask("Hello", attach=[tmp_path / "scan.pdf"])
    assert colours_sent(claude.requests[-1]) == ["red", "lime", "blue", "yellow"]


def test_the_notes_that_replace_a_picture_are_taken_from_it(bare_app, vault, claude, monkeypatch):
    monkeypatch.setattr(Budget, "messages", 4000)
    claude.will(*([call("read_note", path="scan.pdf", page=page)] for page in (1, 2)))
    asked(bare_app, "c", "Hello")
    assert (colours_sent(claude.forms[0]), colours_sent(claude.requests[-1])) == (["lime"], ["yellow"])


def test_other_assistants_get_an_image(vault):
    async def work(use, _tools):
        _, image = await use("read_note", whole=True, path="photos/door.png")
        assert colour_of(base64.b64decode(image.data)) == "red"

    with_mcp(work)


def test_a_detailed_picture_stays_within_what_claude_desktop_takes(desk):
    desk.has({"noise.png": saved(noise((2000, 1500)), "PNG")})
    sizes = []

    async def work(use, _tools):
        said, image = await use("read_note", whole=True, path="noise.png")
        sizes.append(len(said.text) + len(image.data))

    with_mcp(work)
    assert sizes[0] < 1_048_576
