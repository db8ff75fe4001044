#!/usr/bin/env bash
# Runs the app's Windows code under Wine 10. It first sets up what is missing, and renews its copy of the project.
#
#   packaging/wine.sh test [pytest's arguments]
#   packaging/wine.sh bundle                      builds for Windows and tests the build
#   packaging/wine.sh run notes-app --version     or any other Windows command
#
# Needs Debian, root and micromamba. A run has no network, and whatever it started ends with it.
#
#   WINE_ROOT      where all of it is kept. C:\ is prefix/drive_c in there, and the project is C:\proj
#   WINE_DISPLAY   an X display to show the windows on, such as :0. By default a run has an unseen one of its own
set -euo pipefail
PROJECT=$(realpath "$(dirname "$0")/..")
ROOT=$(realpath -m "${WINE_ROOT:-${TMPDIR:-/tmp}/notes-app-wine}")
C=$ROOT/prefix/drive_c
# PyTorch and what only it needs, the linters, and what only Linux or macOS has.
LEFT_OUT='torch|transformers|sentence-transformers|scikit-learn|scipy|sympy|mpmath|networkx|safetensors|kernels|joblib'
LEFT_OUT+='|threadpoolctl|mypy|mypy_extensions|librt|ast_serialize|ruff|grimp|import-linter|types-.*'
LEFT_OUT+='|uvloop|jeepney|SecretStorage|macholib'
# Parts of Wine that would ask for a download, or wait for a click.
SWITCHED_OFF=mscoree,mshtml,winemenubuilder.exe,winedbg.exe

say() { echo "wine.sh: $*" >&2; }

# The first process of a run. It has mounts, a network and processes of its own, and all of them end with it.
enter_root() {
    local root=$1 display=$2 switched_off=$3
    shift 3
    mount -t proc proc "$root/proc"
    mount --rbind /dev "$root/dev"
    mount --rbind /sys "$root/sys"
    ip link set lo up
    if [ -z "$display" ]; then
        display=:9
        mkdir -p /tmp/.X11-unix
        mount -t tmpfs screen /tmp/.X11-unix
        Xvfb "$display" -screen 0 1600x1000x24 -nolock -noreset -nolisten tcp >/dev/null 2>&1 &
        until [ -S /tmp/.X11-unix/X9 ]; do kill -0 $!; sleep 0.05; done
        # Without a window manager, nothing gets the keyboard or can be maximised.
        DISPLAY=$display openbox >/dev/null 2>&1 &
    fi
    mount --bind /tmp/.X11-unix "$root/tmp/.X11-unix"
    # The server writes the registry as it ends, so it is waited for.
    chroot "$root" env -i PATH=/usr/bin:/bin HOME=/root USER=root LANG=C.UTF-8 DISPLAY="$display" \
        WINEPREFIX=/prefix WINEDEBUG=-all WINEDLLOVERRIDES="$switched_off=" \
        WINEPATH='C:\venv\Scripts;C:\py;C:\py\Library\bin' OPENSSL_CONF='C:\openssl.cnf' \
        NOTES_APP_TEST_SHARE='\\server\share' \
        NOTES_APP_MODELS='C:\models' HF_HUB_OFFLINE=1 ANTHROPIC_BASE_URL=http://127.0.0.1:9 \
        bash -c 'cd /prefix/drive_c/proj 2>/dev/null; /usr/lib/wine/wine64 "$@"; status=$?
                 /usr/lib/wine/wineserver -k; /usr/lib/wine/wineserver -w; exit $status' wine "$@"
}

windows() {
    # Through pipes, so that Windows programs meet the same kind of output wherever it goes.
    unshare --mount --net --pid --fork --kill-child \
        bash -ec "$(declare -f enter_root)"'; enter_root "$@"' wine.sh "$ROOT" "${WINE_DISPLAY:-}" "$SWITCHED_OFF" "$@" \
        2> >(cat >&2) | cat
}

install_tools() {
    hash debootstrap ip Xvfb openbox 2>/dev/null && return
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq debootstrap iproute2 xvfb openbox >/dev/null
}

install_wine() {
    [ -e "$ROOT/wine-done" ] && return
    say "installing Wine in $ROOT"
    # Debian 12's Wine 8 has no bcryptprimitives.dll, so no Rust wheel loads. Debian 13 has Wine 10.
    debootstrap --variant=minbase --include=wine,wine64,fonts-dejavu-core,fonts-liberation trixie "$ROOT" >/dev/null
    mkdir -p "$ROOT/tmp/.X11-unix"
    windows wineboot --init
    touch "$ROOT/wine-done"
}

install_python() {
    [ -e "$ROOT/python-done" ] && return
    say "installing Python for Windows"
    rm -rf "$C/py" "$C/venv" "$ROOT/packages-done" "$ROOT/project-done"
    CONDA_OVERRIDE_WIN=10 micromamba create -q -y -r "$ROOT/mamba" -p "$C/py" --platform win-64 -c conda-forge \
        python=3.11 tk
    # micromamba puts pip where Linux would, and Wine cannot tell lib from Lib.
    mv "$C"/py/lib/python3.11/site-packages/{pip,pip-*,setuptools,setuptools-*,_distutils_hack,distutils-precedence.pth} \
        "$C/py/Lib/site-packages"
    rm -rf "$C/py/lib" "$C/py/bin" "$ROOT/mamba"

    # Wine's ucrtbase lacks crealf, which numpy 2 calls; conda-forge's is Microsoft's. It goes into system32 and
    # the registry, since the bundle's tests start the .exe with an empty environment.
    cp --remove-destination "$C/py/ucrtbase.dll" "$C/windows/system32/"
    windows reg add 'HKCU\Software\Wine\DllOverrides' /v ucrtbase /d native,builtin /f >/dev/null
    printf '[req]\ndistinguished_name=dn\n[dn]\n' >"$C/openssl.cnf"
    # A venv, as users have: its python.exe is a launcher, which starts the real one as its child.
    windows 'C:\py\python.exe' -m venv --without-pip --system-site-packages 'C:\venv'
    touch "$ROOT/python-done"
}

