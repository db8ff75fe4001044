"""The notes and folders that a conversation is about, from their mention until the user removes them."""

import re
from contextlib import suppress
from dataclasses import dataclass

from notes_app.assistant.context import TurnContext
from notes_app.assistant.note_text import hits_by_page, lines_that_fit, numbered_lines, outline_of, size_of
from notes_app.assistant.recall.passages import Selection
from notes_app.assistant.request.budget import cost_of
from notes_app.conversations.steps import Aside
from notes_app.core.errors import NotesError
from notes_app.core.hits import Filters, Hit
from notes_app.core.sources import Source
from notes_app.core.words import UNSPACED_RUN
from notes_app.formats.table import is_picture
from notes_app.notes.folders import read_from
from notes_app.search.catalog import Catalog

# The `why` of a hit from a note that is sent whole.
WHOLE = "mentioned"
MAX_EMBEDDING_NAMED = 5
MAX_MENTIONS = 10
# A longer selection is told by its lines alone.
MAX_QUOTED_CHARS = 600
_LONGEST_UNSPACED_NAME = 60
_MENTION = re.compile(
    r'(?<![^\s(\u3000-\u9fff])@(?:"(?P<quoted>[^"\n]+)"|(?P<bare>[^\s"]*[^\s".,;:!?)。、？]))'
    # A wikilink, but not the shell's [[ -f file ]] or a list of lists.
    r"|\[\[(?P<link>[^\s\[\]][^\[\]\n]{0,300})\]\]"
)
# The rest of a file name with spaces, typed without quotes.
_UP_TO_AN_ENDING = re.compile(r"(?: [^\s@]+){0,7}? [^\s@]+\.[a-zA-Z]{2,8}\b")
_CODE = re.compile(r"```.*?```|`[^`\n]*`", re.DOTALL)


def still_there(context: TurnContext, catalog: Catalog, scope: tuple[Source, ...]) -> list[Source]:
    """A note that was moved is followed. One that is gone or excluded leaves the scope, and the user is told."""
    kept = []
    for source in scope:
        now = context.engine.note_indexer.moved_to(source) or source
        if problem := catalog.problem_with(Filters.only(now)):
            context.parts.notify(f"{problem} This conversation is no longer about it.")
        else:
            kept.append(now)
    return kept


def in_scope(context: TurnContext, scope: list[Source]) -> tuple[Selection, list[Source]]:
    """Returns the notes that are sent whole, and the folders and overlong notes that must be searched instead.

    The latest mention has the first claim on the room.
    """
    wanted = [source for source in scope if not context.is_withheld(source)]
    notes = [source for source in wanted if not source.is_folder]
    selection = Selection()
    to_search = [source for source in wanted if source.is_folder]
    room = context.budget.whole_notes
    for source in reversed(notes):
        try:
            _, note = read_from(context.engine.folders.holding(source), source.key)
        except NotesError as error:
            # A picture is sent as an image, and needs no text.
            if not is_picture(source.key):
                context.parts.notify(str(error))
                to_search.append(source)
            continue
        hits = hits_by_page(source, numbered_lines(note), note, why=WHOLE)
        cost = sum(map(cost_of, hits))
        if cost <= room:
            room -= cost
            selection = Selection(hits) + selection
            continue
        to_search.append(source)
        said = f"{source.label} is too long to be sent whole: {size_of(note)}. Read it in parts with read_note."
        outline = Aside("outline", f"{said}\n{outline_of(note, context.budget.outline)}".strip(), (source,))
        if outline not in context.held.asides:
            selection += Selection(asides=[outline])
    selection += Selection(asides=[aside for source in notes for aside in _where_embedded(context, source)])
    if wanted:
        selection += Selection(asides=[_aside(wanted, to_search, context.engine.withholding().overview)])
    return selection, to_search


