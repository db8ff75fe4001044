"""The tools that find notes: search_notes, list_notes and find_text."""

from pydantic import Field

from notes_app.assistant.request.prompt import SAVED_REPLY
from notes_app.assistant.tools.filters import Filtered
from notes_app.assistant.tools.tool import MAX_HITS, Effect, Found, Tool, ToolContext
from notes_app.core.errors import NotesError
from notes_app.core.text import counted, estimate_tokens, well_formed

MAX_TAGS_LISTED = 8
TOKENS_PER_MATCH = 150


class SearchNotes(Filtered):
    """Search the notes by keywords and meaning. Returns the best passages. Quote a phrase to favour it."""

    query: str = Field(min_length=1)
    limit: int = Field(8, ge=1)


def search_notes(context: ToolContext, given: SearchNotes) -> Found:
    context.engine.folders.require_main()
    found = context.engine.search_notes(given.query, min(given.limit, MAX_HITS), given.filters())
    hits = context.fit(found, given.limit)
    return Found(f"Searched “{given.query}”", hits, "" if hits else _with_reason("No passage matches.", context, given))


SEARCH_NOTES = Tool("search_notes", SearchNotes, Effect.READS, search_notes)


class ListNotes(Filtered):
    """List every note that passes the filters, newest first, with their count."""

    offset: int = Field(0, ge=0)
    limit: int = Field(100, ge=1)


def list_notes(context: ToolContext, given: ListNotes) -> Found:
    folder = context.engine.folders.require_main()
    filters = given.filters()
    notes = [note for note in context.engine.catalog().notes(filters) if context.wants(folder.source(note.path))]
    lines: list[str] = []
    named = []
    room = context.tokens
    for note in notes[given.offset : given.offset + given.limit]:
        tags = [f"#{tag}" for tag in note.tags[:MAX_TAGS_LISTED]]
        line = " ".join([note.day, note.path, *tags])
        if note.is_saved_reply:
            line += f" ({SAVED_REPLY})"
        room -= estimate_tokens(line)
        if room < 0 and lines:
            break
        lines.append(line)
        named.append(folder.source(note.path))
    count = counted(len(notes), "note")
    head = f"{count} in all.{_paging(given.offset, len(lines), len(notes))}"
    if not notes:
        head = _with_reason(head, context, given)
    scope = "".join(f", {name} {value}" for name, value in vars(filters).items() if value)
    return Found(f"Listed {count}{scope}", remark="\n".join([head, *lines]), named=tuple(named))


LIST_NOTES = Tool("list_notes", ListNotes, Effect.READS, list_notes)


class FindText(Filtered):
    """Find every line that holds this exact text, with their count. It is not a pattern."""

    text: str = Field(min_length=1)
    match_case: bool = False
    offset: int = Field(0, ge=0)


def find_text(context: ToolContext, given: FindText) -> Found:
    if not given.text.strip() or "\n" in given.text:
        raise NotesError("Give some text from a single line.")
    matches = context.engine.catalog().matches(well_formed(given.text), given.filters(), match_case=given.match_case)
    matches = [hit for hit in matches if context.wants(hit.source)]
    page_size = max(min(context.tokens // TOKENS_PER_MATCH, MAX_HITS), 1)
    shown = tuple(matches[given.offset : given.offset + page_size])
    notes = {hit.source for hit in matches}
    total = f"{counted(len(matches), 'line')} in {counted(len(notes), 'note')}."
    if not matches:
        total = _with_reason(total, context, given)
    return Found(f"Looked for “{given.text}”", shown, total + _paging(given.offset, len(shown), len(matches)))


FIND_TEXT = Tool("find_text", FindText, Effect.READS, find_text)


def _with_reason(nothing_found: str, context: ToolContext, given: Filtered) -> str:
    """Else a misspelt folder would be taken for proof that the notes do not hold the answer."""
    return f"{nothing_found} {context.engine.problem_with(given.filters())}".rstrip()


def _paging(offset: int, shown: int, total: int) -> str:
    if shown in (0, total):
        return ""
    end = offset + shown
    onward = f" For more, use offset {end}." if end < total else ""
    return f" These are {offset + 1} to {end}.{onward}"
