"""The API key: from the environment, the OS keyring, or failing that an owner-only file."""

import os
from contextlib import suppress

from notes_app.core.errors import NotesError
from notes_app.storage.files import write_private
from notes_app.storage.paths import Paths

SERVICE = "Notes Assistant"


class ApiKey:
    def __init__(self, paths: Paths) -> None:
        self._file = paths.key_file
        self._account = str(paths.config)
        # Asking the keyring can prompt for a password, so it is asked only if a key was put there.
        self._in_keyring = paths.key_file.with_name("api-key-in-keyring")

    def get(self) -> str | None:
        if key := os.environ.get("ANTHROPIC_API_KEY", "").strip():
            return key
        if self._in_keyring.exists():
            import keyring

            try:
                return keyring.get_password(SERVICE, self._account)
            except Exception as error:
                raise NotesError(
                    "The system keyring did not give the API key. Unlock it, or enter the key again."
                ) from error
        with suppress(FileNotFoundError):
            return self._file.read_text("utf-8").strip() or None
        return None

    def describe(self) -> str:
        if os.environ.get("ANTHROPIC_API_KEY", "").strip():
            return "The key comes from ANTHROPIC_API_KEY."
        if self._in_keyring.exists():
            return "The key is kept in the system keyring."
        if self._file.exists():
            return f"There is no system keyring, so the key is kept in a file that only you can read: {self._file}"
        return "No key is set."

    def set(self, key: str) -> None:
        """Stores a key, or removes it when given none."""
        import keyring

        key = checked_key(key)
        if not key and self._in_keyring.exists():
            with suppress(Exception):
                keyring.delete_password(SERVICE, self._account)
        kept = False
        if key:
            # Every backend fails in its own way, and some accept a key and keep nothing.
            with suppress(Exception):
                keyring.set_password(SERVICE, self._account, key)
                kept = keyring.get_password(SERVICE, self._account) == key
        wanted = self._in_keyring if kept else self._file if key else None
        if wanted:
            write_private(wanted, "" if kept else key)
        for path in {self._in_keyring, self._file}:
            if path != wanted:
                path.unlink(missing_ok=True)


def checked_key(key: str) -> str:
    key = key.strip()
    if not key.isascii() or not key.isprintable() or " " in key:
        raise NotesError("The API key has spaces or unusual characters in it. Copy it again.")
    return key
