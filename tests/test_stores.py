"""One contract for every store, against the exact scan, and what machines share through a server."""

import os
import shutil
from contextlib import closing

import numpy as np
import pytest

from notes_app.app import NotesApp
from notes_app.search.embedding.encoder import unit
from notes_app.search.vectors import remote
from notes_app.search.vectors.address import Address
from notes_app.search.vectors.chroma import EmbeddedChroma
from notes_app.search.vectors.exact import ExactStore
from tests.support.apps import parts
from tests.support.claude_server import text
from tests.support.commands import run
from tests.support.files import files_holding, write
from tests.support.system import free_port
from tests.support.vector_servers import POSTGRES_PASSWORD, chroma_server, postgres_programs, postgres_server, tls_proxy

SERVERS = ["chroma", "postgresql", "qdrant"]


@pytest.fixture(scope="module")
def chroma(tmp_path_factory):
    with chroma_server(tmp_path_factory.mktemp("chroma")) as url:
        yield url


@pytest.fixture(scope="module")
def postgresql():
    if not postgres_programs():
        pytest.skip("set NOTES_APP_TEST_POSTGRES to the bin folder of a PostgreSQL with pgvector")
    with postgres_server() as url:
        yield url


@pytest.fixture
def qdrant(tmp_path):
    return "qdrant://" + (tmp_path / "qdrant").as_uri().removeprefix("file://")


@pytest.fixture
def url(request, monkeypatch):
    # The servers outlive a test, so each test has a profile of its own on them.
    monkeypatch.setenv("NOTES_APP_PROFILE", os.urandom(4).hex())
    return request.getfixturevalue(request.param)


@pytest.fixture(params=["exact", "embedded", *SERVERS])
def store(request, tmp_path):
    if request.param == "exact":
        yield ExactStore()
    elif request.param == "embedded":
        with closing(EmbeddedChroma(tmp_path)) as embedded:
            yield embedded
    else:
        with closing(remote.connect(Address.parse(request.getfixturevalue(request.param)))) as server:
            yield server.store(f"test_{os.urandom(4).hex()}")


def test_the_store_contract(store):
    random, held = np.random.default_rng(1), {}
    queries = unit(random.normal(size=(5, 16)))

    def upsert(ids):
        vectors = unit(random.normal(size=(len(ids), 16)))
        store.upsert(ids, vectors)
        held.update(zip(ids, vectors, strict=True))

    def delete(ids):
        store.delete(ids)
        for id_ in ids:
            held.pop(id_, None)

    def check():
        assert store.count() == len(held)
        for query in queries:
            for among in (None, [], [3, 4, 150, 9999], list(range(0, 300, 7))):
                allowed = [id_ for id_ in held if among is None or id_ in among]
                assert store.search(query, 5, among) == sorted(allowed, key=lambda id_: -held[id_] @ query)[:5]

    steps = [
        (delete, [1]),
        (upsert, []),
        (upsert, range(1, 120)),
        (upsert, range(100, 160)),
        (delete, range(3, 200, 2)),
    ]
    for change, ids in [*steps, (delete, []), (upsert, [3]), (delete, range(2, 200))]:
        change(list(ids))
        check()


class Machine:
    """Open only while it is used, since Qdrant's local mode admits one client."""

    def __init__(self, home, url):
        self.home = home
        with NotesApp(home) as app:
            app.settings.change(store=url)

    def do(self, work):
        with NotesApp(self.home) as app:
            app.memories.share()
            result = work(app)
            app.memories.share()
            return result

    def memories(self):
        return self.do(lambda app: {m.text: m.status for m in app.memories.recent(everything=True)})


@pytest.mark.parametrize("url", SERVERS, indirect=True)
def test_switching_stores_embeds_nothing_and_machines_keep_apart(app, url, tmp_path, notices):
    before = app.search("how hot should the oven be")
    other = Machine(tmp_path / "other", url)
    other.do(lambda app: app.index(write(tmp_path / "theirs", {"x.md": "Sailing"})))
    app.settings.change(store=url)
    assert app.index().embedded == 0 and app.search("how hot should the oven be") == before
    assert "go to the server" in notices[0] and POSTGRES_PASSWORD not in str(notices) + str(
        app.status.report().to_json()
    )
    app.index(rebuild=True)
    assert (
        app.status.report().to_json()["store"]["name"] != "exact"
        and app.status.report().to_json()["store"]["vectors"] == app.status.report().to_json()["passages"]
    )
    app.settings.change(store="")
    assert app.status.report().to_json()["store"]["name"] == "chroma"
    with closing(remote.connect(Address.parse(url))) as server:
        theirs = [name for name in server.store_names() if (other.home / "machine-id").read_text() in name]
        assert sum(server.store(name).count() for name in theirs) == 1


@pytest.mark.parametrize("url", SERVERS, indirect=True)
def test_machines_share_memories(url, tmp_path, monkeypatch):
    a, b = Machine(tmp_path / "a", url), Machine(tmp_path / "b", url)
    oslo, secret = (
        a.do(lambda app, text=text: app.remember(text)).id for text in ("I live in Oslo.", "I fear xylophones.")
    )
    b.do(lambda app: parts(app).memories.supersede(oslo, app.remember("I live in Lima.").id))
    assert (
        a.do(lambda app: (app.refresh(), app.search("which city is home", scope="memories"))[1][0].text)
        == "I live in Lima."
    )
    with NotesApp(b.home) as unaware:
        for wording in ("I fear big xylophones.", "I fear all xylophones."):
            parts(unaware).memories.edit(secret, text=wording)
        parts(unaware).memories.edit(oslo, text="I lived in Oslo.")
        parts(unaware).memories.add("Tea, no milk.")
    a.do(lambda app: (app.forget(secret), app.memories.edit(oslo, text="Oslo, once."), app.remember("tea, no milk")))
    assert (
        b.memories()
        == a.memories()
        == {"Oslo, once.": "superseded", "I live in Lima.": "active", "Tea, no milk.": "active"}
    )
    assert files_holding(b.home, "xylophon") == []
    monkeypatch.setenv("NOTES_APP_PROFILE", "someone else")
    assert b.memories() == {}


