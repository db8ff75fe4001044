"""Replaces and appends text in a note.

The edited text is parsed again, and an edit is refused if it would spoil what it did not mean to change.
"""

import re
from itertools import takewhile

from notes_app.core.errors import NotesError
from notes_app.core.text import fold, indent_of, letters
from notes_app.formats.markdown import lines_of_code
from notes_app.formats.markup import INLINE_CODE
from notes_app.formats.note import Heading, Note
from notes_app.formats.org import lines_outside_code
from notes_app.formats.properties import delimited_front_matter, has_valid_front_matter
from notes_app.formats.table import FromText, format_of
from notes_app.notes.writing.places import format_name

MAX_HEADINGS_NAMED = 40
MAX_CHARS_COMPARED = 300
# RapidFuzz scores likeness from 0 to 100.
LEAST_LIKENESS = 60
# An item of a list, a row of a table or a line of a quotation, which must follow the one before without a blank line.
_ITEM = re.compile(r"\s*(?:[-+*]|\d+[.)])(?:\s|$)|\s*[|>]|[ \t]+\S")
# An empty list item, which a template leaves to be filled in.
_EMPTY_ITEM = re.compile(r"[-+*](?: \[ \])? *")
_RULE = re.compile(r"-{3,}|\*{3,}|_{3,}")
_FOOTNOTE_OR_COMMENT = re.compile(r"\[\^[^\]]+\]:.*|%%.+%%")
_UNDERLINE = re.compile(r" {0,3}(?:-{2,}|=+) *")
_EMBED = re.compile(r"!\[\[.+\]\]")
_VARIABLE = re.compile(r"\{\{.*?\}\}|<%.*?%>")
_MARKDOWN_HEADING = re.compile(r"#{1,6} ")
# In Logseq, what belongs to a heading is indented under it.
_HEADING_AS_A_BLOCK = re.compile(r"(?P<indent>\t*)- #")
_ORG_HEADING = re.compile(r"\*+ ")

FRONT_MATTER = "the front matter"
CODE = "a code block"
COMMENT = "a %% comment"
# This text is put after a note to show whether a block is still open at the end.
_PROBE = "\n\nprobe"


def as_note(path: str, text: str) -> Note:
    """Parses text that is not on disk. The path must be in a format that can be written."""
    format_ = format_of(path)
    assert format_ and isinstance(format_.reader, FromText)
    return format_.reader.read(text)


def replaced(path: str, text: str, old_text: str, new_text: str) -> str:
    if old_text == new_text:
        raise NotesError("old_text and new_text are the same")
    if not old_text and text:
        raise NotesError("old_text is empty. To add text, use append_to_note")
    start = text.find(old_text)
    if start < 0:
        raise NotesError(f"It does not hold those words. {_hint_at_nearest_line(text, old_text)}")
    if (second := text.find(old_text, start + 1)) >= 0:
        places = f"lines {_line_at(text, start)} and {_line_at(text, second)}"
        raise NotesError(f"old_text stands in it twice or more, first at {places}. Give more of the text around it")
    return spliced(path, text[:start], old_text, new_text, text[start + len(old_text) :])


