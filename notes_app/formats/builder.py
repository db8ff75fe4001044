"""Builds a note for a format that has no lines of its own, and writes what such formats share in one way.

That is table rows, comments, headers and footers, and text effects: ~~900~~ 950, 10^6, [x].
"""

import re
from collections.abc import Callable, Iterable, Iterator

from notes_app.formats.decoding import clean, tidy
from notes_app.formats.note import MERGED, Entry, Heading, Note, PageName, Unreadable

OPEN_BOX = "[ ]"
TICKED_BOX = "[x]"
# The boxes of the Wingdings font, which Word and Outlook offer under Insert Symbol, by their codes.
WINGDINGS = {**dict.fromkeys((0x6F, 0x70, 0x71, 0xA8), OPEN_BOX), **dict.fromkeys((0x78, 0xFD, 0xFE), TICKED_BOX)}
# Markers for the ends of struck, raised and hidden runs. Unicode keeps these code points for a program's own use.
_STRUCK_START, _STRUCK_END, RAISED_START, RAISED_END, HIDDEN_EDGE = "\ufdd0\ufdd1\ufdd2\ufdd3\ufdd4"
_MARKER = re.compile("[\ufdd0-\ufdd4]")
_EDGE_IN_A_WORD = re.compile(rf"(?<=\S){HIDDEN_EDGE}(?=\S)")
_STRUCK = re.compile(f"{_STRUCK_START}([^{_STRUCK_START}{_STRUCK_END}]*){_STRUCK_END}")
_RAISED = re.compile(f"{RAISED_START}([^{RAISED_START}{RAISED_END}]*){RAISED_END}")
_BETWEEN_STRUCK_RUNS = re.compile(f"{_STRUCK_END}([ \t]*){_STRUCK_START}")
# Raised endings that need no caret, as in 1st, 2e and Mme, in English, French, Spanish and Italian.
_WORD_ENDINGS = frozenset(
    ("st", "nd", "rd", "th", "e", "er", "re", "ère", "ème", "es", "me", "lle", "o", "a", "os", "as")
)
_LENGTH_UNIT = re.compile(r"(?<![^\W\d])(?:[kcdmµ]?m|ft|in|yd|mi)$")
_POWERS = {"2": "²", "3": "³"}
_SINGLE_TERM = re.compile(r"[-−+]?[\w.,–]+|\(.*\)")
_BOXES = {"☐": OPEN_BOX, "☑": TICKED_BOX, "☒": TICKED_BOX}

# A merged cell is repeated in each of its rows, so these limits bound what a few bytes can grow to.
_LONGEST_COPY_CHARS = 200
_WIDEST_SPAN = 100
# Any word may be the unit after a number. Before it only a currency counts, since "Room 12" is a name.
_CURRENCY = r"[A-Z]{3}|[A-Z]{1,2}[$¥£]|R[sMp]?|S?[Ff]r|[Kk]r|Kč|zł"
_AMOUNT = re.compile(rf"\W{{0,3}}(?:(?:{_CURRENCY})\W{{0,3}})?\d[\d.,'’ ]*\W{{0,3}}(?:[^\W\d]{{1,10}}\W{{0,2}})?")

# A cell's text on one line, and how many columns and rows it spans.
Cell = tuple[str, int, int]

_PAGE_NUMBER = re.compile(r"[-–— ]{0,3}(?:page ?)?\d{0,3}(?: ?(?:of|/) ?\d{0,3})?[-–— ]{0,3}", re.IGNORECASE)

_LONGEST_PAGE_NAME = 100
# No heading stands above one of this level.
_TOP_LEVEL = 0