def about_the_open_note(context: TurnContext, looking_at: Hit) -> Selection:
    """Names the note, and sends the lines that hold the selection. It narrows nothing."""
    source = looking_at.source
    if context.is_withheld(source):
        return Selection()
    said = f"As they ask this, the user has {source.label} open, so “this note” means that one."
    hits = []
    if looking_at.text:
        with suppress(NotesError):
            _, note = read_from(context.engine.folders.holding(source), source.key)
            lines = numbered_lines(note)
            numbers = range(looking_at.lines[0], min(looking_at.lines[1], len(lines)) + 1)
            taken, how_to_go_on = lines_that_fit(lines, numbers, 0, context.budget.notes)
            hits = hits_by_page(source, taken, note, why="selected")
            words = f": “{looking_at.text}”" if len(looking_at.text) <= MAX_QUOTED_CHARS else ""
            said += f" They have selected text in {looking_at.place}{words}.{how_to_go_on}"
    return Selection(hits, [Aside("open", said, (source,), shown=f"You had {source.label} open")])


def _where_embedded(context: TurnContext, source: Source) -> list[Aside]:
    backlinks = context.engine.catalog().links(source).backlinks if is_picture(source.key) else []
    notes = [note for note in backlinks if not context.is_withheld(note)][:MAX_EMBEDDING_NAMED]
    said = f"{source.label} is embedded in {', '.join(note.label for note in notes)}."
    return [Aside("further", said, (source, *notes))] if notes else []


def _aside(scope: list[Source], searched: list[Source], overview: Source) -> Aside:
    """A folder counts as the overview here, so that its name is withheld when the exclusions change."""
    named = tuple(overview if source.is_folder else source for source in scope)
    parts = [
        source.label if source.is_folder else f"{source.label} ({'in part' if source in searched else 'whole'})"
        for source in scope
    ]
    said = f"The user has set this conversation to {', '.join(parts)}. Other notes were not searched."
    return Aside("scope", said, named, shown=f"Only in {', '.join(parts)}")


@dataclass(frozen=True)
class Mentions:
    sources: list[Source]
    # For each name that matches nothing, a sentence that tells the user why.
    problems: list[str]
    # The names that match no note or folder.
    unknown: list[str]
    # The question without the mentions that matched.
    rest: str


def mentions_in(question: str, catalog: Catalog) -> Mentions:
    outside_code = _CODE.sub(lambda code: " " * len(code[0]), question)
    sources = []
    unknown = []
    rest = []
    end = 0
    for mention in list(_MENTION.finditer(outside_code))[:MAX_MENTIONS]:
        name = mention["quoted"] or mention["bare"] or mention["link"]
        tail = _UP_TO_AN_ENDING.match(question, mention.end()) if mention["bare"] else None
        source = catalog.note_named(name + tail[0]) if tail else None
        mention_end = tail.end() if tail and source else mention.end()
        source = source or _source_for(name, catalog, may_be_a_folder=not mention["link"])
        if not source and mention["bare"] and (start := _start_that_is_a_name(name, catalog)):
            source = catalog.note_named(start)
            mention_end = mention.start("bare") + len(start)
        if source:
            sources.append(source)
            rest.append(question[end : mention.start()])
            end = mention_end
        else:
            unknown.append(name)
    problems = [_problem_with(name, catalog) for name in unknown]
    return Mentions(list(dict.fromkeys(sources)), problems, unknown, "".join([*rest, question[end:]]).strip())


def _source_for(name: str, catalog: Catalog, *, may_be_a_folder: bool) -> Source | None:
    return (catalog.folder_named(name) if may_be_a_folder else None) or catalog.note_named(name)


def _start_that_is_a_name(name: str, catalog: Catalog) -> str:
    """In a script without spaces, the rest of the question follows the name with no break."""
    ends = [end for end in range(min(len(name), _LONGEST_UNSPACED_NAME), 0, -1) if UNSPACED_RUN.match(name, end)]
    return next((name[:end] for end in ends if catalog.note_named(name[:end])), "")


def _problem_with(name: str, catalog: Catalog) -> str:
    for file in catalog.files(Filters(under=name))[:1]:
        return f"{file.label} cannot be read: {file.problem}."
    return catalog.problem_with(Filters(under=name)) or f"No indexed note is named “{name}”."
