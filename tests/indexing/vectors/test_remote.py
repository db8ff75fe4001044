"""Vectors on a server: moving there, outages and credentials."""

import os
import shutil
from contextlib import closing

import pytest

from notes_app.indexing.vectors import remote
from notes_app.indexing.vectors.address import Address
from tests.support.commands import run
from tests.support.files import files_holding, write
from tests.support.indexing import status
from tests.support.machines import SERVERS, Machine
from tests.support.proxies import proxy_under
from tests.support.system import free_port
from tests.support.vector_servers import POSTGRES_PASSWORD, chroma_server, tls_proxy


@pytest.mark.parametrize("url", SERVERS, indirect=True)
def test_switching_stores_embeds_nothing_and_finds_the_same(app, url):
    before = app.search("how hot should the oven be")
    app.settings.change(store=url)
    assert app.index().embedded == 0
    assert app.search("how hot should the oven be") == before


@pytest.mark.parametrize("url", SERVERS, indirect=True)
def test_a_new_server_is_announced_without_its_password(app, url, notices):
    app.settings.change(store=url)
    app.index()
    assert "go to the server" in notices[0]
    assert POSTGRES_PASSWORD not in str(notices) + str(status(app))


@pytest.mark.parametrize("url", SERVERS, indirect=True)
def test_a_rebuild_refills_this_machines_store_and_leaves_anothers(app, url, tmp_path):
    other = Machine(tmp_path / "other", url)
    other.do(lambda app: app.index(write(tmp_path / "theirs", {"x.md": "Sailing"})))
    app.settings.change(store=url)
    app.index()
    app.index(rebuild=True)
    rebuilt = status(app)
    assert rebuilt["store"]["name"] != "exact"
    assert rebuilt["store"]["vectors"] == rebuilt["passages"]

    app.settings.change(store="")
    assert status(app)["store"]["name"] == "chroma"
    with closing(remote.connect(Address.parse(url))) as server:
        theirs = [name for name in server.store_names() if (other.home / "machine-id").read_text() in name]
        assert sum(server.store(name).count() for name in theirs) == 1


def test_with_the_server_down_the_app_works_and_catches_up(app, tmp_path, notices, monkeypatch):
    port = free_port()
    monkeypatch.setattr(remote, "RETRY_SECONDS", 0)
    monkeypatch.setenv("CHROMA_HOST", "127.0.0.1")
    monkeypatch.setenv("CHROMA_PORT", str(port))
    app.remember("Written while it was down.")
    assert app.search("how hot should the oven be")[0].path == "recipes/bread.md"
    assert status(app)["store"]["name"] == "exact"
    assert sum("cannot be used" in notice for notice in notices) == 1

    for data in ("first", "lost and new"):
        with chroma_server(tmp_path / data, port):
            app.refresh()
            caught_up = status(app)
            assert caught_up["store"]["vectors"] == caught_up["passages"] + 1
            assert "is back" in notices[-1]
            elsewhere = os.environ | {"NOTES_APP_HOME": str(tmp_path / f"{data} home")}
            assert "Written while" in run("memory", "list", env=elsewhere).stdout
        app.refresh()


def test_a_wrong_password_is_reported_and_not_repeated(postgresql, bare_app, notices, home):
    bare_app.settings.change(store=postgresql.replace(POSTGRES_PASSWORD, "wrong-secret"))
    bare_app.remember("Kept here.")
    assert "password authentication failed" in notices[-1]
    assert "wrong-secret" not in str(notices)
    assert files_holding(home / "logs", "wrong-secret") == []


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl to make a certificate")
def test_chroma_behind_tls_gets_the_token_and_no_note_text(app, chroma, tmp_path, notices):
    seen = []
    with tls_proxy(tmp_path, Address.parse(chroma).port, seen) as (port, certificate):
        app.settings.change(store=f"chromas://token-7@127.0.0.1:{port}")
        assert status(app)["store"]["name"] == "exact"
        assert seen == []
        app.settings.change(store=f"chromas://token-7@127.0.0.1:{port}?ca={certificate}")
        assert status(app)["store"]["name"] == "chroma-server"
    traffic = b"".join(seen)
    assert b"Bearer token-7" in traffic
    assert b"oiled oak" not in traffic
    assert b"kitchen.md" not in traffic


def test_chroma_is_reached_under_a_path(app, chroma):
    with proxy_under("/team/chroma", Address.parse(chroma).port, []) as port:
        app.settings.change(store=f"chroma://127.0.0.1:{port}/team/chroma")
        app.index()
        assert status(app)["store"]["name"] == "chroma-server"


def test_qdrant_is_asked_under_its_path(bare_app, chroma):
    """No Qdrant server is at hand, so this shows only where the requests go."""
    pytest.importorskip("qdrant_client")
    paths_seen = []
    with proxy_under("/team/qdrant", Address.parse(chroma).port, paths_seen) as port:
        bare_app.settings.change(store=f"qdrant://127.0.0.1:{port}/team/qdrant")
        bare_app.remember("Kept here.")
    assert paths_seen[0].startswith("/team/qdrant/collections")
