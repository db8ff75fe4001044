"""How one turn reads in the transcript: its question, the tools that it used, and its replies."""

from dataclasses import dataclass

from notes_app.core.text import counted
from notes_app.services.conversations import Shown
from notes_app.services.values import Reply, ToolUse, Turn
from notes_app.ui.actions import EditQuestion, FoldedPart, OpenAttachment, ToggleFold
from notes_app.ui.changes.actions import CardState
from notes_app.ui.changes.cards import cards
from notes_app.ui.chat.citation_chips import text_with_marks, with_chips
from notes_app.ui.chat.reading_lines import reading_lines
from notes_app.ui.chat.turn_footer import footer_lines
from notes_app.ui.labels import short_file_name
from notes_app.ui.richtext import markdown
from notes_app.ui.richtext.lines import (
    GAP,
    NO_BREAK_SPACE,
    Line,
    Run,
    boxed,
    clipped,
    dotted,
    fold_line,
    icon,
    line,
    link,
    pill,
    plain,
    spaced,
    styled,
)
from notes_app.ui.richtext.room import Room

FOLD_ABOVE_CHARS = 12_000
FOLDED_CHARS = 3000
# So many tool uses are named while their list is folded.
NAMED_TOOL_USES = 2
# They share this much room.
BRIEF_CHARS = 76
SHORT_CHARS = 120
# Of the width.
SHORT_SHARE = 0.8
BUBBLE_HEIGHT = 38
EDIT_TIP = "Edit this question"


@dataclass(frozen=True)
class Look:
    """What a turn's appearance depends on, beside the turn."""

    room: Room
    is_last: bool = False
    is_selected: bool = False
    is_running: bool = False
    unfolded: frozenset[FoldedPart] = frozenset()
    # One for each of its changes.
    cards: tuple[CardState, ...] = ()


def turn_lines(shown: Shown, look: Look) -> list[Line]:
    """Everything that is stored. While the turn runs, the transcript adds what is streaming in."""
    turn = shown.turn
    if turn.replaced and FoldedPart.EARLIER_VERSION not in look.unfolded:
        return _earlier_version(turn)
    lines = _question(turn, look) + _replies(turn, look)
    if look.is_running:
        return lines
    if turn.partial:
        lines += [*markdown.render(turn.partial, look.room), GAP]
    lines += cards(shown.changes, look.cards, look.room)
    lines += reading_lines(turn, look.unfolded, is_last=look.is_last)
    return lines + footer_lines(shown, is_last=look.is_last, is_selected=look.is_selected)


def _earlier_version(turn: Turn) -> list[Line]:
    label = f"Earlier version: {clipped(turn.opening_text, 60)}"
    return [fold_line(label, ToggleFold(turn.id, FoldedPart.EARLIER_VERSION), is_open=False), GAP]


def _question(turn: Turn, look: Look) -> list[Line]:
    """A short one is a bubble at the right. Tk cannot indent a wrapped box, so a long one takes the whole width."""
    question = turn.question
    if question is None:
        return []
    text = question.text
    facts = dotted(question.name, f"Read everything{question.filters.described()}" if question.look_for else "")
    remarks = [styled(f"{facts}  ", "small muted")] if facts else []
    if not look.is_running and not turn.replaced:
        remarks += [icon("pencil", EditQuestion(turn.id), EDIT_TIP, size=14), Run("  ")]
    is_short = "\n" not in text and len(text) < SHORT_CHARS and look.room.measure(text) < look.room.width * SHORT_SHARE
    if is_short and not turn.attachments and not facts:
        return [line(*remarks, *pill(text, "raised", radius=12, height=BUBBLE_HEIGHT), tags="right tight"), GAP, GAP]
    if _is_folded(text, look):
        body = [*plain(text[:FOLDED_CHARS], "bubble"), line(_show_all(text, turn), tags="small bubble")]
    else:
        body = plain(text, "bubble")
    return [*boxed("bubble", [*_attachments(turn), *body]), line(*remarks, tags="small right tight padded"), GAP]


def _attachments(turn: Turn) -> list[Line]:
    thumbnails = []
    names = []
    for position, attachment in enumerate(turn.attachments):
        action = OpenAttachment(turn.id, position)
        if attachment.thumbnail:
            thumbnails.append(Run("", action=action, picture=attachment.thumbnail))
        label = f" {short_file_name(attachment.name)} ".replace(" ", NO_BREAK_SPACE)
        names.append(link(label, action, tags="chip"))
    return [line(*spaced(runs, "  "), tags="bubble") for runs in (thumbnails, names) if runs]


def _replies(turn: Turn, look: Look) -> list[Line]:
    replies = turn.replies
    if not replies and turn.is_done:
        return []
    # Only imported replies have names.
    speaker = ""
    lines = []
    citations_before = 0
    for reply in replies:
        if reply.name != speaker:
            speaker = reply.name
            lines.append(line(speaker or "Assistant", tags="small_bold muted"))
        if reply.text.strip():
            lines += _reply(reply, citations_before, turn, look)
        if reply is replies[0]:
            lines += _tool_uses(turn, look)
        citations_before += len(reply.citations)
    return lines


def _reply(reply: Reply, citations_before: int, turn: Turn, look: Look) -> list[Line]:
    text = text_with_marks(reply, citations_before)
    # A reply that has just streamed in must not fold under the reader's eyes. Only imported ones have a name.
    may_have_just_streamed = look.is_last and not reply.name
    if _is_folded(text, look) and not may_have_just_streamed:
        start = with_chips(markdown.render(text[:FOLDED_CHARS], look.room), turn)
        return [*start, line(_show_all(text, turn), tags="small"), GAP]
    return [*with_chips(markdown.render(text, look.room), turn), GAP]


def _is_folded(text: str, look: Look) -> bool:
    return len(text) > FOLD_ABOVE_CHARS and FoldedPart.LONG_TEXT not in look.unfolded


def _show_all(text: str, turn: Turn) -> Run:
    return link(f"Show all {len(text):,} characters", ToggleFold(turn.id, FoldedPart.LONG_TEXT))


def _tool_uses(turn: Turn, look: Look) -> list[Line]:
    uses = turn.tool_uses
    if not uses:
        return []
    is_open = FoldedPart.TOOL_USES in look.unfolded
    label = counted(len(uses), "step") if is_open else _tool_uses_in_brief(uses)
    details = [_tool_use(use) for use in uses] if is_open else []
    return [fold_line(label, ToggleFold(turn.id, FoldedPart.TOOL_USES), is_open=is_open), *details, GAP]


def _tool_uses_in_brief(uses: list[ToolUse]) -> str:
    """That Claude looked at a picture is not left to "more steps"."""
    looks_first = sorted(uses, key=lambda use: use.looked_at is None)
    named = [use for use in uses if any(use is other for other in looks_first[:NAMED_TOOL_USES])]
    names = [clipped(use.summary, BRIEF_CHARS // len(named)) for use in named]
    if len(uses) > NAMED_TOOL_USES:
        names.append(counted(len(uses) - NAMED_TOOL_USES, "more step"))
    return dotted(*names)


def _tool_use(use: ToolUse) -> Line:
    text = clipped(use.summary, 300)
    if use.hits:
        text += f" ({counted(len(use.hits), 'passage')})"
    colour = "danger" if use.failed else "muted"
    return line(text, tags=f"small indent1 {colour}")
