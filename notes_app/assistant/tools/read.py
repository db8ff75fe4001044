"""The tools that read notes: read_note for one, and read_notes for many."""

import io
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from pydantic import Field

from notes_app.assistant.context import TurnContext
from notes_app.assistant.note_text import about_pages, hits_by_page, lines_that_fit, numbered_lines, outline_of
from notes_app.assistant.request.budget import cost_of
from notes_app.assistant.tools.filters import (
    UNDATED,
    Filtered,
    Strings,
    left_out,
    not_indexed,
    outside_users_filters,
    paging,
    without_text,
)
from notes_app.assistant.tools.note_paths import OpenedFile, labels_of, open_file
from notes_app.assistant.tools.tool import Arguments, Effect, NamingError, Tool, ToolOutput
from notes_app.core.errors import NotesError
from notes_app.core.hits import NO_FILTERS, Filters, Hit
from notes_app.core.sources import IN_FOLDER, Source
from notes_app.core.text import counted
from notes_app.formats.note import Note
from notes_app.formats.picture import Picture
from notes_app.formats.table import is_pdf, is_picture
from notes_app.notes.sections import lines_meant, with_wikilink_embeds
from notes_app.search.listing import joined

MAX_LINKS = 40
MAX_PATHS = 200
# The outline of a note that does not fit takes at most this share of the room.
OUTLINE_SHARE = 1 / 25
WHY = "read with a tool"
AS_PROPOSED = "as it would be with your proposals, which the user has not applied"
WHY_LOOKED = "looked at"
UNSEEN = "You cannot be shown pictures, so tell the user that you could not look at it."
# Claude Desktop refuses a result past 1,048,576 characters. Base64 adds a third, and the page's text goes with it.
MAX_BYTES_OVER_MCP = 700_000


class ReadNote(Arguments):
    """Read a note, or some of its lines, with its links and backlinks. A long note comes in parts."""

    path: str = Field(description="relative to the notes folder, a name or alias as in a [[wikilink]], or today")
    folder: str = Field("", description="one of several notes folders, by name")
    start_line: int = Field(1, ge=1)
    end_line: int = Field(0, ge=0, description="0 for the end")
    page: int = Field(0, ge=0, description="one page, slide, sheet or chapter")
    start_char: int = Field(0, ge=0, description="to go on within a very long line")
    look: bool = Field(False, description="see that page of a PDF as an image; a picture always comes as one")


def read_note(context: TurnContext, given: ReadNote) -> ToolOutput:
    opened = open_file(context, given.path, given.folder)
    if page := page_to_show(opened, given.page, look=given.look):
        text = _text(context, opened, given.model_copy(update={"page": page})) if opened.has_text_on(page) else None
        output = with_picture(context, opened, page, text)
    else:
        output = _text(context, opened, given)
    remarks = [output.remark]
    named = list(output.named)
    if given.look and not page:
        remarks.append("Only pictures and PDFs can be looked at.")
    for label, linked in _related(context, opened).items():
        if linked:
            more = f", and {len(linked) - MAX_LINKS:,} more" if len(linked) > MAX_LINKS else ""
            remarks.append(f"{label}: {labels_of(linked[:MAX_LINKS])}{more}")
            named += linked[:MAX_LINKS]
    return replace(output, remark="\n".join(remarks), named=tuple(named))


READ_NOTE = Tool("read_note", ReadNote, Effect.READS, read_note, "Reading {path}")


def _text(context: TurnContext, opened: OpenedFile, given: ReadNote) -> ToolOutput:
    source = opened.source
    note = opened.require_note()
    lines = numbered_lines(note)
    asked_for = _line_numbers(given, source, len(lines), note.page_starts)
    asked_for = _in_the_part(
        note, given.path.rpartition(IN_FOLDER)[2].removeprefix(source.label).removeprefix(source.key), asked_for
    )
    taken, how_to_go_on = lines_that_fit(lines, asked_for, given.start_char, context.tokens)
    if opened.is_proposed:
        head = f"{given.path}, {AS_PROPOSED}. Lines {min(taken)}–{max(taken)} of {len(lines)}.{how_to_go_on}"
        remark = "\n".join([head, *taken.values()])
        return ToolOutput(f"Read {source.shown} as proposed", remark=remark, named=(source,), as_proposed=(source,))
    hits = hits_by_page(source, taken, note, why=WHY)
    pages = f", {counted(len(note.page_starts), 'page')} in all" if note.page_starts else ""
    emptiness = "" if hits else ", all empty"
    remarks = [f"Lines {min(taken)}–{max(taken)} of {len(lines)}{pages}{emptiness}.{how_to_go_on}"]
    # A call that reads on has had these remarks with the first part.
    if asked_for.start == 1 and how_to_go_on:
        remarks.append(outline_of(note, int(context.tokens * OUTLINE_SHARE)))
    if asked_for.start == 1 and opened.draw:
        remarks.append(about_pages(note))
    return ToolOutput(f"Read {source.shown}", tuple(hits), "\n".join(filter(None, remarks)), (source,))


