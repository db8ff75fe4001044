"""Keeps the links of a folder leading where they led, when one of its notes moves."""

import posixpath
import re
from collections.abc import Collection
from functools import partial
from urllib.parse import quote, unquote

from notes_app.core.errors import NotesError
from notes_app.core.text import fold
from notes_app.notes.writing.link_targets import LinkTarget, Spelling, with_targets_rewritten
from notes_app.search.index.links import LinksAmong

_ENDS_A_WIKILINK = re.compile(r"[#|\[\]^]")
_ENDS_AN_ADDRESS = re.compile(r"""[\s()#%?<>"']""")


class Relinking:
    """A link is rewritten only if it has to be, and then in its own style."""

    def __init__(self, paths: Collection[str], old_path: str, new_path: str) -> None:
        """`paths` are those of all the folder's files before the move."""
        self._moved = {old_path: new_path}
        self._before = LinksAmong(paths)
        self._after = LinksAmong([self._moved.get(path, path) for path in paths])

    def text_of(self, path: str, text: str) -> str:
        """Of the note that was at this path, which may be the one that moves."""
        return with_targets_rewritten(path, text, partial(self._rewritten, path))

    def _rewritten(self, path: str, target: LinkTarget) -> str:
        meant = self._before.target_of(path, target.link) if target.link else None
        if meant is None:
            return target.written
        here = self._moved.get(path, path)
        goal = self._moved.get(meant, meant)
        written = unquote(target.written) if target.spelling is Spelling.ADDRESS else target.written
        is_relative = _leads_straight_to(meant, path, written) and (
            target.spelling is not Spelling.NAME or written.startswith(("./", "../"))
        )
        # Other programs follow a relative path to the letter, so finding the note by its name will not do.
        if _leads_straight_to(goal, here, written) if is_relative else self._leads_to(goal, here, target):
            return target.written

        has_its_ending = fold(written).endswith(fold(posixpath.splitext(meant)[1]))
        name = goal if has_its_ending else posixpath.splitext(goal)[0]
        relative = posixpath.relpath(f"/{name}", f"/{posixpath.dirname(here)}")
        needs_a_dot = written.startswith("./") or target.spelling is Spelling.NAME
        if needs_a_dot and not relative.startswith("../"):
            relative = f"./{relative}"
        if is_relative:
            choices = [relative]
        elif written.startswith("/"):
            choices = [f"/{name}"]
        elif "/" in written:
            choices = [name]
        else:
            choices = [posixpath.basename(name), name]
        spelt = [_spelt(choice, target.spelling) for choice in (*choices, relative)]
        return next((each.written for each in spelt if self._leads_to(goal, here, each)), spelt[-1].written)

    def _leads_to(self, goal: str, here: str, target: LinkTarget) -> bool:
        return self._after.target_of(here, target.link) == goal


def _leads_straight_to(goal: str, here: str, written: str) -> bool:
    reached = fold(posixpath.normpath(posixpath.join(posixpath.dirname(here), written)))
    return reached in (fold(goal), fold(posixpath.splitext(goal)[0]))


def _spelt(path: str, spelling: Spelling) -> LinkTarget:
    if spelling is Spelling.ADDRESS:
        return LinkTarget(_ENDS_AN_ADDRESS.sub(lambda sign: quote(sign[0]), path), spelling)
    if _ENDS_A_WIKILINK.search(path):
        raise NotesError(f"Links could not follow it to {path}. Choose a name without # | [ ] or ^.")
    return LinkTarget(path, spelling)
