"""One turn as styled lines: its question, the tools that it used, its replies, and the footer under them.

Each citation goes into the Markdown as a mark, and the marks in the rendered lines are then replaced by chips.
"""

from dataclasses import dataclass
from datetime import datetime

from notes_app.conversations.blocks import texts_in
from notes_app.conversations.read_all import ReadAllOutcome
from notes_app.conversations.steps import Reply, ToolUse
from notes_app.conversations.turns import Turn, TurnState, is_private
from notes_app.core.errors import Remedy
from notes_app.core.hits import Hit
from notes_app.core.text import counted, dollars
from notes_app.core.web_addresses import site_of
from notes_app.services.conversations import TurnDetails
from notes_app.ui.actions import (
    AnswerWithout,
    Command,
    CopyReply,
    EditQuestion,
    FoldedPart,
    KeepAnswer,
    OpenAttachment,
    OpenCitation,
    OpenMemory,
    OpenRecalled,
    ResultPart,
    SaveAsNote,
    ShowAnswerMenu,
    ShowSources,
    ShowSummary,
    ToggleFold,
)
from notes_app.ui.change_cards import CardState, cards
from notes_app.ui.kept_answers import answer_card, earlier_version_card, with_differences
from notes_app.ui.labels import cited_passages, excerpt, number_of, path_and_place, short_file_name, title_of
from notes_app.ui.messages import OpenSettings, SettingsPage
from notes_app.ui.proposal_cards import proposal_card, text_card
from notes_app.ui.results.card import result_card
from notes_app.ui.richtext import markdown
from notes_app.ui.richtext.lines import (
    GAP,
    MARK,
    MARK_START,
    NO_BREAK_SPACE,
    RULE,
    Line,
    Room,
    Run,
    boxed,
    button,
    clipped,
    dotted,
    fold_line,
    icon,
    line,
    link,
    mark,
    pill,
    plain,
    spaced,
    styled,
    without_marks,
)
from notes_app.ui.toolkit.widgets import with_key
from notes_app.ui.views.recalled import cards_of

PREVIEW_CHARS = 260

MAX_UNREAD_SHOWN = 500

INTERRUPTED = "This reply was interrupted before it finished."
ROUND_LIMIT = "This reply reached the limit on looking things up."
_PAGE_OF_REMEDY = {
    Remedy.OPEN_SETTINGS: SettingsPage.CLAUDE,
    Remedy.OPEN_ADVANCED: SettingsPage.ADVANCED,
    Remedy.OPEN_EXCLUSIONS: SettingsPage.NOTES,
}
BEST_PASSAGES = 4
SENTENCES_UNFOLDED = 4

FOLD_ABOVE_CHARS = 12_000
FOLDED_CHARS = 3000
# This many tool uses are named while their list is folded.
NAMED_TOOL_USES = 2
# The named tool uses share this many characters.
BRIEF_CHARS = 76
SHORT_CHARS = 120
# A short question takes at most this share of the width.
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
    unfolded: frozenset[FoldedPart | ResultPart] = frozenset()
    # The state of the card of each of the turn's changes.
    cards: tuple[CardState, ...] = ()


def turn_lines(shown: TurnDetails, look: Look) -> list[Line]:
    """The lines for all that is stored. While the turn runs, the transcript adds what is streaming in."""
    turn = shown.turn
    if turn.replaced and not shown.kept and FoldedPart.EARLIER_VERSION not in look.unfolded:
        return _earlier_version(turn)
    lines = _kept_card(shown, look.room) + _question(turn, look) + _replies(turn, look, shown.answer_before)
    lines += [line(icon("globe", size=14), f" {search}", tags="small muted") for search in turn.web_searches]
    if look.is_running:
        return lines
    if turn.partial:
        lines += [*markdown.render(turn.partial, look.room), GAP]
    lines += _no_longer_said(shown, look)
    numbers = {hit.id: number for number, hit in enumerate(cited_passages(turn), 1) if hit.kind == "result"}
    for result in turn.results:
        lines += result_card(turn.id, result, numbers.get(result.id, 0), look.room, look.unfolded)
    lines += cards(shown.changes, look.cards, look.room)
    lines += _read_all_lines(turn, look.unfolded, is_last=look.is_last)
    return lines + _footer(shown, is_last=look.is_last, is_selected=look.is_selected)


