"""What the settings of Obsidian, Logseq and their plug-ins say about the notes, and which vaults those apps know.

Only this file reads those settings, and they are never indexed or sent. A vault may be the notes folder, lie in it, or
hold it.
"""

import json
import os
import posixpath
import re
import zlib
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

import platformdirs

from notes_app.core.file_names import composed, subfolders_above
from notes_app.core.text import fold
from notes_app.formats.date_formats import ISO, formatted, from_java, literal, parsed
from notes_app.formats.json_values import inner_object, objects, string, strings
from notes_app.formats.note import Note
from notes_app.formats.table import is_document
from notes_app.formats.tasks import with_dates_in
from notes_app.storage.settings import Settings

SETTINGS = Path(".obsidian/app.json")
_LOGSEQ_SETTINGS = "logseq/config.edn"
_MAX_SETTINGS_BYTES = 5_000_000
_SETTINGS_FILE = re.compile(
    r"(?:^|/)\.obsidian/(?:daily-notes|templates|zk-prefixer|community-plugins"
    r"|plugins/(?:periodic-notes|templater-obsidian|obsidian-kanban|obsidian-reminder-plugin)/data)\.json$"
)
# Periodic Notes has used both names for each period.
_PERIODS = {"day": "daily", "week": "weekly", "month": "monthly"}
_NAMED_TEMPLATES = re.compile(r"(?:^|/)[\d _.-]*templates/", re.IGNORECASE)
# A Kanban board keeps its own settings at its end.
_DATE_FORMAT_OF_A_BOARD = re.compile(r'%% kanban:settings\n.*\n.*"date-format":"([^"]{1,40})"')

# Turns a path from the top of a vault into one from the notes folder, or into None if it lies outside that folder.
_OwnPath = Callable[[str], str | None]

# Logseq names a file after each graph's path, with these in place of the signs that a name cannot hold.
_LOGSEQ_PREFIX = "logseq_local_"
_LOGSEQ_SIGNS = {"+3A+": ":", "++": "/"}


@dataclass(frozen=True)
class DailySettings:
    # The Moment format of a daily note's whole path from the notes folder.
    format: str
    # A path or a name, as a wikilink gives it. In Logseq, the value of a block's `template::`.
    template: str = ""
    # What {{date}} and {{time}} stand for in the template.
    date_format: str = ISO
    time_format: str = "HH:mm"


@dataclass(frozen=True)
class Vault:
    """Paths are from the notes folder. The defaults are those of a folder that no app has set up."""

    daily: DailySettings | None = None
    # How a day's note is named, without its folders, and what links call it if that differs.
    day_name: str = ""
    day_title: str = ""
    # The formats of the whole paths of weekly and monthly notes.
    weekly: str = ""
    monthly: str = ""
    # How plug-ins write the dates of tasks.
    task_date_formats: tuple[str, ...] = ()
    # The template folders and notes, after `fold`. A folder ends in a slash, and a note has no ending.
    templates: tuple[str, ...] = ()
    is_logseq: bool = False
    # The settings of Obsidian's Tasks, if that plug-in is on. Only ticking a task uses them.
    tasks_plugin: dict[str, Any] | None = field(default=None, repr=False)

    @cached_property
    def fingerprint(self) -> str:
        """The fingerprint changes when the settings would have the same note indexed differently."""
        return "" if self == NO_VAULT else f"{zlib.crc32(ascii(self).encode()):x}"

    def day_of(self, path: str) -> str:
        """Returns YYYY-MM-DD for a daily note or a weekly note's Monday, YYYY-MM for a monthly note, or else ""."""
        path = composed(path)
        for format_ in filter(None, (self.daily.format if self.daily else "", self.weekly)):
            if day := parsed(format_, path):
                return day.isoformat()
        first = parsed(f"D {self.monthly}", f"1 {path}") if self.monthly else None
        return first.isoformat()[: len("YYYY-MM")] if first else ""

    def day_in_name(self, path: str) -> str:
        """Returns YYYY-MM-DD if the file's name starts like a daily note's, in whatever folder."""
        day = parsed(self.day_name, composed(posixpath.basename(path)), whole=False) if self.day_name else None
        return day.isoformat() if day else ""

    def title_of_day(self, path: str) -> str:
        """Returns the name by which Logseq's links call a journal, or "" for any other note."""
        day = parsed(self.daily.format, composed(path)) if self.daily and self.day_title else None
        return formatted(self.day_title, datetime(day.year, day.month, day.day)) if day else ""

    def date_formats_of_tasks(self, text: str) -> tuple[str, ...]:
        """Returns the formats of task dates in the note with this text, which may be a Kanban board with its own."""
        return (*_DATE_FORMAT_OF_A_BOARD.findall(text), *self.task_date_formats)

    def is_template(self, path: str) -> bool:
        """Where the settings name no folder for templates, one that is called Templates is taken for it."""
        names_a_folder = any(each.endswith("/") for each in self.templates)
        return self._names_as_template(path) or (not names_a_folder and bool(_NAMED_TEMPLATES.search(path)))

    def _names_as_template(self, path: str) -> bool:
        if not self.templates:
            return False
        bare = posixpath.splitext(fold(path))[0]
        return any(bare.startswith(each) if each.endswith("/") else bare == each for each in self.templates)

    def interpret(self, note: Note, path: str) -> Note:
        """Adds to the note what only the settings can tell, and returns it. They say nothing of PDFs and the like."""
        if is_document(path):
            return note
        note.is_template = self.is_template(path)
        if self._names_as_template(path):
            # A template's tags, properties and dates are meant for the notes that will be made from it.
            note.tags, note.properties, note.aliases, note.entries = [], [], [], []
            note.day = note.title = ""
        else:
            # A daily note is that day's, whenever it was created.
            note.day = self.day_of(path) or note.day or self.day_in_name(path)
            note.link_ids += filter(None, [self.title_of_day(path)])
        if note.tasks and (formats := self.date_formats_of_tasks(note.text)):
            note.tasks = [with_dates_in(formats, task) for task in note.tasks]
        if self.is_logseq:
            of_blocks = (each for name, value, _, *_ in note.properties if name == "tags" for each in value.split(","))
            note.links += [*note.tags, *(each.strip(" #[]") for each in of_blocks)]
        return note


