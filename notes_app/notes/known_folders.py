"""The Obsidian vaults and Logseq graphs that those apps have opened on this computer."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import platformdirs

# Logseq names a file after each graph's path, with these in place of the signs that a name cannot hold.
_LOGSEQ_PREFIX = "logseq_local_"
_LOGSEQ_SIGNS = {"+3A+": ":", "++": "/"}


class KnownFolder(NamedTuple):
    app: str
    location: str


def known_folders() -> list[KnownFolder]:
    found = [KnownFolder("Obsidian", each) for each in _vaults()] + [KnownFolder("Logseq", each) for each in _graphs()]
    return [folder for folder in dict.fromkeys(found) if os.path.isdir(folder.location)]


def _vaults() -> Iterator[str]:
    """The last opened first."""
    places = [
        platformdirs.user_config_path("obsidian", appauthor=False, roaming=True),
        Path.home() / ".var/app/md.obsidian.Obsidian/config/obsidian",
        Path.home() / "snap/obsidian/current/.config/obsidian",
    ]
    for place in places:
        # The file is another program's, so anything unexpected in it just means no suggestion.
        with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
            vaults = json.loads((place / "obsidian.json").read_bytes())["vaults"].values()
            yield from (str(vault["path"]) for vault in sorted(vaults, key=lambda vault: -vault.get("ts", 0)))


def _graphs() -> Iterator[str]:
    for file in sorted((Path.home() / ".logseq" / "graphs").glob(f"{_LOGSEQ_PREFIX}*.transit")):
        location = file.stem.removeprefix(_LOGSEQ_PREFIX)
        for written, sign in _LOGSEQ_SIGNS.items():
            location = location.replace(written, sign)
        yield location
