"""Runs work in a forked process, and has a fault strike at one numbered point of it. For POSIX only.

A point is each thing done to a file in the folder, and each SQL statement of another kind than the one before.
"""

import json
import os
import signal
import sqlite3
import sys
from dataclasses import dataclass, field

from notes_app.core.errors import explain

_FILE_EVENTS = {"open", "os.rename", "os.remove", "os.mkdir", "os.rmdir", "shutil.rmtree"}
_HANG_SECONDS = 300


@dataclass
class Outcome:
    killed: bool = False
    # Whether a write was refused.
    ran_out_of_room: bool = False
    finished: bool = False
    # What the user would have been shown instead.
    failure: str = ""
    points: int = 0
    notices: list = field(default_factory=list)
    # Whatever else the work or the fault reported.
    details: dict = field(default_factory=dict)


def kill(_report):
    os.kill(os.getpid(), signal.SIGKILL)


def kill_inside_a_write(size):
    """The system ends the process in the first write that goes past this offset in any file."""

    def strike(_report):
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
        _limit_files(size)

    return strike


def fill_disk(size):
    """From now on, every write past this offset in any file fails."""
    return lambda _report: _limit_files(size)


def _limit_files(size):
    import resource

    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def interrupted(work, folder, strike=None, point=0, *, at_statements=True):
    """`work` and `strike` are given a function that reports `notice=` or any other detail to the parent."""
    reading, writing = os.pipe()
    child = os.fork()
    if child == 0:
        try:
            _in_child(work, str(folder), strike, point, at_statements, writing)
        finally:
            os._exit(0)
    os.close(writing)
    with open(reading) as pipe:
        reports = [json.loads(line) for line in pipe]
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert status in (0, -signal.SIGKILL, -signal.SIGXFSZ), f"the work hung or crashed: {status}"

    outcome = Outcome(killed=status != 0)
    for name, value in (item for report in reports for item in report.items()):
        if name == "notice":
            outcome.notices.append(value)
        elif hasattr(outcome, name):
            setattr(outcome, name, value)
        else:
            outcome.details[name] = value
    return outcome


def _in_child(work, folder, strike, point, at_statements, pipe):
    def report(**facts):
        os.write(pipe, json.dumps(facts).encode() + b"\n")

    signal.alarm(_HANG_SECONDS)
    signal.signal(signal.SIGXFSZ, lambda *_: report(ran_out_of_room=True))
    # Logging complains here when its own file cannot be written.
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    points = _Points(folder, point, lambda: strike and strike(report))
    if at_statements:
        sqlite3.connect = points.traced_connection
    try:
        work(report)
        report(finished=True)
    except Exception as error:
        report(failure=explain(error))
    report(points=points.passed)


class _Points:
    def __init__(self, folder, chosen, strike):
        self.passed = 0
        self._folder = folder
        self._chosen = chosen
        self._strike = strike
        self._last_statement = ""
        self._connect = sqlite3.connect
        sys.addaudithook(self._on_event)

    def traced_connection(self, *arguments, **options):
        connection = self._connect(*arguments, **options)
        connection.set_trace_callback(self._on_statement)
        return connection

    def _on_statement(self, statement):
        kind = statement.split(None, 1)[0]
        if kind != self._last_statement:
            self._last_statement = kind
            self._pass()

    def _on_event(self, event, arguments):
        if event in _FILE_EVENTS and str(arguments[0]).startswith(self._folder):
            self._pass()

    def _pass(self):
        self.passed += 1
        if self.passed == self._chosen:
            self._strike()
