"""Completes a task as Org mode does, or as Logseq does, which has its keywords and repeaters from Org.

Both work on a note's lines in place. A repeating task stays open there, with a later date and a line in its log.
"""

import re
from datetime import datetime, timedelta
from itertools import takewhile

from notes_app.core.errors import NotesError
from notes_app.core.period import shifted
from notes_app.core.text import indent_of
from notes_app.formats.markup import block_around, depth_of
from notes_app.formats.note import Task
from notes_app.formats.org import keyword_sequences
from notes_app.formats.tasks import CHECKBOX, KEYWORD, with_mark
from notes_app.notes.sections import COOKIE

_REPEATING = re.compile(
    r"<(?P<day>\d{4}-\d\d-\d\d)(?: [^\s\d>+.-][^\s>]*)?(?: (?P<time>\d\d?:\d\d)(?:-(?P<until>\d\d?:\d\d))?)?"
    r"(?P<rest>(?: --?\d+[hdwmy])? (?P<kind>\+\+|\.\+|\+)(?P<count>[1-9]\d{0,3})(?P<unit>[hdwmy])[^<>\n]{0,20})>"
)
_UNITS = {"d": "day", "w": "week", "m": "month", "y": "year"}
_PLANNING = re.compile(r"\s*(?:SCHEDULED|DEADLINE|CLOSED): ")
_PLAIN_SCHEDULE = re.compile(r" ?SCHEDULED: <[^<>+\n]*>")
_CLOSED = re.compile(r"CLOSED: \[[^\[\]\n]*\] ?")
_HEADING = re.compile(r"\*+ ")
_RUNNING_CLOCK = re.compile(r"\s*CLOCK: \[(?P<day>\d{4}-\d\d-\d\d) \S+ (?P<time>\d\d:\d\d(?::\d\d)?)\]")
_RECURSIVE = re.compile(r"\s*:COOKIE_DATA:.*\brecursive", re.IGNORECASE)
_WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
_REOPENED_IN_LOGSEQ = {"DOING": "TODO", "NOW": "LATER"}


def complete_in_org(lines: list[str], task: Task, tasks: list[Task], now: datetime) -> None:
    at = task.line - 1
    if CHECKBOX.match(lines[at]):
        lines[at] = with_mark(lines[at], "X")
        _count_in_parent(lines, at, tasks)
        return
    was = _keyword(lines[at])
    unfinished, finished = next((each for each in keyword_sequences(lines) if was in each[0]), (["TODO"], ["DONE"]))
    done = finished[0] if finished else "DONE"
    end = next((each for each in range(at + 1, len(lines)) if _HEADING.match(lines[each])), len(lines))
    heading, *body = lines[at:end]
    planning = [body.pop(0)] if body and _PLANNING.match(body[0]) else []
    indent = indent_of(planning[0]) if planning else ""
    options = {word for line in lines if line.lower().startswith("#+startup:") for word in line.split()}
    if not _REPEATING.search("\n".join(lines[at:end])):
        if "nologdone" not in options:
            planning = [f"{indent}CLOSED: {_stamp(now)} {_CLOSED.sub('', ''.join(planning)).strip()}".rstrip()]
        _count_in_parent(lines, at, tasks)
        lines[at:end] = [_with_keyword(heading, done), *planning, *body]
        return
    planning = [indent + rest for line in planning if (rest := _CLOSED.sub("", _PLAIN_SCHEDULE.sub("", line)).strip())]
    stated = (line.split()[-1] for line in body if line.strip().upper().startswith(":REPEAT_TO_STATE: "))
    heading = _with_keyword(heading, next(stated, unfinished[0]))
    if "nologrepeat" not in options:
        to_state, from_state = (f'"{keyword}"'.ljust(12) for keyword in (done, was))
        entry = f"- State {to_state} from {from_state} {_stamp(now)}"
        _log_in_org(body, indent, entry, _stamp(now), in_drawer="logdrawer" in options)
    lines[at:end] = (_repeated(line, now, overflows=True) for line in (heading, *planning, *body))


def complete_in_logseq(lines: list[str], task: Task, now: datetime) -> None:
    own = block_around(lines, task.line - 1, children=False)
    first, *body = lines[own.start : own.stop]
    was = _keyword(first)
    body = [_clocked_out(line, now) for line in body]
    if not _REPEATING.search("\n".join([first, *body])):
        lines[own.start : own.stop] = [_with_keyword(first, "DONE"), *body]
        return
    is_org = first.startswith("*")
    indent = "" if is_org else indent_of(first) + "  "
    if ":LOGBOOK:" not in _bare(body):
        after_planning = max(
            (at + 1 for at, line in enumerate(body) if _PLANNING.match(line) or ":: " in line), default=0
        )
        body[after_planning:after_planning] = [f"{indent}:LOGBOOK:", f"{indent}:END:"]
    entry = f'{indent}{"-" if is_org else "*"} State "DONE" from "{was}" {_stamp(now)}'
    body.insert(_end_of_drawer(body, _bare(body).index(":LOGBOOK:")), entry)
    first = _with_keyword(first, _REOPENED_IN_LOGSEQ.get(was, was))
    lines[own.start : own.stop] = (_repeated(line, now, overflows=False) for line in (first, *body))


