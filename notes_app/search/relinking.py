"""Keeps the links of a folder leading where they led, when one of its notes moves."""

import os
import posixpath
import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from urllib.parse import quote, unquote

from notes_app.core.errors import NotesError
from notes_app.core.file_names import composed, stem_of
from notes_app.core.text import fold
from notes_app.indexing.links import LinksAmong, page_name
from notes_app.notes.folder import Folder
from notes_app.notes.writing.edits import require_front_matter_kept
from notes_app.notes.writing.links import LinkStyle, LinkTarget, link_targets, with_targets
from notes_app.notes.writing.places import ENDS_A_WIKILINK

_ENDS_A_TAG = re.compile(r"""[\s,()"]|[.!?;:']$""")
_ENDS_AN_ITEM = re.compile(",")
_ENDS_AN_ADDRESS = re.compile(r"""[\s()#%?<>"']""")


class Relinking:
    """A link is rewritten only if it has to be, and then in its own style."""

    def __init__(
        self, folder: Folder, paths: Collection[str], moves: Mapping[str, str], namesakes: Collection[str] = ()
    ) -> None:
        """`paths` are those of all the files before the moves. `namesakes` answer to a new name, perhaps by alias."""
        self._folder = folder
        self._moved = moves
        self._before = LinksAmong(paths)
        for path in namesakes:
            self._before.add(path, *(stem_of(new) for new in moves.values()))
        self._after = self._before.after(moves)

    def text_of(self, path: str, text: str) -> str:
        """Returns the text with its links rewritten and checked. `path` is where the note was before the moves."""
        targets = self._targets(path, text)
        relinked = with_targets(text, [self._rewritten(path, target) for target in targets])
        if not self.keeps_links(path, text, relinked):
            raise NotesError(f"A link in {path} would no longer lead to the same file. Choose another name.")
        try:
            require_front_matter_kept(path, text, relinked)
        except NotesError:
            raise NotesError(f"That name would break the front matter of {path}. Choose another.") from None
        return relinked

    def keeps_links(self, path: str, text: str, relinked: str) -> bool:
        """Whether each link that led to a file before the moves leads to the same file after them."""
        here = self._moved.get(path, path)
        meant = [self._meant(self._before, path, target) for target in self._targets(path, text)]
        found = self._targets(path, relinked)
        return len(found) == len(meant) and all(
            file is None or self._meant(self._after, here, target) == self._moved.get(file, file)
            for target, file in zip(found, meant, strict=True)
        )

    def _targets(self, path: str, text: str) -> list[LinkTarget]:
        return link_targets(path, text, in_logseq=self._folder.vaults.of(path).is_logseq)

    def _meant(self, files: LinksAmong, here: str, target: LinkTarget) -> str | None:
        """Resolves a link. A path may also lead to a subfolder, to a hidden file, or out of the notes folder."""
        link = target.link
        if not link.startswith(("./", "../")):
            return files.target_of(here, link) if link else None
        reached = _reached(here, link)
        if reached in files or reached.partition("/")[0] == "..":
            return reached
        is_on_disk = reached not in self._moved and os.path.lexists(self._folder.root / reached)
        if is_on_disk and (link.endswith(("/", ".")) or not self._folder.without_exclusions().allows(reached)):
            return reached
        return files.target_of(here, link) or (reached if is_on_disk else None)

    def _rewritten(self, path: str, target: LinkTarget) -> LinkTarget:
        meant = self._meant(self._before, path, target)
        if meant is None:
            return target
        here = self._moved.get(path, path)
        goal = self._moved.get(meant, meant)
        if (here, goal) == (path, meant) and self._meant(self._after, here, target) == goal:
            return target

        if self._is_by_page_name(path, target, meant):
            return target if self._meant(self._after, here, target) == goal else _as_page(self._page_name(goal), target)
        written = unquote(target.written) if target.spelling is LinkStyle.ADDRESS else target.written
        is_by_name = target.spelling is LinkStyle.NAME and not written.startswith(("./", "../"))
        has_its_ending = fold(written.rstrip("/")).endswith(fold(posixpath.splitext(meant)[1]))
        was, name = (each if has_its_ending else posixpath.splitext(each)[0] for each in (meant, goal))
        is_a_path = not is_by_name and fold(_reached(path, written)) == fold(was)
        # Other programs follow a path to the letter and in its case, so finding the note by its name will not do.
        is_still_exact = composed(_reached(here, written)) == composed(name)
        if is_still_exact if is_a_path else self._meant(self._after, here, target) == goal:
            return target

        relative = _relative(name, here) + "/" * written.endswith("/")
        if (written.startswith("./") or target.spelling is LinkStyle.NAME) and not relative.startswith("../"):
            relative = f"./{relative}"
        if written.startswith("/"):
            choices = [f"/{name}"]
        elif is_a_path:
            choices = []
        else:
            choices = [name] if "/" in written else [posixpath.basename(name), name]
        spelt = [_spelt(choice, target) for choice in (*choices, relative)]
        chosen = next((each for each in spelt if self._meant(self._after, here, each) == goal), spelt[-1])

        spells_more = unquote(chosen.written).count("/") > written.count("/")
        if not is_a_path and spells_more and not self._folder.allows(posixpath.dirname(goal) + "/"):
            raise NotesError(f"A link in {path} would have to name something excluded. Choose another name or place.")
        return chosen

    def _page_name(self, path: str) -> str:
        return self._folder.vaults.of(path).title_of_day(path) or page_name(stem_of(path))

    def _is_by_page_name(self, path: str, target: LinkTarget, meant: str) -> bool:
        """Logseq knows a page by its name alone, wherever its file is."""
        if target.spelling in (LinkStyle.PATH, LinkStyle.ADDRESS) or target.written.startswith(("./", "../")):
            return False
        name = self._page_name(meant)
        return fold(target.written) == fold(name) and (name != stem_of(meant) or self._folder.vaults.of(path).is_logseq)


def _as_page(page: str, target: LinkTarget) -> LinkTarget:
    name = _spelt(page, target).written
    ends_it = {LinkStyle.TAG: _ENDS_A_TAG, LinkStyle.ITEM: _ENDS_AN_ITEM}.get(target.spelling)
    return replace(target, written=f"[[{name}]]" if ends_it and ends_it.search(name) else name)


def _reached(here: str, written: str) -> str:
    """The path that a link leads to when it is followed to the letter. One that starts with / is from the top."""
    return posixpath.normpath(posixpath.join(posixpath.dirname(here), written).lstrip("/"))


def _relative(goal: str, here: str) -> str:
    """`goal` may lie above the notes folder, so both are put under as many folders as it climbs."""
    top = "/" + "*/" * goal.split("/").count("..")
    return posixpath.relpath(top + goal, top + posixpath.dirname(here))


def _spelt(path: str, target: LinkTarget) -> LinkTarget:
    if target.spelling is LinkStyle.ADDRESS:
        return replace(target, written=_ENDS_AN_ADDRESS.sub(lambda sign: quote(sign[0]), path))
    if ENDS_A_WIKILINK.search(path):
        raise NotesError(f"Links could not follow it to {path}. Choose a name without # | [ ] or ^.")
    return replace(target, written=path)
