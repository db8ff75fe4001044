"""Writes a conversation's attachments into a folder beside its export."""

from itertools import count
from pathlib import Path

from notes_app.conversations.store import Conversations


def export_attachments(store: Conversations, conversation: str, export: Path) -> None:
    """No other file is overwritten: where one is in the way, the folder gets a number."""
    files = store.files(conversation)
    copies: dict[str, bytes] = {}
    for attachment in store.attachments(conversation):
        data = files.get(attachment.file)
        if data is not None and data not in copies.values():
            copies[_free_name(attachment.file_name, copies)] = data
    if not copies:
        return
    names = (
        f"{export.stem} attachments {number}" if number > 1 else f"{export.stem} attachments" for number in count(1)
    )
    folder = next(folder for folder in map(export.with_name, names) if _has_room(folder, copies))
    folder.mkdir(exist_ok=True)
    for name, data in copies.items():
        (folder / name).write_bytes(data)


def _free_name(name: str, taken: dict[str, bytes]) -> str:
    """Windows and macOS take names that differ only in case for one."""
    lowered = {other.lower() for other in taken}
    names = (f"{number} {name}" if number > 1 else name for number in count(1))
    return next(each for each in names if each.lower() not in lowered)


def _has_room(folder: Path, copies: dict[str, bytes]) -> bool:
    if not folder.is_dir():
        return not folder.exists()
    present = [name for name in copies if (folder / name).exists()]
    return all((folder / name).is_file() and (folder / name).read_bytes() == copies[name] for name in present)
