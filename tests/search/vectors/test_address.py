from notes_app.search.vectors.address import Address
from tests.support.commands import run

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
