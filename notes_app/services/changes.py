"""Applies, rejects and undoes changes, ticks tasks and saves replies. Only the user's word has a note written."""

import os
import posixpath
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import date, datetime
from functools import cached_property, partial
from itertools import count
from pathlib import Path, PurePosixPath

from notes_app.assistant.parts import Parts
from notes_app.conversations.export import reply_markdown, reply_title
from notes_app.conversations.kept_answers import KeptAnswers
from notes_app.conversations.turns import Turn
from notes_app.core.errors import NotesError, explain
from notes_app.core.hits import NO_FILTERS, Filters, Hit
from notes_app.core.sources import Source
from notes_app.formats.decoding import clean
from notes_app.formats.markdown import marked_as_reply
from notes_app.notes.access import TRASH
from notes_app.notes.folder import Folder
from notes_app.notes.writing.edits import as_note
from notes_app.notes.writing.places import is_writable, name_from
from notes_app.notes.writing.ticks import completed, moved_to_day, reopened, task_at
from notes_app.proposals.change import USER, ChangeState, HunkKey, NoteChange, Origin, Version, new_change_id, visible
from notes_app.proposals.change_store import Changes
from notes_app.proposals.diffs import diff_of, texts_of
from notes_app.proposals.drafts import Draft, Drafts
from notes_app.proposals.writer import ChangeFailed, Writer, naming
from notes_app.search.folder_facts import folders_above
from notes_app.search.relinking import Relinking
from notes_app.services.syncing import erase_traces
from notes_app.storage.erasures import Erasure, record_erasure

LeftOut = Collection[HunkKey]
HELD_BACK = "Nothing was written, since a change that goes with this one failed. It can go ahead alone."
SAVE_AS_NOTE = "Save as note"


@dataclass(frozen=True)
class SuggestedName:
    name: str
    # Subfolders by their labels. The top of the main folder is empty.
    place: str
    places: list[str]


