"""setuptools' build backend, with steps before it that put the OCR models and the manual into the package.

The models come from the rapidocr wheel. As a requirement of the build alone, it leaves no OpenCV in the installation.
"""

import shutil
from importlib import metadata
from pathlib import Path
from typing import Any

from setuptools import build_meta
from setuptools.build_meta import *  # noqa: F403

ROOT = Path(__file__).resolve().parent.parent
MODELS = ROOT / "notes_app" / "data" / "recognition"
DOCS = ROOT / "notes_app" / "data" / "docs"
WANTED = ("PP-OCRv6_det_small.onnx", "PP-OCRv6_rec_small.onnx", "MODEL_LICENSES.md", "LICENSE")


def copy_models() -> None:
    MODELS.mkdir(exist_ok=True)
    for file in metadata.files("rapidocr") or ():
        if file.name in WANTED:
            shutil.copyfile(str(file.locate()), MODELS / file.name)


def build_wheel(*arguments: Any, **options: Any) -> Any:
    copy_models()
    # Help shows these pages. The copy is removed again, or a checkout would show it in place of docs/.
    shutil.copytree(ROOT / "docs", DOCS, ignore=shutil.ignore_patterns("*.py", "__pycache__"), dirs_exist_ok=True)
    try:
        return build_meta.build_wheel(*arguments, **options)
    finally:
        shutil.rmtree(DOCS)


def build_editable(*arguments: Any, **options: Any) -> Any:
    copy_models()
    return build_meta.build_editable(*arguments, **options)


def build_sdist(*arguments: Any, **options: Any) -> Any:
    """A wheel can be built from it only if this file and the manual are in it."""
    manifest = ROOT / "MANIFEST.in"
    manifest.write_text("include packaging/build_backend.py\ngraft docs\nprune notes_app/data/recognition\n", "utf-8")
    try:
        return build_meta.build_sdist(*arguments, **options)
    finally:
        manifest.unlink()