def _keyword(line: str) -> str:
    found = KEYWORD.match(line)
    assert found
    return found["keyword"]


def _with_keyword(line: str, keyword: str) -> str:
    return line.replace(_keyword(line), keyword, 1)


def _bare(lines: list[str]) -> list[str]:
    return [line.strip().upper() for line in lines]


def _end_of_drawer(lines: list[str], start: int) -> int:
    try:
        return _bare(lines).index(":END:", start)
    except ValueError:
        raise NotesError(f"The task's {lines[start].strip()} drawer has no :END:") from None


def _stamp(moment: datetime, time_format: str = "%H:%M") -> str:
    return f"[{moment.date()} {_WEEKDAYS[moment.weekday()]} {moment:{time_format}}]"


def _log_in_org(body: list[str], indent: str, entry: str, stamp: str, *, in_drawer: bool) -> None:
    """`body` is what follows the heading and its planning."""
    if _bare(body[:1]) != [":PROPERTIES:"]:
        body[:0] = [f"{indent}:PROPERTIES:", f"{indent}:END:"]
    indent = indent_of(body[0])
    end = _end_of_drawer(body, 0)
    last = next((at for at in range(end) if body[at].strip().upper().startswith(":LAST_REPEAT:")), end)
    body[last : min(last + 1, end)] = [f"{indent}:LAST_REPEAT: {stamp}"]
    end = _end_of_drawer(body, 0) + 1
    if ":LOGBOOK:" in _bare(body):
        body.insert(_bare(body).index(":LOGBOOK:") + 1, indent + entry)
    else:
        body[end:end] = (indent + line for line in ((":LOGBOOK:", entry, ":END:") if in_drawer else (entry,)))


def _repeated(line: str, now: datetime, *, overflows: bool) -> str:
    """Moves each repeating timestamp to its next date. In Org, a month after 31 January `overflows` into March."""

    def later(moment: datetime, count: int, unit: str) -> datetime:
        if unit == "h":
            return moment + timedelta(hours=count)
        lead = timedelta(moment.day - 1 if overflows else 0)
        return datetime.combine(shifted(moment.date() - lead, _UNITS[unit], count) + lead, moment.time())

    def following(found: re.Match[str]) -> str:
        count, unit = int(found["count"]), found["unit"]
        moment, end = (
            datetime.strptime(f"{found['day']} {found[time] or '0:00'}", "%Y-%m-%d %H:%M") for time in ("time", "until")
        )
        length = end - moment
        if found["kind"] == ".+":
            moment = now if unit == "h" else datetime.combine(now.date(), moment.time())
        moment = later(moment, count, unit)
        while found["kind"] == "++" and moment <= now:
            moment = later(moment, count, unit)
        time = (f" {moment:%H:%M}" if found["time"] else "") + (f"-{moment + length:%H:%M}" if found["until"] else "")
        return f"<{moment.date()} {_WEEKDAYS[moment.weekday()]}{time}{found['rest']}>"

    return _REPEATING.sub(following, line)


def _clocked_out(line: str, now: datetime) -> str:
    running = _RUNNING_CLOCK.fullmatch(line)
    if running is None:
        return line
    seconds = max(int((now - datetime.fromisoformat(f"{running['day']} {running['time']}")).total_seconds()), 0)
    return f"{line}--{_stamp(now, '%H:%M:%S')} =>  {seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"


def _count_in_parent(lines: list[str], own: int, tasks: list[Task], done: frozenset[int] = frozenset()) -> None:
    """Brings the box and any [1/3] or [33%] up to date, on the item or heading above the task that is being completed.

    Lines are counted from 0. `done` are those of the tasks below it that are being completed too.
    """

    def rank(at: int) -> tuple[bool, int] | None:
        depth = depth_of(lines[at])
        return None if depth is None else (not _HEADING.match(lines[at]), depth)

    def is_within(at: int, outer: int) -> bool:
        inner_rank, outer_rank = rank(at), rank(outer)
        return inner_rank is None or (outer_rank is not None and outer_rank < inner_rank)

    parent = next((at for at in reversed(range(own)) if is_within(own, at)), None)
    if parent is None:
        return
    done |= {own}
    end = next((at for at in range(own, len(lines)) if not is_within(at, parent)), len(lines))
    is_recursive = any(
        _RECURSIVE.match(line) for line in takewhile(lambda line: line[:1] != "*", lines[parent + 1 : own])
    )
    counted = [
        task.status != "open" or at in done
        for task in tasks
        if parent < (at := task.line - 1) < end
        if rank(at) == rank(own)
        or (is_recursive and bool(_HEADING.match(lines[at])) == bool(_HEADING.match(lines[own])))
    ]
    counts = {"/": f"[{sum(counted)}/{len(counted)}]", "%": f"[{100 * sum(counted) // len(counted)}%]"}
    lines[parent] = COOKIE.sub(lambda cookie: counts["/" if "/" in cookie[0] else "%"], lines[parent])
    if CHECKBOX.match(lines[parent]):
        lines[parent] = with_mark(lines[parent], "X" if all(counted) else "-")
        if all(counted):
            _count_in_parent(lines, parent, tasks, done)
