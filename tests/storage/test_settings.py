import json

import pytest

from notes_app.indexing.vectors.address import is_address
from notes_app.notes.exclusions import is_pattern
from notes_app.storage.settings_file import SettingsFile
from tests.support.commands import run
from tests.support.files import write


def open_settings(home, notices, content):
    write(home, {"settings.json": content if isinstance(content, str) else json.dumps(content)})
    return SettingsFile(home / "settings.json", notices.append, {"exclusions": is_pattern, "store": is_address})


def test_an_invalid_value_costs_only_that_setting(home, notices):
    settings = open_settings(home, notices, {"text_size": "huge", "theme": "dark", "exclusions": ["private/"]})
    current = settings.current
    assert (current.text_size, current.theme, current.exclusions) == (11, "dark", ["private/"])
    assert current.exclusions_confirmed
    assert "text_size" in notices[0]


@pytest.mark.parametrize("content", ["{not json", "[]", "", '{"text_size": "huge"}'])
def test_a_damaged_file_is_kept_when_it_is_written_anew(home, notices, content):
    open_settings(home, notices, content).update(theme="dark")
    assert [path.read_text() for path in home.glob("settings.json.damaged-*")] == [content]


@pytest.mark.parametrize("given", ["private/", ["private/", 7], ["private/", "diary\\"]])
def test_what_can_be_read_of_invalid_exclusions_is_kept_but_not_trusted(home, notices, given):
    current = open_settings(home, notices, {"exclusions": given}).current
    assert (current.exclusions, current.exclusions_confirmed) == (["private/"], False)


def test_a_file_that_is_mended_by_hand_is_trusted_again(home, notices):
    settings = open_settings(home, notices, '{"exclusions": ["private/",]}')
    assert not settings.current.exclusions_confirmed
    write(home, {"settings.json": '{"exclusions": ["private/"]}'})
    assert settings.current.exclusions_confirmed


def test_an_edit_of_the_exclusions_keeps_what_others_did_meanwhile(home, notices):
    settings = open_settings(home, notices, {"exclusions": ["stays", "lifted here", "added there"]})
    settings.set_exclusions(["stays", "lifted there", "added here"], based_on=["stays", "lifted there", "lifted here"])
    assert settings.current.exclusions == ["stays", "added here", "added there"]


def test_a_file_that_is_not_json_costs_no_setting_and_the_place_is_named(home, notices):
    assert open_settings(home, notices, {"monthly_cap": 5, "exclusions": ["private/"]}).current.monthly_cap == 5
    saved = open_settings(home, notices, '{"monthly_cap": 5,}').update(theme="dark")
    assert (saved.monthly_cap, saved.exclusions, saved.exclusions_confirmed) == (5, ["private/"], False)
    assert "line 1 column" in notices[0]


def test_a_misspelt_name_does_not_lift_the_exclusions(home, notices):
    assert open_settings(home, notices, {"exclusions": ["private/"]}).current.exclusions_confirmed
    current = open_settings(home, notices, {"exclusion": ["private/"]}).current
    assert (current.exclusions, current.exclusions_confirmed) == (["private/"], False)


def test_an_address_that_is_not_valid_is_ignored_and_not_shown(home, notices):
    assert open_settings(home, notices, {"store": "me:secret@localhost:8000"}).current.store == ""
    assert "store" in notices[0]
    assert "secret" not in notices[0]


def test_newer_settings_are_refused_untouched(home):
    write(home, {"settings.json": '{"version": 99}'})
    assert "newer" in run("status", status=1).stderr
    assert (home / "settings.json").read_text() == '{"version": 99}'
