"""Turns a reply's citations into numbered chips in its text.

Each citation goes into the Markdown as a mark, and the marks in the rendered lines are then replaced by chips.
"""

from notes_app.core.hits import Hit
from notes_app.services.values import Reply, Turn
from notes_app.ui.actions import OpenCitation
from notes_app.ui.citation_numbers import cited_passages, number_of
from notes_app.ui.labels import excerpt, title_of
from notes_app.ui.richtext.lines import NO_BREAK_SPACE, Line, Run, dotted
from notes_app.ui.richtext.marks import MARK, MARK_START, mark, without_marks

PREVIEW_CHARS = 260


def text_with_marks(reply: Reply, first_position: int) -> str:
    """`first_position` is that of the reply's first citation among those of its whole turn."""
    parts = []
    citations = list(enumerate(reply.citations, start=first_position))
    for block_number, block in enumerate(reply.content):
        if block["type"] == "text":
            marks = "".join(mark(position) for position, citation in citations if citation.block == block_number)
            parts.append(_ending_with(marks, without_marks(block["text"])))
    return "".join(parts)


def with_chips(lines: list[Line], turn: Turn) -> list[Line]:
    chips = _chips(turn)
    replaced = []
    for line in lines:
        runs = []
        for run in line.runs:
            runs += _replace_marks(run, chips)
        replaced.append(Line(tuple(runs), line.tags))
    return replaced


def _ending_with(marks: str, text: str) -> str:
    """The marks go ahead of the white space that ends the text."""
    if not marks:
        return text
    # After a table row's last bar, a mark would be a cell of its own.
    body = text.rstrip().removesuffix("|")
    ending = text[len(body) :]
    # On the line of a closing fence, it would keep the fence from closing.
    if body.endswith("```"):
        body += "\n"
    return body + marks + ending


def _chips(turn: Turn) -> list[Run]:
    """One for each of the turn's citations."""
    cited = cited_passages(turn)
    chips = []
    for position, citation in enumerate(turn.citations):
        label = f" {number_of(citation.hit, cited)} ".replace(" ", NO_BREAK_SPACE)
        chips.append(Run(label, ("chip",), OpenCitation(turn.id, position), tip=_preview(citation.passage)))
    return chips


def _preview(passage: Hit) -> str:
    where = dotted(title_of(passage), passage.place if passage.source.is_file else "")
    return f"{where}\n{excerpt(passage, PREVIEW_CHARS)}"


def _replace_marks(run: Run, chips: list[Run]) -> list[Run]:
    if MARK_START not in run.text:
        return [run]
    runs = []
    done = 0
    for found in MARK.finditer(run.text):
        runs.append(Run(run.text[done : found.start()], run.tags, run.action))
        position = int(found["number"])
        if position < len(chips):
            runs += [Run(NO_BREAK_SPACE), chips[position]]
        done = found.end()
    runs.append(Run(run.text[done:], run.tags, run.action))
    return [part for part in runs if part.text]
