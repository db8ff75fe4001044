"""What follows a reply that has ended: why it failed, what was remembered, and the links for using it."""

from notes_app.core.errors import Remedy
from notes_app.core.text import dollars
from notes_app.services.conversations import Shown
from notes_app.services.values import Suggestion, Turn, TurnState
from notes_app.ui.actions import (
    AnswerWithout,
    Continue,
    CopyReply,
    DecideOnMemory,
    FixInSettings,
    ForgetMemory,
    OpenMemory,
    OpenRecalled,
    RetryLast,
    SaveAsNote,
    ShowSources,
    ShowSummary,
)
from notes_app.ui.labels import excerpt, path_and_place
from notes_app.ui.panes.source_cards import cards_of
from notes_app.ui.richtext.lines import GAP, RULE, Line, Run, boxed, clipped, dotted, icon, line, link, spaced, styled
from notes_app.ui.toolkit.buttons import with_key

INTERRUPTED = "This reply was interrupted before it finished."
ROUND_LIMIT = "This reply reached the limit on looking things up."
NOT_YOUR_WORDS = "Not remembered yet, since it goes beyond what you wrote"
BEST_PASSAGES = 4


def footer_lines(shown: Shown, *, is_last: bool, is_selected: bool) -> list[Line]:
    turn = shown.turn
    lines = []
    if not turn.is_done:
        lines += _problem(turn, is_last)
    if turn.state is TurnState.FAILED and not _has_text(turn):
        lines += _best_passages(turn)
    for memory in shown.remembered:
        statement = link(clipped(memory.text, 160), OpenMemory(memory.id))
        lines.append(line(styled("Remembered: ", "muted"), statement, tags="small"))
    for suggestion in shown.suggested:
        lines += _suggested_memory(suggestion)
    for hit in turn.offered_to_forget:
        lines += _offer(f"“{clipped(hit.text, 160)}”", link("Forget this", ForgetMemory(hit.id), tags="link ui_bold"))
    if turn.reached_round_limit and is_last:
        lines += _offer(ROUND_LIMIT, link("Continue", Continue(), tags="link ui_bold"))
    lines += [_links_and_cost(shown, is_selected), GAP, GAP, GAP]
    if shown.summary:
        note = link("The model now gets a summary of everything above. Read it", ShowSummary(turn.id), tags="muted")
        lines += [RULE, line(note, tags="small centre padded"), GAP, GAP]
    return lines


def _offer(text: str, action: Run) -> list[Line]:
    return [*boxed("card", [line(*spaced([Run(text), action]), tags="card ui")]), GAP]


def _suggested_memory(suggestion: Suggestion) -> list[Line]:
    """It is shown whole, since the user is to vouch for every word."""
    memory = suggestion.memory
    lines = [line(NOT_YOUR_WORDS, tags="card small muted"), line(_quoted(memory.text), tags="card ui")]
    if suggestion.replaces:
        lines.append(line(f"It would replace {_quoted(suggestion.replaces.text)}", tags="card ui"))
    accept = link("Remember this", DecideOnMemory(memory.id, accept=True), tags="link ui_bold")
    reject = link("Discard", DecideOnMemory(memory.id, accept=False))
    return [*boxed("card", [*lines, line(*spaced([accept, reject]), tags="card ui")]), GAP]


def _quoted(text: str) -> str:
    return f"“{' '.join(text.split())}”"


def _has_text(turn: Turn) -> bool:
    return bool(turn.answer or turn.partial)


def _problem(turn: Turn, is_last: bool) -> list[Line]:
    runs = [Run(turn.problem or INTERRUPTED)]
    if is_last and not turn.is_still_reading:
        runs.append(link("Retry", RetryLast(), tags="link ui_bold"))
    if turn.remedy is Remedy.OPEN_SETTINGS:
        runs.append(link("Settings", FixInSettings(), tags="link ui_bold"))
    return [*boxed("warning", [line(*spaced(runs), tags="warning ui")]), GAP]


def _best_passages(turn: Turn) -> list[Line]:
    """With no reply, the search is still of use."""
    positions = [position for position, hit in enumerate(turn.recalled) if hit.source.is_note]
    if not positions:
        return []
    lines = [line("The best passages in your notes", tags="small_bold muted")]
    for position in positions[:BEST_PASSAGES]:
        hit = turn.recalled[position]
        lines.append(line(link(path_and_place(hit), OpenRecalled(turn.id, position)), tags="ui"))
        lines.append(line(excerpt(hit, 320), tags="ui"))
        lines.append(GAP)
    return lines


def _links_and_cost(shown: Shown, is_selected: bool) -> Line:
    turn = shown.turn
    runs = []
    if _has_text(turn):
        runs.append(icon("copy", CopyReply(turn.id), with_key("Copy", "Mod-Shift-C")))
        if turn.is_done and turn.question:
            runs.append(icon("refresh-cw", AnswerWithout(turn.id), with_key("Answer again", "Mod-r")))
        runs.append(icon("file-plus", SaveAsNote(turn.id), with_key("Save as note", "Mod-s")))
    facts = []
    if turn.has_recalled:
        cards = cards_of(turn)
        shown_cards = [*cards.folded, *(card for section in cards.sections for card in section.cards)]
        facts.append(f"{sum(not card.hit.source.is_attachment for card in shown_cards):,} recalled")
    if shown.usage.cost is not None:
        guess = " (estimated at the highest price)" if shown.usage.unpriced_calls else ""
        facts.append(dollars(shown.usage.cost) + guess)
    if facts:
        tip = str(shown.usage) if shown.usage.tokens else ""
        runs.append(Run(dotted(*facts), ("accent" if is_selected else "muted",), ShowSources(turn.id), tip=tip))
    return line(*spaced(runs, "     "), tags="small padded")
