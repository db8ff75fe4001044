"""Attached files: reading one in before anything is stored, reading its stored copy, and what goes to the model."""

import codecs
import json
import stat
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from notes_app.assistant.note_text import (
    about_pages,
    hits_by_page,
    lines_that_fit,
    numbered_lines,
    outline_of,
    size_of,
)
from notes_app.assistant.request.budget import Budget, tokens_in
from notes_app.assistant.request.pictures import MAX_PICTURE_BYTES
from notes_app.assistant.request.prompt import hit_block
from notes_app.conversations.attachments import (
    Attaching,
    Attachment,
    Files,
    StoredPicture,
    check_count,
    digest_of_bytes,
    picture_block,
    refusal,
)
from notes_app.conversations.blocks import Block
from notes_app.conversations.steps import Aside
from notes_app.conversations.store import Conversations
from notes_app.core.errors import NotesError
from notes_app.core.hits import Hit
from notes_app.core.sources import Source
from notes_app.core.text import counted, estimate_tokens, well_formed
from notes_app.formats.decoding import decode, tidy
from notes_app.formats.note import Heading, Note, PageName, Property, Unreadable, note_of_pages, table_from_json
from notes_app.formats.parser import MAX_TEXT_CHARS, read_note
from notes_app.formats.picture import Picture, picture_of
from notes_app.formats.slow_text import PageSupervisor, PageText, TextCache, content_key, with_slow_text
from notes_app.formats.table import FromText, format_of, is_document, is_pdf, is_picture, is_textless, slow_reader_of

# The limit is low since every snapshot and backup holds a copy of an attachment.
MAX_FILE_BYTES = 50_000_000
# Of a scan, so many pages go with the question. Claude asks for the others.
SCANNED_PAGES_SENT = 3
# UTF-32 comes first, since one of its marks starts with one of UTF-16's.
_MARKED_ENCODINGS = (
    ((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE), "utf-32"),
    ((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE), "utf-16"),
)
WHY = "attached"
MAX_EARLIER_NAMED = 40


@dataclass(frozen=True)
class StoredAttachment:
    """An attachment, with the copy that its conversation keeps."""

    attachment: Attachment
    files: Files

    @property
    def source(self) -> Source:
        return self.attachment.source(self.files.conversation)

    def copy(self) -> bytes:
        return self._bytes(self.attachment.file)

    def note(self) -> Note | None:
        """Returns None if the attachment has no text."""
        if not self.attachment.text:
            return None
        return replace(note_from_bytes(self._bytes(self.attachment.text)), is_clipping=bool(self.attachment.url))

    def picture(self, page: int, quote: str = "") -> Picture:
        """A picture that went with the question is not drawn again."""
        attachment = self.attachment
        if page <= len(attachment.pictures):
            sent = attachment.pictures[page - 1]
            data = self._bytes(sent.digest)
            return Picture(data, sent.media_type, sent.width, sent.height, attachment.pages, thumbnail="")
        try:
            return picture_of(attachment.name, self.copy(), page, quote)
        except Unreadable as error:
            raise NotesError(f"Page {page} of {attachment.name} cannot be shown: {error}.") from None

    def _bytes(self, digest: str) -> bytes:
        data = self.files.get(digest)
        if data is None:
            raise NotesError(f"The copy of {self.attachment.name} was lost to damage. Attach the file again.")
        return data


def from_file(file: Path, cache: TextCache | None) -> Attaching:
    """Writes nothing to the disk. Given the text cache, it adds slow text, so that a scan can be cited."""
    name = " ".join(well_formed(file.name or str(file)).split())
    try:
        return read_file(file, name, cache)
    except Unreadable as error:
        raise refusal(name, str(error)) from None
    except OSError as error:
        raise refusal(name, (error.strerror or str(error)).lower()) from None


def read_file(file: Path, name: str, cache: TextCache | None) -> Attaching:
    data = _bytes_of(file)
    note = None if is_picture(name) else _note_in(name, data, file.absolute())
    if note is None:
        return _as_pictures(name, data, cache)
    note = _with_first_slow_pages(note, name, data, cache)
    if not note.text.strip():
        raise Unreadable("it has no text in it")
    return _attaching(name, data, note)


def read_text(name: str, text: str) -> Attaching:
    """Parses text that is not on disk, by the format of its name."""
    from notes_app.formats.data_tables import add_tables

    note = _as_note(text)
    if (format_ := format_of(name)) and isinstance(format_.reader, FromText):
        note = format_.reader.read(text)
        add_tables(note, name)
    return _attaching(name, text.encode(errors="replace"), note)


def from_bytes(name: str, data: bytes, cache: TextCache | None) -> Attaching:
    """Reads what was pasted: a picture if the name is that of one, and otherwise text."""
    try:
        _check_size(len(data))
        if is_picture(name):
            return _as_pictures(name, data, cache)
        return _attaching(name, data, _as_note(decode(data)))
    except Unreadable as error:
        raise refusal(name, str(error)) from None