NO_VAULT = Vault()


class Vaults:
    """The vault that each file of a notes folder is in. Settings are read once, so make another to see a change."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._by_subfolder: dict[str, Vault] = {}

    def of(self, path: str) -> Vault:
        subfolder = path.rpartition("/")[0]
        if subfolder not in self._by_subfolder:
            self._by_subfolder[subfolder] = self._nearest(subfolder)
        return self._by_subfolder[subfolder]

    def _nearest(self, subfolder: str) -> Vault:
        if subfolder:
            return _vault_at(self._root / subfolder, lambda path: f"{subfolder}/{path}") or self.of(subfolder)
        for top in (self._root, *self._root.parents):
            lead = "".join(f"{name}/" for name in self._root.relative_to(top).parts)
            if vault := _vault_at(top, partial(_below, lead)):
                return vault
        return NO_VAULT


def is_settings_file(path: str) -> bool:
    """Returns whether the path is one of Obsidian's hidden files on which the index depends."""
    return bool(_SETTINGS_FILE.search(path))


def _below(lead: str, path: str) -> str | None:
    return path.removeprefix(lead) if path.startswith(lead) else None


def _vault_at(top: Path, own: _OwnPath) -> Vault | None:
    config = _text(top, _LOGSEQ_SETTINGS)
    logseq = _logseq(config, own) if config else None
    if not os.path.isdir(top / ".obsidian"):
        return logseq
    obsidian = _obsidian(top, own)
    if logseq is None:
        return obsidian
    # Some people open one folder in both apps.
    days = obsidian if obsidian.day_name else logseq
    return replace(obsidian, daily=days.daily, day_name=days.day_name, day_title=logseq.day_title, is_logseq=True)


