import io

import pytest
from PIL import Image, ImageChops, ImageStat

from notes_app.formats import pixels
from notes_app.formats.note import Unreadable
from notes_app.formats.picture import MAX_SENT_BYTES, picture_of
from tests.support.attachments import colour_of, noise, phone_photo, png, saved, scan
from tests.support.documents import SAMPLES

# The pages of kinds.tif, which all show the same line. The last is followed by its preview.
TIFF_KINDS = (
    "fax of 204 by 98 dpi",
    "resolution of 0",
    "no resolution",
    "fax with no unit",
    "fax of 204 by 391 dpi",
    "Group 3 in two dimensions",
    "fax on its side",
    "orientation tag",
    "LZW in centimetres",
    "JPEG",
    "palette",
    "12 bits",
    "16 bits",
    "colour in 16 bits",
    "CMYK",
    "tiles",
    "plain",
)


@pytest.fixture(scope="module")
def photo():
    return picture_of("photo.jpg", phone_photo())


@pytest.fixture
def scaled(monkeypatch):
    """In this process, whose own limit on pixels is put back afterwards."""
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", Image.MAX_IMAGE_PIXELS)
    return lambda data, page=1: pixels.scaled(io.BytesIO(data), page)


def test_a_photo_is_turned_upright(photo):
    assert [colour_of(photo.data, (0.5, down)) for down in (0.2, 0.8)] == ["red", "blue"]


def test_a_photo_is_scaled_to_the_limit_that_holds_among_many_images(photo):
    assert Image.open(io.BytesIO(photo.data)).size == (photo.width, photo.height) == (1500, 2000)


@pytest.mark.parametrize("secret", [b"secret-place", b"secret-comment", b"Exif"])
def test_only_the_pixels_are_kept(photo, secret):
    assert secret in phone_photo()
    assert secret not in photo.data


def test_a_picture_that_hardly_compresses_is_brought_under_the_limit(scaled):
    assert len(scaled(saved(noise((2000, 1500)), "BMP")).data) <= MAX_SENT_BYTES


def test_a_small_screenshot_keeps_every_pixel(scaled):
    screenshot = noise((80, 50))
    assert Image.open(io.BytesIO(scaled(saved(screenshot)).data)).tobytes() == screenshot.tobytes()


@pytest.mark.parametrize("format_", ["GIF", "WEBP", "BMP", "TIFF"])
def test_other_formats_are_read(scaled, format_):
    assert colour_of(scaled(saved(Image.new("RGB", (30, 30), "red"), format_)).data) == "red"


@pytest.mark.parametrize(("ink", "ground"), [("black", "white"), ("white", "dark")])
def test_a_drawing_on_a_clear_ground_stays_visible(scaled, ink, ground):
    drawing = Image.new("RGBA", (30, 30))
    drawing.paste(ink, (0, 0, 5, 5))
    assert colour_of(scaled(saved(drawing)).data) == ground


def test_a_scan_in_sixteen_bits_keeps_its_shades(scaled):
    assert colour_of(scaled(saved(Image.new("I;16", (30, 30), 3000))).data) == "dark"


@pytest.mark.parametrize("kind", TIFF_KINDS)
def test_each_kind_of_tiff_shows_the_same(scaled, kind):
    data = (SAMPLES / "kinds.tif").read_bytes()
    picture = scaled(data, TIFF_KINDS.index(kind) + 1)
    shown, plain = (Image.open(io.BytesIO(each.data)).convert("L") for each in (picture, scaled(data, len(TIFF_KINDS))))
    assert (picture.pages, shown.width / shown.height) == (len(TIFF_KINDS), pytest.approx(640 / 112, rel=0.05))
    assert ImageStat.Stat(ImageChops.difference(shown.resize(plain.size), plain)).mean[0] < 4


def test_deep_grey_in_which_white_is_zero_is_not_a_negative(scaled):
    data = saved(Image.new("I;16", (8, 8), 0), "TIFF", tiffinfo={262: 0})
    assert Image.open(io.BytesIO(scaled(data).data)).getextrema() == (255, 255)


def test_a_rare_kind_of_tiff_is_named(scaled):
    with pytest.raises(Unreadable, match="a rare kind that has to be saved as PNG"):
        scaled((SAMPLES / "cmyk-with-alpha.tif").read_bytes())


def test_a_tiff_has_pages(scaled):
    first, second = (Image.new("RGB", (30, 30), colour) for colour in ("red", "blue"))
    assert colour_of(scaled(saved(first, "TIFF", save_all=True, append_images=[second]), 2).data) == "blue"


def test_too_many_pixels_are_refused_before_they_are_decoded(scaled):
    with pytest.raises(Unreadable, match="limit of 100 million pixels"):
        scaled(saved(Image.new("1", (12_000, 9000))))


def test_a_page_of_a_pdf_is_drawn():
    assert colour_of(picture_of("scan.pdf", scan("red", "blue"), 2).data) == "blue"


@pytest.mark.parametrize(
    ("name", "data", "reason"),
    [
        ("a.png", b"Not a picture", "not a picture at all"),
        ("a.png", png((600, 400))[:200], "a damaged picture"),
        ("a.heic", b"\0\0\0\x18ftypheic" + bytes(40), "saved as JPEG"),
        ("a.pdf", b"%PDF-1.4 and no more", "a damaged PDF"),
    ],
    ids=["text", "cut short", "HEIC", "PDF"],
)
def test_what_cannot_be_drawn_gives_its_reason(name, data, reason):
    with pytest.raises(Unreadable, match=reason):
        picture_of(name, data)


def test_a_long_screenshot_comes_in_slices_that_can_be_read(scaled):
    screenshot = Image.new("RGB", (800, 5000), "red")
    screenshot.paste("blue", (0, 4900, 800, 5000))
    last = scaled(saved(screenshot), 3)
    assert (last.width, last.pages, colour_of(last.data, (0.5, 0.99))) == (800, 3, "blue")
