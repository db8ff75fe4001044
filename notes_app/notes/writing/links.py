"""Finds where a note's links spell their targets, and rewrites just those letters after a move or a new heading."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from urllib.parse import quote, unquote

from notes_app.formats.markdown import markdown_parser
from notes_app.formats.markup import local_link
from notes_app.formats.note import Heading, Note
from notes_app.formats.org import lines_outside_code
from notes_app.formats.properties import delimited_front_matter, single_quoted_spans
from notes_app.notes.sections import COOKIE, heading_key, headings_meant, lines_meant
from notes_app.notes.writing.merge import differences, line_differences
from notes_app.notes.writing.places import format_name

_IN_MARKDOWN = re.compile(
    r"""
      \[\[ \ * (?P<name>[^\[\]|\#\n]{0,299}[^\[\]|\#\n\\ ]|(?=\#)) (?=[^\[\]\n]{0,300}\]\])   # [[name#part|shown]]
    | (?:\]\(|^\ {0,3}\[[^\]^\n][^\]\n]{0,300}\]:\ *)                                  # [shown](...) or [label]: ...
      (?: < (?P<bracketed>[^>\n\#]{1,300}|(?=\#))
        | (?!\[\[)(?P<bare>(?:[^()\s\#]|\([^()\s]{0,100}\)){1,300}|(?=\#)) )
    | (?<![\w-])(?:src|href)=["'] (?P<attribute>[^"'<>\#\n]{1,300})
    """,
    re.VERBOSE | re.MULTILINE,
)
_IN_ORG = re.compile(
    r"""
      \[\[ (?: (?:file:|(?=\.\.?/)) (?P<path>[^\[\]\n:]{1,300}) | (?P<name>(?=\*)|[^\[\]\n:]{1,300}) ) (?=\]|::|\*)
    | (?:<file:|^[ \t]*\#\+(?i:include):\ *") (?P<bracketed>[^>"\n:]{1,300})
    | (?<![^\s(]) file: (?P<plain>[^\s\[\]()<>:]{0,299}\w)
    """,
    re.VERBOSE | re.MULTILINE,
)
_LOGSEQ_TAG = re.compile(r"""(?<![^\s(,])#(?P<tag>[^\s#,\[\]()"+][^\s#,\[\]()"]{0,299}?)(?=[.!?;:']*(?:[\s,)"]|$))""")
# These properties name pages without brackets. A title names the page itself.
_LOGSEQ_PROPERTY = re.compile(
    r"^[ \t]*(?:(?:- )?(?=\w+::)|#\+)(?:(?P<list>tags|alias)|title)::? (?P<values>.{1,1000})",
    re.MULTILINE | re.IGNORECASE,
)
_ITEM = re.compile(r"[^,\s](?:[^,]*[^,\s])?")
_WHOLE = re.compile(r"\S(?:.*\S)?")
_LINKS = re.compile(r"\[\[|\]\]|(?<!\S)#")
# ~code~ and =verbatim=, and a line of fixed width.
_ORG_CODE = re.compile(r"""(?<![^\s({'"-])([~=])(?=\S).{0,500}?\S\1(?![^\s.,;:!?')}\["-])|^[ \t]*: .*""", re.MULTILINE)
# What [[name]] leads to within an Org file: a heading, a <<target>> or a named block.
_ORG_PLACE = re.compile(
    r"^\*+ +(?:[A-Z]{3,} +(?=\S))?(?:\[#.\] )?(.{1,300}?)(?: +:[\w:@]+:)? *$"
    r"|<<([^<>\n]{1,300})>>|^[ \t]*#\+(?i:name): *(.+)",
    re.MULTILINE,
)
_HTML_CODE = re.compile(r"<(pre|code)\b.*?(?:</\1>|\Z)", re.DOTALL | re.IGNORECASE)
_HTML_CODE_TAG = re.compile(r"<(?P<closes>/?)(?:pre|code)\b", re.IGNORECASE)
_BULLET = re.compile(r"\s*(?:[-+*]|\d+[.)]) ")
# The parser gives no positions within a line. So each target is swapped for its number, which is then looked for.
_MARK = re.compile("\ue000([0-9]+)\ue001")

# Obsidian leaves these characters out of a link to a heading.
_ENDS_THE_PART = re.compile(r"[#|^:\\\[\]]|%%")
# RapidFuzz scores likeness from 0 to 100.
_LEAST_LIKENESS = 50
_CHARS_COMPARED = 2000
_BLOCK_MARK = re.compile(r"\^[\w-]+$", re.MULTILINE)


class LinkStyle(Enum):
    # A note's name, as in a wikilink.
    NAME = auto()
    PATH = auto()
    # A URL, with %20 for a space.
    ADDRESS = auto()
    # Logseq's #tag, and an item after its tags::
    TAG = auto()
    ITEM = auto()


_SPELLINGS = {
    "name": LinkStyle.NAME,
    "path": LinkStyle.PATH,
    "bracketed": LinkStyle.PATH,
    "plain": LinkStyle.PATH,
    "bare": LinkStyle.ADDRESS,
    "attribute": LinkStyle.ADDRESS,
}

# The heading or block that may follow a target. In Org a star stands before the heading.
_PARTS = {
    LinkStyle.NAME: re.compile(r"(?: *#|\*)(?P<part>[^\[\]|\n]{0,299}[^\[\]|\n\\])"),
    LinkStyle.PATH: re.compile(r"(?:#|::\*)(?P<part>[^\[\]>\n]{1,300})"),
    LinkStyle.ADDRESS: re.compile(r"""#(?P<part>(?:[^()\s"<>]|\([^()\s]{0,100}\)){1,300})"""),
}


@dataclass(frozen=True)
class LinkTarget:
    written: str
    spelling: LinkStyle
    # The offsets of the target in the note's text.
    start: int
    end: int
    # Between YAML's single quotes, an apostrophe is written twice.
    is_single_quoted: bool = False

    @property
    def link(self) -> str:
        """The target in the form of `Note.links`, or "" if it leads out of the notes."""
        return local_link(self.written) if self.spelling in (LinkStyle.PATH, LinkStyle.ADDRESS) else self.written


def link_targets(path: str, text: str, *, in_logseq: bool = False) -> list[LinkTarget]:
    """Returns the targets in order, except those in code. The target of a link within the note is empty."""
    is_org = format_name(path) == "Org"
    targets = _candidates(_IN_ORG if is_org else _IN_MARKDOWN, text)
    if in_logseq:
        taken = {at for each in targets for at in range(each.start, each.end + 1)}
        targets += (each for each in _logseq_references(text) if taken.isdisjoint((each.start - 1, each.start)))
        targets.sort(key=lambda each: each.start)
    return _outside_org_code(text, targets) if is_org else _outside_markdown_code(text, targets)


def _part_after(target: LinkTarget, text: str) -> LinkTarget | None:
    """Returns the heading or block that a link names after its note, in the same spelling."""
    found = _PARTS[target.spelling].match(text, target.end) if target.spelling in _PARTS else None
    if found is None:
        return None
    written = found["part"].replace("''", "'") if target.is_single_quoted else found["part"]
    return replace(target, written=written, start=found.start("part"), end=found.end("part"))


def with_targets(text: str, targets: Sequence[LinkTarget]) -> str:
    """Returns the text with each target's `written` put in its place."""
    parts = []
    kept_from = 0
    for target in targets:
        written = target.written.replace("'", "''") if target.is_single_quoted else target.written
        parts += [text[kept_from : target.start], written]
        kept_from = target.end
    return "".join([*parts, text[kept_from:]])


def _candidates(pattern: re.Pattern[str], text: str) -> list[LinkTarget]:
    groups = ((found, found.lastgroup or "") for found in pattern.finditer(text))
    return [LinkTarget(found[group], _SPELLINGS[group], *found.span(group)) for found, group in groups]


def _logseq_references(text: str) -> Iterator[LinkTarget]:
    for found in _LOGSEQ_TAG.finditer(text):
        yield LinkTarget(found["tag"], LinkStyle.TAG, *found.span("tag"))
    for line in _LOGSEQ_PROPERTY.finditer(text):
        items = (_ITEM if line["list"] else _WHOLE).finditer(text, *line.span("values"))
        yield from (LinkTarget(item[0], LinkStyle.ITEM, *item.span()) for item in items if not _LINKS.search(item[0]))


def _marked(text: str, targets: Sequence[LinkTarget]) -> str:
    return with_targets(text, [replace(each, written=f"\ue000{at}\ue001") for at, each in enumerate(targets)])


def _marks_in(text: str) -> set[int]:
    return set(map(int, _MARK.findall(text)))


def _outside_org_code(text: str, targets: list[LinkTarget]) -> list[LinkTarget]:
    in_prose = _marks_in(_ORG_CODE.sub("", "\n".join(lines_outside_code(_marked(text, targets)).values())))
    places = {"".join(place).strip().lower() for place in _ORG_PLACE.findall(text)}
    return [
        target
        for at, target in enumerate(targets)
        if at in in_prose and not (target.spelling is LinkStyle.NAME and target.written.lower() in places)
    ]


def _outside_markdown_code(text: str, targets: list[LinkTarget]) -> list[LinkTarget]:
    if not targets:
        return []
    marked = _marked(text, targets)
    in_code = _marks_in("".join(_code_in(marked.removeprefix(delimited_front_matter(marked)))))
    quoted = single_quoted_spans(text)
    return [
        replace(target, written=target.written.replace("''", "'"), is_single_quoted=True)
        if any(target.start in span for span in quoted)
        else target
        for at, target in enumerate(targets)
        if at not in in_code
    ]


def _code_in(markdown: str, depth: int = 0) -> Iterator[str]:
    for token in markdown_parser("link", "image", "emphasis", "entity").parse(markdown):
        if token.type == "code_block" and _BULLET.match(token.content) and depth < 10:
            # Outliners indent a list freely, as under a heading.
            yield from _code_in(token.content, depth + 1)
        elif token.type in ("fence", "code_block"):
            yield token.info + token.content
        elif token.type == "html_block":
            yield from (found[0] for found in _HTML_CODE.finditer(token.content))
        is_in_html_code = False
        for child in token.children or ():
            if child.type == "html_inline" and (tag := _HTML_CODE_TAG.match(child.content)):
                is_in_html_code = not tag["closes"]
            elif child.type == "code_inline" or is_in_html_code:
                yield child.content


class HeadingEdits:
    """Works out what an edit did to a note's headings and ^marked blocks, so that links to them can follow."""

    def __init__(self, before: Note, after: Note) -> None:
        self._before = before
        self._after = after
        self._renamed: dict[Heading, Heading] = {}
        old, new = ([heading.text for heading in note.headings] for note in (before, after))
        for start, end, new_start, new_end in differences(old, new):
            olds, news = before.headings[start:end], after.headings[new_start:new_end]
            self._renamed |= (
                dict(zip(olds, news, strict=True)) if len(olds) == len(news) else self._in_place(olds, news)
            )
        # Two headings that changed places still have their names.
        lost = Counter(old) - Counter(new)
        self._renamed = {was: now for was, now in self._renamed.items() if lost[was.text] and self._are_alike(was, now)}
        self._lost_names = set(map(heading_key, lost))
        lost_marks = set(_BLOCK_MARK.findall(before.text)).difference(_BLOCK_MARK.findall(after.text))
        self.may_affect_links = bool(lost_marks or lost)

    def _are_alike(self, was: Heading, now: Heading) -> bool:
        """A section that is replaced by one on another subject counts as gone, and not as renamed."""
        from rapidfuzz import fuzz

        old, new = (_text_under(note, heading) for note, heading in ((self._before, was), (self._after, now)))
        return max(fuzz.ratio(old, new), fuzz.ratio(was.text, now.text)) >= _LEAST_LIKENESS

    def _in_place(self, olds: list[Heading], news: list[Heading]) -> dict[Heading, Heading]:
        """Where headings were also added or removed, one counts as renamed only if its line alone was replaced."""
        changed = line_differences(self._before.text, self._after.text)
        swaps = {
            (each.end, each.new_end) for each in changed if each.end - each.start == each.new_end - each.new_start == 1
        }
        return {was: now for was in olds for now in news if (was.line, now.line) in swaps}

    def followed_in(self, path: str, text: str, leads_here: Callable[[str], bool]) -> tuple[str, bool]:
        """Returns any note's text with its links to these headings renamed, and whether one now leads nowhere.

        `leads_here` tells whether a link, in the form of `Note.links`, leads to the edited note. A link within a note
        is empty.
        """
        rewritten = []
        breaks_one = False
        for target in link_targets(path, text):
            part = _part_after(target, text)
            if part is None or (target.written and not target.link) or not leads_here(target.link):
                continue
            old = unquote(part.written) if part.spelling is LinkStyle.ADDRESS else part.written
            is_affected = old.startswith("^") or not self._lost_names.isdisjoint(map(heading_key, old.split("#")))
            if not is_affected or lines_meant(self._before, f"#{old}") is None:
                continue
            new = self._renamed_part(old, part, is_org=format_name(path) == "Org")
            if new != old:
                rewritten.append(replace(part, written=_escaped(new) if part.spelling is LinkStyle.ADDRESS else new))
            breaks_one |= lines_meant(self._after, f"#{new}") is None
        return with_targets(text, rewritten), breaks_one

    def _renamed_part(self, old: str, part: LinkTarget, *, is_org: bool) -> str:
        steps = old.split("#")
        meant = [] if old.startswith("^") else headings_meant(self._before.headings, old)
        for at, heading in enumerate(meant):
            if now := self._renamed.get(heading):
                is_a_slug = part.spelling is LinkStyle.ADDRESS and steps[at] == _slug(heading.text) != heading.text
                as_obsidian = " ".join(_ENDS_THE_PART.sub(" ", now.text).split())
                steps[at] = (
                    COOKIE.sub("", now.text).strip() if is_org else _slug(now.text) if is_a_slug else as_obsidian
                )
        new = "#".join(steps)
        # An earlier heading may have the new name already.
        is_astray = (
            meant
            and meant[-1] in self._renamed
            and headings_meant(self._after.headings, new)[-1:] != [self._renamed[meant[-1]]]
        )
        return old if is_astray else new


def _text_under(note: Note, heading: Heading) -> str:
    """Returns the text from a heading to the next one of any level."""
    end = next((each.line for each in note.headings if each.line > heading.line), 0)
    return "\n".join(note.text.split("\n")[heading.line : end - 1 if end else None]).strip()[:_CHARS_COMPARED]


def _slug(heading: str) -> str:
    """Spells a heading as GitHub and most other programs do in a URL."""
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


def _escaped(part: str) -> str:
    return re.sub(r"""[\s()%<>"]""", lambda sign: quote(sign[0]), part)