def _kept_card(shown: TurnDetails, room: Room) -> list[Line]:
    if shown.kept is None:
        return []
    if shown.kept.latest.turn != shown.turn.id:
        return earlier_version_card(shown.kept)
    written = datetime.fromtimestamp(shown.kept.latest.time)
    marks = " New words are marked." if shown.answer_before else ""
    return answer_card(shown.kept, room, f"Kept answer of {written.day} {written:%B, %H:%M}.{marks}")


def _no_longer_said(shown: TurnDetails, look: Look) -> list[Line]:
    if not shown.answer_before:
        return []
    from notes_app.assistant.kept.refreshing import all_said, sentences_only_in

    gone = sentences_only_in(shown.answer_before, all_said(shown.turn))
    if not gone:
        return []
    is_open = (FoldedPart.NO_LONGER_SAID in look.unfolded) != (len(gone) <= SENTENCES_UNFOLDED)
    fold = fold_line("No longer said", ToggleFold(shown.turn.id, FoldedPart.NO_LONGER_SAID), is_open=is_open)
    struck = [line(excerpt(Hit("turn", each), 400), tags="small indent1 muted struck") for each in gone]
    return [fold, *(struck if is_open else ()), GAP]


def _earlier_version(turn: Turn) -> list[Line]:
    label = f"Earlier version: {clipped(turn.opening_text, 60)}"
    return [fold_line(label, ToggleFold(turn.id, FoldedPart.EARLIER_VERSION), is_open=False), GAP]


def _question(turn: Turn, look: Look) -> list[Line]:
    """A short question is a bubble at the right. Tk cannot indent a wrapped box, so a long one is full width."""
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


def _replies(turn: Turn, look: Look, answer_before: str) -> list[Line]:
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
            shown = _reply(reply, citations_before, turn, look)
            lines += with_differences(shown, markdown.render(answer_before, look.room)) if answer_before else shown
        if reply is replies[0]:
            lines += _tool_uses(turn, look)
        citations_before += len(reply.citations)
    return lines


def _reply(reply: Reply, citations_before: int, turn: Turn, look: Look) -> list[Line]:
    text = _text_with_marks(reply, citations_before)
    # A reply that has just streamed in must not fold under the reader's eyes. Only imported ones have a name.
    may_have_just_streamed = look.is_last and not reply.name
    if _is_folded(text, look) and not may_have_just_streamed:
        start = _with_chips(markdown.render(text[:FOLDED_CHARS], look.room), turn)
        return [*start, line(_show_all(text, turn), tags="small"), GAP]
    return [*_with_chips(markdown.render(text, look.room), turn), GAP]


def _is_folded(text: str, look: Look) -> bool:
    return len(text) > FOLD_ABOVE_CHARS and FoldedPart.LONG_TEXT not in look.unfolded


def _show_all(text: str, turn: Turn) -> Run:
    return link(f"Show all {len(text):,} characters", ToggleFold(turn.id, FoldedPart.LONG_TEXT))


def _tool_uses(turn: Turn, look: Look) -> list[Line]:
    uses = turn.tool_uses
    if not uses:
        return []
    is_open = FoldedPart.TOOL_USES in look.unfolded
    worked = [use for use in uses if not use.failed]
    label = _tool_uses_in_brief(worked) if worked and not is_open else counted(len(uses), "step")
    details = list(map(_tool_use, uses if is_open else _failures_that_stand(uses)))
    return [fold_line(label, ToggleFold(turn.id, FoldedPart.TOOL_USES), is_open=is_open), *details, GAP]


