import pytest

from notes_app.core.errors import NotesError
from notes_app.memory.forgetting import forget_again
from notes_app.storage.migrations.all import MIGRATIONS
from notes_app.storage.paths import Paths
from notes_app.storage.user_database import UserDatabase
from tests.support.apps import remember, remembered
from tests.support.commands import run


def open_with_migration(script):
    return UserDatabase(Paths.find(), print, "default", forget_again, migrations=[*MIGRATIONS, ("next", script)])


def test_a_first_run_says_nothing(notices):
    assert remembered(notices) == notices == []


@pytest.mark.parametrize(
    "damage", [lambda data: b"junk" * 999, lambda data: b"", lambda data: data[:9000] + b"\xff" * 50_000]
)
def test_a_damaged_database_is_set_aside_and_the_snapshot_restored(home, notices, damage):
    remember("One.", "Two.")
    file = home / "user.db"
    file.write_bytes(damaged := damage(file.read_bytes()))
    assert remembered(notices) == ["Two.", "One."]
    assert "snapshot" in notices[0] and [path.read_bytes() for path in home.glob("user.db.damaged-*[0-9a-f]")] == [
        damaged
    ]


def test_a_migration_takes_a_snapshot_and_a_failed_one_changes_nothing(home, notices):
    remember("Kept.")
    with pytest.raises(NotesError):
        open_with_migration("DELETE FROM memories; SELECT nonsense")
    assert remembered(notices) == ["Kept."] and list(home.glob(f"snapshots/*before-migration-{len(MIGRATIONS)}.db"))
    open_with_migration("CREATE TABLE future (x)").close()
    before = (home / "user.db").read_bytes()
    assert "newer" in run("history", status=1).stderr
    assert (home / "user.db").read_bytes() == before