def appended(path: str, text: str, addition: str, heading: str = "", template: str = "") -> str:
    """Adds text after the last non-blank line of the note, or of the section under `heading`.

    Trailing blank lines stay at the end. So do the embeds that close the note's template, if it was made from one.
    """
    added = addition.strip("\n").split("\n")
    if not addition.strip():
        raise NotesError("There is no text to add")
    lines = text.split("\n")
    end = len(lines)
    if heading.strip():
        heading_line, end = _section(path, text, heading, added[0])
        if (parent := _HEADING_AS_A_BLOCK.match(lines[heading_line - 1])) and re.match("- (?!#)", added[0]):
            added = [f"{parent['indent']}\t{line}" for line in added]
    if format_name(path) == "Markdown":
        end = _before_what_closes_it(lines, end, enclosed_lines(path, text), _closing_embeds(template))
    start = end = _before_blank_lines(lines, end)
    if block := enclosed_lines(path, "\n".join([*lines[:end], "probe", *lines[end:]])).get(end + 1):
        raise NotesError(f"The addition would land in {block} that is not closed. Use edit_note")

    starts_a_paragraph = addition.startswith("\n") and not _ITEM.match(added[0])
    if end and _EMPTY_ITEM.fullmatch(lines[end - 1].removeprefix(indent_of(added[0]))) and _ITEM.match(added[0]):
        start -= 1
    elif end and (starts_a_paragraph or _wants_a_blank_line(path, text, lines[end - 1], added[0])):
        added.insert(0, "")
    if end < len(lines) and _EMBED.fullmatch(lines[end].strip()) and _ITEM.match(added[-1]):
        # The embed would become part of the item.
        added.append("")
    old, new = ("\n".join([*lines[:start], *middle]) for middle in (lines[start:end], added))
    return spliced(path, "", old, new, "".join(f"\n{line}" for line in lines[end:]))


def as_item(text: str, line: str) -> str:
    """Gives a captured line a bullet, unless it has a mark of its own, or the note ends in prose."""
    last = text.rstrip().rpartition("\n")[2]
    ends_in_prose = last[:1].isalnum() and not _ITEM.match(last) and "::" not in last
    if ends_in_prose or "\n" in line or _ITEM.match(line) or _MARKDOWN_HEADING.match(line):
        return line
    return f"- {line}"


def spliced(path: str, head: str, old: str, new: str, tail: str) -> str:
    """Puts `new` in place of `old`, and refuses if that would draw a later line into code or a comment."""
    before, after = (enclosed_lines(path, head + middle + tail + _PROBE) for middle in (old, new))
    # The first line of the tail is the end of the edit's own last line, unless the edit ends with its line.
    skipped = 0 if (head + old)[-1:] == (head + new)[-1:] == "\n" else 1
    old_start, new_start = ((head + middle).count("\n") + 1 for middle in (old, new))
    for offset, line in enumerate((tail + _PROBE).split("\n")[skipped:], skipped):
        block = after.get(new_start + offset)
        if block and line.strip() and old_start + offset not in before:
            raise NotesError(f"The text below that place would become part of {block}. Open and close it in one edit")
    return head + new + tail


def require_front_matter_kept(path: str, before: str, after: str) -> None:
    """Valid front matter stays valid, or is taken out."""
    if format_name(path) != "Markdown" or not has_valid_front_matter(before) or has_valid_front_matter(after):
        return
    opening, _, rest = delimited_front_matter(before).strip().partition("\n")
    if after.lstrip().startswith(opening) or rest in after:
        raise NotesError(
            "Its front matter would no longer be valid. Keep it at the top, and quote values that hold : or {"
        )


def enclosed_lines(path: str, text: str) -> dict[int, str]:
    """Maps each line that is not prose, by number, to the kind of block it is in. A comment's first line is prose."""
    if format_name(path) == "Org":
        prose = lines_outside_code(text)
        return {number: CODE for number in range(1, text.count("\n") + 2) if number not in prose}
    if format_name(path) != "Markdown":
        return {}

    front = delimited_front_matter(text)
    enclosed = dict.fromkeys(range(1, len(front.splitlines()) + 1), FRONT_MATTER)
    body = "\n" * front.count("\n") + text[len(front) :]
    if "```" in body or "~~~" in body:
        enclosed |= dict.fromkeys(lines_of_code(body), CODE)
    opened_at = 0
    for number, line in enumerate(body.split("\n"), 1):
        if "%%" in line and number not in enclosed and INLINE_CODE.sub("", line).count("%%") % 2:
            if opened_at:
                enclosed |= dict.fromkeys(range(opened_at + 1, number + 1), COMMENT)
            opened_at = 0 if opened_at else number
    return enclosed


