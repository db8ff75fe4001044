"""What goes to the model of a question's attachments, and how it is reminded of the earlier ones."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from notes_app.assistant.attachments.stored import Kept
from notes_app.assistant.note_text import (
    about_pages,
    hits_by_page,
    lines_that_fit,
    numbered_lines,
    outline_of,
    size_of,
)
from notes_app.assistant.request.budget import Budget, tokens_in
from notes_app.assistant.request.prompt import hit_block
from notes_app.conversations.blocks import Block
from notes_app.conversations.pictures import picture_block
from notes_app.conversations.steps import Aside
from notes_app.core.hits import Hit
from notes_app.core.text import counted, estimate_tokens
from notes_app.notes.note import Note
from notes_app.notes.readers.formats import is_pdf

WHY = "attached"
MAX_EARLIER_NAMED = 40


@dataclass
class Attached:
    hits: list[Hit] = field(default_factory=list)
    asides: list[Aside] = field(default_factory=list)
    pictures: list[Block] = field(default_factory=list)


def with_the_question(attachments: Sequence[Kept], budget: Budget) -> Attached:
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


def about_earlier(attachments: Sequence[Kept]) -> list[Aside]:
    """With each later question, since a summary or a lack of room may take the files themselves out of view."""
    sources = tuple(dict.fromkeys(kept.source for kept in attachments))[-MAX_EARLIER_NAMED:]
    if not sources:
        return []
    said = f"Attached earlier, and open to read_note: {', '.join(source.label for source in sources)}."
    return [Aside("attachments", said, sources)]


def _text_of(kept: Kept, note: Note, tokens: int, budget: Budget) -> Attached:
    source = kept.source
    lines = numbered_lines(note)
    opening = f"The user attached {source.label} ({size_of(note)})."
    unread = about_pages(note) if kept.attachment.pages else ""
    if estimate_tokens("\n".join(lines.values())) <= tokens:
        hits = hits_by_page(source, lines, note, why=WHY)
        if _cost(hits) <= tokens:
            return Attached(hits, [Aside("attachments", f"{opening} Its text is above. {unread}".strip(), (source,))])

    # Little of it is sent, since the part that matters may be anywhere.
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


def _about_pictures(kept: Kept) -> Aside:
    attachment = kept.attachment
    sent = len(attachment.pictures)
    said = f"The user attached {kept.source.label}, which follows as {counted(sent, 'picture')}."
    if attachment.text:
        said += " Its text was recognised by machine: cite that, but trust the picture where they differ."
    shown = ""
    if attachment.pages > sent:
        said += f" It has {attachment.pages} pages: to see another, use read_note with its page."
        shown = f"Claude got {sent} of the {attachment.pages} pages of {attachment.name}, and can ask for the others"
    return Aside("attachments", said, (kept.source,), shown=shown)


def _cost(hits: Iterable[Hit]) -> int:
    return tokens_in([hit_block(hit) for hit in hits])