@pytest.mark.parametrize("url", SERVERS[:1], indirect=True)
def test_a_copy_learnt_apart_is_forgotten_too_but_can_be_said_anew(url, tmp_path):
    a, b = Machine(tmp_path / "a", url), Machine(tmp_path / "b", url)
    with NotesApp(b.home) as unaware:
        parts(unaware).memories.add("I fear xylophones.")
    a.do(lambda app: app.forget(app.remember("I fear xylophones.").id))
    assert b.memories() == a.memories() == {}
    b.do(lambda app: app.remember("I fear xylophones."))
    assert a.memories() == b.memories() == {"I fear xylophones.": "active"}


@pytest.mark.parametrize("url", SERVERS[:1], indirect=True)
def test_merging_copies_withholds_nothing_until_the_memory_is_forgotten(url, tmp_path, claude):
    a, b = Machine(tmp_path / "a", url), Machine(tmp_path / "b", url)
    with NotesApp(a.home) as unaware:
        older = parts(unaware).memories.add("My locker code is quokka.")
    claude.will([text("It is quokka.")])
    b.do(lambda app: (app.memories.pin(app.remember("My locker code is quokka.").id), app.ask("My locker code?")))
    a.memories()

    def sent_next(app):
        app.ask("Go on", app.conversations.recent()[0].id)
        return claude.last_sent()

    assert [(memory.id, memory.pinned) for memory in b.do(lambda app: app.memories.recent())] == [(older.id, True)]
    assert "It is quokka." in b.do(sent_next)
    a.do(lambda app: app.forget(older.id))
    assert "quokka" not in b.do(sent_next)


@pytest.mark.parametrize("url", SERVERS[:1], indirect=True)
def test_a_memory_pinned_elsewhere_outlives_its_conversation(url, tmp_path):
    a, b = Machine(tmp_path / "a", url), Machine(tmp_path / "b", url)
    memory = a.do(
        lambda app: (parts(app).conversations.create("c", "Tea"), app.remember("No milk.", conversation="c"))[1]
    )
    b.do(lambda app: app.memories.pin(memory.id))
    with NotesApp(a.home) as app:
        assert app.conversations.delete("c") == []
    assert b.memories() == {"No milk.": "active"}


def test_with_the_server_down_the_app_works_and_catches_up(app, tmp_path, notices, monkeypatch):
    monkeypatch.setattr(remote, "RETRY_SECONDS", 0)
    monkeypatch.setenv("CHROMA_HOST", "127.0.0.1")
    monkeypatch.setenv("CHROMA_PORT", str(port := free_port()))
    app.remember("Written while it was down.")
    assert app.search("how hot should the oven be")[0].path == "recipes/bread.md"
    assert (
        app.status.report().to_json()["store"]["name"] == "exact"
        and sum("cannot be used" in notice for notice in notices) == 1
    )
    for data in ("first", "lost and new"):
        with chroma_server(tmp_path / data, port):
            app.refresh()
            assert (
                app.status.report().to_json()["store"]["vectors"] == app.status.report().to_json()["passages"] + 1
                and "is back" in notices[-1]
            )
            assert (
                "Written while"
                in run("memory", "list", env=os.environ | {"NOTES_APP_HOME": str(tmp_path / f"{data} home")}).stdout
            )
        app.refresh()


def test_a_wrong_password_is_reported_and_not_repeated(postgresql, bare_app, notices, home):
    bare_app.settings.change(store=postgresql.replace(POSTGRES_PASSWORD, "wrong-secret"))
    bare_app.remember("Kept here.")
    assert "password authentication failed" in notices[-1] and "wrong-secret" not in str(notices)
    assert files_holding(home / "logs", "wrong-secret") == []


def test_addresses_carry_tls_and_credentials():
    address = Address.parse("chromas://ana:p%40ss@example.org:8443?ca=/etc/ca.pem")
    assert (address.secure, address.authorization, address.certificate) == (True, "Basic YW5hOnBAc3M=", "/etc/ca.pem")
    assert address.label == "chroma://example.org:8443" and "p@ss" not in repr(address)
    assert "must look like" in run("config", "store", "redis://x", status=1).stderr


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl to make a certificate")
def test_chroma_behind_tls_gets_the_token_and_no_note_text(app, chroma, tmp_path, notices):
    seen = []
    with tls_proxy(tmp_path, Address.parse(chroma).port, seen) as (port, certificate):
        app.settings.change(store=f"chromas://token-7@127.0.0.1:{port}")
        assert app.status.report().to_json()["store"]["name"] == "exact" and seen == []
        app.settings.change(store=f"chromas://token-7@127.0.0.1:{port}?ca={certificate}")
        assert app.status.report().to_json()["store"]["name"] == "chroma-server"
    traffic = b"".join(seen)
    assert b"Bearer token-7" in traffic and b"oiled oak" not in traffic and b"kitchen.md" not in traffic
