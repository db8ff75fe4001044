"""Reads an edited note back with the real parsers, and refuses an edit that would spoil what it did not mean to."""

from notes_app.core.errors import NotesError
from notes_app.notes.readers.front_matter import delimited_front_matter, has_valid_front_matter
from notes_app.notes.readers.markdown import INLINE_CODE, lines_of_code
from notes_app.notes.readers.org_fields import lines_outside_code
from notes_app.notes.writing.places import format_name

FRONT_MATTER = "the front matter"
CODE = "a code block"
COMMENT = "a %% comment"
# Put after a text, it shows whether a block is still open at the end.
_PROBE = "\n\nprobe"


def enclosed_lines(path: str, text: str) -> dict[int, str]:
    """What each line that is not prose stands in, by its number. A comment's lines are those after its first."""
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


def spliced(path: str, head: str, old: str, new: str, tail: str) -> str:
    """The text with `new` in place of `old`, unless that would draw a line below it into code or the like."""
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
