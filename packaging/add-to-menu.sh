#!/bin/sh
# Adds this copy of Notes Assistant to the applications menu. With --remove, takes it out again.
set -eu
here=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
menu=${XDG_DATA_HOME:-$HOME/.local/share}/applications
entry=$menu/notes-app.desktop

if [ "${1:-}" = --remove ]; then
    rm -f "$entry"
    echo "Removed from the menu."
    exit
fi

# A desktop entry escapes twice: once for the quoted argument, once for the value.
program=$(printf '%s' "$here/notes-assistant" | sed -e 's/[\\"`$]/\\&/g' -e 's/\\/\\\\/g' -e 's/%/%%/g')
mkdir -p "$menu"
{
    grep -v -e '^Exec=' -e '^Icon=' "$here/notes-app.desktop"
    printf 'Exec="%s"\nIcon=%s\n' "$program" "$here/notes-app.png"
} >"$entry"
echo "Added to the menu. Run this again if you move the folder."
