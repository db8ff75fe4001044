"""The commands about notes: `index`, `search`, `exclude`, `list`, `tasks` and `folders`."""

import sys
from dataclasses import asdict
from datetime import date
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from notes_app.app import NotesApp
from notes_app.cli.filters import Day, InFolder, PeriodInWords, Under, Where, filters_from
from notes_app.cli.output import (
    DryRun,
    Json,
    ProgressLine,
    announce,
    hit_json,
    hit_lines,
    offer_lines,
    open_app,
    result,
    warn,
)
from notes_app.core.errors import NotesError
from notes_app.core.hits import checked_day
from notes_app.core.sources import IN_FOLDER
from notes_app.core.text import counted
from notes_app.memory.memory import KINDS
from notes_app.search.listing import Listed, ListedTask
from notes_app.search.questions.understanding import period_named

_BOXES = {"open": "[ ]", "done": "[x]", "cancelled": "[-]"}


class Scope(StrEnum):
    notes = "notes"
    turns = "turns"
    memories = "memories"


class YesOrNo(StrEnum):
    yes = "yes"
    no = "no"


def index(
    folder: Annotated[Path | None, typer.Argument(readable=False)] = None,
    only: Annotated[str | None, typer.Option("--folder", help="Only the notes folder with this name.")] = None,
    rebuild: Annotated[bool, typer.Option("--rebuild", help="Start from nothing.")] = False,
    keywords_only: Annotated[
        bool, typer.Option("--keywords-only", help="Leave vectors and pictures for later.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Make FOLDER the main notes folder, and bring its index up to date. With none, index all the folders."""
    if folder and only:
        raise typer.BadParameter("Give a FOLDER or --folder, and not both.")
    with open_app() as app, ProgressLine() as progress:
        if only:
            done = app.indexing.index(rebuild=rebuild, keywords_only=keywords_only, on_progress=progress, only=only)
        else:
            done = app.index(folder, rebuild=rebuild, keywords_only=keywords_only, on_progress=progress)
        files_waiting = app.indexing.files_waiting(only)
    lines = [f"Skipped {skipped.path}: {skipped.reason}" for skipped in done.skipped]
    lines.append(
        f"{counted(done.notes, 'note')} indexed, {counted(done.embedded, 'passage')} embedded, "
        f"{len(done.skipped):,} skipped."
    )
    if files_waiting:
        lines.append(f"{files_waiting} left for later.")
    result(as_json, asdict(done), lines)


def search(
    query: Annotated[str, typer.Argument(help="With -, a query a line is read from standard input.")],
    scope: Annotated[Scope | None, typer.Option("--in", help="Only this kind.")] = None,
    limit: Annotated[int, typer.Option(min=1, max=100_000)] = 10,
    folder: InFolder = None,
    tag: str | None = None,
    under: Under = None,
    after: Day = None,
    before: Day = None,
    period: PeriodInWords = None,
    where: Where = None,
    modified_after: Day = None,
    project: str | None = None,
    kind: Annotated[str | None, typer.Option(help="A kind of memory.")] = None,
    as_json: Json = False,
) -> None:
    """Search notes, earlier turns and memories. It needs no API key."""
    dates = {"after": after, "before": before, "modified_after": modified_after}
    if kind not in (None, *KINDS):
        raise typer.BadParameter(f"--kind is one of: {', '.join(KINDS)}.")
    with open_app() as app:
        filters = filters_from(period, where, folder=folder, tag=tag, under=under, project=project, kind=kind, **dates)
        app.searches.prepare(scope)
        main_name = app.settings.read().main_name
        queries = sys.stdin if query == "-" else [query]
        for line in queries:
            hits = app.search(line.strip(), scope=scope, limit=limit, filters=filters)
            lines = hit_lines(hits) if hits else ["Nothing found."]
            result(as_json, {"hits": [hit_json(hit, main_name) for hit in hits]}, lines)


def exclude(
    pattern: Annotated[str | None, typer.Argument()] = None,
    folder: Annotated[str | None, typer.Option(help="For this notes folder alone. By default it is for all.")] = None,
    remove: Annotated[bool, typer.Option("--remove", help="Lift this exclusion instead.")] = False,
    obsidian: Annotated[
        YesOrNo | None,
        typer.Option(help="In place of a pattern: whether Obsidian's “Excluded files” stay excluded here."),
    ] = None,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Keep what a gitignore-style pattern matches out of the index, the tools and all later requests."""
    if (pattern is None) == (obsidian is None) or (obsidian and (folder or remove or dry_run)):
        raise typer.BadParameter("Give a PATTERN, or --obsidian alone.")
    if pattern is None:
        _answer_obsidian(exclude=obsidian is YesOrNo.yes, as_json=as_json)
        return
    if remove and dry_run:
        raise typer.BadParameter("--dry-run is for adding an exclusion. Lifting one withholds nothing.")
    if folder:
        pattern = f"{folder}{IN_FOLDER}{pattern}"
    if remove:
        with open_app() as app:
            result(as_json, asdict(app.notes.lift_exclusion(pattern)), [f"{pattern} is no longer excluded."])
        return
    with open_app() as app:
        impact = app.withholding.if_excluded([pattern])
        announce(impact, dry_run=dry_run, as_json=as_json)
        before = app.settings.read().exclusions
        done = app.notes.exclude(pattern)
    if done.exclusions == before:
        warn(f"{pattern} was excluded already.")
    elif not done.dropped:
        warn(f"No indexed note matches {pattern}. Patterns are relative to the notes folder.")
    said = f"Excluded {pattern}, which dropped {counted(done.dropped, 'note')} from the index."
    result(as_json, asdict(done) | impact.to_json(), [said, *offer_lines(impact)])


def _answer_obsidian(*, exclude: bool, as_json: bool) -> None:
    with open_app() as app:
        if not app.notes.obsidian_questions():
            # A scan may yet raise the question.
            app.refresh()
        questions = app.notes.obsidian_questions()
        for vault in questions:
            app.notes.answer_obsidian(vault, exclude=exclude)
        exclusions = app.settings.read().exclusions
    said = "stays excluded" if exclude else "is no longer excluded"
    lines = [f"{pattern} {said}." for patterns in questions.values() for pattern in patterns]
    result(as_json, {"exclusions": exclusions}, lines or ["No question about Obsidian's “Excluded files” is open."])


class TaskStatus(StrEnum):
    open = "open"
    done = "done"
    all = "all"


def list_(
    folder: InFolder = None,
    tag: str | None = None,
    under: Under = None,
    after: Day = None,
    before: Day = None,
    period: PeriodInWords = None,
    where: Where = None,
    modified_after: Day = None,
    as_json: Json = False,
) -> None:
    """List every file that passes the filters, readable or not, newest first."""
    dates = {"after": after, "before": before, "modified_after": modified_after}
    with open_app() as app:
        filters = filters_from(period, where, folder=folder, tag=tag, under=under, **dates)
        files = app.searches.files(filters)
        main_name = app.settings.read().main_name
    values = {"notes": [_file_json(file, main_name) for file in files], "count": len(files)}
    result(as_json, values, [*map(_file_line, files), f"{counted(len(files), 'file')}."])


def _file_json(file: Listed, main_name: str) -> dict[str, Any]:
    return {
        "path": file.path,
        "folder": file.source.folder or main_name,
        "title": file.title,
        "date": file.day or None,
        "modified": file.modified or None,
        "tags": file.tags,
        "properties": {name: values if len(values) > 1 else values[0] for name, values in file.properties.items()},
        "problem": file.problem or None,
    }


def _file_line(file: Listed) -> str:
    line = f"{file.day or 'undated':<10}  {file.label}"
    return f"{line}  ({file.why_closed})" if file.problem else line


def tasks(
    status: TaskStatus = TaskStatus.open,
    due_before: Annotated[str | None, typer.Option(help="YYYY-MM-DD, inclusive.")] = None,
    folder: InFolder = None,
    tag: str | None = None,
    under: Under = None,
    after: Day = None,
    before: Day = None,
    period: Annotated[str | None, typer.Option(help='Due, finished or written then, such as "next week".')] = None,
    where: Where = None,
    modified_after: Day = None,
    as_json: Json = False,
) -> None:
    """List the tasks in the notes, the soonest due first."""
    filters = filters_from(
        None, where, folder=folder, tag=tag, under=under, after=after, before=before, modified_after=modified_after
    )
    with open_app() as app:
        try:
            last_day = checked_day("--due-before", due_before) if due_before else ""
            when = period_named(period, date.today()) if period else None
        except NotesError as error:
            raise typer.BadParameter(str(error)) from None
        listed = app.searches.tasks(filters, status.value, last_day, when)
        main_name = app.settings.read().main_name
    values = {"tasks": [task_json(task, main_name) for task in listed], "count": len(listed)}
    count = counted(len(listed), "task" if status is TaskStatus.all else f"{status} task")
    result(as_json, values, [*map(task_line, listed), f"{count}."])


def task_json(task: ListedTask, main_name: str) -> dict[str, Any]:
    place = {"path": task.hit.path, "folder": task.hit.folder or main_name, "line": task.hit.lines[0]}
    return place | {"text": task.text, "status": task.status, "due": task.due or None}


def task_line(task: ListedTask) -> str:
    due = f"  due {task.due}" if task.due and task.due not in task.text else ""
    return f"{_BOXES[task.status]} {task.text}{due}  ({task.hit.label}, line {task.hit.lines[0]})"


folder_commands = typer.Typer(rich_markup_mode=None, invoke_without_command=True)


@folder_commands.callback()
def folders(context: typer.Context, as_json: Json = False) -> None:
    """List the notes folders, or add or remove one."""
    context.obj = as_json
    if context.invoked_subcommand is None:
        with open_app() as app:
            app.refresh()
            _show(app, as_json)


@folder_commands.command()
def add(
    context: typer.Context,
    path: Annotated[Path, typer.Argument(readable=False)],
    name: Annotated[str | None, typer.Option(help="By default, the folder's own.")] = None,
    as_json: Json = False,
) -> None:
    """Search, watch and cite this folder together with the others."""
    with open_app() as app:
        app.folders.add(path, name)
        app.searches.prepare("notes")
        _show(app, as_json or context.obj)


@folder_commands.command()
def remove(context: typer.Context, name: str, as_json: Json = False) -> None:
    """Take a folder's notes out of the index. Its files are not touched."""
    with open_app() as app:
        app.folders.remove(name)
        _show(app, as_json or context.obj)


def _show(app: NotesApp, as_json: bool) -> None:
    listed = app.folders.listed()
    lines = [f"{each.name}{' (main)' if each.main else ''}: {each.path} ({each.state})" for each in listed]
    result(as_json, {"folders": list(map(asdict, listed))}, lines or ["No notes folder is chosen yet."])
