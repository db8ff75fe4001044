"""Copies of the user database that a killed backup or restore was working on."""

import pytest

from tests.support.apps import remember, remembered
from tests.support.commands import run, run_killed_at
from tests.support.files import write
from tests.support.histories import start


def copies(folder):
    return [*folder.rglob("scratch/*/user.db"), *folder.rglob("*.part")]


@pytest.mark.parametrize("command", ["backup", "restore"])
def test_the_next_start_deletes_them(tmp_path, notices, command):
    remember("Kept.")
    run("backup", tmp_path / "backup.zip")
    run_killed_at("zipfile:ZipFile.write", command, tmp_path / "backup.zip")
    assert len(copies(tmp_path)) >= 2
    assert remembered(notices) == ["Kept."]
    assert copies(tmp_path) == []


def test_the_first_releases_go_too_but_not_a_folder_that_only_has_such_a_name(home):
    write(home, {"tmpab12cd34/user.db": "A copy", "tmpthesis26/draft.md": "Years of work"})
    start().close()
    assert [path.name for path in home.glob("tmp*")] == ["tmpthesis26"]
