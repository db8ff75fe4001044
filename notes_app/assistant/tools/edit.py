"""The tools that propose a change to a note: edit, append, create, move and tick, and the one that withdraws it."""

import posixpath
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from urllib.parse import quote

from pydantic import Field

from notes_app.assistant.context import TurnContext
from notes_app.assistant.tools.note_paths import (
    NOT_WANTED,
    daily_notes_of,
    day_named,
    folder_and_path,
    labels_of,
    notes_meant,
    path_meant,
    proposed_draft,
)
from notes_app.assistant.tools.tool import Arguments, Effect, NamingError, Tool, ToolOutput
from notes_app.core.errors import NotesError
from notes_app.core.file_names import stem_of
from notes_app.core.hits import Filters
from notes_app.core.sources import Source
from notes_app.core.text import counted, well_formed
from notes_app.formats.date_formats import parsed
from notes_app.formats.dates import day_in_path
from notes_app.formats.decoding import clean
from notes_app.formats.markup import template_block
from notes_app.indexing.links import LinksAmong
from notes_app.notes.access import NoSuchNote, Taken
from notes_app.notes.folder import Folder
from notes_app.notes.writing.edits import appended, as_note, replaced
from notes_app.notes.writing.links import HeadingEdits
from notes_app.notes.writing.places import MAX_BYTES, is_writable, require_writable_format
from notes_app.notes.writing.ticks import completed, line_in_draft
from notes_app.proposals.diffs import texts_of
from notes_app.proposals.drafts import Draft, FolderDrafts
from notes_app.proposals.writer import naming
from notes_app.search.relinking import Relinking

ONLY_PROPOSED = "Nothing is written yet: the user will apply or reject it."
MAX_NEW_NOTE_CHARS_SHOWN = 2000
# This many recent daily notes are read, to tell in which language the template is filled in.
EARLIER_DAYS = 3
_OPENS_A_LINK = re.compile(r"\]:|\]\(|\[\[|href=|src=|file:|#\+include", re.IGNORECASE)
_HEADING_WITH_A_LINK = re.compile(r"^(?:[ \t]*- )?(?:#+|\*+) [^\[\n]*\[", re.MULTILINE)


class OnANote(Arguments):
    path: str = Field(min_length=1)
    folder: str = Field("", description="one of several notes folders, by name")


class EditNote(OnANote):
    """Propose to replace text that stands exactly once in a note. Keep both texts as short as will do."""

    old_text: str
    new_text: str = Field(max_length=MAX_BYTES)


def edit_note(context: TurnContext, given: EditNote) -> ToolOutput:
    draft = open_draft(context, given, or_csv=True)
    with naming_sources(draft.source):
        # A CSV file is edited only to correct a proposed row.
        require_writable_format(draft.path, or_csv=bool(draft.change))
        before = draft.text
        with naming(draft.label):
            text = replaced(draft.path, before, clean(given.old_text), clean(given.new_text))
            if not is_writable(draft.path):
                from notes_app.notes.writing.rows import require_only_new_rows_edited

                require_only_new_rows_edited(texts_of(draft.version)[0], before, text)
        edit = edited_with_links(context, draft, text)
        remark = (
            edit.remark("Links in these to a heading or block would lead nowhere")
            if edit.linking or edit.left_behind
            else ""
        )
        return propose(context, edit.drafts, f"an edit to {draft.label}", remark, edit.left_behind)


EDIT_NOTE = Tool("edit_note", EditNote, Effect.PROPOSES, edit_note, "Proposing an edit to {path}")


class AppendToNote(OnANote):
    """Propose to add lines at the end of a note, or of the part under a heading."""

    path: str = Field(
        min_length=1, description='or "today" or YYYY-MM-DD for that daily note, which is made if need be'
    )
    text: str = Field(max_length=MAX_BYTES)
    heading: str = ""


def append_to_note(context: TurnContext, given: AppendToNote) -> ToolOutput:
    draft, template = daily_note(context, given.path, given.folder) or (open_draft(context, given), "")
    with naming_sources(draft.source, *draft.made_from):
        text = draft.text
        with naming(draft.label):
            text = appended(draft.path, text, clean(given.text), given.heading, template)
        remark = ""
        if draft.version.before is None and not draft.change:
            remark = f"It is a new note, and would read:\n{text[:MAX_NEW_NOTE_CHARS_SHOWN]}"
        return propose(context, [draft.with_text(text)], f"an addition to {draft.label}", remark)


APPEND_TO_NOTE = Tool(
    "append_to_note", AppendToNote, Effect.PROPOSES, append_to_note, "Proposing an addition to {path}"
)


class CreateNote(OnANote):
    """Propose a new note, or replace one that you proposed. Its path ends in .md, .txt or .org."""

    text: str = Field(max_length=MAX_BYTES)


