"""Pictures to attach, and ways to see what became of them."""

import base64
import io
import random
from functools import cache

from PIL import Image

from notes_app.assistant.intents import Ask
from notes_app.conversations.attachments import Attaching, Attachment, StoredPicture
from notes_app.formats.pixels import encoded
from tests.support.apps import run_turn
from tests.support.claude_server import images

ORIENTATION = 0x0112
GPS = 0x8825
TURNED_CLOCKWISE = 6


def saved(image, format_="PNG", **options):
    buffer = io.BytesIO()
    image.save(buffer, format_, **options)
    return buffer.getvalue()


def png(size=(60, 40), colour="red"):
    return saved(Image.new("RGB", size, colour))


def noise(size, seed=0):
    """It hardly compresses."""
    return Image.frombytes("RGB", size, random.Random(seed).randbytes(3 * size[0] * size[1]))


@cache
def phone_photo():
    """Stored on its side, with the place where it was taken. Upright, it is red at the top and blue below."""
    image = Image.new("RGB", (4000, 3000), "blue")
    image.paste("red", (0, 0, 2000, 3000))
    exif = Image.Exif()
    exif[ORIENTATION] = TURNED_CLOCKWISE
    exif[GPS] = {1: "N", 18: "secret-place"}
    return saved(image, "JPEG", exif=exif, comment=b"secret-comment")


def scan(*colours):
    """A PDF with a page of each colour, and no text."""
    first, *others = (Image.new("RGB", (210, 297), colour) for colour in colours)
    return saved(first, "PDF", save_all=True, append_images=others)


def attaching(name, image):
    """As the app would prepare it, but without the time that a child takes."""
    picture = encoded(image, pages=1, is_photo=False)
    stored = StoredPicture.of(picture)
    return Attaching(Attachment(name, stored.digest, pictures=(stored,), pages=1), (picture.data,))


def ask_with(app, conversation, *attachments, question="What is this?", replacing=None):
    return run_turn(app, Ask(conversation, question, replacing, attachments))


def bytes_sent(request):
    return [base64.b64decode(block["source"]["data"]) for block in images(request)]


def colour_of(data, at=(0.5, 0.5)):
    """The nearest of a few, since JPEG keeps none exactly."""
    image = Image.open(io.BytesIO(data)).convert("RGB")
    pixel = image.getpixel((int(image.width * at[0]), int(image.height * at[1])))
    names = {(1, 0, 0): "red", (0, 1, 0): "lime", (0, 0, 1): "blue", (1, 1, 0): "yellow", (1, 1, 1): "white"}
    return names.get(tuple(round(value / 255) for value in pixel), "dark")


def colours_sent(request):
    return [colour_of(data) for data in bytes_sent(request)]
