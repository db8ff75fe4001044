"""The API key: from the environment, the OS keyring, or failing that an owner-only file."""

import os
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto

from notes_app.core.errors import NotesError
from notes_app.storage.files import write_private
from notes_app.storage.paths import Paths

SERVICE = "Notes Assistant"


class KeyPlace(Enum):
    ENVIRONMENT = auto()
    KEYRING = auto()
    FILE = auto()
    NOWHERE = auto()


@dataclass(frozen=True)
class KeyState:
    place: KeyPlace
    description: str


class ApiKey:
    def __init__(self, paths: Paths) -> None:
        self._file = paths.key_file
        self._account = str(paths.config)
        # Asking the keyring can prompt for a password, so it is asked only if this file says that it holds a key.
        self._keyring_mark = paths.key_file.with_name("api-key-in-keyring")

    def get(self) -> str | None:
        if key := _key_in_environment():
            return key
        if self._keyring_mark.exists():
            return self._key_in_keyring()
        with suppress(FileNotFoundError):
            return self._file.read_text("utf-8").strip() or None
        return None

    def state(self) -> KeyState:
        if _key_in_environment():
            return KeyState(KeyPlace.ENVIRONMENT, "The key comes from ANTHROPIC_API_KEY.")
        if self._keyring_mark.exists():
            return KeyState(KeyPlace.KEYRING, "The key is kept in your system's password store.")
        if self._file.exists():
            said = (
                f"Your system has no password store, so the key is kept in a file that only you can read: {self._file}"
            )
            return KeyState(KeyPlace.FILE, said)
        return KeyState(KeyPlace.NOWHERE, "No key is set.")

    def set(self, key: str) -> None:
        """Stores a key, or removes it when given none."""
        key = checked_key(key)
        if not key:
            self._remove()
        elif self._keyring_keeps(key):
            write_private(self._keyring_mark, "")
            self._file.unlink(missing_ok=True)
        else:
            write_private(self._file, key)
            self._keyring_mark.unlink(missing_ok=True)

    def _key_in_keyring(self) -> str | None:
        import keyring

        try:
            return keyring.get_password(SERVICE, self._account)
        except Exception as error:
            raise NotesError(
                "Your system's password store did not give the API key. Unlock it, or enter the key again."
            ) from error

    def _keyring_keeps(self, key: str) -> bool:
        import keyring

        # Every backend fails in its own way, and some accept a key and keep nothing.
        with suppress(Exception):
            keyring.set_password(SERVICE, self._account, key)
            return keyring.get_password(SERVICE, self._account) == key
        return False

    def _remove(self) -> None:
        import keyring

        if self._keyring_mark.exists():
            with suppress(Exception):
                keyring.delete_password(SERVICE, self._account)
            # A locked keyring keeps the key, and the user must not be told that it is gone.
            if self._key_in_keyring():
                raise NotesError("Your system's password store did not remove the API key. Unlock it, and try again.")
        self._keyring_mark.unlink(missing_ok=True)
        self._file.unlink(missing_ok=True)


def _key_in_environment() -> str:
    return os.environ.get("ANTHROPIC_API_KEY", "").strip()


def checked_key(key: str) -> str:
    key = key.strip()
    if not key.isascii() or not key.isprintable() or " " in key:
        raise NotesError("The API key has spaces or unusual characters in it. Copy it again.")
    return key