class NoteBuilder:
    """Each `start_` and `mark_` method applies to the line that is added next."""

    def __init__(self) -> None:
        # The note so far. `finish` fills in its text.
        self.note = Note("")
        self._lines: list[str] = []

    @property
    def next_line(self) -> int:
        return len(self._lines) + 1

    def add_lines(self, lines: Iterable[str]) -> None:
        for line in lines:
            self._lines += tidy(line).split("\n")

    def add_paragraph(self, text: str) -> None:
        if text.strip():
            self.add_lines([text, ""])

    def add_heading(self, level: int, text: str) -> None:
        if text.strip():
            self.mark_heading(level, one_line(text))
            self.add_paragraph(text)

    def add_section(self, heading: str, paragraphs: Iterable[str]) -> None:
        """Adds what stands outside the flow of a document, such as its comments. An empty section is left out."""
        if filled := [paragraph for paragraph in paragraphs if paragraph.strip()]:
            self.add_heading(_TOP_LEVEL, heading)
            for paragraph in filled:
                self.add_paragraph(paragraph)

    def add_markup(self, text: str, parse: Callable[[str], Note]) -> None:
        """Adds the text of a card or a cell, with the headings, tasks, tags and links that `parse` finds in it."""
        if not text.strip():
            return
        inner = parse(clean(text))
        shift = self.next_line - 1
        self.note.headings += [heading._replace(line=heading.line + shift) for heading in inner.headings]
        self.note.tasks += [task._replace(line=task.line + shift) for task in inner.tasks]
        for field in inner.properties:
            task_line = field.task_line and field.task_line + shift
            self.note.properties.append(field._replace(task_line=task_line, line=max(field.line, 1) + shift))
        self.note.tags += inner.tags
        self.note.links += inner.links
        self.add_paragraph(inner.text.rstrip("\n"))

    def add_note(
        self, name: str, title: str, day: str, text: str, parse: Callable[[str], Note], tags: Iterable[str] = ()
    ) -> None:
        """Adds one note of an export, as a page with its own date and tags. `name` is what a citation calls it."""
        self.start_page(name)
        self.start_entry(day)
        self.add_heading(_TOP_LEVEL, title)
        tags_before = len(self.note.tags)
        self.note.tags += tags
        self.add_markup(text, parse)
        self.note.page_tags += [(len(self.note.page_starts), tag) for tag in self.note.tags[tags_before:]]

    def mark_heading(self, level: int, text: str) -> None:
        self.note.headings.append(Heading(self.next_line, level, text))

    def start_entry(self, day: str) -> None:
        self.note.entries.append(Entry(self.next_line, day))

    def start_page(self, name: str, *, has_rows: bool = False) -> None:
        # An empty page still has a line, so that no two start on the same one.
        if self.note.page_starts[-1:] == [self.next_line]:
            self._lines.append("")
        self.note.page_starts.append(self.next_line)
        first_row_line = self.next_line if has_rows else 0
        self.note.page_names.append(PageName(one_line(name)[:_LONGEST_PAGE_NAME], first_row_line))

    def finish(self) -> Note:
        if self.note.page_starts[-1:] == [self.next_line]:
            self._lines.append("")
        self.note.text = "\n".join(self._lines)
        return self.note

    def finish_with_text(self, kind: str) -> Note:
        """Refuses a file that has no text, such as one with only pictures. `kind` is as in "a presentation"."""
        note = self.finish()
        if not note.text.strip():
            raise Unreadable(f"{kind} with no text in it")
        return note


def one_line(text: str) -> str:
    return " ".join(clean(text).split())


def checkbox(is_ticked: object) -> str:
    return TICKED_BOX if is_ticked else OPEN_BOX


def with_markers(run: str, *, is_struck: bool = False, is_raised: bool = False, is_hidden: bool = False) -> str:
    """Puts markers around a run. How it is written depends on its neighbours, so `render_markers` does that later."""
    if is_hidden:
        run = f"{HIDDEN_EDGE}{run}{HIDDEN_EDGE}"
    if is_raised:
        run = f"{RAISED_START}{run}{RAISED_END}"
    return f"{_STRUCK_START}{run}{_STRUCK_END}" if is_struck else run


def render_markers(text: str) -> str:
    """Turns marked runs into ~~struck~~ and ^raised text, and ballot boxes into [ ] and [x]."""
    if text.isascii():
        return text
    for sign, box in _BOXES.items():
        text = text.replace(sign, box)
    if not _MARKER.search(text):
        return text
    # Hidden text is kept, but must not join a word that shows. Two edges meet between two hidden runs.
    text = _EDGE_IN_A_WORD.sub(" ", text.replace(HIDDEN_EDGE * 2, "")).replace(HIDDEN_EDGE, "")
    text = _BETWEEN_STRUCK_RUNS.sub(r"\1", text).replace(RAISED_END + RAISED_START, "")
    return _MARKER.sub("", _STRUCK.sub(_struck, _RAISED.sub(_raised, text)))


