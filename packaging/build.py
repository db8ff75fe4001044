"""Builds dist/notes-app/, and beside it this platform's archive and installer, and the Claude Desktop extension."""

import platform
import shutil
import subprocess
import sys
import tarfile
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from debian_package import build_deb, can_build_deb
from desktop_extension import build_extension
from windows_setup import build_setup, find_makensis

from notes_app import __version__
from notes_app.core.errors import NotesError
from notes_app.formats.ocr.model_files import model_folder
from notes_app.indexing.embedding.models import BOTH, Models
from notes_app.storage.paths import Paths

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
DIST, BUNDLE = ROOT / "dist", ROOT / "dist" / "notes-app"
MAX_MEGABYTES = 415


def require_smooth_fonts() -> None:
    """Some Linux Pythons have a Tk without Xft, and the bundle would inherit its jagged text."""
    import _tkinter

    linked = subprocess.run(["ldd", getattr(_tkinter, "__file__", sys.executable)], capture_output=True, text=True)
    if "libXft" not in linked.stdout:
        sys.exit("This Python's Tk has no Xft. Build with your distribution's Python and its python3-tk.")


def prepare_models() -> None:
    cache = Paths.find().models
    models = Models(cache)
    try:
        for step in dict.fromkeys(progress.detail.partition(" (")[0] for progress in models.prepare(BOTH)):
            print(step)
    except NotesError as error:
        sys.exit(str(error))


def finish_for_linux() -> None:
    internal = BUNDLE / "_internal"
    if shutil.which("strip"):
        # Not the wheels' own libraries: stripping breaks those that auditwheel has patched.
        symbols = (
            "libpython*",
            "python3*/lib-dynload/*.so",
            "chromadb_rust_bindings/*.so",
            "tokenizers/*.so",
            "cryptography/hazmat/bindings/*.so",
            "yaml/*.so",
            "Stemmer.*.so",
            "chardet/*.so",
            "pypdfium2_raw/*.so",
            "python_calamine/*.so",
        )
        files = [str(file) for pattern in symbols for file in internal.glob(pattern) if not file.is_symlink()]
        subprocess.run(["strip", "--strip-unneeded", *files], check=True)
    # On Linux the two programs are the same bytes.
    (BUNDLE / "notes-assistant").unlink()
    (BUNDLE / "notes-assistant").symlink_to("notes-app")
    for source in (HERE / "notes-app.desktop", HERE / "add-to-menu.sh", ROOT / "icons" / "notes-app.png"):
        shutil.copy(source, BUNDLE)


def report_size() -> float:
    sizes: Counter[str] = Counter()
    for file in BUNDLE.rglob("*"):
        if file.is_file() and not file.is_symlink():
            parts = [part for part in file.relative_to(BUNDLE).parts if part != "_internal"]
            sizes["/".join(parts[: 2 if parts[0] == "models" else 1])] += file.stat().st_size
    for name, size in sizes.most_common(14):
        print(f"{size / 1e6:7.1f} MB  {name}")
    print(f"{sizes.total() / 1e6:7.1f} MB  in all")
    return sizes.total() / 1e6


def pack_for_linux(stem: Path) -> Iterator[Path]:
    # The models hardly shrink: the usual level takes 2.5 times as long, for an archive 6% smaller.
    with tarfile.open(f"{stem}.tar.gz", "w:gz", compresslevel=1) as archive:
        archive.add(BUNDLE, BUNDLE.name)
    yield Path(f"{stem}.tar.gz")
    if can_build_deb():
        yield build_deb(BUNDLE, __version__, Path(f"{stem}.deb"))
    else:
        print("No .deb is built, since that takes dpkg and binutils.")


def pack_for_windows(stem: Path) -> Iterator[Path]:
    yield Path(shutil.make_archive(str(stem), "zip", DIST, BUNDLE.name))
    yield build_setup(BUNDLE, __version__, Path(f"{stem}-setup.exe"))


def pack_for_macos(stem: Path) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as volume:
        subprocess.run(["ditto", DIST / "Notes Assistant.app", Path(volume, "Notes Assistant.app")], check=True)
        Path(volume, "Applications").symlink_to("/Applications")
        options = ["-volname", "Notes Assistant", "-srcfolder", volume, "-format", "UDZO", "-ov"]
        subprocess.run(["hdiutil", "create", *options, f"{stem}.dmg"], check=True)
    yield Path(f"{stem}.dmg")


def pack() -> Iterator[Path]:
    system = {"win32": "windows", "darwin": "macos"}.get(sys.platform, "linux")
    packers = {"windows": pack_for_windows, "macos": pack_for_macos, "linux": pack_for_linux}
    yield from packers[system](DIST / f"notes-app-{__version__}-{system}-{platform.machine().lower()}")
    yield build_extension(__version__, DIST / f"notes-app-{__version__}.mcpb")


def main() -> None:
    if sys.platform == "linux":
        require_smooth_fonts()
    if sys.platform == "win32":
        # Now, and not after the minutes that the bundle takes.
        find_makensis()
    # An earlier build's files must not pass for this one's.
    for earlier in DIST.glob("notes-app-*.*"):
        if earlier.is_file():
            earlier.unlink()
    # The spec takes them with the rest of the package's data.
    if model_folder() != ROOT / "notes_app" / "data" / "recognition":
        from build_backend import copy_models

        copy_models()
    prepare_models()
    options = ["--noconfirm", "--log-level", "WARN", "--distpath", str(DIST), "--workpath", str(ROOT / "build")]
    subprocess.run([sys.executable, "-m", "PyInstaller", *options, str(HERE / "notes-app.spec")], check=True)
    if sys.platform == "linux":
        finish_for_linux()
    if report_size() > MAX_MEGABYTES:
        sys.exit(f"The bundle is over its limit of {MAX_MEGABYTES} MB.")
    for file in pack():
        print(f"{file.stat().st_size / 1e6:7.1f} MB  {file}", flush=True)


if __name__ == "__main__":
    main()
