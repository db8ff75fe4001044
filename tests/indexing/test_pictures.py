"""Pictures and scans in the index: when their text is recognised, where it is kept, and whose they are."""

import json
import shutil

import pytest
from PIL import Image

from notes_app.core.errors import NotesError
from notes_app.core.hits import Filters
from notes_app.formats.slow_text import PageSupervisor, content_key
from notes_app.indexing.embedding.embedder import Embedder
from notes_app.indexing.stages import SLOW_STAGES, RunOptions
from notes_app.storage.paths import Paths
from tests.support.apps import aside, asked, parts, paths, recall, tool
from tests.support.attachments import colours_sent, png, saved
from tests.support.documents import SAMPLES
from tests.support.files import files_holding, pdf
from tests.support.indexing import reasons, status
from tests.support.pictures import in_an_unknown_script, joined_pdf, photo, printed, scanned_pdf, screenshot, write

RECEIPT = screenshot("Hardware shop", "Compressor 249 euros")
DIARY = "# 2026-03-02\n\nA quiet day.\n\n# 2026-03-09\n\nWent shopping.\n\n![[receipt.png]]\n"


@pytest.fixture
def pages_read(monkeypatch):
    read = []
    read_page = PageSupervisor.read

    def noted(child, request):
        read.append((request.name, request.page))
        return read_page(child, request)

    monkeypatch.setattr(PageSupervisor, "read", noted)
    return read


@pytest.fixture
def shop(bare_app, index_of, pages_read):
    index_of({"files/receipt.png": RECEIPT, "diary.md": DIARY})
    return bare_app


def found(app, query, **filters):
    return paths(app.search(query, scope="notes", limit=1, filters=Filters(**filters)))


def test_a_picture_is_found_and_read_by_its_text(shop):
    assert found(shop, "compressor") == ["files/receipt.png"]
    read = tool(shop, "read_note", path="receipt.png")
    assert "Compressor 249 euros" in read.as_text() and read.picture


def test_it_takes_the_date_of_the_entry_that_embeds_it(shop):
    assert found(shop, "compressor", after="2026-03-09", before="2026-03-09") == ["files/receipt.png"]
    assert "files/receipt.png" not in found(shop, "compressor", before="2026-03-08")


def test_it_follows_its_note_to_another_date(shop, index_of):
    index_of({"diary.md": DIARY.replace("03-09", "04-20")})
    assert shop.search("compressor")[0].time == "2026-04-20"


def test_it_leads_to_the_note_that_embeds_it(shop):
    recalled = recall(shop, "What did the compressor cost?")
    assert "diary.md" in paths([*recalled.hits, *recalled.further])


def test_a_moved_or_copied_picture_is_not_recognised_again(shop, tmp_path, pages_read):
    folder = tmp_path / "folder"
    shutil.copy(folder / "files/receipt.png", folder / "copy.png")
    (folder / "files").rename(folder / "moved")
    shop.index()
    assert sorted(paths(shop.search("compressor", limit=2))) == ["copy.png", "moved/receipt.png"]
    assert pages_read == [("files/receipt.png", 1)]


def test_a_changed_picture_is_recognised_again(shop, index_of):
    index_of({"files/receipt.png": screenshot("Garden centre", "Wheelbarrow 80 euros")})
    assert shop.search("wheelbarrow")[0].text == "Garden centre\nWheelbarrow 80 euros"


def test_an_exclusion_erases_its_text(shop, home):
    assert files_holding(home, b"Compressor")
    shop.notes.exclude("files/")
    shop.close()
    assert not files_holding(home, b"Compressor")


def test_only_the_scanned_pages_of_a_pdf_are_recognised(bare_app, index_of, pages_read):
    index_of({"lease.pdf": joined_pdf(pdf("The lease."), scanned_pdf([printed("The deposit is 900 pounds")]))})
    assert [(hit.path, hit.page) for hit in bare_app.search("deposit", limit=1)] == [("lease.pdf", 2)]
    assert pages_read == [("lease.pdf", 2)]