def create_note(context: TurnContext, given: CreateNote) -> ToolOutput:
    folder, path = folder_and_path(context, given.path, given.folder)
    with naming_sources(Source.proposed(folder.key, path), only=Taken):
        draft = context.require_drafts().in_folder(folder).new(well_formed(path))
    return propose(context, [draft.with_text(clean(given.text))], f"the new note {draft.label}")


CREATE_NOTE = Tool("create_note", CreateNote, Effect.PROPOSES, create_note, "Proposing the new note {path}")


class MoveNote(OnANote):
    """Propose to rename a note or move it within its notes folder. The links to it are changed with it."""

    new_path: str = Field(min_length=1, description="or a subfolder with a slash at its end, to keep the name")


def move_note(context: TurnContext, given: MoveNote) -> ToolOutput:
    draft = open_draft(context, given)
    folder, new_path = folder_and_path(context, given.new_path, draft.folder.name)
    with naming_sources(draft.source):
        if folder.key != draft.folder.key:
            raise NotesError("A note cannot be moved to another notes folder, where its links would not follow.")
        if new_path.endswith("/") or folder.resolve_for_writing(well_formed(new_path))[1].is_dir():
            new_path = posixpath.join(new_path, posixpath.basename(draft.path))
        if new_path == draft.path:
            raise NotesError(f"{draft.label} is there already.")
        new_path = context.require_drafts().in_folder(folder).free_path(well_formed(new_path), moving=draft)
        move = moved_with_links(context, {new_path: draft})
    remark = move.remark("These have links that would lead nowhere and cannot be changed")
    what = f"moving {draft.label} to {new_path}"
    return propose(context, move.drafts, what, remark, move.left_behind)


MOVE_NOTE = Tool("move_note", MoveNote, Effect.PROPOSES, move_note, "Proposing to move {path}")


class CompleteTask(OnANote):
    """Propose to tick a task. Unlike edit_note, it writes the done date and a repeating task's next occurrence."""

    line: int = Field(ge=1, description="as list_tasks gives it")
    text: str = Field("", description="a few of the task's words, as a check")


def complete_task(context: TurnContext, given: CompleteTask) -> ToolOutput:
    draft = open_draft(context, given)
    with naming_sources(draft.source):
        text = draft.text
        with naming(draft.label):
            # Over MCP it is not known what the client has read.
            has_seen_draft = context.turn is None or context.held.has_read_proposed(draft.source)
            on_disk, _ = texts_of(draft.version)
            line = line_in_draft(draft.path, on_disk, text, given.line, given.text, has_seen_draft=has_seen_draft)
            done = completed(draft.path, text, line, draft.folder.vaults.of(draft.path), datetime.now())
        remark = f"It would read:\n{done.lines}"
        return propose(context, [draft.with_text(done.text)], f"ticking a task in {draft.label}", remark)


COMPLETE_TASK = Tool(
    "complete_task", CompleteTask, Effect.PROPOSES, complete_task, "Proposing to tick a task in {path}"
)


class WithdrawChange(OnANote):
    """Take back your proposal for a note, if it still waits."""


def withdraw_change(context: TurnContext, given: WithdrawChange) -> ToolOutput:
    drafts = context.require_drafts()
    folder, path = folder_and_path(context, given.path, given.folder)
    waiting = drafts.in_folder(folder)
    changes = waiting.holding(path_meant(context, folder, path)) or waiting.holding(f"{path}.md")
    if not changes:
        with suppress(NotesError):
            note = notes_meant(context, given.path, given.folder)[0]
            changes = drafts.in_folder(context.engine.folders.holding(note)).holding(note.key)
    is_withheld = context.engine.withholding()
    changes = [change for change in changes if not any(map(is_withheld, change.named))]
    if not changes:
        raise NotesError("No proposal of yours waits for that note. One that is applied only the user can undo.")
    drafts.withdraw(changes)
    what = "; ".join(change.summary for change in changes)
    named = tuple(source for change in changes for source in change.named)
    return ToolOutput(f"Withdrew the proposal to {what}", remark=f"Withdrew the proposal to {what}.", named=named)


WITHDRAW_CHANGE = Tool(
    "withdraw_change", WithdrawChange, Effect.PROPOSES, withdraw_change, "Taking back its proposal for {path}"
)


def open_draft(context: TurnContext, given: OnANote, *, or_csv: bool = False) -> Draft:
    if draft := proposed_draft(context, given.path, given.folder):
        with naming_sources(draft.source):
            require_writable_format(draft.path, or_csv=or_csv)
        return draft
    notes = tuple(filter(context.wants, notes_meant(context, given.path, given.folder)))
    if not notes:
        raise NotesError(NOT_WANTED)
    if len(notes) > 1:
        raise NamingError(f"Several folders have a note of that name. Say which: {labels_of(notes)}.", notes)
    (source,) = notes
    with naming_sources(source):
        drafts = context.require_drafts().in_folder(context.engine.folders.holding(source))
        return drafts.open(source.key, or_csv=or_csv)


