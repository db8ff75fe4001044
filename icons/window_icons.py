"""Renders the window's icons from Lucide's font. Needs Pillow, and the unpacked npm package lucide-static 1.94.

Each is stored as the pixel data of a PNG that has one byte of opacity a pixel. The app adds the colour.
"""

import argparse
import base64
import json
import shutil
import zlib
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

DATA = Path(__file__).resolve().parent.parent / "notes_app" / "data"
SIZES = (14, 16, 20, 24, 28, 32, 40, 48)
OVERSAMPLING = 4
NAMES = """
    arrow-left arrow-right arrow-up bookmark brain calendar chevron-down chevron-right code-xml copy ellipsis
    external-link file-pen file-plus file-spreadsheet file-text folder globe history image loader message-square
    message-square-plus panel-left panel-right paperclip pause pencil play plus refresh-cw search settings square
    square-check square-pen sun terminal
"""


def mask(font_file: Path, codepoint: int, size: int) -> str:
    large = size * OVERSAMPLING
    picture = Image.new("L", (large, large))
    ImageDraw.Draw(picture).text((0, large), chr(codepoint), 255, ImageFont.truetype(font_file, large), anchor="ls")
    pixels = picture.resize((size, size), Image.Resampling.BOX).tobytes()
    rows = b"".join(b"\0" + pixels[start : start + size] for start in range(0, len(pixels), size))
    return base64.b64encode(zlib.compress(rows, 9)).decode()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("package", type=Path)
    package = parser.parse_args().package
    codepoints = json.loads((package / "font" / "codepoints.json").read_text())
    font = package / "font" / "lucide.ttf"
    masks = {size: {name: mask(font, codepoints[name], size) for name in NAMES.split()} for size in SIZES}
    (DATA / "icons.json").write_text(json.dumps(masks, indent=0) + "\n")
    shutil.copyfile(package / "LICENSE", DATA / "icons-licence.txt")