class ReadNotes(Filtered):
    """Read many notes at once: these paths, or all that pass the filters, oldest first. Dates pick entries too."""

    paths: Strings = Field([], max_length=MAX_PATHS)
    offset: int = Field(0, ge=0)


def read_notes(context: TurnContext, given: ReadNotes) -> ToolOutput:
    filters = given.filters()
    # With `paths`, `folder` is no filter, but says where they are.
    has_filters = (replace(filters, folder=None) if given.paths else filters) != NO_FILTERS
    if bool(given.paths) == has_filters:
        raise NotesError("Give paths or at least one filter, and not both.")
    # Outputs that stand in for a note's passages: why it could not be read, or its draft.
    instead: list[ToolOutput] = []
    omissions = ""
    if given.paths:
        paths = list(dict.fromkeys(given.paths))
        total = len(paths)
        notes = _by_path(context, paths[given.offset :], given.folder, instead)
    else:
        passing = context.engine.catalog().passages(filters, WHY)
        omissions = _left_out_by(filters, context, {hit.source for hit in passing})
        passages = [hit for hit in passing if context.wants(hit.source)]
        entries = [list(entry) for _, entry in groupby(passages, lambda hit: (hit.label, hit.time))]
        total = len(entries)
        notes = iter(entries[given.offset :])

    hits: list[Hit] = []
    taken = 0
    remarks = []
    room = context.tokens
    for parts in notes:
        whole = joined(parts, across_blank_lines=True)
        cost = sum(map(cost_of, whole))
        if cost > room and hits:
            break
        taken += 1
        if cost > room:
            hits, remark = _start_of(context, parts[0])
            remarks.append(remark)
            break
        hits += whole
        room -= cost
    count = counted(total, "path") if given.paths else counted(total, "note or dated entry", "notes or dated entries")
    head = f"{count} in all.{paging(given.offset, taken, total)}" if total else given.with_reason("No note.", context)
    summary = f"Read {counted(len({hit.source for hit in hits}), 'note')}{given.filters().described()}"
    remark = "\n".join([head + omissions, *remarks, *(each.remark for each in instead)])
    named = tuple(source for each in instead for source in each.named)
    as_proposed = tuple(source for each in instead for source in each.as_proposed)
    return ToolOutput(summary, tuple(hits), remark, named, as_proposed)


READ_NOTES = Tool("read_notes", ReadNotes, Effect.READS, read_notes, "Reading several notes")


def _left_out_by(filters: Filters, context: TurnContext, passing: set[Source]) -> str:
    undated = [file.source for file in context.engine.catalog().undated(filters) if not file.problem]
    return (
        left_out(context, undated, "note", UNDATED)
        + outside_users_filters(context, passing, "note")
        + without_text(context, filters)
        + not_indexed(context)
    )