def _struck(run: re.Match[str]) -> str:
    # Markdown's marks hug their text, and do not reach over a line's end.
    text = "\n".join(
        line.replace(line.strip(), f"~~{line.strip()}~~") if line.strip() else line for line in run[1].split("\n")
    )
    before, after = run.string[max(run.start() - 1, 0) : run.start()], run.string[run.end() : run.end() + 1]
    if before.isalnum() and text.startswith("~"):
        text = f" {text}"
    return f"{text} " if text.endswith("~") and after.strip() and after not in ".,;:!?)]”’" else text


def _raised(run: re.Match[str]) -> str:
    """With a caret, a search still finds the word before a footnote's mark. It would take ⁶ for a part of that word."""
    text = run[1].strip()
    before = run.string[max(run.start() - 3, 0) : run.start()]
    # Signs such as ® and marks such as [1] cannot be taken for digits of what they follow.
    if not any(map(str.isalnum, text)) or text.startswith("[") or text in _WORD_ENDINGS:
        return run[1]
    if text in _POWERS and _LENGTH_UNIT.search(before):
        power = _POWERS[text]
    else:
        power = f"^{text}" if _SINGLE_TERM.fullmatch(text) else f"^({text})"
    is_joined = run[1].endswith(text) and run.string[run.end() : run.end() + 1].isalnum()
    return run[1].replace(text, power) + " " * is_joined


def row_line(cells: list[str]) -> str:
    """A bar within a cell is escaped as in Markdown, so that " | " always separates two cells."""
    line = " | ".join(cells)
    return line if line.count("|") < len(cells) else " | ".join(cell.replace("|", "\\|") for cell in cells)


def merged_copy(text: str, *, is_number: bool = False) -> str:
    """Returns what a cell that is merged downwards shows in its later rows. An amount must not be counted again."""
    if len(text) > _LONGEST_COPY_CHARS:
        return text[:_LONGEST_COPY_CHARS] + "…"
    return text + MERGED if is_number or _AMOUNT.fullmatch(text) else text


def span_count(attribute: str | None) -> int:
    """Returns the number of rows or columns that an attribute gives, which is at least 1."""
    digits = attribute.strip()[:7] if attribute else ""
    return max(int(digits), 1) if digits.isdecimal() else 1


def table_lines(rows: Iterable[Iterable[Cell]]) -> Iterator[str]:
    """Yields a line for each row, or "" if the row has no text of its own. `rows` leaves out covered cells."""
    # By column, the last row that a cell from above covers, and what it shows there.
    merged: dict[int, tuple[int, str]] = {}
    for number, row in enumerate(rows):
        texts: list[str] = []
        has_text = False
        above = {column: text for column, (last, text) in merged.items() if last >= number}
        merged = {column: merged[column] for column in above}
        for text, width, height in row:
            while len(texts) in above:
                texts.append(above[len(texts)])
            has_text = has_text or bool(text)
            start = len(texts)
            texts.append(text)
            if width > 1:
                texts += [""] * (min(width, _WIDEST_SPAN) - 1)
            if height > 1:
                merged |= {at: (number + height - 1, merged_copy(texts[at])) for at in range(start, len(texts))}
        if above:
            texts += [above.get(column, "") for column in range(len(texts), max(above) + 1)]
        yield row_line(texts) if has_text else ""


def comment_text(text: str, author: str = "", context: str = "") -> str:
    """Returns "" for an empty comment. `context` is the text that the comment is about."""
    if not text.strip():
        return ""
    by = f" by {author}" if author else ""
    on = f" on “{context}”" if context else ""
    return f"Comment{by}{on}: {text.strip()}"


def header_lines(headers: Iterable[str]) -> list[str]:
    """Returns each line once, however many sections repeat it, and leaves out bare page numbers."""
    lines = (line.strip() for header in headers for line in header.split("\n"))
    return [line for line in dict.fromkeys(lines) if not _PAGE_NUMBER.fullmatch(line)]
