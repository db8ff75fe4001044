"""A kept answer's card, its commands, and the marks on what differs from the version before."""

import re
from collections.abc import Hashable
from datetime import date, datetime
from functools import partial

from notes_app.assistant.intents import Ask
from notes_app.conversations.kept_answers import KeptAnswer, Reason
from notes_app.core.hits import Hit
from notes_app.core.period import around
from notes_app.core.text import counted, dollars
from notes_app.ui.actions import AnswerAction, OpenAnswer, OpenReason, RefreshAnswer, ShowAnswerMenu
from notes_app.ui.context import Context
from notes_app.ui.dialogs.dialog import TickBox, ask_line, confirm_with_option
from notes_app.ui.dialogs.save_note import save_as_note
from notes_app.ui.messages import AskIn, OpenConversation, OpenSource
from notes_app.ui.richtext.lines import GAP, Line, Room, Run, boxed, button, dotted, icon, line, link, shortened, styled
from notes_app.ui.toolkit.menus import Item, pop_up_at

VERSIONS_IN_THE_MENU = 12
_WORD = re.compile(r"(\w+(?:[.,]\d+)*)")


def answer_card(answer: KeptAnswer, room: Room, summary: str = "") -> list[Line]:
    """`summary` stands in for the reasons of an answer that is up to date."""
    state: list[Run] = [styled(dotted(_schedule_of(answer), "up to date"), "small muted")]
    if answer.reasons:
        label, refresh = dotted("Refresh", _cost_of(answer)), RefreshAnswer(answer)
        # A link can wrap, and a button cannot.
        state = [link(label, refresh, tags="link")] if is_narrow(room) else button(label, refresh)
    beside = [] if is_narrow(room) else state
    width = room.width - room.measure("".join(run.text for run in beside) + "MMMMMM")
    title = link(shortened(answer.title, room, width), OpenAnswer(answer), tags="ui_bold")
    more = icon("ellipsis", ShowAnswerMenu(answer), "Refresh, schedule, rename, earlier versions")
    lines = [line(title, "\t", *beside, "  ", more, tags="card ends ui tight")]
    for reason in answer.reasons:
        action: Hashable = OpenReason(answer, reason) if reason.note else None
        lines.append(line(link(reason.text, action, tags="amber"), tags="card small"))
    if answer.problem:
        lines.append(line(f"The scheduled refresh failed. {answer.problem}", tags="card small danger"))
    if summary and not answer.reasons:
        lines.append(line(summary, tags="card small muted"))
    if not beside:
        lines.append(line(*state, tags="card ui"))
    return [*boxed("card", lines), GAP]


def is_narrow(room: Room) -> bool:
    return room.width < room.measure("n" * 50)


def earlier_version_card(answer: KeptAnswer) -> list[Line]:
    latest = link("Open the latest", OpenAnswer(answer), tags="link ui_bold")
    return [*boxed("card", [line("This is an earlier version of a kept answer.  ", latest, tags="card ui")]), GAP]


def _cost_of(answer: KeptAnswer) -> str:
    return f"about {dollars(answer.cost)}" if answer.cost else ""


def _schedule_of(answer: KeptAnswer) -> str:
    weekly = f"{around(date.today(), 'week').first:%A}s"
    return {"": "", "day": "Daily", "week": weekly, "month": "Monthly"}[answer.every]


def act_on_answer(context: Context, action: AnswerAction) -> None:
    from notes_app.notes.cited_passage import POINTED_AT

    answer = action.answer
    match action:
        case OpenAnswer():
            context.pump.post(OpenConversation(*answer.latest[:2]))
        case OpenReason(_, Reason(_, note, at)) if note:
            context.pump.post(
                OpenSource(Hit("note", "", why=(POINTED_AT,), path=note.key, folder=note.folder, lines=(at, at)))
            )
        case RefreshAnswer():
            context.perform(
                partial(context.app.answers.question_again, answer.id), then=partial(_start, context), slow=False
            )
        case ShowAnswerMenu():
            pop_up_at(context.root, context.theme, answer_commands(context, answer), *context.root.winfo_pointerxy())


def _start(context: Context, asked: Ask) -> None:
    context.pump.post(AskIn(asked))


def answer_commands(context: Context, answer: KeptAnswer) -> list[Item]:
    answers = context.app.answers

    def schedule(label: str, every: str) -> Item:
        tick = "✓ " * (every == answer.every)
        return Item(tick + label, lambda: context.perform(partial(answers.schedule, answer.id, every)))

    def rename(title: str) -> None:
        context.perform(partial(answers.rename, answer.id, title))

    earlier = [
        Item(
            f"Version of {datetime.fromtimestamp(each.time):%d %B %Y, %H:%M}",
            partial(context.pump.post, OpenConversation(each.conversation, each.turn)),
        )
        for each in answer.versions[-2::-1][:VERSIONS_IN_THE_MENU]
    ]
    return [
        Item(dotted("Refresh now", _cost_of(answer)), partial(act_on_answer, context, RefreshAnswer(answer))),
        schedule("Refresh only when I ask", ""),
        schedule("Refresh daily, if out of date", "day"),
        schedule("Refresh weekly, if out of date", "week"),
        schedule("Refresh monthly, if out of date", "month"),
        Item("Rename…", partial(ask_line, context, "Rename", answer.title, rename)),
        Item("Save as note…", partial(save_as_note, context, *answer.latest[:2])),
        Item("Stop keeping…" if earlier else "Stop keeping", partial(drop, context, answer)),
        *earlier,
    ]


def drop(context: Context, answer: KeptAnswer) -> None:
    def carry_out(with_versions: bool) -> None:
        context.perform(partial(context.app.answers.drop, answer.id, with_versions=with_versions), "No longer kept")

    if later := len(answer.versions) - 1:
        text = f"The first version of “{answer.title}” stays in its conversation. Later ones become conversations."
        option = TickBox(f"Delete the {counted(later, 'later version')} instead, with any follow-ups", ticked=False)
        confirm_with_option(context, "Stop keeping this answer", text, "Stop keeping", option, carry_out)
    else:
        carry_out(False)


def with_differences(lines: list[Line], before: list[Line]) -> list[Line]:
    """Marks the words that the version before did not have at that place. Both are compared as they are shown."""
    from rapidfuzz.distance import Indel

    def words_of(rows: list[Line]) -> list[str]:
        return [word for row in rows for run in row.runs if "chip" not in run.tags for word in _WORD.findall(run.text)]

    words = words_of(lines)
    is_new = [True] * len(words)
    for block in Indel.opcodes(words_of(before), words).as_matching_blocks():
        is_new[block.b : block.b + block.size] = [False] * block.size
    flags = iter(is_new)

    def marked(run: Run) -> list[Run]:
        if "chip" in run.tags or run.picture:
            return [run]
        pieces = [(piece, at % 2 == 1 and next(flags)) for at, piece in enumerate(_WORD.split(run.text))]
        # What stands between two new words is marked with them.
        joins = [0 < at < len(pieces) - 1 and pieces[at - 1][1] and pieces[at + 1][1] for at in range(len(pieces))]
        return [
            run._replace(text=piece, tags=(*run.tags, "added_word") if new or join else run.tags)
            for (piece, new), join in zip(pieces, joins, strict=True)
            if piece
        ]

    return [Line(tuple(piece for run in row.runs for piece in marked(run)), row.tags) for row in lines]
