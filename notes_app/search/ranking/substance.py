"""Tells what a passage says from the scaffolding that a template leaves: empty headings and bare bullets."""

import re
from collections.abc import Iterable
from dataclasses import replace

from notes_app.core.hits import Hit

_SCAFFOLDING = re.compile(
    r"""\s*
    (?: \#{1,6} (?:\s+\S+){0,4}                         # a Markdown heading, unless it is a sentence
      | (?:[-*+]|\d+\.) (?:\s+\[\ \])?                  # a bullet or a box with nothing after it
      | [-*_=]{3,} | :PROPERTIES: | :END: | :ID:.*      # a rule, or the frame of front matter or of a drawer
      | \*+ \s [<\[]? \d{4} (?:-\d\d){0,2} (?:\s\w+)? [>\]]?    # a year, month or day of Org's date tree
      | (?:\#\+)? (?:title|date|created|tags|aliases) ::? .{0,80}   # what a caption or a listing says anyway
    )? \s*""",
    re.VERBOSE | re.IGNORECASE,
)
_LONGEST_SCAFFOLDING = 200
# A plug-in shows its results in place of such a block, and the file holds none of them.
_QUERY_AT_THE_END = re.compile(r"^```(?:dataview|dataviewjs|tasks|query)\n[^`]*```\s*\Z", re.MULTILINE)


def with_substance(hits: Iterable[Hit]) -> list[Hit]:
    """Returns the hits that say something, each without the scaffolding at its end."""
    kept = []
    for hit in hits:
        lines = _QUERY_AT_THE_END.sub("", hit.text).split("\n")
        while lines and len(lines[-1]) <= _LONGEST_SCAFFOLDING and _SCAFFOLDING.fullmatch(lines[-1]):
            lines.pop()
        if lines:
            kept.append(replace(hit, text="\n".join(lines), lines=(hit.lines[0], hit.lines[0] + len(lines) - 1)))
    return kept
