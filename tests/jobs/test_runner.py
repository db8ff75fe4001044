import asyncio
import time

import pytest

from notes_app.app import NotesApp
from notes_app.core.errors import NotesError
from notes_app.jobs import runner
from notes_app.jobs.runner import JobKind
from tests.support.apps import parts

DAY = 24 * 3600


@pytest.fixture
def app():
    with NotesApp() as app:
        yield app


@pytest.fixture
def add_kind(monkeypatch):
    """Adds a kind of job that needs no model, and lists the subjects whose results it has stored."""

    def add(during=lambda job: None, **options):
        stored = []

        async def handler(_parts, job):
            during(job)
            return lambda: stored.append(job.subject)

        # Any other recurring job would be counted too.
        others = [kind for kind in runner.KINDS if not kind.every]
        monkeypatch.setattr(runner, "KINDS", [*others, JobKind("tidy", handler, needs_model=False, **options)])
        return stored

    return add


def work(app, monkeypatch, days_later=0):
    later = time.time() + days_later * DAY
    with monkeypatch.context() as patch:
        patch.setattr(time, "time", lambda: later)
        asyncio.run(app.asking.do_some_jobs(10))


def test_a_recurring_job_runs_once_in_each_period_with_no_key_and_no_conversation(app, add_kind, monkeypatch):
    stored = add_kind(every=7 * DAY)
    parts(app).jobs.add("title", "1")
    for days_later, runs in ((0, 1), (0, 1), (6, 1), (8, 2), (9, 2), (100, 3)):
        work(app, monkeypatch, days_later)
        assert len(stored) == runs


def test_a_job_waits_for_its_time_even_in_a_command_and_is_not_counted_until_then(app, add_kind, monkeypatch):
    stored = add_kind()
    for _ in range(2):
        parts(app).jobs.add("tidy", "attic", due=time.time() + DAY)
    app.asking.do_queued_jobs()
    assert (stored, app.asking.queued_jobs()) == ([], 0)
    work(app, monkeypatch, days_later=2)
    assert stored == ["attic"]


def test_a_job_that_fails_stays_queued_and_one_that_is_withdrawn_stores_nothing(app, add_kind, monkeypatch):
    def fail_and_then_withdraw(job):
        if not job.attempts:
            raise NotesError("Not now.")
        parts(app).jobs.finish(job)

    stored = add_kind(fail_and_then_withdraw)
    parts(app).jobs.add("tidy", "attic")
    work(app, monkeypatch)
    assert app.asking.queued_jobs() == 1
    work(app, monkeypatch, days_later=1)
    assert (stored, app.asking.queued_jobs()) == ([], 0)


def test_a_job_that_fails_without_a_model_holds_up_no_other(app, add_kind):
    def fail_in_the_attic(job):
        if job.subject == "attic":
            raise OSError

    stored = add_kind(fail_in_the_attic)
    for subject in ("attic", "cellar"):
        parts(app).jobs.add("tidy", subject)
    app.asking.do_queued_jobs()
    assert (stored, app.asking.queued_jobs()) == (["cellar"], 1)
