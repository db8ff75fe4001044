"""What choosing, adding and removing a notes folder changes in the settings, and when it is refused."""

from pathlib import Path
from typing import Any

from notes_app.core.errors import NotesError
from notes_app.core.locations import typed_location
from notes_app.core.sources import MAIN_FOLDER, MAIN_NAME
from notes_app.core.text import fold
from notes_app.notes.exclusions import (
    Exclusions,
    bare_pattern,
    below_root,
    pattern_for,
    patterns_for,
    scoped,
    seen_from,
)
from notes_app.storage.settings import Settings, as_folder_name

Changes = dict[str, Any]


def locations_in(settings: Settings) -> dict[str, str]:
    """Returns each notes folder's location by its key, the main folder first."""
    main = {MAIN_FOLDER: settings.folder} if settings.folder else {}
    return main | settings.added_folders


def existing_folder(typed: str | Path) -> Path:
    root = typed_location(typed).resolve()
    if not root.exists():
        raise NotesError(f"The notes folder {root} is missing. Is its drive connected? The index is kept.")
    if not root.is_dir():
        raise NotesError(f"The notes folder {root} is not a folder.")
    return root


def with_main(settings: Settings, root: Path) -> Changes:
    if settings.folder == str(root):
        return {}
    left = without(settings, MAIN_FOLDER) if settings.folder else {}
    settings = settings._replace(**left)
    _require_apart(settings, root)
    return left | {"folder": str(root)} | _exclusions_carried_over(settings, root, MAIN_FOLDER)


def with_added(settings: Settings, root: Path, name: str | None) -> Changes:
    _require_apart(settings, root)
    name = (as_folder_name(root.name) or "Drive") if name is None else name.strip()
    if fold(name) in map(fold, [MAIN_NAME, settings.main_name, *settings.added_folders]):
        raise NotesError(f"The name “{name}” is taken. Give this folder another.")
    added = settings.added_folders | {name: str(root)}
    return {"added_folders": added} | _exclusions_carried_over(settings, root, name)


def without(settings: Settings, key: str) -> Changes:
    """Removes a folder. Its exclusions stay, since they still withhold earlier replies."""
    former = {"former_folders": settings.former_folders | {locations_in(settings)[key]: key}}
    if key == MAIN_FOLDER:
        return former | {"folder": None}
    return former | {"added_folders": {name: path for name, path in settings.added_folders.items() if name != key}}


def with_folders_restored(present: Settings, backed_up: Settings, main: str | None) -> Changes:
    """Keeps the added folders of both the present settings and the backup, except those that would clash."""
    settings = present
    if main:
        for name, location in present.added_folders.items():
            if _overlap(Path(main), Path(location)):
                settings = settings._replace(**without(settings, name))
        settings = settings._replace(**with_main(settings, Path(main)))
    for name, location in backed_up.added_folders.items():
        # The folder is treated as a former one that comes back, so that its exclusions apply under its present name.
        settings = settings._replace(former_folders=settings.former_folders | {location: name})
        same = [key for key, other in locations_in(settings).items() if other == location]
        try:
            if same:
                changes: Changes = {"exclusions": _with_its_exclusions_back(settings, Path(location), same[0])}
            else:
                changes = with_added(settings, Path(location), name)
        except NotesError:
            continue
        settings = settings._replace(**changes)
    former = backed_up.former_folders | settings.former_folders
    return settings.values(only={"folder", "added_folders", "exclusions"}) | {"former_folders": former}


def _require_apart(settings: Settings, root: Path) -> None:
    for key, location in locations_in(settings).items():
        if how := _overlap(root, Path(location)):
            name = key or settings.main_name
            raise NotesError(f"{root} {how} the notes folder “{name}” ({location}), so notes would be found twice.")


def _overlap(root: Path, other: Path) -> str:
    """Returns how `root` overlaps `other`, as a verb, or "". A link or another letter case may name the same folder."""
    is_inside = below_root(other, str(root)) is not None
    holds = below_root(root, str(other)) is not None
    if is_inside:
        return "is already" if holds else "is inside"
    return "holds" if holds else ""


def _exclusions_carried_over(settings: Settings, root: Path, key: str) -> Changes:
    """What was excluded in an earlier notes folder stays so, when a folder above it or inside it is chosen."""
    exclusions = _with_its_exclusions_back(settings, root, key)
    followed = dict(settings.followed)
    for location, former_key in settings.former_folders.items():
        former = Path(location)
        patterns = patterns_for(former_key, settings.exclusions)
        if former in root.parents and Exclusions(patterns).covers(f"{root.relative_to(former).as_posix()}/"):
            raise NotesError(f"{root} is excluded in {former}. To use it as a notes folder, lift that exclusion first.")
        if former not in root.parents and root not in former.parents:
            continue
        # A pattern that was carried up before is skipped, or it would grow each time the user switches back and forth.
        down = former.relative_to(root).as_posix() if root in former.parents else ""
        carried_up = f"{pattern_for(down)}/" if down and not (former / down).exists() else "!"
        for pattern in patterns:
            if pattern.startswith(("!", carried_up)):
                continue
            for carried in sorted(set(seen_from(pattern, former, root)).difference(patterns_for(key, exclusions))):
                carried = scoped(key, carried) if key or settings.added_folders else carried
                origin = followed.get(pattern) or followed.get(scoped(former_key, pattern))
                if origin:
                    followed[carried] = origin
                exclusions.append(carried)
    return {"exclusions": list(dict.fromkeys(exclusions)), "followed": followed}


def _with_its_exclusions_back(settings: Settings, root: Path, key: str) -> list[str]:
    """A folder that comes back under another name must not lose the exclusions that were its own."""
    former_key = settings.former_folders.get(str(root), key)
    own = [each for each in settings.exclusions if each.startswith(scoped(former_key, ""))]
    return list(dict.fromkeys([*settings.exclusions, *(scoped(key, bare_pattern(each)) for each in own)]))