class ChangeService:
    def __init__(self, parts: Parts) -> None:
        self._parts = parts
        self._stored = parts.changes

    @cached_property
    def writer(self) -> Writer:
        parts = self._parts
        return Writer(parts.changes, parts.engine.folders, parts.engine.note_indexer.count, parts.notify)

    def listed(self, *, everything: bool = False) -> list[NoteChange]:
        """Lists the waiting changes, oldest first. With `everything` the others follow, the last decided first."""
        stores = (self._stored, self._parts.private_changes)
        changes = [change for store in stores for change in (store.all() if everything else store.waiting())]
        changes.sort(key=lambda change: (0, change.created) if change.is_waiting else (1, -change.decided))
        return visible(changes, self._parts.engine.withholding)

    def apply(self, id_: str, left_out: LeftOut = ()) -> NoteChange:
        """A change that was undone can be applied again."""
        return self._alone(id_, self.apply_all({id_: left_out}))

    def reject(self, id_: str) -> NoteChange:
        with self._parts.writing_lock.held():
            self.writer.finish_interrupted()
            store, change = self._find(id_, "rejected", ChangeState.PROPOSED)
            change = replace(change, state=ChangeState.REJECTED, decided=time.time())
            store.update(change)
        return change

    def undo(self, id_: str) -> NoteChange:
        return self._alone(id_, self.undo_all([id_]))

    # The three methods that end in `_all` return the problem of each change that failed, by its id.

    def apply_all(self, left_out_by_id: Mapping[str, LeftOut]) -> dict[str, str]:
        def apply(changes: Sequence[NoteChange]) -> list[NoteChange]:
            return self.writer.apply(
                list(map(self._moved_to_disk, changes)),
                left_out_by_id,
                partial(_require_links_kept, is_in_part=any(left_out_by_id.values())),
            )

        return self._write(left_out_by_id, apply, "applied", ChangeState.PROPOSED, ChangeState.UNDONE)

    def reject_all(self, ids: Collection[str]) -> dict[str, str]:
        problems: dict[str, str] = {}
        for id_ in ids:
            with _recording_failure(problems, [id_]):
                self.reject(id_)
        return problems

    def undo_all(self, ids: Collection[str]) -> dict[str, str]:
        return self._write(ids, self.writer.undo, "undone", ChangeState.APPLIED)

    def forget(self, id_: str) -> None:
        """Erases its record and its copies of the notes, from the snapshots too. The notes stay as they are."""
        with self._parts.writing_lock.held():
            self.writer.finish_interrupted()
            store, change = self._look_up(id_)
            with store.database.write():
                store.remove(change.id)
                record_erasure(store.database, Erasure("change", store.profile, change.id))
        erase_traces(self._parts)

    def tick(self, path: str, line: int, folder_name: str = "", *, shown: str | None = None) -> NoteChange:
        """Completes the task that a list gave at this place. With its line as it is `shown`, a done one is reopened."""
        folders = self._parts.engine.folders.require_some()
        named, path = folders.split(path)
        folder = named or (folders.require_named(folder_name) if folder_name else next(iter(folders)))

        def ticked(drafts: Drafts) -> list[Draft]:
            draft = drafts.in_folder(folder).open(folder.relative(path))
            text = draft.text
            with naming(draft.label):
                if shown is None:
                    self._require_as_listed(draft, line)
                elif text.split("\n")[line - 1 : line] != [shown]:
                    raise NotesError("That line has just changed. Look at it again")
                after = reopened(text, line) if shown else text
                if after == text:
                    after = completed(draft.path, text, line, folder.vaults.of(draft.path), datetime.now()).text
            return [draft.with_text(after)]

        return self.write_at_once(USER, ticked)

    def move_task(self, task: Hit, day: date) -> NoteChange:
        """Moves a task that a list gave to another day."""
        folder = self._parts.engine.folders.holding(task.source)

        def moved(drafts: Drafts) -> list[Draft]:
            draft = drafts.in_folder(folder).open(task.path)
            text = draft.text
            first, last = task.lines
            with naming(draft.label):
                if "\n".join(text.split("\n")[first - 1 : last]) != task.text:
                    raise NotesError("That task has just changed. Look at it again")
                after = moved_to_day(draft.path, text, first, folder.vaults.of(draft.path), day, date.today())
                if after == text:
                    raise NotesError("That task is planned for that day already")
            return [draft.with_text(after)]

        return self.write_at_once(USER, moved)

    def proposed_text(self, id_: str, path: str) -> str:
        store, change = self._find(id_, "edited", ChangeState.PROPOSED)
        return next(texts_of(version)[1] for version in store.versions(change) if version.path == path)

    def revise(self, id_: str, path: str, text: str) -> NoteChange:
        """Gives one note of a waiting change the user's own wording. The id stays, since the user has seen it all."""
        with self._parts.writing_lock.held():
            store, _ = self._find(id_, "edited", ChangeState.PROPOSED)
            change = self._look_up(id_)[1]
            folder = self._parts.engine.folders.holding(change.note)
            versions = [
                Draft(folder, each).with_text(clean(text)).version if each.path == path else each
                for each in store.versions(change)
            ]
            if not (versions := [version for version in versions if version.changes_something]):
                return self.reject(id_)
            change = replace(change, diffs=tuple(map(diff_of, versions)), problem="")
            store.update(change, versions)
        return change

    def _require_as_listed(self, draft: Draft, line: int) -> None:
        """After an edit above it, a line's number would lead to another task."""
        if not self._parts.engine.indexed_folders():
            return
        present = task_at(as_note(draft.path, draft.text).tasks, line)
        for listed in self._parts.engine.catalog().tasks(Filters.only(draft.source), "open"):
            if present and listed.hit.lines[0] == line and listed.text != present.text:
                raise NotesError(f"Line {line} has changed since the tasks were listed. List them again")

    def write_at_once(self, author: str, edit: Callable[[Drafts], list[Draft]]) -> NoteChange:
        """Writes what the user asked for directly, which needs no review. It can be undone like any other change."""
        drafts = Drafts(self._stored, Origin(author, batch=new_change_id()), self._parts.writing_lock)
        with self._parts.writing_lock.held():
            self.writer.finish_interrupted()
            change = drafts.propose(edit(drafts))
            assert change
            try:
                (change,) = self.writer.apply([change], {})
            except NotesError:
                self._stored.remove(change.id)
                raise
        self._bring_index_up_to_date([change])
        return change

    def finish_interrupted(self) -> None:
        if self._stored.unfinished():
            with self._parts.writing_lock.held():
                self.writer.finish_interrupted()

    def _alone(self, id_: str, problems: Mapping[str, str]) -> NoteChange:
        if problems:
            raise NotesError(problems[id_])
        return self._look_up(id_)[1]

    def _write(
        self,
        ids: Collection[str],
        write: Callable[[Sequence[NoteChange]], list[NoteChange]],
        verb: str,
        *allowed: ChangeState,
    ) -> dict[str, str]:
        """The changes of one batch are one transaction, since moving text between notes takes two changes."""
        problems: dict[str, str] = {}
        batches = defaultdict(list)
        written = []
        with self._parts.writing_lock.held():
            self.writer.finish_interrupted()
            self._stored.remove_expired()
            for id_ in dict.fromkeys(ids):
                with _recording_failure(problems, [id_]):
                    _, change = self._look_up(id_)
                    batches[change.origin.batch].append(change)
            for batch in batches.values():
                ready = []
                for change in batch:
                    with _recording_failure(problems, [change.id]):
                        ready.append(self._find(change.id, verb, *allowed)[1])
                # A refused change holds up its batch, unless it is done already or its revision is in the batch.
                due = {each.path for each in batch if each.state in allowed or each.dropped_by}
                if ready and due <= {each.path for each in ready}:
                    with _recording_failure(problems, [change.id for change in ready]):
                        written += write(ready)
                        continue
                for change in ready:
                    self._keep_problem(change, problems.setdefault(change.id, HELD_BACK))
        self._bring_index_up_to_date(written)
        return problems

    def _keep_problem(self, change: NoteChange, problem: str) -> None:
        """Stores the problem, so that the card shows it after a restart too. The disk may be too full even for that."""
        with suppress(NotesError):
            self._look_up(change.id)[0].set_problem(change.id, problem)

    def _moved_to_disk(self, change: NoteChange) -> NoteChange:
        """A private conversation is kept in memory, where the old bytes would not outlast a crash."""
        store, whole = self._look_up(change.id)
        if store is self._stored:
            return change
        self._stored.add(replace(whole, drew_on=frozenset()), store.versions(whole))
        store.remove(change.id)
        return replace(change, drew_on=frozenset())

    def _look_up(self, id_: str) -> tuple[Changes, NoteChange]:
        for store in (self._stored, self._parts.private_changes):
            if change := store.find(id_):
                return store, change
        raise NotesError(f"There is no change {id_}. One that is added to gets a new id, so look at the list again.")

    def _find(self, id_: str, verb: str, *allowed: ChangeState) -> tuple[Changes, NoteChange]:
        store, change = self._look_up(id_)
        for unfinished, _goal in self._stored.unfinished():
            if unfinished.origin.batch == change.origin.batch:
                raise NotesError(unfinished.problem or "Writing it was interrupted. Is its drive connected?")
        shown = visible([change], self._parts.engine.withholding)
        if not shown:
            raise NotesError(f"One of that change's notes is excluded or cannot be found, so it cannot be {verb}.")
        if change.dropped_by:
            raise NotesError(f"That change was replaced or withdrawn, so it cannot be {verb}. Look at the list again.")
        if change.state not in allowed:
            raise NotesError(f"That change is {change.state}, so it cannot be {verb}.")
        return store, shown[0]

    def _bring_index_up_to_date(self, changes: Collection[NoteChange]) -> None:
        """The notes are written by now, so a failure here is only a notice."""
        if not changes:
            return
        upkeep = self._parts.upkeep
        moves = [move for change in changes for move in _moves_of(change)]
        try:
            upkeep.with_repair(lambda: upkeep.follow_writing(each for each in moves if not _touches_the_trash(each)))
        except (NotesError, OSError) as error:
            self._parts.notify(f"The notes are changed, but the index is behind. {explain(error)}")
            return
        for old, _ in moves:
            linking = self._parts.engine.catalog().with_dead_links_to(old)
            if linking and not self._has_a_namesake(old):
                names = ", ".join(note.label for note in linking)
                self._parts.notify(f"These still link to {old.label}, which is no longer there: {names}.")

    def _has_a_namesake(self, gone: Source) -> bool:
        """The index takes a link to an excluded file for dead."""
        name = PurePosixPath(gone.key).name
        return any(PurePosixPath(path).name == name for path in self._parts.engine.folders.holding(gone).all_paths())

    def suggest_name(self, conversation: str, turn_id: int) -> SuggestedName:
        """Suggests a free name, in the place where the last reply was saved."""
        folders = self._parts.engine.folders.require_some()
        places = {folder.prefix for folder in folders}
        if self._parts.engine.indexed_folders():
            notes = self._parts.engine.catalog().notes(NO_FILTERS)
            places.update(above for note in notes for above in folders_above(note.label))
        saved = [change.note for change in self._parts.changes.all() if change.origin.author == SAVE_AS_NOTE]
        place = next((above for note in saved[-1:] for above in folders_above(note.label)[-1:] if above in places), "")
        place = place or next(iter(folders)).prefix

        folder, subfolder = self._folder_at(place)
        # The date in front also keeps clear of hidden names and Windows' reserved ones.
        kept = KeptAnswers(self._parts.conversations).in_conversation(conversation)
        titles = [answer.title for answer in kept if answer.latest.turn == turn_id]
        title = next(iter(titles), reply_title(self._reply(conversation, turn_id)))
        title = f"{date.today()} {name_from(title) or 'Reply'}"
        names = (title if copy == 1 else f"{title} {copy}" for copy in count(1))
        name = next(name for name in names if not os.path.lexists(folder.root / subfolder / f"{name}.md"))
        return SuggestedName(name, place, sorted(places))

    def save_reply(self, conversation: str, turn_id: int, name: str, place: str = "") -> Path:
        """Saves a reply as a new note. `place` need not exist yet."""
        name = name.strip()
        if not name or "/" in name:
            raise NotesError("Give the note a name, without a slash.")
        folder, subfolder = self._folder_at(place)
        path = posixpath.join(subfolder, name if is_writable(name) else f"{name}.md")
        text = marked_as_reply(reply_markdown(self._reply(conversation, turn_id), Source.note(folder.key, path)))
        # The note is the user's own from now on, so its Undo does not go with the conversation.
        change = self.write_at_once(SAVE_AS_NOTE, lambda drafts: [drafts.in_folder(folder).new(path).with_text(text)])
        return folder.root / change.path

    def _folder_at(self, place: str) -> tuple[Folder, str]:
        folders = self._parts.engine.folders.require_some()
        named, path = folders.split(place.strip())
        if named is None and Path(path).expanduser().is_absolute() and path != "/":
            raise NotesError(f"{path} is not in any notes folder.")
        return named or next(iter(folders)), path.replace("\\", "/").strip("/")

    def _reply(self, conversation: str, turn_id: int) -> Turn:
        turn = self._parts.store_of(conversation).turn(conversation, turn_id)
        if not turn.answer and not turn.partial:
            raise NotesError("There is no reply to save.")
        return turn


