"""Downloading and extracting, in this process. Nothing here can connect to anything but loopback."""

import gzip
import socket

import pytest

from notes_app.core.web_addresses import problem_with, stands_in
from notes_app.formats import download as module
from notes_app.formats.download import download
from notes_app.formats.note import Unreadable
from tests.support.files import pdf
from tests.support.site import ARTICLE, OIL, Served, redirect

# What these names stand for. No connection is ever made to one: the site on loopback is their proxy.
NAMES = {"news.example": "93.184.216.34", "other.example": "93.184.216.35", "router.example": "192.168.1.1"}


@pytest.fixture(autouse=True)
def only_loopback(monkeypatch):
    look_up, connect = socket.getaddrinfo, socket.socket.connect

    def known(host, port, *more):
        return look_up(NAMES.get(host, host), port, type=socket.SOCK_STREAM, flags=socket.AI_NUMERICHOST)

    def guarded(self, address):
        assert address[0] == "127.0.0.1"
        return connect(self, address)

    monkeypatch.setattr(socket, "getaddrinfo", known)
    monkeypatch.setattr(socket.socket, "connect", guarded)


@pytest.fixture
def proxy(site, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", site.url)
    return site


def refusal(url):
    with pytest.raises(Unreadable) as raised:
        download(url)
    return str(raised.value)


def test_a_page_gives_its_main_text_with_headings_tables_and_facts(site):
    page = download(site.has("/oak"))
    assert (page.title, page.author, page.published) == ("Caring for oiled oak", "Workshop Desk", "2026-03-04")
    assert all(part in page.text for part in (OIL, "## Prices", "| Hard wax | 31.50 |", f"({site.url}/sanding)"))
    assert not any(part in page.text for part in ("Our shop", "watches", "newsletter", "track()"))


def test_a_manual_without_an_article_keeps_its_headings_its_listings_and_the_order_of_its_words(site):
    sections = (
        f"""<div class="sect2"><div class="titlepage"><div><h3><a name="s{n}">Step {n}</a></h3></div></div>
        <p>{n}: Run <code><a href="oil.html">oil</a></code> first.
              {OIL}</p><pre>oil --coats {n}\n  --dry</pre></div>"""
        for n in range(4)
    )
    text = download(site.has("/manual", f"<?xml version='1.0' encoding='UTF-8'?><body>{''.join(sections)}")).text
    assert f"### Step 2\n\n2: Run `oil` first. {OIL}\n\n```\noil --coats 2\n  --dry\n```" in text


@pytest.mark.parametrize(
    ("words", "charset"),
    [
        ("Масло наносят два раза в год, а пролитую воду вытирают сразу.", "koi8-r"),
        ("天板には年に二回オイルを塗り、こぼれた水はすぐに拭き取ってください。", "shift_jis"),
        ("Zweimal im Jahr ölen – das kostet 12 € für die ganze Küche.", "windows-1252"),
    ],
)
@pytest.mark.parametrize("stated", ["in the header", "in the page", "nowhere"])
def test_legacy_charsets(site, words, charset, stated):
    meta = f'<meta http-equiv="Content-Type" content="text/html; charset={charset}">' * (stated == "in the page")
    body = f"<html><head>{meta}</head><body><p>{words * 3}</p></body></html>".encode(charset)
    kind = "text/html" + f"; charset={charset}" * (stated == "in the header")
    assert words in download(site.has("/old", Served(body, kind))).text


def test_a_charset_in_the_page_beats_a_guess_and_a_byte_order_mark_beats_the_header(site):
    words = "Żółć i sążeń"
    latin2 = f'<meta charset="iso-8859-2"><p>{words}</p>'.encode("iso-8859-2")
    assert words in download(site.has("/a", Served(latin2, "text/html"))).text
    marked = f"<p>{words}</p>".encode("utf-8-sig")
    assert words in download(site.has("/b", Served(marked, "text/html; charset=iso-8859-1"))).text


def test_a_page_that_only_sends_on_is_a_redirect_like_any_other(proxy):
    def sends_to(url):
        return proxy.has("http://news.example/a", f'<meta http-equiv="refresh" content="0; url={url}"><p>Moved</p>')

    assert OIL in download(sends_to(proxy.has("http://other.example/oak"))).text
    assert "your own network" in refusal(sends_to(proxy.has("http://router.example/oak")))


@pytest.mark.parametrize(
    ("served", "cause"),
    [
        (Served(status=404), "no such page"),
        (Served(status=401), "sign in"),
        (Served("<form><p>Welcome back. Please sign in.</p><input name=u><input type=password></form>"), "sign in"),
        (
            Served('<div id="root"></div><noscript>Please enable JavaScript.</noscript><script src=a></script>'),
            "scripts",
        ),
        (Served(""), "empty"),
        (Served(b"\0\1", "video/mp4"), "video/mp4"),
        (Served("<p>x</p>", headers={"content-length": "900000000"}, stalls=True), "limit of 10 MB"),
        (Served(gzip.compress(b" " * 30_000_000), headers={"content-encoding": "gzip"}), "limit of 10 MB"),
        (Served("words " * 400_000, "text/plain"), "limit of 2 million"),
        (Served("<p>The start</p>", headers={"content-length": "5000"}), "connection broke"),
        (redirect("/bad"), "limit of 8"),
        (redirect("file:///etc/passwd"), "plain web address"),
        (redirect("http://me:secret@127.0.0.1/"), "plain web address"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_failure_names_its_cause(site, served, cause):
    assert cause in refusal(site.has("/bad", served))


def test_an_article_beside_a_login_form_and_a_short_page_with_a_script_are_read(site):
    long = ARTICLE.replace(
        "</article>", "".join(f"<p>{n}. {OIL}</p>" for n in range(9)) + "</article><input type=password>"
    )
    assert OIL in download(site.has("/long", long)).text
    assert "at nine" in download(site.has("/short", "<script>a()</script><p>The shop opens at nine.</p>")).text


def test_a_silent_site_and_no_network(site, monkeypatch):
    monkeypatch.setattr(module, "SILENT_SECONDS", 0.2)
    assert "did not answer" in refusal(site.has("/slow", Served("<p>", stalls=True)))
    assert "cannot be reached" in refusal("http://unknown.example/")


def test_no_cookie_or_credential_is_sent(site, tmp_path, monkeypatch):
    (tmp_path / "netrc").write_text("machine 127.0.0.1 login me password secret")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    page = download(site.has("/start", redirect(site.has("/oak"), **{"set-cookie": "id=7"})))
    assert page.url.endswith("/oak")
    assert not any(word in seen for seen in site.headers_seen for word in ("cookie", "authorization", "referer"))


@pytest.mark.parametrize(
    "private",
    ["127.0.0.1:9", "10.0.0.1", "[::1]", "[::ffff:10.0.0.1]", "100.64.0.1", "router.example", "printer", "nas.local"],
)
def test_a_public_page_never_redirects_to_a_private_address(proxy, private):
    target = proxy.has(f"http://{private}/secret")
    start = proxy.has("http://news.example/a", redirect(proxy.has("http://other.example/b", redirect(target))))
    assert "your own network" in refusal(start)
    assert proxy.asked_for == ["http://news.example/a", "http://other.example/b"]


def test_redirects_between_public_pages_and_from_a_private_one_are_followed(proxy):
    end = proxy.has("http://other.example/oak")
    start = proxy.has("http://router.example/", redirect(proxy.has("http://news.example/a", redirect(end))))
    assert OIL in download(start).text


def test_a_name_that_turns_private_between_the_check_and_the_connection_gets_no_request(proxy, monkeypatch):
    look_up = socket.getaddrinfo

    def turncoat(host, port, *more):
        return look_up("127.0.0.1" if host == "other.example" and port else host, port)

    monkeypatch.setattr(socket, "getaddrinfo", turncoat)
    monkeypatch.setenv("NO_PROXY", "other.example")
    start = proxy.has("http://news.example/a", redirect(f"http://other.example:{proxy.server_port}/secret"))
    assert "your own network" in refusal(start)
    assert proxy.asked_for == [start]


def test_a_document_is_named_by_its_type(site):
    data = pdf("The boiler")
    assert download(site.has("/get.php?id=1", Served(data, "application/pdf"))).name == "get.php.pdf"
    found = download(site.has("/a%20b.pdf", Served(data, "application/octet-stream")))
    assert (found.name, found.data) == ("a b.pdf", data)


@pytest.mark.parametrize(
    "url",
    ["file:///a", "ftp://a.example/", "a.example", "http://me:pw@a.example/", "http://a\u202e.example", "http://"],
)
def test_only_plain_web_addresses_are_opened(url):
    assert problem_with(url)


@pytest.mark.parametrize(
    ("typed", "counts"),
    [
        ("Read {}.", True),
        ("(see {})", True),
        ("[{0}]({0}), please", True),
        ("<{}>", True),
        ("请看{}，谢谢", True),
        ("{}s", False),
        ("{}?page=2", False),
        ("{}/more", False),
        ("https://b.example/?to={}", False),
    ],
)
def test_an_address_counts_as_typed_only_whole(typed, counts):
    url = "https://a.example/wiki/Oak_(wood)"
    assert stands_in(url, typed.format(url)) is counts


def test_an_address_is_the_same_with_its_letters_percent_encoded_but_not_its_separators():
    assert stands_in("https://a.example/K%C3%BCche", "Read https://a.example/Küche")
    assert not stands_in("https://a.example/a/b", "Read https://a.example/a%2Fb")
