import os
from contextlib import ExitStack
from functools import cache
from pathlib import Path

import pytest
from hypothesis import settings
from py3langid.langid import LanguageIdentifier

from notes_app.app import NotesApp
from notes_app.core.period import choose_calendar
from notes_app.indexing.embedding.models import ENGLISH, Models
from notes_app.storage.paths import Paths
from tests.support.changes import Desk
from tests.support.claude_server import KEY, ClaudeServer
from tests.support.files import NOTES, write
from tests.support.folders import HOME, WORK
from tests.support.life import write_life
from tests.support.site import Site
from tests.support.system import use_virtual_screen

pytest_plugins = ["tests.support.quick"]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=120, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def english_model():
    """Prepared once, in the same cache that the app uses."""
    models = Models(Paths.find().models)
    list(models.prepare(ENGLISH))
    return models.location(ENGLISH)


@pytest.fixture(scope="session", autouse=True)
def language_identifier_loaded_once():
    """The app lets it go to save memory, and loading it again would cost each test that indexes a second."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(LanguageIdentifier, "from_model_file", cache(LanguageIdentifier.from_model_file))
        yield


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch, request):
    """No test may meet the developer's own data, key, keyring, servers or calendar."""
    for name in list(os.environ):
        is_live_key = name.startswith("ANTHROPIC_") and request.node.get_closest_marker("live")
        if name.startswith(("ANTHROPIC_", "CHROMA_", "NOTES_APP_STORE", "NOTES_APP_PROFILE")) and not is_live_key:
            monkeypatch.delenv(name)
    monkeypatch.delenv("LC_ALL", raising=False)
    monkeypatch.setenv("LC_TIME", "C")
    choose_calendar("system", "system")
    # Not "home", which Windows and macOS would take for the notes folder "Home" of some tests.
    folder = tmp_path / "app-home"
    monkeypatch.setenv("NOTES_APP_HOME", str(folder))
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.fail.Keyring")
    return folder


@pytest.fixture
def notes(tmp_path):
    return write(tmp_path / "notes", NOTES)


@pytest.fixture
def notices():
    return []


@pytest.fixture
def bare_app(notices, english_model):
    with NotesApp(notify=notices.append) as app:
        yield app


@pytest.fixture
def app(bare_app, notes):
    bare_app.index(notes)
    return bare_app


@pytest.fixture
def index_of(bare_app, tmp_path):
    """Indexes these files alone."""

    def index(files, **options):
        return bare_app.index(write(tmp_path / "folder", files), **options)

    return index


@pytest.fixture
def claude(monkeypatch, english_model):
    server = ClaudeServer()
    monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url)
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    yield server
    server.close()
    assert not server.refused


@pytest.fixture
def site(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    with Site() as server:
        yield server


@pytest.fixture(scope="session")
def screen():
    use_virtual_screen()


@pytest.fixture
def life(bare_app, tmp_path):
    """The app, with a diary, tasks and books indexed."""
    bare_app.index(write_life(tmp_path / "life"))
    return bare_app


@pytest.fixture(scope="session")
def index_once(tmp_path_factory, english_model):
    """It is called from within a test, whose `home` has cleared the environment by then."""
    with ExitStack() as opened:

        @cache
        def index(write_notes):
            folder = tmp_path_factory.mktemp("shared")
            app = opened.enter_context(NotesApp(folder / "app-home", may_own_chroma=False))
            app.index(write_notes(folder / "notes"))
            return app

        yield index


def _left_unchanged(app):
    def state():
        settings = app.settings.read()
        files = {file: file.stat().st_mtime_ns for file in Path(settings.folder).rglob("*")}
        return settings, files, app.indexing.last_change()

    before = state()
    yield app
    assert state() == before, "A test that changes anything needs an app of its own."


def _write_notes(folder):
    return write(folder, NOTES)


@pytest.fixture
def shared_app(index_once):
    """As `app`, for a test that only reads."""
    yield from _left_unchanged(index_once(_write_notes))


@pytest.fixture
def shared_life(index_once):
    """As `life`, for a test that only reads."""
    yield from _left_unchanged(index_once(write_life))


@pytest.fixture
def two_folders(bare_app, tmp_path):
    """The app, with the main folder Home and the added folder work, which have some paths in common."""
    bare_app.folders.choose_folder(write(tmp_path / "Home", HOME))
    bare_app.folders.add(write(tmp_path / "Office", WORK), "work")
    bare_app.index()
    return bare_app


@pytest.fixture
def desk(tmp_path, notices, monkeypatch):
    """An empty notes folder to propose changes in. With no model, nothing waits for vectors."""
    monkeypatch.setenv("NOTES_APP_MODELS", str(tmp_path / "no-models"))
    with NotesApp(notify=notices.append, may_own_chroma=False) as app:
        yield Desk(app, tmp_path / "desk")
