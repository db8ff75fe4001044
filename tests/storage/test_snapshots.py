import time

from notes_app.storage.snapshots import KEEP_NEWEST, Snapshots
from tests.support.apps import parts, remember, remembered
from tests.support.damage import make_large
from tests.support.histories import snapshot_names, start

YEAR = 365 * 24 * 3600


def set_clock_ahead(monkeypatch):
    seconds, nanoseconds = time.time, time.time_ns
    monkeypatch.setattr(time, "time", lambda: seconds() + YEAR)
    monkeypatch.setattr(time, "time_ns", lambda: nanoseconds() + YEAR * 10**9)


def test_snapshots_rotate(home):
    remember(*(f"Number {number}." for number in range(6)))
    assert KEEP_NEWEST <= len(snapshot_names(home)) <= KEEP_NEWEST + 1


def test_the_last_snapshot_is_restored_though_the_clock_was_once_ahead(home, notices, monkeypatch):
    with monkeypatch.context() as wrong:
        set_clock_ahead(wrong)
        remember("Earlier.")
    remember("Later.")
    (home / "user.db").write_bytes(b"junk" * 999)
    assert sorted(remembered(notices)) == ["Earlier.", "Later."]


def test_a_snapshot_from_the_future_does_not_hold_up_the_next_of_a_large_database(home, monkeypatch):
    with monkeypatch.context() as wrong, start() as app:
        set_clock_ahead(wrong)
        make_large(parts(app).database)
    remember("Later.", "Too soon for another.")
    assert len(snapshot_names(home)) == 2


def test_the_first_releases_snapshots_go_by_their_last_change_and_before_all_others(tmp_path):
    newest_first = ["000001-at-5-x.db", "1700000000000000-change-100.db", "1800000000000000-change-99.db"]
    for name in newest_first:
        (tmp_path / name).touch()
    assert [snapshot.path.name for snapshot in Snapshots(tmp_path).newest_first()] == newest_first
