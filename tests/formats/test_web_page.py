"""The main text of pages of many kinds: nothing that a reader came for is left out, and the clutter is."""

import pytest

from notes_app.formats.note import Unreadable
from notes_app.formats.web_page import main_text
from tests.support.site import OIL

MENU = '<nav><a href="/">Front page</a><a href="/shop">Our shop</a></nav>'
PROSE = "".join(f"<p>Coat {n}. {OIL}</p>" for n in range(3))
KINDS = {
    "shop": (
        f"""<div><h1>Hard wax</h1>{PROSE}<form><span>€31.50</span> <span>3 in stock</span>
        <select><option>Pick a size</option></select><button>Add to basket</button></form></div>""",
        ["€31.50", "3 in stock"],
        ["Pick a size", "Add to basket"],
    ),
    "reduced price": (
        f'<main>{PROSE}<p><span style="text-decoration: line-through">€40</span> €31</p></main>',
        ["~~€40~~ €31"],
        [],
    ),
    "recipe": (
        f"""<article><h1>Bread</h1>{PROSE}<p>Rest for <time datetime="PT2H">2 hours</time>.</p>
        <ul><li><input type=checkbox id=a><label for=a>500 g flour</label></li></ul>
        <ol start=3><li>Knead</li><li>Bake</li></ol></article>""",
        ["Rest for 2 hours.", "- 500 g flour", "3. Knead", "4. Bake"],
        [],
    ),
    "thread": (
        "<div>" + "".join(f"<article><p>Reply {n}: {OIL}</p></article>" for n in range(4)) + "</div>",
        ["Reply 0", "Reply 3"],
        [],
    ),
    "article with comments": (
        f"""<article><h1>Oak</h1>{PROSE}</article><div id="comments"><p>First! Buy cheap watches from us.</p></div>
        <div class="cookie-banner">We value your privacy</div>""",
        ["Coat 2."],
        ["watches", "privacy"],
    ),
    "list of links": (
        '<main><h1>Mills</h1><ul><li><a href="a.html">North mill</a></li><li><a href="/b">South</a></li></ul></main>',
        ["- [North mill](https://a.example/wood/a.html)", "- [South](https://a.example/b)"],
        [],
    ),
    "login box beside the text": (
        "<aside><form><input type=password></form></aside><main><p>The yard is closed on Monday and on Tuesday, "
        "and it opens at nine on the other days.</p></main>",
        ["closed on Monday"],
        [],
    ),
}


@pytest.mark.parametrize(("body", "kept", "left_out"), KINDS.values(), ids=KINDS)
def test_kinds_of_page(body, kept, left_out):
    text = main_text(f"<html><body>{MENU}{body}</body></html>", "https://a.example/wood/oak").markdown
    assert [each for each in kept if each not in text] == []
    assert [each for each in (*left_out, "Our shop") if each in text] == []


@pytest.mark.parametrize(
    ("page", "cause"),
    [
        ('<html><frameset><frame src="a.html"></frameset></html>', "frames"),
        (f"<body>{MENU}<div id=app>Loading…</div><footer>All rights reserved</footer><script></script>", "scripts"),
    ],
)
def test_a_page_that_only_frames_its_content_says_so(page, cause):
    with pytest.raises(Unreadable, match=cause):
        main_text(page, "https://a.example/")