def propose(
    context: TurnContext,
    drafts: Sequence[Draft],
    what: str,
    remark: str = "",
    named: tuple[Source, ...] = (),
    on_card: str = "",
) -> ToolOutput:
    # Working out a move can take seconds, and nothing may be proposed after Stop.
    context.raise_if_stopped()
    change = context.require_drafts().propose(drafts, on_card)
    first = drafts[0]
    named = (first.source, *first.made_from, *named)
    if change is None:
        said = f"That leaves {first.label} as it is on disk, so nothing is proposed for it."
        return ToolOutput(f"Took back the proposal for {first.label}", remark=said, named=named)
    if first.version.moves:
        named = (*named, Source.proposed(first.folder.key, first.path))
    if first.change:
        remark = f"With your earlier proposal, which it replaces, that is +{change.added} −{change.removed}. {remark}"
    return ToolOutput(f"Proposed {what}", remark=f"Proposed {what}. {ONLY_PROPOSED} {remark}".strip(), named=named)


@contextmanager
def naming_sources(*sources: Source, only: type[NotesError] = NotesError) -> Iterator[None]:
    """A failure's text may reveal something of these notes, so excluding one must withhold it."""
    try:
        yield
    except only as error:
        raise NamingError(str(error), sources) from None


def daily_note(context: TurnContext, typed: str, folder_name: str) -> tuple[Draft, str] | None:
    """Opens or starts a daily note, and returns it with its template's text. None means that `typed` names no day."""
    folder, path = folder_and_path(context, typed, folder_name)
    is_a_day = day_named(path) is not None
    day = day_named(path if is_a_day else folder.vaults.of(path).day_of(path) or day_in_path(path))
    if day is None:
        return None
    daily = daily_notes_of(context, folder)
    if is_a_day and daily is None:
        raise NotesError("That folder has no daily notes to go by. Give the note's path, or use create_note.")
    drafts = context.require_drafts().in_folder(folder)
    if daily is None or not (is_a_day or parsed(daily.settings.format, path) == day):
        return None
    # The model may have spelt the day's path in English.
    if is_a_day or not (folder.root / path).exists():
        path = daily.path_for(day)
    if not context.wants(folder.source(path)):
        raise NotesError(NOT_WANTED)
    made_from, template = _template(context, drafts, folder, path, daily.settings.template)
    with suppress(NoSuchNote):
        return drafts.open(path), template
    earlier = {}
    for other_day, other_path in daily.existing[:EARLIER_DAYS] if template else ():
        with suppress(NotesError):
            earlier[other_day] = drafts.open(other_path).text
    return drafts.new(path).with_text(daily.filled_in(template, day, earlier)).as_template(made_from), template


def _template(
    context: TurnContext, drafts: FolderDrafts, folder: Folder, for_path: str, name: str
) -> tuple[tuple[Source, ...], str]:
    """Returns the template's source and text. An excluded template is not used, since the model would see it."""
    if not name:
        return (), ""
    for path in (name, f"{name}.md"):
        with suppress(NotesError):
            draft = drafts.open(path)
            return (draft.source,), draft.text
    catalog = context.engine.catalog()
    with suppress(NotesError):
        if folder.vaults.of(for_path).is_logseq:
            for match in catalog.matches(f"template:: {name}", Filters.only(folder.source(""))):
                if text := template_block(drafts.open(match.line.path).text, name):
                    return (match.line.source,), text
        elif source := catalog.note_named(folder.source("").label + name):
            return (source,), drafts.open(source.key).text
    return (), ""


@dataclass(frozen=True)
class Relinked:
    notes: list[Draft]
    linking: list[Draft]
    # Files whose links to the note will lead nowhere.
    left_behind: tuple[Source, ...]

    @property
    def drafts(self) -> list[Draft]:
        return self.notes + self.linking

    def remark(self, of_the_left_behind: str) -> str:
        said = f"Links are changed in {counted(len(self.linking), 'other note')}."
        if self.left_behind:
            said += f" {of_the_left_behind}, so tell the user: {labels_of(self.left_behind)}."
        return said


def moved_with_links(context: TurnContext, by_new_path: Mapping[str, Draft]) -> Relinked:
    notes = list(by_new_path.values())
    folder = notes[0].folder
    paths = _paths_as_proposed(context, notes[0])
    moves = {note.path: new_path for new_path, note in by_new_path.items()}
    new_names = {stem_of(new) for old, new in moves.items() if len(moves) == 1 or stem_of(new) != stem_of(old)}
    catalog = context.engine.catalog()
    namesakes = [each.key for name in new_names for each in catalog.notes_named(folder.source("").label + name)]
    relinking = Relinking(folder, paths, moves, paths.intersection(namesakes))
    linking, unwritable = _with_links_changed(context, notes, set(by_new_path), relinking.text_of)
    relinked = (
        note.with_links(relinking.text_of(note.path, note.text)) if is_writable(note.path) else note for note in notes
    )
    moved = [note.at(moves[note.path]) for note in relinked]
    orphaned = [source for draft in linking for source in _linking_to_reworded_headings(context, draft)]
    return Relinked(moved, linking, tuple(filter(context.wants, dict.fromkeys([*unwritable, *orphaned]))))