def test_a_pages_own_text_is_found_at_once_and_its_pictures_later(bare_app, index_of):
    index_of({"letter.pdf": (SAMPLES / "picture-beside-text.pdf").read_bytes()}, keywords_only=True)
    own = bare_app.search("warranty")[0].text
    bare_app.index()
    assert bare_app.search("compressor")[0].text == f"{own}\n\nHardware shop\nCompressor 249 euros"


def test_gibberish_gives_way_to_what_the_page_shows(bare_app, index_of):
    index_of({name: (SAMPLES / name).read_bytes() for name in ("unmapped.pdf", "one-font-unmapped.pdf")})
    assert bare_app.search("statement")[0].text.startswith("Statement for March\nStanding order to the allotment")
    mixed = bare_app.search("wheelbarrow")[0].text
    assert mixed.endswith("given in writing.\n\nThe wheelbarrow cost eighty euros") and mixed.count("joiner") == 1


def test_of_what_an_earlier_version_kept_only_the_doubtful_is_recognised_again(bare_app, index_of, pages_read):
    sign = Image.new("RGB", (900, 700), "white")
    write(sign, (40, 20), "Lease", size=160)
    write(sign, (40, 400), "The harbour trust")
    kept = {
        "sign.png": (saved(sign), "Lease", ""),
        "fax.tif": (saved(printed("Wheelbarrow"), "TIFF", dpi=(200, 200)), "", "a damaged TIF file (TypeError)"),
        "receipt.png": (saved(printed("Compressor 249 euros", size=16)), "Compressor, as it was kept", ""),
        "photo.jpg": (saved(photo(), "JPEG"), "", ""),
    }
    folder = Paths.find().recognised_text
    folder.mkdir(parents=True, exist_ok=True)
    for data, text, problem in kept.values():
        (folder / content_key(data)).write_text(json.dumps({"1": {"text": text, "problem": problem}}))
    index_of({name: data for name, (data, *_) in kept.items()}, keywords_only=True)
    assert bare_app.search("lease")[0].text == "Lease"
    assert bare_app.index().skipped == ()
    texts = [bare_app.search(word)[0].text for word in ("harbour", "wheelbarrow", "compressor")]
    assert texts == ["Lease\nThe harbour trust", "Wheelbarrow", "Compressor, as it was kept"]
    bare_app.index()
    assert sorted(pages_read) == [("fax.tif", 1), ("receipt.png", 1), ("sign.png", 1)]


def test_a_scan_goes_on_where_it_was_stopped(bare_app, index_of, pages_read):
    index_of({"scan.pdf": scanned_pdf([printed("The first page"), printed("The second page")])}, keywords_only=True)
    steps = bare_app.indexing.run(SLOW_STAGES[0], RunOptions())
    next(progress for progress in steps if progress.detail == "page 2 of 2")
    steps.close()
    bare_app.index()
    assert pages_read == [("scan.pdf", 1), ("scan.pdf", 2)]


def test_keywords_only_leaves_it_waiting(bare_app, index_of, pages_read):
    assert index_of({"receipt.png": RECEIPT}, keywords_only=True).pictures_waiting == 1
    assert (status(bare_app)["pictures_waiting"], pages_read) == (1, [])


def test_it_can_be_switched_off(bare_app, index_of, pages_read):
    parts(bare_app).settings.edit(lambda present: {"read_pictures": False})
    assert "switched off" in reasons(index_of({"receipt.png": RECEIPT}))["receipt.png"]
    assert not pages_read


def test_pictures_come_after_the_vectors(index_of):
    stages = []
    index_of({"receipt.png": RECEIPT, "diary.md": DIARY}, on_progress=lambda progress: stages.append(progress.stage))
    assert stages.index("embedding") < stages.index("recognising")


