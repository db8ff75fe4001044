"""The tools that propose to tidy a folder: a replacement over many notes, and putting a note into the trash."""

import os
import posixpath
from collections import defaultdict
from itertools import count

from pydantic import Field

from notes_app.assistant.context import TurnContext
from notes_app.assistant.tools.edit import ONLY_PROPOSED, OnANote, naming_sources, open_draft, propose
from notes_app.assistant.tools.filters import Filtered, not_indexed
from notes_app.assistant.tools.note_paths import labels_of
from notes_app.assistant.tools.tool import Effect, Tool, ToolOutput
from notes_app.core.errors import NotesError
from notes_app.core.sources import Source
from notes_app.core.text import counted
from notes_app.formats.decoding import clean
from notes_app.notes.access import TRASH
from notes_app.notes.writing.replacing import replaced_throughout, what_is_replaced
from notes_app.proposals.drafts import Draft
from notes_app.proposals.writer import naming

MAX_NOTES = 2000
MAX_NAMED = 10
MAX_SAMPLES = 3
SAMPLE_CHARS = 160


class ReplaceInNotes(Filtered):
    """Propose one replacement in many notes: of whole words, outside code. "#a" renames a tag, and "a:" a property."""

    old_text: str = Field(min_length=1)
    new_text: str = Field(max_length=10_000)


def replace_in_notes(context: TurnContext, given: ReplaceInNotes) -> ToolOutput:
    old, new = clean(given.old_text), clean(given.new_text)
    if not old.strip() or "\n" in old or old == new:
        raise NotesError("old_text must be some text from a single line, and differ from new_text.")
    drafts = context.require_drafts()
    in_folder = {folder.key: drafts.in_folder(folder) for folder in context.engine.indexed_folders()}
    changed: dict[str, list[Draft]] = defaultdict(list)
    refused: dict[Source, str] = {}
    places = left = 0
    for source in _may_hold(context, given, old):
        context.raise_if_stopped()
        try:
            draft = in_folder[source.folder].open(source.key)
            text = draft.text
            with naming(draft.label):
                replaced = replaced_throughout(draft.path, text, old, new)
            if replaced.places:
                changed[source.folder].append(draft.with_text(replaced.text))
        except NotesError as error:
            refused[source] = str(error)
        else:
            places, left = places + replaced.places, left + replaced.left
    notes = [draft for each in changed.values() for draft in each]
    what = f"replacing the {what_is_replaced(old)} “{old}” with “{new}”"
    on_card = f"{what[0].upper()}{what[1:]}."
    if refused:
        on_card += f" {counted(len(refused), 'file')} with those words cannot be changed."
    with drafts.lock.held(), drafts.store.database.write():
        for each in changed.values():
            drafts.propose(each, on_card)

    extent = f"{counted(places, 'place')} in {counted(len(notes), 'note')}"
    remarks = [
        f"Proposed {what}: {extent}. {ONLY_PROPOSED}" if notes else given.with_reason("Nothing to replace.", context)
    ]
    for draft in notes[:MAX_SAMPLES]:
        sample = next((line for line in draft.text.split("\n") if new.strip("#:") in line), "")
        remarks.append(f"{draft.label}: {sample[:SAMPLE_CHARS]}")
    if left:
        remarks.append(f"Left, in code, an address, a tag, a link's target or a longer word: {counted(left, 'place')}.")
    if refused:
        named = " ".join(list(refused.values())[:MAX_NAMED])
        remarks.append(
            f"Tell the user that {counted(len(refused), 'file')} with those words cannot be changed. {named}"
        )
    sources = (*(draft.source for draft in notes[:MAX_SAMPLES]), *list(refused)[:MAX_NAMED])
    summary = f"Proposed {what}: {extent}" if notes else f"Found no “{old}” to replace"
    return ToolOutput(summary, remark="\n".join(remarks) + not_indexed(context), named=sources)


def _may_hold(context: TurnContext, given: ReplaceInNotes, old: str) -> list[Source]:
    """The index finds the notes on disk. What a waiting proposal adds is in no index."""
    catalog = context.engine.catalog()
    kind = what_is_replaced(old)
    words = old if kind == "text" else old.strip("#:")
    sources = [match.line.source for match in catalog.matches(words, given.filters(), match_case=kind == "text")]
    if waiting := context.require_drafts().changes():
        passing = {file.source for file in catalog.notes(given.filters())}
        sources += [source for change in waiting for source in change.sources if source in passing]
    sources = sorted(filter(context.wants, set(sources)))
    if len(sources) > MAX_NOTES:
        raise NotesError(
            f"{len(sources):,} notes hold that, and one change takes {MAX_NOTES:,}. Narrow it with `under`."
        )
    return sources


REPLACE_IN_NOTES = Tool(
    "replace_in_notes", ReplaceInNotes, Effect.PROPOSES, replace_in_notes, "Proposing to replace “{old_text}”"
)


class TrashNote(OnANote):
    """Propose to move a note to the folder's trash."""


def trash_note(context: TurnContext, given: TrashNote) -> ToolOutput:
    draft = open_draft(context, given)
    with naming_sources(draft.source):
        if draft.version.before is None:
            raise NotesError(f"{draft.label} is only proposed. Use withdraw_change.")
        trashed = in_the_trash(draft)
    linking = tuple(filter(context.wants, context.engine.catalog().links(draft.source).backlinks))
    named = linking[:MAX_NAMED]
    more = f" and {len(linking) - len(named):,} more" if len(linking) > len(named) else ""
    breaks = f"That breaks the links in {labels_of(named)}{more}." if linking else "No note links to it."
    return propose(context, [trashed], f"putting {draft.label} into the trash", breaks, named, on_card=breaks)


TRASH_NOTE = Tool("trash_note", TrashNote, Effect.PROPOSES, trash_note, "Proposing to trash {path}")


def in_the_trash(draft: Draft) -> Draft:
    """The note keeps its path there, with a number if an earlier one of that name was trashed."""
    folder = draft.folder.with_trash()
    stem, ending = posixpath.splitext(TRASH + draft.version.path)
    paths = (f"{stem}{f' {copy}' * (copy > 1)}{ending}" for copy in count(1))
    places = map(folder.resolve_for_writing, paths)
    return draft.at(next(path for path, location in places if not os.path.lexists(location)))
