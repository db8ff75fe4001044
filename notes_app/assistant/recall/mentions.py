"""Finds the notes and folders that a question names with @ or [[...]]."""

import re
from dataclasses import dataclass

from notes_app.core.hits import Filters
from notes_app.core.sources import Source
from notes_app.core.words import UNSPACED_RUN
from notes_app.search.index.catalog import Catalog

MAX_MENTIONS = 10
_LONGEST_UNSPACED_NAME = 60
_MENTION = re.compile(
    r'(?<![^\s(\u3000-\u9fff])@(?:"(?P<quoted>[^"\n]+)"|(?P<bare>[^\s"]*[^\s".,;:!?)。、？]))'
    # Not the shell's [[ -f file ]], or a list of lists.
    r"|\[\[(?P<link>[^\s\[\]][^\[\]\n]{0,300})\]\]"
)
# The rest of a file name with spaces, typed without quotes.
_UP_TO_AN_ENDING = re.compile(r"(?: [^\s@]+){0,7}? [^\s@]+\.[a-zA-Z]{2,8}\b")
_CODE = re.compile(r"```.*?```|`[^`\n]*`", re.DOTALL)


@dataclass(frozen=True)
class Mentions:
    sources: list[Source]
    # Why the others name nothing.
    problems: list[str]
    # The names that nothing has.
    unknown: list[str]
    # The question without those that name something.
    rest: str


def mentions_in(question: str, catalog: Catalog) -> Mentions:
    outside_code = _CODE.sub(lambda code: " " * len(code[0]), question)
    sources = []
    unknown = []
    rest = []
    end = 0
    for found in list(_MENTION.finditer(outside_code))[:MAX_MENTIONS]:
        name = found["quoted"] or found["bare"] or found["link"]
        tail = _UP_TO_AN_ENDING.match(question, found.end()) if found["bare"] else None
        source = catalog.note_named(name + tail[0]) if tail else None
        mention_end = tail.end() if tail and source else found.end()
        source = source or _source_for(name, catalog, may_be_a_folder=not found["link"])
        if not source and found["bare"] and (start := _start_that_is_a_name(name, catalog)):
            source = catalog.note_named(start)
            mention_end = found.start("bare") + len(start)
        if source:
            sources.append(source)
            rest.append(question[end : found.start()])
            end = mention_end
        else:
            unknown.append(name)
    problems = [_problem_with(name, catalog) for name in unknown]
    return Mentions(list(dict.fromkeys(sources)), problems, unknown, "".join([*rest, question[end:]]).strip())


def _source_for(name: str, catalog: Catalog, *, may_be_a_folder: bool) -> Source | None:
    return (catalog.folder_named(name) if may_be_a_folder else None) or catalog.note_named(name)


def _start_that_is_a_name(name: str, catalog: Catalog) -> str:
    """In a script without spaces the question goes straight on."""
    ends = [end for end in range(min(len(name), _LONGEST_UNSPACED_NAME), 0, -1) if UNSPACED_RUN.match(name, end)]
    return next((name[:end] for end in ends if catalog.note_named(name[:end])), "")


def _problem_with(name: str, catalog: Catalog) -> str:
    for file in catalog.files(Filters(under=name))[:1]:
        return f"{file.label} cannot be read: {file.problem}."
    return catalog.problem_with(Filters(under=name)) or f"No indexed note is named “{name}”."