# NSIS for Windows is 32-bit, so a stand-in passes the work to Debian's.
install_nsis() {
    [ -x "$ROOT/usr/bin/makensis" ] || chroot "$ROOT" apt-get install -y -qq --no-install-recommends nsis >/dev/null
    printf '@python C:\\proj\\packaging\\wine_makensis.py %%*\r\n' >"$C/venv/Scripts/makensis.cmd"
}

# pip judges markers by this machine, so it is told each package and resolves nothing. If it runs on Python 3.11 too,
# its bytecode serves under Wine, where compiling is so slow that a first test may give up waiting.
fetch_for_windows() {
    python3 -m pip install -qq --upgrade --no-deps --only-binary=:all: \
        --platform win_amd64 --python-version 3.11 --target "$@"
}

install_packages() {
    local pins
    pins=$(grep -viE "^(#|($LEFT_OUT)==)" "$PROJECT/packaging/constraints.txt")
    [ "$pins" = "$(cat "$ROOT/packages-done" 2>/dev/null)" ] && return
    say "installing the packages"
    # All but what came with Python, so that no other version of a package stays behind.
    find "$C/py/Lib/site-packages" -mindepth 1 -maxdepth 1 \
        ! -name pip ! -name 'pip-*' ! -name 'setuptools*' ! -name '*distutils*' -exec rm -rf {} +
    fetch_for_windows "$C/py/Lib/site-packages" -r <(echo "$pins")
    echo "$pins" >"$ROOT/packages-done"
}

# File by file and with their times, so that compiled bytecode and an earlier build stay.
copy_project() {
    mkdir -p "$C/proj"
    touch "$ROOT/copied"
    (cd "$C/proj" && xargs -0 rm -f <"$ROOT/copied")
    git -C "$PROJECT" ls-files -z --cached --others --exclude-standard >"$ROOT/copied"
    tar -C "$PROJECT" --null -T "$ROOT/copied" --ignore-failed-read -c | tar -C "$C/proj" -x
}

install_project() {
    local state
    state=$(cat "$PROJECT/pyproject.toml" "$PROJECT/notes_app/core/installation.py" | sha256sum)
    [ "$state" = "$(cat "$ROOT/project-done" 2>/dev/null)" ] && return
    say "installing the project"
    # The build takes the models that read pictures from this wheel, which the app itself must not find.
    fetch_for_windows "$C/build-only" "$(grep -oE 'rapidocr==[0-9.]+' "$PROJECT/pyproject.toml")"
    windows cmd /c 'set PYTHONPATH=C:\build-only&& python -m pip install -q --no-deps --no-build-isolation --no-index -e .'
    rm -rf "$C/build-only"
    # The tests look for chroma.exe beside python.exe, and pip made its scripts for Linux.
    windows python -c "from pip._vendor.distlib.scripts import ScriptMaker
ScriptMaker(None, 'C:/venv/Scripts').make('chroma = chromadb.cli.cli:app')"
    echo "$state" >"$ROOT/project-done"
}

# Converting a model takes PyTorch, so Linux does it.
copy_models() {
    local models
    [ -x "$PROJECT/.venv/bin/python" ] || python3 "$PROJECT/packaging/launch.py" app --version >/dev/null
    models=$(cd "$PROJECT" && .venv/bin/python -c "
from notes_app.indexing.embedding.models import BOTH, Models
from notes_app.storage.paths import Paths
list(Models(Paths.find().models).prepare(BOTH))
print(Paths.find().models)")
    mkdir -p "$C/models"
    cp -rup "$models/." "$C/models"
}

set_up() {
    mkdir -p "$ROOT"
    exec 9>"$ROOT/in-use"
    flock --nonblock 9 || { say "waiting for another run in $ROOT"; flock 9; }
    install_tools
    install_wine
    # Wine shows this folder as \\server\share.
    mkdir -p "$ROOT/prefix/dosdevices/unc/server/share"
    install_python
    install_nsis
    install_packages
    copy_project
    install_project
    copy_models
}

main() {
    case ${1:-} in
        # Wine asks its drive manager for the drive's serial number at every stat, which doubles the time of one.
        test) set_up; SWITCHED_OFF+=,mountmgr.sys; windows python -m pytest "${@:2}" ;;
        bundle) set_up; windows python packaging/build.py; windows python -m pytest -m bundle "${@:2}" ;;
        run) set_up; windows "${@:2}" ;;
        *) sed -n '2,11s/^# \?//p' "$0" >&2; return 2 ;;
    esac
}

# On one line, so that a run goes on as it began if this file is changed meanwhile.
main "$@"; exit
