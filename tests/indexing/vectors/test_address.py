import pytest

from notes_app.indexing.vectors.address import Address
from notes_app.storage.settings import Settings
from tests.support.commands import run
from tests.support.system import windows_only

URL = "chromas://ana:p%40ss@example.org:8443?ca=/etc/ca.pem"


def test_an_address_carries_tls_and_credentials():
    address = Address.parse(URL)
    assert address.secure is True
    assert address.authorization == "Basic YW5hOnBAc3M="
    assert address.certificate == "/etc/ca.pem"


def test_an_address_is_shown_without_its_credentials():
    address = Address.parse(URL)
    assert address.label == "chroma://example.org:8443"
    assert "p@ss" not in repr(address)


def test_the_address_of_an_unknown_product_is_refused():
    assert "must look like" in run("config", "store", "redis://x", status=1).stderr


@pytest.mark.parametrize(
    ("given", "reached"),
    [
        ("chroma://example.org", "http://example.org:8000"),
        ("chromas://example.org", "https://example.org:443"),
        ("chromas://token@example.org:8443/team/chroma/", "https://example.org:8443/team/chroma"),
        ("chroma://[::1]", "http://[::1]:8000"),
        ("qdrant://example.org/vectors", "http://example.org:6333/vectors"),
        ("qdrants://example.org", "https://example.org:6333"),
    ],
)
def test_an_address_keeps_its_path_and_has_a_default_port(given, reached):
    assert Address.parse(given).http_url == reached


@pytest.mark.parametrize(
    ("host", "port", "reached"),
    [
        ("example.org", "", "http://example.org:8000"),
        ("example.org:9", "7", "http://example.org:9"),
        ("https://example.org", "", "https://example.org:443"),
        ("https://example.org/chroma/", "7", "https://example.org:7/chroma"),
    ],
)
def test_chroma_host_is_short_for_an_address(monkeypatch, host, port, reached):
    monkeypatch.setenv("CHROMA_HOST", host)
    monkeypatch.setenv("CHROMA_PORT", port)
    assert Address.parse(Settings().active_store).http_url == reached


@windows_only
def test_a_local_qdrant_folder_may_start_with_a_drive():
    assert Address.parse("qdrant:///C:/My%20vectors").folder == "C:/My vectors"
