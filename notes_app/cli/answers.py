"""The `today` and `answers` commands."""

from collections.abc import Iterator
from enum import StrEnum
from typing import Annotated, Any

import typer

from notes_app.app import NotesApp
from notes_app.cli.notes import task_json, task_line
from notes_app.cli.output import Json, open_app, result, warn
from notes_app.conversations.kept_answers import KeptAnswer
from notes_app.core.errors import NotesError
from notes_app.core.text import counted, dollars
from notes_app.core.times import iso

commands = typer.Typer(rich_markup_mode=None, invoke_without_command=True)


class Every(StrEnum):
    day = "day"
    week = "week"
    month = "month"
    never = "never"


def today(as_json: Json = False) -> None:
    """Show the tasks that are due or late, the kept answers, waiting changes and recent notes. It sends nothing."""
    with open_app() as app:
        _catch_up(app)
        shown = app.today.read()
        main_name = app.settings.read().main_name
    values = {
        "date": shown.day.isoformat(),
        "tasks": [task_json(task, main_name) for task in shown.tasks],
        "coming": [task_json(task, main_name) for task in shown.coming],
        "answers": list(map(_answer_json, shown.answers)),
        "changes": [{"id": change.id, "summary": change.summary} for change in shown.changes],
        "recent": [{"path": hit.path, "folder": hit.folder or main_name, "time": iso(at)} for hit, at in shown.recent],
    }
    parts = {
        "Due": list(map(task_line, shown.tasks)),
        "Kept answers": [line for answer in shown.answers for line in _answer_lines(answer)],
        "Waiting": [f"{change.id}  {change.summary}" for change in shown.changes],
        "Recent": [hit.label for hit, _ in shown.recent],
    }
    lines = [line for title, part in parts.items() if part for line in ("", title, *part)]
    result(as_json, values, [f"{shown.day:%A}, {shown.day.day} {shown.day:%B}", *lines])


@commands.callback()
def answers(context: typer.Context, as_json: Json = False) -> None:
    """List the kept answers and say which are out of date, or keep, refresh or drop one."""
    context.obj = as_json
    if context.invoked_subcommand is None:
        with open_app() as app:
            _catch_up(app)
            _show(
                app.answers.listed(), as_json, "No answer is kept. Keep one with: notes-app answers keep CONVERSATION"
            )


@commands.command()
def keep(
    context: typer.Context,
    conversation: str,
    every: Annotated[Every | None, typer.Option(help="Refresh it this often, if it is out of date.")] = None,
    as_json: Json = False,
) -> None:
    """Keep a conversation's last reply. If that is kept already, this only sets its schedule."""
    with open_app() as app:
        app.refresh()
        id_ = app.answers.keep(conversation).id
        if every:
            app.answers.schedule(id_, "" if every is Every.never else every.value)
        _show([app.answers.get(id_)], as_json or context.obj)


@commands.command()
def refresh(
    context: typer.Context,
    id_: Annotated[str | None, typer.Argument(metavar="[ID]")] = None,
    due: Annotated[bool, typer.Option("--due", help="Those whose schedule has come and that are out of date.")] = False,
    as_json: Json = False,
) -> None:
    """Ask a kept answer's question afresh. If that fails, the old answer stays."""
    from notes_app.assistant.kept.refreshing import sentences_only_in

    if bool(id_) == due:
        raise typer.BadParameter("Give an ID, or --due.")
    with open_app() as app:
        before = {answer.id: answer.answer for answer in app.answers.listed()}
        problems = _refresh_one(app, _named(app, id_)) if id_ else app.answers.refresh_due()
        refreshed = list(map(app.answers.get, problems))
    lines = []
    for answer in refreshed:
        if not problems[answer.id]:
            lines += [*_answer_lines(answer), answer.answer]
            lines += [f"New: {each}" for each in sentences_only_in(answer.answer, before[answer.id])]
            lines += [f"No longer: {each}" for each in sentences_only_in(before[answer.id], answer.answer)]
    nothing = [] if problems else ["Nothing is both due and out of date."]
    result(as_json or context.obj, {"answers": list(map(_answer_json, refreshed))}, lines or nothing)
    for answer in refreshed:
        if problem := problems[answer.id]:
            warn(f"“{answer.title}” stays as it was. {problem}")
    if any(problems.values()):
        raise typer.Exit(1)


def _refresh_one(app: NotesApp, answer: KeptAnswer) -> dict[int, str]:
    app.asking.check_can_ask()
    if answer.cost:
        warn(f"Refreshing it costs about {dollars(answer.cost)}.")
    turn = app.asking.carry_out(app.answers.question_again(answer.id), lambda _event: None)
    app.answers.check()
    return {answer.id: turn.problem}


@commands.command()
def drop(context: typer.Context, id_: Annotated[str, typer.Argument(metavar="ID")], as_json: Json = False) -> None:
    """Stop keeping an answer. Its versions stay, as ordinary conversations."""
    with open_app() as app:
        app.answers.drop(_named(app, id_).id)
        remaining = list(map(_answer_json, app.answers.listed()))
    result(as_json or context.obj, {"dropped": id_, "answers": remaining}, ["Dropped."])


def _named(app: NotesApp, id_: str) -> KeptAnswer:
    for answer in app.answers.listed():
        if str(answer.id) == id_:
            return answer
    raise NotesError(f"There is no kept answer {id_}.")


def _catch_up(app: NotesApp) -> None:
    app.refresh()
    app.answers.check()


def _show(listed: list[KeptAnswer], as_json: bool, nothing: str = "") -> None:
    lines = [line for answer in listed for line in _answer_lines(answer)]
    result(as_json, {"answers": list(map(_answer_json, listed))}, lines or [nothing])


def _answer_lines(answer: KeptAnswer) -> Iterator[str]:
    facts = [iso(answer.latest.time)[:10], "out of date" if answer.reasons else "up to date"]
    facts += [f"every {answer.every}"] if answer.every else []
    facts += [counted(len(answer.versions), "version")] if answer.versions[1:] else []
    yield f"{answer.id}  {answer.title}  ({', '.join(facts)})"
    for text, note, line in answer.reasons:
        yield f"    {text} ({note.label}, line {line})" if note else f"    {text}"
    if answer.problem:
        yield f"    The scheduled refresh failed. {answer.problem}"


def _answer_json(answer: KeptAnswer) -> dict[str, Any]:
    return {
        "id": str(answer.id),
        "title": answer.title,
        "question": answer.question,
        "answer": answer.answer,
        "time": iso(answer.latest.time),
        "stale": bool(answer.reasons),
        "reasons": [reason.text for reason in answer.reasons],
        "every": answer.every or None,
        "cost": answer.cost,
        "problem": answer.problem or None,
        "conversation": answer.latest.conversation,
        "versions": [{"conversation": each.conversation, "time": iso(each.time)} for each in answer.versions],
    }