def _linking_to_reworded_headings(context: TurnContext, relinked: Draft) -> list[Source]:
    """A heading such as "With [[Anna]]" changes when Anna's note moves, and links to that heading then break."""
    if not _HEADING_WITH_A_LINK.search(relinked.text):
        return []
    before = context.require_drafts().in_folder(relinked.folder).open(relinked.path)
    edit = edited_with_links(context, before, relinked.text)
    within_itself = [relinked.source] if edit.notes[0].text != relinked.text else []
    return [*within_itself, *(draft.source for draft in edit.linking), *edit.left_behind]


def edited_with_links(context: TurnContext, note: Draft, text: str) -> Relinked:
    """Links to a renamed heading follow it. Those to a heading or a block that is gone are left behind."""
    after = as_note(note.path, text)
    edits = HeadingEdits(as_note(note.path, note.text), after)
    if not edits.may_affect_links:
        return Relinked([note.with_text(text)], [], ())
    files = LinksAmong(_paths_as_proposed(context, note))
    files.add(note.path, *after.aliases)
    broken = []

    def followed(path: str, text: str) -> str:
        relinked, breaks_one = edits.followed_in(
            path, text, lambda link: (files.target_of(path, link) if link else path) == note.path
        )
        if breaks_one:
            broken.append(note.folder.source(path))
        return relinked

    edited = note.with_text(followed(note.path, text))
    linking, unwritable = _with_links_changed(context, [note], set(), followed)
    for source in unwritable:
        indexed = "\n".join(hit.text for hit in context.engine.catalog().passages(Filters.only(source), why=""))
        if followed(source.key, indexed) != indexed:
            broken.append(source)
    return Relinked([edited], linking, tuple(filter(context.wants, dict.fromkeys(broken))))


def _paths_as_proposed(context: TurnContext, note: Draft) -> set[str]:
    proposed = [diff for change in context.require_drafts().in_folder(note.folder).changes for diff in change.diffs]
    return (
        note.folder.all_paths() - {diff.path for diff in proposed} | {diff.new_path for diff in proposed} | {note.path}
    )


def _with_links_changed(
    context: TurnContext, notes: list[Draft], other_paths: set[str], relinked: Callable[[str, str], str]
) -> tuple[list[Draft], list[Source]]:
    """Returns the notes that `relinked(path, text)` changes, and the linking notes that cannot be written."""
    folder = notes[0].folder
    drafts = context.require_drafts().in_folder(folder)
    proposed = (diff.path for change in drafts.changes for diff in change.diffs if not diff.trashes)
    own = {note.path for note in notes}
    on_disk = {note.version.path for note in notes}
    backlinks = [each for path in on_disk for each in context.engine.catalog().links(folder.source(path)).backlinks]
    paths = own | on_disk | other_paths
    # When a subfolder moves its notes keep their names, so only a link that spells out a subfolder can break.
    names = set(map(stem_of, paths)) if len(notes) == 1 else {posixpath.basename(posixpath.commonpath(own))}
    candidates = _may_link_to(context, folder, paths, names)
    linking = {}
    unwritable = []
    for path in dict.fromkeys([*(source.key for source in (*backlinks, *candidates)), *proposed]):
        try:
            other = drafts.open(path)
            text = other.text
        except NotesError:
            if folder.source(path) in backlinks:
                unwritable.append(folder.source(path))
            continue
        if other.path not in own and (new_text := relinked(other.path, text)) != text:
            try:
                linking[other.path] = other.with_links(new_text)
            except NotesError:
                unwritable.append(folder.source(path))
    return list(linking.values()), unwritable


def _may_link_to(context: TurnContext, folder: Folder, paths: set[str], stems: set[str]) -> list[Source]:
    """Finds notes with a link that uses the name of any of these paths, wherever the index resolves that link."""
    catalog = context.engine.catalog()
    in_folder = Filters.only(folder.source(""))
    names = {name for stem in stems for name in (stem, quote(stem), stem.replace(" ", "%20"))}
    lines = [match.line for name in sorted(names) for match in catalog.matches(name, in_folder)]
    indexed = [source for path in sorted(paths) for source in catalog.linking_by_name(folder.source(path))]
    return indexed + [line.source for line in lines if _OPENS_A_LINK.search(line.text)]
