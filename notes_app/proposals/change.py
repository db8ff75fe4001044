"""A change to one or more notes of a folder, as plain values."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from enum import StrEnum

from notes_app.conversations.steps import IsWithheld
from notes_app.core.sources import Source
from notes_app.notes.access import TRASH

# Who proposes in the app's own conversations.
CLAUDE = "Claude"
# The author of what the user does directly.
USER = "You"
TYPING = "You, typing"
# A change that edits more notes than this is summed up by their number.
MOST_NAMED = 5
# A hunk of a change: its file's position, and its own within that file. Both count from 0.
HunkKey = tuple[int, int]


class ChangeState(StrEnum):
    PROPOSED = "proposed"
    APPLIED = "applied"
    REJECTED = "rejected"
    UNDONE = "undone"


@dataclass(frozen=True)
class Version:
    """One file, before and after. None stands for no file."""

    path: str
    # This equals `path` unless the note moves.
    new_path: str
    before: bytes | None
    after: bytes | None
    # Only links that follow a move change in this file.
    only_links: bool = False
    # The text that a new daily note starts from. If the note exists by the time this is applied,
    # the addition goes into the existing note.
    template: bytes | None = None

    @property
    def moves(self) -> bool:
        return self.new_path != self.path

    @property
    def only_follows(self) -> bool:
        """The note stays where it is, and only its links follow another's move."""
        return self.only_links and not self.moves

    @property
    def changes_something(self) -> bool:
        return self.moves or self.before != self.after

    def reversed(self) -> "Version":
        return Version(self.new_path, self.path, self.after, self.before, self.only_links)


@dataclass(frozen=True)
class Hunk:
    """Lines that change together, with a few unchanged ones around them. No line is in two hunks."""

    # The number of the first line that is removed, or that the added ones come before.
    line: int
    above: tuple[str, ...]
    removed: tuple[str, ...]
    added: tuple[str, ...]
    below: tuple[str, ...]

    @property
    def shown_lines(self) -> range:
        """The lines that the hunk shows, numbered as before the change."""
        return range(self.line - len(self.above), self.line + len(self.removed) + len(self.below))


@dataclass(frozen=True)
class FileDiff:
    """What the user is shown of a version."""

    path: str
    new_path: str
    is_new: bool
    hunks: tuple[Hunk, ...]
    only_links: bool = False

    @property
    def moves(self) -> bool:
        return self.new_path != self.path

    @property
    def trashes(self) -> bool:
        return self.new_path.startswith(TRASH)

    @property
    def only_follows(self) -> bool:
        """The note stays where it is, and only its links follow another's move."""
        return self.only_links and not self.moves


@dataclass(frozen=True)
class Origin:
    author: str
    # The turn or MCP connection that proposed it. Changes of one batch that are applied together are one transaction.
    batch: str
    conversation: str = ""
    turn: int = 0


@dataclass(frozen=True)
class NoteChange:
    id: str
    origin: Origin
    # The notes folder's key, and where that folder was.
    folder: str
    location: str
    # Moves come first, then edits, and last the notes in which only links change.
    diffs: tuple[FileDiff, ...]
    created: float
    state: ChangeState = ChangeState.PROPOSED
    decided: float = 0
    # Why the last try to apply or undo it failed.
    problem: str = ""
    # The subfolders that applying it made, which Undo takes away if they are empty.
    made_folders: tuple[str, ...] = ()
    # The user left some of its hunks out.
    is_in_part: bool = False
    # What the model had seen when it proposed this. The proposal's names and text may repeat any of it.
    drew_on: frozenset[Source] = frozenset()
    # The batch that replaced or withdrew it, if it was not the user who rejected it.
    dropped_by: str = ""
    # What the user should know that the diff does not show, such as the links that it breaks.
    remark: str = ""

    @property
    def is_waiting(self) -> bool:
        return self.state is ChangeState.PROPOSED

    @property
    def path(self) -> str:
        return self.diffs[0].path

    @property
    def note(self) -> Source:
        """The change's main note, at the path that it has now."""
        first = self.diffs[0]
        return Source.note(self.folder, first.new_path if self.state is ChangeState.APPLIED else first.path)

    @property
    def sources(self) -> tuple[Source, ...]:
        """The change's notes, at the paths that they had when it was proposed."""
        existing = [Source.note(self.folder, diff.path) for diff in self.diffs if not diff.is_new]
        new = [Source.proposed(self.folder, diff.new_path) for diff in self.diffs if diff.is_new or diff.moves]
        return (*existing, *(source for source in new if not source.key.startswith(TRASH)))

    @property
    def named(self) -> tuple[Source, ...]:
        """The notes that its summary names, which leaves out those whose links only follow a move."""
        own = tuple(diff for diff in self.diffs if not diff.only_follows)
        return replace(self, diffs=own or self.diffs).sources

    @property
    def sources_now(self) -> tuple[Source, ...]:
        if self.state is not ChangeState.APPLIED:
            return self.sources
        left = [Source.proposed(self.folder, diff.path) for diff in self.diffs if diff.moves]
        return (*(Source.note(self.folder, diff.new_path) for diff in self.diffs if not diff.trashes), *left)

    @property
    def hunks(self) -> list[HunkKey]:
        return [(file, hunk) for file, diff in enumerate(self.diffs) for hunk in range(len(diff.hunks))]

    @property
    def added(self) -> int:
        return sum(len(hunk.added) for diff in self.diffs for hunk in diff.hunks)

    @property
    def removed(self) -> int:
        return sum(len(hunk.removed) for diff in self.diffs for hunk in diff.hunks)

    @property
    def doings(self) -> list[str]:
        """Lists what the change does, such as "move a.md to b.md", without the links that follow a move."""
        doings = []
        for diff in self.diffs:
            label = Source.note(self.folder, diff.path).label
            if diff.moves:
                doings.append(f"trash {label}" if diff.trashes else f"move {label} to {diff.new_path}")
            if diff.is_new:
                doings.append(f"create {label}")
            elif diff.hunks and not diff.only_links:
                doings.append(f"edit {label}")
        for verb in ("edit", "move", "trash"):
            if (many := sum(doing.startswith(verb) for doing in doings)) > MOST_NAMED:
                doings = [doing for doing in doings if not doing.startswith(verb)] + [f"{verb} {many:,} notes"]
        return doings or [f"change links in {Source.note(self.folder, self.path).label}"]

    @property
    def summary(self) -> str:
        return " and ".join(self.doings)


def batch_of_turn(conversation: str, turn: int) -> str:
    return f"{conversation} {turn}"


def new_change_id() -> str:
    return os.urandom(4).hex()


def visible(changes: Iterable[NoteChange], withholding: Callable[[], IsWithheld]) -> list[NoteChange]:
    """A change holds copies of its notes, so it is out of sight for as long as any of them is excluded.

    A move stays in sight when a note that only links to it is excluded or gone, and leaves that note out.
    """
    changes = list(changes)
    if not changes:
        return []
    is_withheld = withholding()
    shown = []
    for change in changes:
        diffs = tuple(
            diff
            for diff in change.diffs
            if not (diff.only_follows and is_withheld(Source.note(change.folder, diff.path)))
        )
        shown.append(replace(change, diffs=diffs))
    return [change for change in shown if change.diffs and not any(map(is_withheld, change.sources_now))]