def _failures_that_stand(uses: list[ToolUse]) -> list[ToolUse]:
    """These show even while the list is folded: the tool was not tried again on the same note."""

    def is_retry(later: ToolUse, failure: ToolUse) -> bool:
        notes = {source.label for source in failure.named}
        return later.name == failure.name and (not notes or any(source.label in notes for source in later.named))

    return [
        use for at, use in enumerate(uses) if use.failed and not any(is_retry(later, use) for later in uses[at + 1 :])
    ]


def _tool_uses_in_brief(uses: list[ToolUse]) -> str:
    """Steps in which Claude looked at a picture are named first, so that "more steps" does not hide them."""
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


def _text_with_marks(reply: Reply, first_position: int) -> str:
    """`first_position` is that of the reply's first citation among those of its whole turn."""
    parts = []
    citations = list(enumerate(reply.citations, start=first_position))
    for block_number, text in texts_in(reply.content):
        own = [(position, citation) for position, citation in citations if citation.block == block_number]
        # Several quotes from one web page need only one chip.
        positions = {citation.hit.id if citation.hit.kind == "web" else at: at for at, citation in own}.values()
        parts.append(_ending_with("".join(map(mark, positions)), without_marks(text)))
    return "".join(parts)


def _with_chips(lines: list[Line], turn: Turn) -> list[Line]:
    chips = _chips(turn)
    replaced = []
    for each in lines:
        runs = []
        for run in each.runs:
            runs += _replace_marks(run, chips)
        replaced.append(Line(tuple(runs), each.tags))
    return replaced


def _ending_with(marks: str, text: str) -> str:
    """The marks go ahead of the white space that ends the text."""
    if not marks:
        return text
    # After a table row's last bar, a mark would be a cell of its own.
    body = text.rstrip().removesuffix("|")
    ending = text[len(body) :]
    # On the line of a closing fence, a mark would keep the fence from closing.
    if body.endswith("```"):
        body += "\n"
    return body + marks + ending


def _chips(turn: Turn) -> list[Run]:
    """A chip for each of the turn's citations."""
    cited = cited_passages(turn)
    chips = []
    for position, citation in enumerate(turn.citations):
        is_web = citation.hit.kind == "web"
        name = f"{site_of(citation.hit.id)} ↗" if is_web else number_of(citation.hit, cited)
        label = f" {name} ".replace(" ", NO_BREAK_SPACE)
        chips.append(
            Run(label, ("site" if is_web else "chip",), OpenCitation(turn.id, position), tip=_preview(citation.passage))
        )
    return chips


def _preview(passage: Hit) -> str:
    place = passage.id if passage.kind == "web" else passage.place if passage.source.is_file else ""
    where = dotted(title_of(passage), place)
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


def _read_all_lines(turn: Turn, unfolded: frozenset[object], *, is_last: bool) -> list[Line]:
    lines = []
    if turn.reading:
        lines += _outcome(turn.id, turn.reading, is_unfolded=FoldedPart.NOT_READ in unfolded)
    if turn.is_read_all_unfinished and is_last:
        buttons = [
            *button("Answer from that", Command.ANSWER_FROM_WHAT_WAS_READ),
            *button("Resume", Command.RETRY_LAST, main=True),
        ]
        lines += text_card("Reading everything", buttons, "What was read so far is kept, and is not paid for again.")
    return lines


def _outcome(turn_id: int, outcome: ReadAllOutcome, *, is_unfolded: bool) -> list[Line]:
    runs = [styled(str(outcome), "muted")]
    if outcome.unread:
        label = f"{'▾' if is_unfolded else '▸'} {len(outcome.unread):,} not read"
        runs.append(link(label, ToggleFold(turn_id, FoldedPart.NOT_READ)))
    lines = [line(*spaced(runs), tags="small")]
    if is_unfolded:
        shown = outcome.unread[:MAX_UNREAD_SHOWN]
        lines += [line(file.source.label, styled(f": {file.why}", "muted"), tags="small indent1") for file in shown]
        if len(outcome.unread) > len(shown):
            lines.append(line(f"and {len(outcome.unread) - len(shown):,} more", tags="small indent1 muted"))
    return [*lines, GAP]