def check_they_go_together(attachments: Sequence[Attachment]) -> None:
    check_count([attachment.name for attachment in attachments])
    size = 0
    for attachment in attachments:
        size += sum(picture.base64_size for picture in attachment.pictures)
        if size > MAX_PICTURE_BYTES:
            limit = MAX_PICTURE_BYTES // 1_000_000
            raise refusal(attachment.name, f"with it, this question's pictures are over the limit of {limit} MB")


def _bytes_of(file: Path) -> bytes:
    # Asked before it is opened, since opening a named pipe would wait for ever.
    info = file.stat()
    if stat.S_ISDIR(info.st_mode):
        raise Unreadable("it is a folder")
    if not stat.S_ISREG(info.st_mode):
        raise Unreadable("not a regular file")
    _check_size(info.st_size)
    return file.read_bytes()


def _check_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise Unreadable(f"larger than the limit of {MAX_FILE_BYTES // 1_000_000} MB")
    if size == 0:
        raise Unreadable("it is empty")


def _as_pictures(name: str, data: bytes, cache: TextCache | None) -> Attaching:
    """A picture is kept as it is sent. A file with pages is kept whole, since Claude may ask for any."""
    first = picture_of(name, data)
    others = [picture_of(name, data, page) for page in range(2, min(first.pages, SCANNED_PAGES_SENT) + 1)]
    has_pages = first.pages > 1 or is_pdf(name)
    blank = note_of_pages([""] * first.pages) if has_pages and not first.is_slice else Note("")
    blank.scanned_pages = list(range(1, len(blank.page_starts) + 1)) or [1]
    note = _with_first_slow_pages(blank, name, data, cache)
    return _attaching(name, data if has_pages else first.data, note if note.text.strip() else None, [first, *others])


def _with_first_slow_pages(note: Note, name: str, data: bytes, cache: TextCache | None) -> Note:
    """The user is waiting, so only the first few pages are made, unless the index has cached the rest."""
    reader = slow_reader_of(name)
    if cache is None or reader is None or not note.scanned_pages:
        return note
    pages = cache.get(content_key(data))
    with PageSupervisor(reader) as child:
        pages.update(child.make_pages(name, data, note.scanned_pages[:SCANNED_PAGES_SENT], pages))
    try:
        return with_slow_text(note, reader, {number: pages.get(number, PageText()) for number in note.scanned_pages})
    except Unreadable:
        return note


def _note_in(name: str, data: bytes, file: Path) -> Note | None:
    """Returns None for a PDF that has no text, and may still be drawn."""
    if format_of(name) is None:
        return _as_note(_utf_text(data))
    try:
        note = read_note(str(file))
        if not note.text.strip() and not is_textless(name):
            raise Unreadable("it has no text in it")
    except Unreadable:
        if is_pdf(name):
            return None
        if not is_document(name):
            # Most JSON is no app's export, for one.
            with suppress(Unreadable):
                return _as_note(_utf_text(data))
        raise
    return note


def _utf_text(data: bytes) -> str:
    """With an unknown ending nothing is guessed, since any bytes are text in some encoding."""
    encoding = next((name for marks, name in _MARKED_ENCODINGS if data.startswith(marks)), "utf-8")
    with suppress(UnicodeDecodeError):
        text = data.decode(encoding)
        if "\0" not in text:
            return tidy(text)
    raise Unreadable("not a picture, a format that the app reads, or UTF text")


def _as_note(text: str) -> Note:
    if not text.strip():
        raise Unreadable("it has no text in it")
    if len(text) > MAX_TEXT_CHARS:
        raise Unreadable(f"more text than the limit of {MAX_TEXT_CHARS // 1_000_000} million characters")
    return Note(text)


def _attaching(name: str, kept: bytes, note: Note | None, pictures: Sequence[Picture] = ()) -> Attaching:
    contents = [kept, *(picture.data for picture in pictures)]
    text = ""
    pages = pictures[0].pages if pictures else 0
    if note:
        contents.append(note_as_bytes(note))
        text = digest_of_bytes(contents[-1])
        if is_pdf(name):
            pages = len(note.page_starts)
    attachment = Attachment(
        name=name,
        file=digest_of_bytes(kept),
        text=text,
        pictures=tuple(map(StoredPicture.of, pictures)),
        pages=pages,
        thumbnail=pictures[0].thumbnail if pictures else "",
    )
    return Attaching(attachment, tuple(contents))


def attachments_in_use(store: Conversations, conversation: str) -> list[StoredAttachment]:
    files = store.files(conversation)
    return [StoredAttachment(each, files) for each in store.attachments(conversation, only_in_use=True)]


def note_as_bytes(note: Note) -> bytes:
    """What a reader made of a file is kept too, so that cited lines stay the same when the reader changes."""
    names = "text title headings page_starts page_names scanned_pages tables properties preamble"
    kept = {name: getattr(note, name) for name in names.split()}
    return json.dumps(kept, ensure_ascii=False).encode(errors="replace")


