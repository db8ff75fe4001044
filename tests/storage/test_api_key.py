import keyring
import pytest
from keyring.backend import KeyringBackend
from keyring.errors import KeyringLocked

from notes_app.core.errors import NotesError
from notes_app.storage.api_key import ApiKey, KeyPlace
from notes_app.storage.paths import Paths
from tests.support.claude_server import KEY


class KeyringThatDeletesNothing(KeyringBackend):
    password = None

    def set_password(self, service, username, password):
        self.password = password

    def get_password(self, service, username):
        return self.password

    def delete_password(self, service, username):
        raise KeyringLocked


def test_a_key_that_the_keyring_keeps_is_not_said_to_be_removed(bare_app, monkeypatch):
    monkeypatch.setattr(keyring.core, "_keyring_backend", KeyringThatDeletesNothing())
    key = ApiKey(Paths.find())
    key.set(KEY)
    with pytest.raises(NotesError, match="did not remove"):
        key.set("")
    assert key.state().place is KeyPlace.KEYRING
