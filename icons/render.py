"""Renders the icon files from the SVG. Needs Pillow, and rsvg-convert from librsvg."""

import io
import subprocess
from pathlib import Path

from PIL import Image

HERE = Path(__file__).resolve().parent


def rendered(size: int) -> Image.Image:
    command = ["rsvg-convert", "--width", str(size), str(HERE / "notes-app.svg")]
    return Image.open(io.BytesIO(subprocess.run(command, check=True, capture_output=True).stdout))


if __name__ == "__main__":
    rendered(512).save(HERE / "notes-app.png", optimize=True)
    rendered(256).save(HERE / "notes-app.ico", sizes=[(size, size) for size in (16, 24, 32, 48, 64, 256)])
    rendered(1024).save(HERE / "notes-app.icns")
    for size in (32, 128):
        rendered(size).save(HERE.parent / "notes_app" / "data" / f"icon-{size}.png", optimize=True)