def note_from_bytes(data: bytes) -> Note:
    kept = json.loads(data)
    return Note(
        kept["text"],
        kept["title"],
        headings=[Heading(*values) for values in kept["headings"]],
        page_starts=kept["page_starts"],
        page_names=[PageName(*values) for values in kept["page_names"]],
        scanned_pages=kept["scanned_pages"],
        tables=list(map(table_from_json, kept.get("tables", ()))),
        properties=[Property(*values) for values in kept.get("properties", ())],
        preamble=kept.get("preamble", 0),
    )


def note_of(attaching: Attaching) -> Note | None:
    """Returns the text of a file that has been read and is not stored."""
    texts = (data for data in attaching.contents if digest_of_bytes(data) == attaching.attachment.text)
    return next(map(note_from_bytes, texts), None)


@dataclass
class Attached:
    hits: list[Hit] = field(default_factory=list)
    asides: list[Aside] = field(default_factory=list)
    pictures: list[Block] = field(default_factory=list)


def with_the_question(attachments: Sequence[StoredAttachment], budget: Budget) -> Attached:
    """The texts share the room of whole notes. The shortest are served first, and leave what they do not need."""
    notes = {kept.source: note for kept in attachments if (note := kept.note())}
    room = budget.whole_notes
    texts = {}
    for served, source in enumerate(sorted(notes, key=lambda source: len(notes[source].text))):
        kept = next(kept for kept in attachments if kept.source == source)
        texts[source] = _text_of(kept, notes[source], room // (len(notes) - served), budget)
        room -= _cost(texts[source].hits) + sum(estimate_tokens(aside.text) for aside in texts[source].asides)

    attached = Attached()
    for kept in attachments:
        text = texts.get(kept.source) or Attached()
        attached.hits += text.hits
        attached.asides += [_about_pictures(kept)] if kept.attachment.pictures else []
        attached.asides += text.asides
        for page, picture in enumerate(kept.attachment.pictures, 1):
            has_pages = kept.attachment.pages > 1 or is_pdf(kept.attachment.name)
            attached.pictures.append(picture_block(picture, kept.source, page if has_pages else None))
    return attached


def about_earlier(attachments: Sequence[StoredAttachment]) -> list[Aside]:
    """Names the earlier attachments with each question, since a summary or a lack of room may take them out of view."""
    sources = tuple(dict.fromkeys(kept.source for kept in attachments))[-MAX_EARLIER_NAMED:]
    if not sources:
        return []
    said = f"Attached earlier, and open to read_note: {', '.join(source.label for source in sources)}."
    return [Aside("attachments", said, sources)]


def _text_of(kept: StoredAttachment, note: Note, tokens: int, budget: Budget) -> Attached:
    source = kept.source
    lines = numbered_lines(note)
    opening = f"{_how_it_came(kept)} ({size_of(note)})."
    unread = about_pages(note) if kept.attachment.pages else ""
    if estimate_tokens("\n".join(lines.values())) <= tokens:
        hits = hits_by_page(source, lines, note, why=WHY)
        if _cost(hits) <= tokens:
            return Attached(hits, [Aside("attachments", f"{opening} Its text is above. {unread}".strip(), (source,))])

    # Little of a long text is sent, since the part that matters may be anywhere.
    start = min(tokens // 2, budget.notes)
    while True:
        taken, how_to_go_on = lines_that_fit(lines, range(1, len(lines) + 1), 0, start)
        hits = hits_by_page(source, taken, note, why=WHY)
        # The blocks around many short paragraphs take several times as much as their text.
        if _cost(hits) <= tokens * 3 // 4 or start <= 1:
            break
        start //= 2
    said = f"{opening} Only its start is above, so read on with read_note.{how_to_go_on} {unread}".strip()
    outline = outline_of(note, min(budget.outline, tokens // 4))
    shown = f"{source.key} is too long to send whole: Claude got its start, and can read on"
    return Attached(hits, [Aside("attachments", f"{said}\n{outline}".strip(), (source,), shown=shown)])


def _how_it_came(kept: StoredAttachment) -> str:
    url = kept.attachment.url
    return (
        f"The user agreed to open {url}, now {kept.source.label}" if url else f"The user attached {kept.source.label}"
    )


def _about_pictures(kept: StoredAttachment) -> Aside:
    attachment = kept.attachment
    sent = len(attachment.pictures)
    said = f"{_how_it_came(kept)}, which follows as {counted(sent, 'picture')}."
    if attachment.text:
        said += " Its text was recognised by machine: cite that, but trust the picture where they differ."
    shown = ""
    if attachment.pages > sent:
        said += f" It has {attachment.pages} pages: to see another, use read_note with its page."
        shown = f"Claude got {sent} of the {attachment.pages} pages of {attachment.name}, and can ask for the others"
    return Aside("attachments", said, (kept.source,), shown=shown)


def _cost(hits: Iterable[Hit]) -> int:
    return tokens_in([hit_block(hit) for hit in hits])


def attachment_of(store: Conversations, hit: Hit) -> StoredAttachment:
    for attachment in store.attachments(hit.conversation):
        if attachment.name == hit.path:
            return StoredAttachment(attachment, store.files(hit.conversation))
    raise NotesError(f"{hit.path} has been deleted with its conversation.")
