"""What follows a reply that has ended: why it failed, what was remembered, and the links for using it."""

from notes_app.core.errors import Remedy
from notes_app.core.text import counted
from notes_app.services.conversations import Shown
from notes_app.services.values import Turn, TurnState
from notes_app.ui.actions import (
    Continue,
    CopyReply,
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
from notes_app.ui.richtext.lines import GAP, RULE, Line, Run, clipped, line, link, spaced, styled

INTERRUPTED = "This reply was interrupted before it finished."
ROUND_LIMIT = "This reply reached the limit on looking things up."
BEST_PASSAGES = 4


def footer_lines(shown: Shown, *, is_last: bool) -> list[Line]:
    turn = shown.turn
    lines = []
    if not turn.is_done:
        lines += _problem(turn, is_last)
    if turn.state is TurnState.FAILED and not _has_text(turn):
        lines += _best_passages(turn)
    for memory in shown.remembered:
        statement = link(clipped(memory.text, 160), OpenMemory(memory.id))
        lines.append(line(styled("Remembered: ", "muted"), statement, tags="small"))
    for hit in turn.offered_to_forget:
        lines += _offer(f"“{clipped(hit.text, 160)}”", link("Forget this", ForgetMemory(hit.id), tags="link ui_bold"))
    if turn.reached_round_limit and is_last:
        lines += _offer(ROUND_LIMIT, link("Continue", Continue(), tags="link ui_bold"))
    lines += [_links_and_cost(shown), GAP, GAP, GAP]
    if shown.summary:
        note = link("The model now gets a summary of everything above. Read it", ShowSummary(turn.id), tags="muted")
        lines += [RULE, line(note, tags="small centre padded"), GAP, GAP]
    return lines


def _offer(text: str, action: Run) -> list[Line]:
    padding = line(tags="card gap")
    return [padding, line(*spaced([Run(text), action]), tags="card ui"), padding, GAP]


def _has_text(turn: Turn) -> bool:
    return bool(turn.answer or turn.partial)


def _problem(turn: Turn, is_last: bool) -> list[Line]:
    runs = [Run(turn.problem or INTERRUPTED)]
    if is_last and not turn.is_still_reading:
        runs.append(link("Retry", RetryLast(), tags="link ui_bold"))
    if turn.remedy is Remedy.OPEN_SETTINGS:
        runs.append(link("Settings", FixInSettings(), tags="link ui_bold"))
    padding = line(tags="warning gap")
    return [padding, line(*spaced(runs), tags="warning ui"), padding, GAP]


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


def _links_and_cost(shown: Shown) -> Line:
    turn = shown.turn
    runs = []
    if _has_text(turn):
        runs.append(link("Copy", CopyReply(turn.id)))
        runs.append(link("Save as note", SaveAsNote(turn.id)))
    if turn.has_recalled:
        recalled = [hit for hit in turn.recalled if not hit.source.is_attachment]
        runs.append(link(f"{counted(len(recalled), 'source')} recalled", ShowSources(turn.id)))
    if shown.usage.tokens:
        runs.append(styled(str(shown.usage), "muted"))
    return line(*spaced(runs), tags="small")