def _obsidian(top: Path, own: _OwnPath) -> Vault:
    enabled = _text(top, ".obsidian/community-plugins.json")

    def plugin(name: str) -> dict[str, Any]:
        return _json(top, f".obsidian/plugins/{name}/data.json") if not enabled or f'"{name}"' in enabled else {}

    core = _json(top, ".obsidian/templates.json")
    templater = plugin("templater-obsidian")
    periods = _periods(plugin("periodic-notes"))
    is_periodic = "daily" in periods
    daily_notes = _text(top, ".obsidian/daily-notes.json")
    daily = periods["daily"] if is_periodic else _parsed_json(daily_notes)
    has_days = is_periodic or bool(daily_notes)
    day_name = (_string(daily, "format") or ISO).rpartition("/")[2]
    by_folder = {_string(each, "folder"): _string(each, "template") for each in objects(templater, "folder_templates")}

    settings = None
    if has_days and (path_format := _path_format(daily, ISO, own)):
        template = _template_of(daily) or _templater_template(templater, by_folder, _string(daily, "folder"))
        settings = DailySettings(
            path_format,
            (template and own(template)) or "",
            day_name if is_periodic else _string(core, "dateFormat") or ISO,
            _string(core, "timeFormat") or DailySettings.time_format,
        )
    folders = (_string(core, "folder"), _string(templater, "templates_folder"))
    notes = (
        *map(_template_of, (daily, *periods.values(), _json(top, ".obsidian/zk-prefixer.json"))),
        *by_folder.values(),
    )
    named = [f"{each}/" for each in folders if each] + [each.removesuffix(".md") for each in notes if each]
    task_formats = (
        _string(plugin("obsidian-kanban"), "date-format"),
        _string(inner_object(plugin("obsidian-reminder-plugin"), "settings"), "dateFormat"),
        day_name,
    )
    tasks = plugin("obsidian-tasks-plugin")
    return Vault(
        settings,
        day_name if has_days else "",
        weekly=_path_format(periods.get("weekly"), "gggg-[W]ww", own),
        monthly=_path_format(periods.get("monthly"), "YYYY-MM", own),
        task_date_formats=tuple(each for each in task_formats if each not in ("", ISO)),
        templates=tuple(sorted({fold(path) for path in map(own, named) if path})),
        tasks_plugin=tasks if tasks or '"obsidian-tasks-plugin"' in enabled else None,
    )


def _path_format(settings: dict[str, Any] | None, usual: str, own: _OwnPath) -> str:
    """Returns the path format of a period's notes, or "" if the period is off or lies outside the notes folder."""
    if settings is None or (folder := own(f"{_string(settings, 'folder')}/".lstrip("/"))) is None:
        return ""
    return f"{literal(folder)}{_string(settings, 'format') or usual}[.md]"