def _footer(shown: TurnDetails, *, is_last: bool, is_selected: bool) -> list[Line]:
    turn = shown.turn
    lines = []
    if not turn.is_done:
        lines += _problem(turn, is_last)
    if turn.state is TurnState.FAILED and not _has_text(turn):
        lines += _best_passages(turn)
    for memory in shown.remembered:
        statement = link(clipped(memory.text, 160), OpenMemory(memory.id))
        lines.append(line(styled("Remembered: ", "muted"), statement, tags="small"))
    for waiting in shown.proposals:
        if is_last or not waiting.kind.lapses:
            lines += proposal_card(waiting)
    if turn.reached_round_limit and is_last:
        lines += _offer(ROUND_LIMIT, link("Continue", Command.CONTINUE, tags="link ui_bold"))
    lines += [_links_and_cost(shown, is_selected), GAP, GAP, GAP]
    if shown.summary:
        note = link("Claude now gets a summary of everything above. Read it", ShowSummary(turn.id), tags="muted")
        lines += [RULE, line(note, tags="small centre padded"), GAP, GAP]
    return lines


def _offer(text: str, action: Run) -> list[Line]:
    return [*boxed("card", [line(*spaced([Run(text), action]), tags="card ui")]), GAP]


def _has_text(turn: Turn) -> bool:
    return bool(turn.answer or turn.partial)


def _problem(turn: Turn, is_last: bool) -> list[Line]:
    runs = [Run((turn.problem or INTERRUPTED) + " The kept answer stays as it was." * turn.is_refresh)]
    if is_last and not turn.is_read_all_unfinished:
        runs.append(link("Retry", Command.RETRY_LAST, tags="link ui_bold"))
    if turn.remedy in _PAGE_OF_REMEDY:
        runs.append(link("Settings", OpenSettings(_PAGE_OF_REMEDY[turn.remedy]), tags="link ui_bold"))
    return [*boxed("warning", [line(*spaced(runs), tags="warning ui")]), GAP]


def _best_passages(turn: Turn) -> list[Line]:
    """Shows what the search found, which is of use even when no reply came."""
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


def _links_and_cost(shown: TurnDetails, is_selected: bool) -> Line:
    turn = shown.turn
    runs = []
    if _has_text(turn):
        runs.append(icon("copy", CopyReply(turn.id), with_key("Copy", "Mod-Shift-C")))
        if turn.is_done and turn.question:
            runs.append(icon("refresh-cw", AnswerWithout(turn.id), with_key("Answer again", "Mod-r")))
        runs.append(icon("file-plus", SaveAsNote(turn.id), with_key("Save as note", "Mod-s")))
        if shown.kept:
            runs.append(icon("bookmark", ShowAnswerMenu(shown.kept), "This answer is kept", "accent"))
        elif turn.is_done and turn.question and not turn.replaced and not is_private(turn.conversation):
            runs.append(icon("bookmark", KeepAnswer(turn.id), "Keep this answer, and see when it is out of date"))
    facts = []
    if turn.has_recalled:
        cards = cards_of(turn)
        shown_cards = [*cards.folded, *(card for section in cards.sections for card in section.cards)]
        count = sum(card.hit.kind not in ("attachment", "web") for card in shown_cards)
        facts.append(f"{count:,} recalled" if count else "Nothing recalled")
    if shown.usage.cost is not None:
        guess = " (estimated at the highest price)" if shown.usage.unpriced_calls else ""
        facts.append(dollars(shown.usage.cost) + guess)
    if facts:
        tip = str(shown.usage) if shown.usage.tokens else ""
        runs.append(Run(dotted(*facts), ("accent" if is_selected else "muted",), ShowSources(turn.id), tip=tip))
    return line(*spaced(runs, "     "), tags="small padded")
