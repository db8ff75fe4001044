"""Collects the licences of whatever went into the bundle."""

import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

from notes_app.formats.ocr.model_files import model_folder
from notes_app.indexing.embedding.models import ENGLISH, MULTILINGUAL

ROOT = Path(__file__).resolve().parent.parent
# Of the libraries that come with Python, which on Windows and macOS has few of these texts or none.
NATIVE_LICENCES = ROOT / "packaging" / "native-licences"
_LICENCE_FILE = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)


def gather_licences(sources: list[str], folder: Path) -> list[tuple[str, str, str]]:
    """Writes one text for each library and model, and returns them as PyInstaller data entries."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    texts = dict((*_python_packages(set(sources)), *_native_libraries(sources)))
    texts["Notes Assistant"] = (ROOT / "LICENSE").read_text("utf-8")
    texts["Lucide icons"] = (ROOT / "notes_app" / "data" / "icons-licence.txt").read_text("utf-8")
    texts["Moment.js"] = (ROOT / "notes_app" / "data" / "moment-licence.txt").read_text("utf-8")
    texts["Python"] = _python_licence()
    apache = (NATIVE_LICENCES / "OpenSSL.txt").read_text("utf-8")
    for model in (ENGLISH, MULTILINGUAL):
        head = f"https://huggingface.co/{model}\nApache-2.0. Converted to ONNX and quantised for this app.\n\n"
        texts[f"model {model.partition('/')[2]}"] = head + apache[apache.index("Apache License\n") :]
    notices = [(model_folder() / name).read_text("utf-8") for name in ("MODEL_LICENSES.md", "LICENSE")]
    texts["model PP-OCRv6"] = "\n\n".join(notices)
    for name, text in texts.items():
        (folder / f"{name}.txt").write_text(text, "utf-8")
    return [(f"licences/{file.name}", str(file), "DATA") for file in folder.iterdir()]


def _python_licence() -> str:
    places = (
        Path(sysconfig.get_path("stdlib"), "LICENSE.txt"),
        Path(sys.base_prefix, "LICENSE.txt"),
        # conda's name for it.
        Path(sys.base_prefix, "LICENSE_PYTHON.txt"),
    )
    found = next((place for place in places if place.exists()), None)
    return found.read_text("utf-8") if found else "https://docs.python.org/3/license.html"


def _python_packages(sources: set[str]) -> Iterator[tuple[str, str]]:
    for package in metadata.distributions():
        files = package.files or []
        if package.name != "notes-app" and any(str(file.locate()) in sources for file in files):
            facts = package.metadata
            stated = facts.get_all("License-Expression") or facts.get_all("License") or []
            stated += [line for line in facts.get_all("Classifier") or () if line.startswith("License")]
            if any("GPL" in line[:100] for line in stated) and not package.name.lower().startswith("pyinstaller"):
                raise SystemExit(f"{package.name} is copyleft and must not go into the bundle.")
            found = [file for file in files if _LICENCE_FILE.search(str(file)) and file.suffix not in (".py", ".pyc")]
            bodies = [Path(str(file.locate())).read_text("utf-8", "replace") for file in found]
            yield package.name, "\n\n".join((f"{package.name} {package.version}", *stated, *bodies))


def _native_libraries(sources: list[str]) -> Iterator[tuple[str, str]]:
    """Tcl, Tk, OpenSSL and the like. Some are compiled into Python's own files, so no file name shows them."""
    for file in NATIVE_LICENCES.iterdir():
        if sys.platform == "win32" or file.stem != "Microsoft-runtime":
            yield file.stem, file.read_text("utf-8")
    if shutil.which("dpkg"):
        yield from _debian_packages(sources)


def _debian_packages(sources: list[str]) -> Iterator[tuple[str, str]]:
    names = [f"*/{Path(source).name}" for source in sources if source and source.startswith(("/lib", "/usr/lib"))]
    owners = subprocess.run(["dpkg", "--search", *names], capture_output=True, text=True).stdout
    for owner in {line.partition(":")[0] for line in owners.splitlines()}:
        if (file := Path("/usr/share/doc", owner, "copyright")).is_file():
            yield owner, file.read_text("utf-8", "replace")