def test_pictures_are_read_though_the_search_model_fails(bare_app, index_of, monkeypatch):
    def fail(*_, **__):
        raise NotesError("no network")

    with monkeypatch.context() as offline, pytest.raises(NotesError, match="no network"):
        offline.setattr(Embedder, "run", fail)
        index_of({"receipt.png": RECEIPT})
    assert found(bare_app, "compressor") == ["receipt.png"]


def test_a_photo_without_text_is_found_by_its_name(bare_app, index_of):
    index_of({"Lighthouse at dusk.jpg": saved(photo(), "JPEG"), "diary.md": DIARY})
    assert found(bare_app, "lighthouse") == ["Lighthouse at dusk.jpg"]
    assert "can be looked at" in aside(recall(bare_app, "Where is the lighthouse photo?"), "unread")


def test_a_file_that_cannot_be_read_is_named_through_the_note_that_links_to_it(bare_app, index_of):
    index_of({"car.md": "The garage replaced the clutch. See [[4471.pdf]].", "4471.pdf": b"%PDF-1.4 and no more"})
    further = aside(recall(bare_app, "Who replaced the clutch?"), "further")
    assert "4471.pdf" in further and "a damaged PDF" in further


def test_a_photo_without_text_is_no_failure(index_of):
    assert index_of({"photo.jpg": saved(photo(), "JPEG")}).skipped == ()


def test_text_that_was_not_recognised_is_owned_up_to(bare_app, index_of):
    scans = {"partly.png": saved(in_an_unknown_script("Phone 495 123 45 67")), "all.png": saved(in_an_unknown_script())}
    assert all("script that the app does not read" in reason for reason in map(reasons(index_of(scans)).get, scans))
    assert bare_app.search("phone")[0].text.endswith("[Text on this page could not be recognised.]")


def test_a_scan_takes_the_date_of_its_note_and_a_typed_pdf_does_not(bare_app, index_of):
    files = {"scan.pdf": scanned_pdf([printed("The deposit")]), "manual.pdf": pdf("The boiler.")}
    index_of(files | {"2026-03-09.md": "Signed ![[scan.pdf]] and read [[manual.pdf]]."})
    assert [bare_app.search(word)[0].time for word in ("deposit", "boiler")] == ["2026-03-09", ""]


def test_its_text_goes_with_the_note_that_embeds_it(shop):
    assert paths(recall(shop, "Summarise [[diary]]").hits) == ["diary.md", "files/receipt.png"]


def test_a_period_names_its_photos(bare_app, index_of):
    index_of({"IMG_1.jpg": saved(photo(), "JPEG"), "2026-03-09.md": "A walk. ![[IMG_1.jpg]]"}, keywords_only=True)
    assert "IMG_1.jpg" in aside(recall(bare_app, "What did I do on 9 March 2026?"), "unread")


def test_a_photo_that_is_named_goes_once_and_stays_in_scope(bare_app, index_of, claude, notices):
    index_of({"IMG_1.png": png(colour="red"), "walk.md": "A walk. ![[IMG_1.png]]"})
    assert parts(bare_app).engine.catalog().completions("img", 5) == ["IMG_1.png"]
    asked(bare_app, "c", "What is in @IMG_1.png ?")
    assert "embedded in walk.md" in claude.last_sent()
    turn = asked(bare_app, "c", "And what colour is it?")
    assert (colours_sent(claude.requests[-1]), len(turn.scope), notices) == (["red"], 1, [])


def test_a_photo_that_was_named_is_withheld_with_its_exclusion(bare_app, index_of, claude):
    index_of({"IMG_1.png": png(colour="red")}, keywords_only=True)
    asked(bare_app, "c", "What is in @IMG_1.png ?")
    bare_app.notes.exclude("*.png")
    asked(bare_app, "c", "And now?")
    assert [colours_sent(request) for request in claude.requests] == [["red"], []]
