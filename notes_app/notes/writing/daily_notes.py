"""Where a folder keeps its daily notes, and what a new one starts with."""

import json
import posixpath
import re
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Any

from notes_app.notes.folder import Folder
from notes_app.notes.writing.date_formats import formatted

_MAX_SETTINGS_BYTES = 1_000_000
_DAILY_NOTES = ".obsidian/daily-notes.json"
_ISO = "YYYY-MM-DD"
# {{title}}, {{date}}, {{date:dddd}} or {{date+1d:dddd}}
_PLACEHOLDER = re.compile(
    r"\{\{\s*(?P<name>title|date|time|yesterday|tomorrow)\s*(?:(?P<days>[+-]\d{1,3})d)?\s*(?::(?P<format>[^}]+))?\}\}",
    re.IGNORECASE,
)
# The two commands of the Templater plugin that need no JavaScript.
_TEMPLATER = re.compile(
    r"""<%\s*tp\.(?: (?P<title>file\.title)
    | date\.now\( (?:["'](?P<format>[^"']+)["'] (?:,\s*(?P<days>-?\d{1,3}))? )? \) )\s*%>""",
    re.VERBOSE,
)


@dataclass(frozen=True)
class DailyNotes:
    # Of the whole path, for `formatted`.
    pattern: str
    # A path or a name, as a wikilink gives it.
    template: str = ""

    def path_for(self, day: date) -> str:
        return formatted(self.pattern, _this_time_on(day))

    def filled_in(self, template: str, day: date) -> str:
        """Whatever else the template holds stays as it is. None of it is run."""
        moment = _this_time_on(day)

        def title_of(days_later: int) -> str:
            return posixpath.splitext(posixpath.basename(self.path_for(day + timedelta(days_later))))[0]

        def placeholder(found: re.Match[str]) -> str:
            name = found["name"].lower()
            days = {"yesterday": -1, "tomorrow": 1}.get(name, int(found["days"] or 0))
            if name not in ("date", "time") and not found["format"]:
                return title_of(days)
            return formatted(found["format"] or ("HH:mm" if name == "time" else _ISO), moment + timedelta(days))

        def command(found: re.Match[str]) -> str:
            if found["title"]:
                return title_of(0)
            return formatted(found["format"] or _ISO, moment + timedelta(int(found["days"] or 0)))

        return _TEMPLATER.sub(command, _PLACEHOLDER.sub(placeholder, template))


def as_configured(folder: Folder) -> DailyNotes | None:
    """From the settings of Obsidian or Logseq. They are read for this alone, and never sent."""
    periodic = _json_object(folder, ".obsidian/plugins/periodic-notes/data.json").get("daily")
    is_periodic = isinstance(periodic, dict) and periodic.get("enabled")
    if is_periodic or _settings(folder, _DAILY_NOTES):
        chosen = periodic if isinstance(periodic, dict) and is_periodic else _json_object(folder, _DAILY_NOTES)
        subfolder, format_, template = (
            str(chosen.get(key) or "").strip("/ ") for key in ("folder", "format", "template")
        )
        return DailyNotes(f"{literal(subfolder)}/{format_ or _ISO}[.md]".lstrip("/"), template)
    if config := _settings(folder, "logseq/config.edn"):
        subfolder = _edn_value(config, "journals-directory") or "journals"
        format_ = _edn_value(config, "journal/file-name-format") or "yyyy_MM_dd"
        ending = ".org" if _edn_value(config, "preferred-format").lower() == "org" else ".md"
        # Logseq's formats are Java's.
        format_ = format_.replace("y", "Y").replace("d", "D").replace("E", "d")
        return DailyNotes(f"{literal(subfolder)}/{format_}{literal(ending)}")
    return None


def literal(text: str) -> str:
    """For a pattern, so that no letter in it is taken for a part of the date."""
    return re.sub(r"[^\]]+", r"[\g<0>]", text)


def _this_time_on(day: date) -> datetime:
    return datetime.combine(day, datetime.now().time())


def _settings(folder: Folder, path: str) -> str:
    file = folder.root / path
    if not file.is_file() or file.stat().st_size > _MAX_SETTINGS_BYTES:
        return ""
    return file.read_text("utf-8-sig", "replace")


def _json_object(folder: Folder, path: str) -> dict[str, Any]:
    try:
        values = json.loads(_settings(folder, path))
    except ValueError:
        return {}
    return values if isinstance(values, dict) else {}


def _edn_value(config: str, key: str) -> str:
    """A semicolon starts a comment."""
    found = re.search(rf'^[^;\n]*:{key}\s+(?:"([^"\n]*)"|:(\w+))', config, re.MULTILINE)
    return (found[1] or found[2] or "") if found else ""