def _periods(periodic_notes: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """Returns the settings of each enabled period. From version 1, Periodic Notes keeps them in "calendar sets"."""
    sets = objects(periodic_notes, "calendarSets")
    active = [each for each in sets if each.get("id") == periodic_notes.get("activeCalendarSet")]
    chosen = [*active, *sets, periodic_notes][0]
    periods = {_PERIODS.get(name, name): inner_object(chosen, name) for name in chosen}
    return {name: settings for name, settings in periods.items() if settings.get("enabled")}


def _template_of(settings: dict[str, Any]) -> str:
    return _string(settings, "template") or _string(settings, "templatePath")


def _templater_template(templater: dict[str, Any], by_folder: dict[str, str], subfolder: str) -> str:
    """Returns the template with which Templater fills a new, empty note in the subfolder."""
    if not templater.get("trigger_on_file_creation") or templater.get("enable_folder_templates") is False:
        return ""
    above = [each for each in by_folder if f"{subfolder}/".startswith(f"{each}/") or not each]
    return by_folder[max(above, key=len)] if above else ""


def _logseq(config: str, own: _OwnPath) -> Vault:
    def value(key: str) -> str:
        # A semicolon starts a comment.
        found = re.search(rf'^[^;\n]*:{key}\s+(?:"([^"\n]*)"|:(\w+))', config, re.MULTILINE)
        return (found[1] or found[2] or "") if found else ""

    day_name = from_java(value("journal/file-name-format") or "yyyy_MM_dd")
    day_title = from_java(value("journal/page-title-format") or "MMM do, yyyy")
    ending = ".org" if value("preferred-format").lower() == "org" else ".md"
    journals = own(f"{value('journals-directory') or 'journals'}/")
    daily = None
    if journals is not None:
        daily = DailySettings(literal(journals) + day_name + literal(ending), value("journals"), day_title)
    return Vault(daily, day_name, day_title, is_logseq=True)


def _text(top: Path, path: str) -> str:
    """Returns "" if the file is missing, or cannot be read for now."""
    file = top / path
    with suppress(OSError, ValueError):
        if file.is_file() and file.stat().st_size <= _MAX_SETTINGS_BYTES:
            return file.read_text("utf-8-sig", "replace")
    return ""


def _json(top: Path, path: str) -> dict[str, Any]:
    return _parsed_json(_text(top, path))


def _parsed_json(text: str) -> dict[str, Any]:
    try:
        values = json.loads(text)
    except (ValueError, RecursionError):
        return {}
    return values if isinstance(values, dict) else {}


def _string(settings: dict[str, Any], key: str) -> str:
    return composed(string(settings, key)).strip("/ ")


def excluded_in_obsidian(root: Path, paths: Collection[str]) -> Iterator[tuple[Path, set[str]]]:
    """Yields each vault whose "Excluded files" list any of these paths, with the files and folders/ that match."""
    subfolders = {
        above for each in {path.rpartition("/")[0] for path in paths} for above in subfolders_above(f"{each}/")
    }
    inside = [(root / each, each, "") for each in {"", *subfolders}]
    around = [(vault, "", root.relative_to(vault).as_posix() + "/") for vault in root.parents]
    for vault, own_part, lead in inside + around:
        filters = _filters_of(vault)
        listed = set()
        for path in paths if filters else ():
            for candidate in (*subfolders_above(path), path) if path.startswith(own_part) else ():
                in_vault = lead + candidate.removeprefix(own_part)
                if len(candidate) > len(own_part) and any(each.search(in_vault) for each in filters):
                    listed.add(candidate)
                    break
        if listed:
            yield vault, listed


def unanswered_in(settings: Settings) -> dict[str, list[str]]:
    """Returns, by vault, the exclusions taken from Obsidian that the user has not yet been asked about."""
    questions = defaultdict(list)
    for pattern, origin in settings.followed.items():
        vault = str(Path(origin).parent.parent)
        if (
            Path(origin) == vault / SETTINGS
            and vault not in settings.obsidian_answers
            and pattern in settings.exclusions
        ):
            questions[vault].append(pattern)
    return questions


def with_answer(settings: Settings, vault: str, *, exclude: bool) -> dict[str, Any]:
    """Returns the changes to the settings once the user has said whether to follow a vault's "Excluded files"."""
    lifted = {
        pattern for pattern, origin in settings.followed.items() if Path(origin) == vault / SETTINGS and not exclude
    }
    return {
        "obsidian_answers": settings.obsidian_answers | {vault: exclude},
        "exclusions": [pattern for pattern in settings.exclusions if pattern not in lifted],
        "followed": {pattern: origin for pattern, origin in settings.followed.items() if pattern not in lifted},
    }


def _filters_of(vault: Path) -> list[re.Pattern[str]]:
    """Returns Obsidian's "Excluded files". One between slashes is a regular expression, any other a path's start."""
    filters = []
    for written in filter(None, map(str.strip, strings(_json(vault, SETTINGS.as_posix()), "userIgnoreFilters"))):
        is_expression = len(written) > 2 and written[0] == written[-1] == "/"
        with suppress(re.error):
            filters.append(re.compile(written[1:-1] if is_expression else f"^{re.escape(written)}", re.IGNORECASE))
    return filters


class KnownFolder(NamedTuple):
    app: str
    location: str


def known_folders() -> list[KnownFolder]:
    """Returns the vaults and graphs that Obsidian and Logseq have opened on this computer."""
    found = [KnownFolder("Obsidian", each) for each in _vaults()] + [KnownFolder("Logseq", each) for each in _graphs()]
    return [folder for folder in dict.fromkeys(found) if os.path.isdir(folder.location)]


def _vaults() -> Iterator[str]:
    """Yields Obsidian's vaults, the last opened first."""
    places = [
        platformdirs.user_config_path("obsidian", appauthor=False, roaming=True),
        Path.home() / ".var/app/md.obsidian.Obsidian/config/obsidian",
        Path.home() / "snap/obsidian/current/.config/obsidian",
    ]
    for place in places:
        # The file is another program's, so anything unexpected in it just means no suggestion.
        with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
            vaults = json.loads((place / "obsidian.json").read_bytes())["vaults"].values()
            yield from (str(vault["path"]) for vault in sorted(vaults, key=lambda vault: -vault.get("ts", 0)))


def _graphs() -> Iterator[str]:
    for file in sorted((Path.home() / ".logseq" / "graphs").glob(f"{_LOGSEQ_PREFIX}*.transit")):
        location = file.stem.removeprefix(_LOGSEQ_PREFIX)
        for written, sign in _LOGSEQ_SIGNS.items():
            location = location.replace(written, sign)
        yield location
