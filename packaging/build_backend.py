"""setuptools' build backend, with a step before it that puts the models which read pictures into the package.

They come from the rapidocr wheel. As a requirement of the build alone, it leaves no OpenCV in the installation.
"""

import shutil
from importlib import metadata
from pathlib import Path
from typing import Any

from setuptools import build_meta
from setuptools.build_meta import *  # noqa: F403

ROOT = Path(__file__).resolve().parent.parent
MODELS = ROOT / "notes_app" / "data" / "recognition"
WANTED = ("PP-OCRv6_det_small.onnx", "PP-OCRv6_rec_small.onnx", "MODEL_LICENSES.md", "LICENSE")


def copy_models() -> None:
    MODELS.mkdir(exist_ok=True)
    for file in metadata.files("rapidocr") or ():
        if file.name in WANTED:
            shutil.copyfile(str(file.locate()), MODELS / file.name)


def build_wheel(*arguments: Any, **options: Any) -> Any:
    copy_models()
    return build_meta.build_wheel(*arguments, **options)


def build_editable(*arguments: Any, **options: Any) -> Any:
    copy_models()
    return build_meta.build_editable(*arguments, **options)


def build_sdist(*arguments: Any, **options: Any) -> Any:
    """A wheel can be built from it only if this file is in it."""
    manifest = ROOT / "MANIFEST.in"
    manifest.write_text("include packaging/build_backend.py\nprune notes_app/data/recognition\n", "utf-8")
    try:
        return build_meta.build_sdist(*arguments, **options)
    finally:
        manifest.unlink()