@contextmanager
def _recording_failure(problems: dict[str, str], ids: Sequence[str]) -> Iterator[None]:
    """A failure becomes the problem of the change that is at fault, or else of all these."""
    try:
        yield
    except ChangeFailed as failure:
        problems[failure.change.id] = str(failure)
    except (NotesError, OSError) as error:
        problems |= dict.fromkeys(ids, explain(error))


def _require_links_kept(folder: Folder, plan: list[Version], *, is_in_part: bool) -> None:
    """Files and links may have come since a move was proposed. A link that the user leaves out is their own choice."""
    moves = {version.path: version.new_path for version in plan if version.moves}
    builds_on_itself = len({version.path for version in plan}) < len(plan) or moves.keys() & set(moves.values())
    if not moves or is_in_part or builds_on_itself:
        return
    relinking = Relinking(folder, folder.all_paths() | {version.path for version in plan}, moves)
    for version in plan:
        if version.only_links and not relinking.keeps_links(version.path, *texts_of(version)):
            label = folder.prefix + version.path
            raise NotesError(f"Your notes have changed since, and a link in {label} would now lead to another file.")


def _touches_the_trash(move: tuple[Source, Source]) -> bool:
    """To the index, such a note has simply gone or come."""
    return any(source.key.startswith(TRASH) for source in move)


def _moves_of(change: NoteChange) -> Iterator[tuple[Source, Source]]:
    for diff in change.diffs:
        if diff.moves:
            old, new = (Source.note(change.folder, path) for path in (diff.path, diff.new_path))
            yield (old, new) if change.state is ChangeState.APPLIED else (new, old)
