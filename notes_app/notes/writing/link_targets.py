"""Finds where the links of a note spell their targets, so that a move can rewrite just those letters."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto

from notes_app.notes.readers.markdown import lines_of_code
from notes_app.notes.readers.org_fields import lines_outside_code
from notes_app.notes.readers.tags_and_links import local_link
from notes_app.notes.writing.places import format_name

# Code comes first in each pattern, so that what looks like a link in it is passed over.
_IN_MARKDOWN = re.compile(
    r"""
      `[^`\n]{1,500}`
    | \[\[ \ * (?P<name>[^\[\]|\#\n]{0,299}[^\[\]|\#\n\\ ]) (?=[^\[\]\n]{0,300}\]\])   # [[name#part|shown]]
    | (?:\]\(|^\ {0,3}\[[^\]^][^\]]{0,300}\]:\ *)                                      # [shown](...) or [label]: ...
      (?: < (?P<bracketed>[^>\n\#]{1,300})
        | (?P<bare>(?:[^()\s\#]|\([^()\s]{0,100}\)){1,300}) )
    | (?<![\w-])(?:src|href)=["'] (?P<attribute>[^"'<>\#\n]{1,300})
    """,
    re.VERBOSE,
)
_IN_ORG = re.compile(r"\[\[(?:(?:file:|(?=\.\.?/))(?P<path>[^\[\]\n:]{1,300})|(?P<name>[^\[\]\n:]{1,300}))(?=\]|::)")


class Spelling(Enum):
    # As in a wikilink.
    NAME = auto()
    PATH = auto()
    # With %20 for a space.
    ADDRESS = auto()


_SPELLINGS = {
    "name": Spelling.NAME,
    "path": Spelling.PATH,
    "bracketed": Spelling.PATH,
    "bare": Spelling.ADDRESS,
    "attribute": Spelling.ADDRESS,
}


@dataclass(frozen=True)
class LinkTarget:
    written: str
    spelling: Spelling

    @property
    def link(self) -> str:
        """In the form of `Note.links`. Nothing if it leads out of the notes."""
        return self.written if self.spelling is Spelling.NAME else local_link(self.written)


def with_targets_rewritten(path: str, text: str, rewrite: Callable[[LinkTarget], str]) -> str:
    def rewritten(found: re.Match[str]) -> str:
        group = found.lastgroup
        if group is None:
            return found[0]
        lead = found[0][: found.start(group) - found.start()]
        return lead + rewrite(LinkTarget(found[group], _SPELLINGS[group]))

    lines = dict(enumerate(text.split("\n"), 1))
    if format_name(path) == "Org":
        pattern = _IN_ORG
        code = lines.keys() - lines_outside_code(text).keys()
    else:
        pattern = _IN_MARKDOWN
        code = lines_of_code(text)
    return "\n".join(line if number in code else pattern.sub(rewritten, line) for number, line in lines.items())
