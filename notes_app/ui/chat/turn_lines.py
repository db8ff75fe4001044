"""How one turn reads in the transcript."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath

from notes_app.conversations.turns import Citation, Message, Turn
from notes_app.core.hits import Hit
from notes_app.core.text import counted
from notes_app.core.words import plain_prose
from notes_app.services.conversations import Shown
from notes_app.ui.richtext import markdown
from notes_app.ui.richtext.lines import GAP, Line, Run, clipped, line, link, plain, spaced

FOLD_ABOVE_CHARS, FOLDED_CHARS = 12_000, 3000
INTERRUPTED = "This reply was interrupted before it finished."


@dataclass(frozen=True)
class Look:
    """What a turn's appearance depends on, beside the turn."""

    page: markdown.Page
    is_last: bool = False
    selected: bool = False
    # Which folded parts are open: "steps", "text" and "replaced".
    unfolded: frozenset[str] = frozenset()
    live: bool = False


def source_name(hit: Hit) -> str:
    return PurePosixPath(hit.path).name if hit.path else "Memory" if hit.kind == "memory" else f"“{hit.title}”"


def same_source(one: Hit, other: Hit) -> bool:
    return (one.key, one.lines, one.text) == (other.key, other.lines, other.text)


def cited_sources(turn: Turn) -> list[Hit]:
    """In the order of their numbers, which chips and cards share."""
    sources: list[Hit] = []
    for citation in turn.citations:
        if not any(same_source(citation.hit, known) for known in sources):
            sources.append(citation.hit)
    return sources


def opening(shown: Shown, look: Look) -> list[Line]:
    """Everything that is stored. What is still streaming follows it, and then `closing`."""
    turn = shown.turn
    if turn.replaced and "replaced" not in look.unfolded:
        earlier = link(
            f"▸ Earlier version: {clipped(turn.messages[0].text, 60)}", "fold", turn.id, "replaced", tags="muted"
        )
        return [line(earlier, tags="small"), GAP]
    lines: list[Line] = []
    if question := turn.question:
        edit = [link("Edit", "edit", turn.id, tags="link small")] if look.is_last and not look.live else []
        lines += [line(*spaced([Run(question.name or "You", ("small_bold", "muted")), *edit]), tags="small")]
        text, more = _folded(question.text, turn, look)
        pad = Line((), ("bubble", "gap"))
        lines += [
            pad,
            *plain(text, "bubble"),
            *(row._replace(tags=(*row.tags, "bubble")) for row in more),
            pad,
            GAP,
            GAP,
        ]
    replies = [message for message in turn.messages if message.role == "assistant"]
    if replies or turn.state != "done":
        name = replies[0].name if replies and replies[0].name else "Assistant"
        lines.append(line(Run(name, ("small_bold", "accent" if look.selected else "muted")), tags="small"))
    citations, first = turn.citations, 0
    for message in replies:
        if message.text.strip():
            # A reply that has just streamed in must not fold under the reader's eyes.
            text, more = _folded(_with_marks(message, first), turn, look, keep_open=look.is_last and not message.name)
            lines += [*_with_chips(markdown.render(text, look.page), turn, citations), *more, GAP]
        first += len(message.record.get("citations", ()))
        if message is replies[0]:
            lines += _steps(turn, look)
    if turn.partial and not look.live:
        lines += [*markdown.render(turn.partial, look.page), GAP]
    return lines


def closing(shown: Shown, look: Look) -> list[Line]:
    turn = shown.turn
    if turn.replaced and "replaced" not in look.unfolded:
        return []
    lines: list[Line] = []
    if turn.state != "done":
        problem = turn.problem or INTERRUPTED
        offers = [link("Retry", "retry", tags="link ui_bold")] * look.is_last
        offers += [link("Settings", "settings", tags="link ui_bold")] * ("settings" in problem)
        pad = Line((), ("warning", "gap"))
        lines += [pad, line(*spaced([Run(problem), *offers]), tags="warning ui"), pad, GAP]
        if not turn.answer and not turn.partial and turn.state == "failed":
            lines += _best_passages(turn)
    for memory in shown.remembered:
        lines.append(
            line(Run("Remembered: ", ("muted",)), link(clipped(memory.text, 160), "memory", memory.id), tags="small")
        )
    tools = (
        [link("Copy", "copy", turn.id), link("Save as note", "save", turn.id)] if turn.answer or turn.partial else []
    )
    if "recalled" in turn.messages[0].record:
        tools.append(link(counted(len(turn.recalled), "source") + " recalled", "select", turn.id))
    if shown.usage.tokens:
        tools.append(Run(str(shown.usage), ("muted",)))
    lines += [line(*spaced(tools), tags="small"), GAP, GAP, GAP]
    if shown.summary:
        note = link("The model now gets a summary of everything above. Read it", "summary", turn.id, tags="muted")
        lines += [Line((), ("hair", "rule")), line(note, tags="small centre padded"), GAP, GAP]
    return lines


