"""Cuts a note into blocks that can be drawn one by one, so that a huge note costs no more to open than a small one."""

import re
from typing import NamedTuple

from notes_app.services.values import Located

MOST_LINES = 60
_FENCE = re.compile(r"[ \t]*(?:- )?(```+|~~~+)[^`]*$")
_UNDER_A_TABLES_HEAD = re.compile(r"\|?[-:| ]*\|[-:| ]*")


class Block(NamedTuple):
    # Counted from 1, and both are in it.
    first: int
    last: int
    # The lines that must go in front for it to make sense alone: the opening of its code, or its table's head.
    lead: tuple[str, ...] = ()


def even_blocks(note: Located) -> list[Block]:
    count = len(note.lines)
    return [Block(first, min(first + MOST_LINES - 1, count)) for first in range(1, count + 1, MOST_LINES)]


def markdown_blocks(note: Located) -> list[Block]:
    """One ends at a blank line that nothing indented follows. A long list, table or listing is cut too."""
    lines = note.lines
    blocks = []
    first = note.front_lines + 1
    lead: tuple[str, ...] = ()
    fence = ""
    table_head: tuple[str, ...] = ()
    for number in range(first, len(lines) + 1):
        line = lines[number - 1]
        is_flush = bool(line) and not line[0].isspace()
        follows_a_blank = number > first and not lines[number - 2].strip()
        length = number - first
        is_long = length >= MOST_LINES and (is_flush or bool(fence) or length >= 4 * MOST_LINES)
        if is_long or (is_flush and follows_a_blank and not fence):
            blocks.append(Block(first, number - 1, lead))
            first = number
            lead = (fence,) if fence else table_head
        if fence:
            fence = "" if line.strip().startswith(fence) and not line.strip().strip(fence[0]) else fence
        elif opening := _FENCE.match(line[:200]):
            fence = opening[1]
        elif "|" not in line:
            table_head = ()
        elif "-" in line and _UNDER_A_TABLES_HEAD.fullmatch(line[:500]):
            table_head = (lines[number - 2], line)
    return [*blocks, Block(first, len(lines), lead)] if first <= len(lines) else blocks
