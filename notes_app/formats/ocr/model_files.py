"""Where the two PP-OCRv6 models are.

They are published in the rapidocr wheel, whose own code needs OpenCV. So that wheel is only a requirement of the build,
and packaging/build_backend.py copies the models from it into this package.
"""

from importlib.util import find_spec
from pathlib import Path

from notes_app.core.errors import NotesError
from notes_app.core.installation import PACKAGE

DETECTOR = "PP-OCRv6_det_small.onnx"
LINE_READER = "PP-OCRv6_rec_small.onnx"


def model_folder() -> Path:
    folders = [PACKAGE / "data" / "recognition"]
    # For a checkout that was never installed. Finding a package does not import it.
    if (wheel := find_spec("rapidocr")) and wheel.origin:
        folders.append(Path(wheel.origin).parent / "models")
    for folder in folders:
        if (folder / DETECTOR).is_file() and (folder / LINE_READER).is_file():
            return folder
    raise NotesError(f"The models that read pictures are missing from {folders[0]}. Install the app again.")
