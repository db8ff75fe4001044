import pytest

from tests.support.apps import remembered
from tests.support.commands import run
from tests.support.files import write


@pytest.mark.parametrize("content", ["{not json", "[]", '{"text_size": "huge"}'])
def test_damaged_settings_are_set_aside(home, notices, content):
    write(home, {"settings.json": content})
    remembered(notices)
    assert "set aside" in notices[0] and [path.read_text() for path in home.glob("settings.json.damaged-*")] == [
        content
    ]


def test_newer_settings_are_refused_untouched(home):
    write(home, {"settings.json": '{"version": 99}'})
    assert "newer" in run("status", status=1).stderr and (home / "settings.json").read_text() == '{"version": 99}'
