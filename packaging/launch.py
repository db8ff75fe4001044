"""Sets up .venv if need be, then runs one of these. Further arguments are passed on.

app      the window, or with arguments the command line
test     the tests
quick    the tests that need no model, window or child process
check    ruff, mypy and import-linter
bundle   the bundle and its installers, and their tests
"""

import hashlib
import importlib
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = str(PROGRAMS / "python")
CONSTRAINTS = ROOT / "packaging" / "constraints.txt"
TORCH_CPU_INDEX = "https://download.pytorch.org/whl/cpu"
IN_PARALLEL = ["--numprocesses", "logical", "--maxprocesses", "4", "--dist", "worksteal"]
DEVELOPMENT_EXTRAS = "[dev,build,postgres,qdrant]"
# Named, so that pytest does not import every other test only to leave it out.
BUNDLE_TESTS = ("tests/test_bundle.py", "tests/installers")


def check_system(needs_screen: bool) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"Python 3.11 or newer is needed; this is {sys.version.split()[0]}.")
    needs = {"tkinter": "python3-tk (Fedora: python3-tkinter; Homebrew: python-tk)", "ensurepip": "python3-venv"}
    missing = []
    for module, package in needs.items():
        try:
            importlib.import_module(module)
        except ImportError:
            missing.append(package)
    if needs_screen and sys.platform == "linux" and not os.environ.get("DISPLAY") and not shutil.which("Xvfb"):
        missing.append("xvfb (Fedora: xorg-x11-server-Xvfb), since the tests open windows and there is no screen")
    if missing:
        sys.exit("Install these system packages first:\n  " + "\n  ".join(missing))


def pip(*arguments: str, quietly: bool = False) -> bool:
    command = [PYTHON, "-m", "pip", "install", "--disable-pip-version-check", *arguments]
    return subprocess.run(command, cwd=ROOT, capture_output=quietly).returncode == 0


def install_cpu_torch() -> None:
    """PyPI's PyTorch for Linux brings gigabytes of CUDA. On Windows and macOS it is a CPU build already."""
    wanted = re.findall(r"^torch==\S+", CONSTRAINTS.read_text("utf-8"), re.MULTILINE)[0] + "+cpu"
    # pip's own sources come first, in case a mirror has it.
    if not pip("--no-deps", wanted, quietly=True) and not pip("--no-deps", "--index-url", TORCH_CPU_INDEX, wanted):
        sys.exit(f"The CPU build of PyTorch could not be fetched from {TORCH_CPU_INDEX}. Check the network.")


def set_up(extras: str) -> None:
    state = hashlib.sha256(bytes(ROOT) + CONSTRAINTS.read_bytes() + (ROOT / "pyproject.toml").read_bytes()).hexdigest()
    record = VENV / "installed"
    if record.exists() and record.read_text("utf-8") in (state + extras, state + DEVELOPMENT_EXTRAS):
        return
    print("Setting up .venv. This takes a few minutes, once.", file=sys.stderr, flush=True)
    if not shutil.which("pip", path=str(PROGRAMS)):
        subprocess.run([sys.executable, "-m", "venv", str(VENV)], check=True)
    if sys.platform == "linux":
        install_cpu_torch()
    if not pip("--quiet", "--constraint", str(CONSTRAINTS), "--editable", "." + extras):
        sys.exit("The installation failed; pip's message is above. Running this again carries on.")
    record.write_text(state + extras, "utf-8")


def options_for_parallel_tests() -> list[str]:
    """Only Xvfb gives each process a screen of its own. On a shared one, windows would take each other's keyboard."""
    if sys.platform != "linux" or not shutil.which("Xvfb"):
        return []
    return IN_PARALLEL


def main() -> int:
    job, *rest = sys.argv[1:] or ["app"]
    steps = {
        "app": [[PYTHON, "-P", "-m", "notes_app", *rest]],
        "test": [[PYTHON, "-m", "pytest", *options_for_parallel_tests(), *rest]],
        "quick": [[PYTHON, "-m", "pytest", "--quick", *IN_PARALLEL, *rest]],
        "check": [
            [PYTHON, "-m", "ruff", "check", "."],
            [PYTHON, "-m", "ruff", "format", "--check", "."],
            [PYTHON, "-m", "mypy"],
            [str(PROGRAMS / "lint-imports")],
        ],
        "bundle": [[PYTHON, "packaging/build.py"], [PYTHON, "-m", "pytest", "-m", "bundle", *BUNDLE_TESTS, *rest]],
    }
    if job not in steps:
        print(__doc__, file=sys.stderr)
        return 2
    check_system(needs_screen=job in ("test", "bundle"))
    set_up("" if job == "app" else DEVELOPMENT_EXTRAS)
    for command in steps[job]:
        if status := subprocess.call(command, cwd=None if job == "app" else ROOT):
            return status
    return 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