def _hint_at_nearest_line(text: str, old_text: str) -> str:
    """Names the nearest line, since a curly apostrophe or a no-break space is easily copied wrong."""
    from rapidfuzz import fuzz, process

    wanted = old_text.strip().partition("\n")[0][:MAX_CHARS_COMPARED]
    lines = {
        at: line[:MAX_CHARS_COMPARED] for at, line in enumerate(text.split("\n"), 1) if len(line) >= len(wanted) / 2
    }
    nearest = process.extractOne(wanted, lines, scorer=fuzz.ratio, score_cutoff=LEAST_LIKENESS)
    if nearest is None:
        return "Read the note, and copy the text exactly, with its spaces"
    return f"Copy it exactly. Line {nearest[2]} comes nearest to its start: {nearest[0]!r}"


def _before_blank_lines(lines: list[str], end: int) -> int:
    while end and not lines[end - 1].strip():
        end -= 1
    return end


def _closing_embeds(template: str) -> list[re.Pattern[str]]:
    """Returns a pattern for each embed at the end of a template. A variable in an embed matches anything."""
    lines = filter(None, map(str.strip, reversed(template.split("\n"))))
    embeds = takewhile(_EMBED.fullmatch, (line for line in lines if not _RULE.fullmatch(line)))
    return [re.compile(".*".join(map(re.escape, _VARIABLE.split(embed, maxsplit=2)))) for embed in embeds]


def _before_what_closes_it(lines: list[str], end: int, enclosed: dict[int, str], embeds: list[re.Pattern[str]]) -> int:
    """A rule, footnotes and a plugin's %% settings %% stay at the end."""
    while end := _before_blank_lines(lines, end):
        last = lines[end - 1]
        # Straight under text, the same dashes underline a heading.
        is_a_rule = _RULE.fullmatch(last) and end > 1 and not lines[end - 2].strip()
        is_an_embed = any(embed.fullmatch(last.strip()) for embed in embeds)
        if end not in enclosed and (is_a_rule or is_an_embed or _FOOTNOTE_OR_COMMENT.fullmatch(last)):
            end -= 1
            continue
        opening = next(number for number in reversed(range(end + 1)) if enclosed.get(number) != COMMENT)
        if opening == end or not last.rstrip().endswith("%%") or not lines[opening - 1].startswith("%%"):
            break
        end = opening - 1
    return end


def _wants_a_blank_line(path: str, text: str, above: str, below: str) -> bool:
    """Markdown would run two paragraphs into one. A note with no blank line anywhere is kept that way."""
    if format_name(path) != "Markdown":
        return False
    # Straight under text, a rule would make a heading of it.
    if _UNDERLINE.fullmatch(below):
        return True
    if _ITEM.match(above):
        return not _ITEM.match(below)
    if "\n\n" not in text:
        return False
    if _MARKDOWN_HEADING.match(above):
        return re.search(r"^#{1,6} .*\n(?![\n#]|$)", text, re.MULTILINE) is None
    return True


def _section(path: str, text: str, wanted: str, first_added: str) -> tuple[int, int]:
    """Returns the section's first and last line. Text goes before its subheadings, and a new subheading after them."""
    headings = as_note(path, text).headings
    heading = _heading_named(headings, wanted)
    adds_a_heading = (_ORG_HEADING if format_name(path) == "Org" else _MARKDOWN_HEADING).match(first_added)
    following = [each for each in headings if each.line > heading.line]
    if adds_a_heading:
        following = [each for each in following if each.level <= heading.level]
    return heading.line, following[0].line - 1 if following else text.count("\n") + 1


def _heading_named(headings: list[Heading], wanted: str) -> Heading:
    """Emoji and other signs may be left out, unless they tell two headings apart."""
    name = re.sub(r"^(?:#+|\*+) ", "", wanted.strip())
    found = [each for each in headings if fold(each.text) == fold(name)]
    found = found or [each for each in headings if letters(name) and letters(each.text) == letters(name)]
    if len(found) > 1:
        raise NotesError(f"It has the heading “{name}” twice or more. Use edit_note")
    if not found:
        names = "; ".join(each.text for each in headings[:MAX_HEADINGS_NAMED]) or "none"
        raise NotesError(f"It has no heading “{name}”. Its headings: {names}. To start one, put it into the text")
    return found[0]


def _line_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1