def _folded(text: str, turn: Turn, look: Look, *, keep_open: bool = False) -> tuple[str, list[Line]]:
    if len(text) <= FOLD_ABOVE_CHARS or "text" in look.unfolded or keep_open:
        return text, []
    return text[:FOLDED_CHARS], [
        line(link(f"Show all {len(text):,} characters", "fold", turn.id, "text"), tags="small")
    ]


def _steps(turn: Turn, look: Look) -> Iterator[Line]:
    steps, is_open = turn.steps, "steps" in look.unfolded
    if not steps:
        return
    rest = f" · {counted(len(steps) - 2, 'more step')}" if len(steps) > 2 else ""
    folded = " · ".join(clipped(step.summary, 38) for step in steps[:2]) + rest
    label = f"▾ {counted(len(steps), 'step')}" if is_open else f"▸ {folded}"
    yield line(link(label, "fold", turn.id, "steps", tags="muted"), tags="small")
    for step in steps if is_open else ():
        found = f" ({counted(len(step.hits), 'passage')})" if step.hits else ""
        yield line(clipped(step.summary, 300) + found, tags=f"small indent1 {'danger' if step.failed else 'muted'}")
    yield GAP


def _with_marks(message: Message, first: int) -> str:
    """The reply's text, with each citation's place marked ahead of the white space that ends its block."""
    parts, citations = [], message.citations
    for at, block in enumerate(message.content):
        if block["type"] == "text":
            text = block["text"].replace(markdown.CHIP_START, "")
            numbers = [number for number, citation in enumerate(citations, first) if citation.block == at]
            marks = "".join(f" {markdown.CHIP_START}{number}{markdown.CHIP_END}" for number in numbers)
            # A mark must neither spoil a closing fence nor add a cell to a table row.
            body = text.rstrip().removesuffix("|") if marks else text
            parts.append(body + "\n" * bool(marks and body.endswith("```")) + marks + text[len(body) :])
    return "".join(parts)


def _with_chips(lines: list[Line], turn: Turn, citations: list[Citation]) -> Iterator[Line]:
    sources = cited_sources(turn)
    for row in lines:
        if not any(markdown.CHIP_START in run.text for run in row.runs):
            yield row
            continue
        runs: list[Run] = []
        for run in row.runs:
            for position, part in enumerate(markdown.CHIP.split(run.text)):
                if not position % 2:
                    runs += [run._replace(text=part)] if part else []
                elif int(part) < len(citations):
                    hit = citations[int(part)].hit
                    number = next(n for n, source in enumerate(sources, 1) if same_source(source, hit))
                    label = f" {number} {clipped(source_name(hit), 28)} ".replace(" ", "\u00a0")
                    runs += [Run(" "), link(label, "citation", turn.id, int(part), tags="chip")]
        yield row._replace(runs=tuple(runs))


def _best_passages(turn: Turn) -> Iterator[Line]:
    notes = [(number, hit) for number, hit in enumerate(turn.recalled) if hit.path][:4]
    if notes:
        yield line("The best passages in your notes", tags="small_bold muted")
    for number, hit in notes:
        yield line(link(f"{hit.path}, {hit.place}", "recalled", turn.id, number), tags="ui")
        yield from (line(excerpt(hit, 320), tags="ui"), GAP)


def excerpt(hit: Hit, chars: int) -> str:
    text = hit.text
    if text.startswith("---\n") and "\n---\n" in text:
        text = text.partition("\n---\n")[2]
    # The card's title says what the heading would.
    body = "\n".join(row for row in text.split("\n") if not row.startswith("#") or " " not in row[:7])
    return clipped(re.sub(r"(?m)^[-|: ]+$|^\| ?| ?\|$", "", plain_prose(body)) or hit.text, chars)
