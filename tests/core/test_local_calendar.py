"""Weeks, seasons and "today" follow the system, and the settings."""

import plistlib
import sys
import time
from datetime import UTC, date, datetime, timedelta

import pytest

from notes_app.assistant.recall.topic import queries_for
from notes_app.assistant.tools.lists import LIST_NOTES
from notes_app.core.errors import NotesError
from notes_app.core.period import macos_locale
from notes_app.search.questions.understanding import period_named
from tests.support.commands import run, run_json
from tests.support.files import write

# A Wednesday.
TODAY = date(2026, 10, 14)


def meant(words):
    return str(period_named(words, TODAY))


@pytest.mark.parametrize(
    ("locale", "last_week", "last_summer"),
    [
        ("C", "2026-10-05 to 2026-10-11", "2026-06-01 to 2026-08-31"),
        ("de_DE.UTF-8@euro", "2026-10-05 to 2026-10-11", "2026-06-01 to 2026-08-31"),
        ("en_US.UTF-8", "2026-10-04 to 2026-10-10", "2026-06-01 to 2026-08-31"),
        ("zh-Hant-TW", "2026-10-04 to 2026-10-10", "2026-06-01 to 2026-08-31"),
        ("ar_EG", "2026-10-03 to 2026-10-09", "2026-06-01 to 2026-08-31"),
        ("en_AU.UTF-8", "2026-10-05 to 2026-10-11", "2025-12-01 to 2026-02-28"),
        ("pt_BR", "2026-10-04 to 2026-10-10", "2025-12-01 to 2026-02-28"),
    ],
)
def test_weeks_and_seasons_are_the_locales(monkeypatch, locale, last_week, last_summer):
    monkeypatch.setenv("LC_TIME", locale)
    assert (meant("last week"), meant("last summer")) == (last_week, last_summer)


def test_a_week_from_sunday_leaves_iso_weeks_and_weekends_as_they_are(monkeypatch):
    monkeypatch.setenv("LC_TIME", "en_US")
    assert meant("week 10") == "2026-03-02 to 2026-03-08"
    assert str(queries_for("and the week after?", "what did I do in 2026-W10")[0].period) == "2026-03-09 to 2026-03-15"
    assert meant("last weekend") == "2026-10-10 to 2026-10-11"
    assert meant("Sunday last week") == "Sunday 2026-10-04"
    assert meant("the week of 8 December 2025") == "2025-12-07 to 2025-12-13"
    assert meant("the week starting 8 December 2025") == "2025-12-08 to 2025-12-14"


def test_the_settings_overrule_the_locale_at_once(desk, monkeypatch):
    monkeypatch.setenv("LC_TIME", "en_US")
    desk.app.settings.change(week_start="saturday", hemisphere="southern")
    assert (meant("this week"), meant("winter 2025")) == ("2026-10-10 to 2026-10-16", "2025-06-01 to 2025-08-31")
    with pytest.raises(NotesError, match="'monday', 'sunday' or 'saturday'"):
        desk.app.settings.change(week_start="someday")


def test_a_commands_period_follows_the_setting(tmp_path):
    run("index", write(tmp_path / "notes", {"2025-12-07.md": "Sunday", "2025-12-14.md": "Sunday"}), "--keywords-only")
    run("config", "week_start", "sunday")
    listed = run_json("list", "--period", "the week of 10 December 2025")
    assert [note["path"] for note in listed["notes"]] == ["2025-12-07.md"]


@pytest.mark.parametrize(
    ("preferences", "region", "first_weekday"),
    [
        ({"AppleLocale": "en_US"}, "US", None),
        ({"AppleLocale": "en_US@rg=nzzzzz", "AppleFirstWeekday": {"gregorian": 1}}, "NZ", 6),
        ({"AppleLocale": "en_US", "AppleFirstWeekday": {"gregorian": "2"}}, "US", 0),
        ({"AppleFirstWeekday": "odd"}, "", None),
    ],
)
def test_the_preferences_of_macos_are_read(tmp_path, preferences, region, first_weekday):
    file = tmp_path / "preferences.plist"
    file.write_bytes(plistlib.dumps(preferences, fmt=plistlib.FMT_BINARY))
    assert (macos_locale(file).region, macos_locale(file).first_weekday) == (region, first_weekday)


@pytest.mark.skipif(sys.platform == "win32", reason="only the system's own settings change the zone there")
def test_today_follows_a_change_of_time_zone_while_another_assistant_is_served(desk):
    now = datetime.now(UTC)
    # These two zones are more than a day apart. In a TZ, the sign is that of the way back to UTC.
    days = {f"ZZZ{-hours:+}": (now + timedelta(hours=hours)).date() for hours in (14, -12)}
    desk.has({f"{day}.md": "A day." for day in days.values()})
    try:
        with pytest.MonkeyPatch.context() as patch:
            for zone, day in days.items():
                patch.setenv("TZ", zone)
                assert f"{day}.md" in desk.app.other_assistants.use(LIST_NOTES, {"period": "today"}).remark
    finally:
        time.tzset()