def _by_path(context: TurnContext, paths: list[str], folder: str, instead: list[ToolOutput]) -> Iterator[list[Hit]]:
    """Opens each note only when the caller asks for it. A note that goes into `instead` yields no hits."""
    for path in paths:
        context.raise_if_stopped()
        try:
            opened = open_file(context, path, folder)
            note = opened.require_note()
        except NamingError as error:
            instead.append(ToolOutput("", remark=str(error), named=error.named))
        except NotesError as error:
            instead.append(ToolOutput("", remark=f"{path}: {error}"))
        else:
            if not opened.is_proposed:
                yield hits_by_page(opened.source, numbered_lines(note), note, why=WHY)
                continue
            share = replace(context, tokens=context.tokens // len(paths))
            instead.append(_text(share, opened, ReadNote.model_validate({"path": path})))
        yield []


def _start_of(context: TurnContext, first: Hit) -> tuple[list[Hit], str]:
    """Returns the start of a note that is too long to share a result with others."""
    given = ReadNote.model_validate({"path": first.label, "start_line": first.lines[0]})
    output = _text(context, open_file(context, given.path), given)
    return list(output.hits), f"{first.label} is cut short, so go on with read_note. {output.remark.splitlines()[0]}"


def _line_numbers(given: ReadNote, source: Source, line_count: int, page_starts: list[int]) -> range:
    first = given.start_line
    last = min(given.end_line or line_count, line_count)
    if given.page and page_starts:
        if given.page > len(page_starts):
            raise NamingError(f"{source.label} has {counted(len(page_starts), 'page')}.", (source,))
        starts = [*page_starts, line_count + 1]
        first = max(first, starts[given.page - 1])
        last = starts[given.page] - 1
    if first > last:
        raise NamingError(f"That range is empty: {source.label} has {counted(line_count, 'line')}.", (source,))
    return range(first, last + 1)


def _in_the_part(note: Note, link: str, lines: range) -> range:
    """Narrows the lines to the heading or block that the link names, if the note has such a part."""
    part = lines_meant(note, with_wikilink_embeds(link).strip("![]").partition("|")[0]) or lines
    return range(max(lines.start, part.start), min(lines.stop, part.stop)) or lines


def _related(context: TurnContext, opened: OpenedFile) -> dict[str, tuple[Source, ...]]:
    related = {"The same name in other folders": list(opened.namesakes)}
    # A note can be read before its folder is indexed.
    if opened.source.is_note and context.engine.indexed_folders():
        related["Links"], related["Backlinks"] = context.engine.catalog().links(opened.source)
    return {label: tuple(filter(context.wants, notes)) for label, notes in related.items()}


def page_to_show(opened: OpenedFile, asked_for: int, *, look: bool) -> int:
    """Returns the page to show as a picture, or 0 if the text is enough."""
    if opened.draw is None:
        return 0
    if look or is_picture(opened.source.key) or opened.note is None:
        return asked_for or 1
    is_there = 0 < asked_for <= len(opened.note.page_starts)
    return asked_for if is_there and not opened.has_text_on(asked_for) else 0


def with_picture(context: TurnContext, opened: OpenedFile, page: int, text: ToolOutput | None) -> ToolOutput:
    """Adds the picture of a page to `text`, which is the output for that page's text, if it has any."""
    assert opened.draw
    source = opened.source
    if not context.shows_pictures:
        if text is None:
            raise NamingError(f"{source.label} has no text there, and this model takes no pictures.", (source,))
        return replace(text, remark=f"{text.remark}\n{UNSEEN}")
    try:
        picture = opened.draw(page)
    except NotesError as error:
        raise NamingError(str(error), (source,)) from None
    if context.turn is None:
        picture = _small_enough_for_mcp(picture)
    has_pages = is_pdf(source.key) or picture.pages > 1
    seen = replace(Hit.top_of(source), why=(WHY_LOOKED,), page=page if has_pages else None)
    summary = f"Looked at {source.shown}, page {page}" if has_pages else f"Looked at {source.shown}"
    said = f"Page {page} of {picture.pages} of {source.label}" if has_pages else source.label
    if text is None:
        remark = f"{said} comes as a picture, which cannot be cited: say that you saw it there."
        return ToolOutput(summary, remark=remark, named=(source,), looked_at=seen, picture=picture)
    remark = f"{said} also comes as a picture. Cite the text, but trust the picture where they differ."
    return replace(text, summary=summary, remark=f"{text.remark}\n{remark}", looked_at=seen, picture=picture)


def _small_enough_for_mcp(picture: Picture) -> Picture:
    # Pillow is imported late, since it is slow to load.
    from PIL import Image

    from notes_app.formats.pixels import encoded

    image = Image.open(io.BytesIO(picture.data), formats=("PNG", "JPEG"))
    while len(picture.data) > MAX_BYTES_OVER_MCP:
        picture = encoded(image, picture.pages, is_photo=True)
        image.thumbnail((image.width * 0.9, image.height * 0.9), Image.Resampling.LANCZOS)
    return picture
