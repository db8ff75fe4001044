"""The main text of a web page, as Markdown. Only a child process imports this.

trafilatura says where the main text is, and finds the author and the date. Its own text leaves out too much, such as a
price inside a form, a list of links, or the replies in a forum. So all of that place is kept, but for what is plainly
no content, and html.py lays it out.
"""

import re
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import urljoin

import trafilatura
from lxml import html as lxml_html

from notes_app.core.text import letters
from notes_app.core.web_addresses import as_link_target
from notes_app.formats.html import INDENT, html_markdown
from notes_app.formats.note import Unreadable

SIGN_IN = "it wants you to sign in. Save the page from your browser instead"
ALL_SCRIPT = "it has no text until a browser runs its scripts. Print it to a PDF there instead"
FRAMES = "it is made of frames. Use the address of the frame that you want"
# With no more text than this, a page that asks for a password has nothing else to show, and one with scripts nothing.
_LOGIN_PAGE_CHARS = 1000
_EMPTY_PAGE_CHARS = 200
# A paragraph is known in trafilatura's text by this many letters.
_OPENING_LETTERS = 40
# A box that is named like clutter is content after all if it has this much prose, or is short of links.
_CLUTTER_CHARS = 600
_MOSTLY_LINKS = 0.5
_UNSEEN = ["script", "style", "template", "noscript", "svg", "iframe", "select", "textarea", "input", "dialog"]
_AROUND_THE_CONTENT = """.//nav|.//footer[not(ancestor::article or ancestor::blockquote)]
    |.//*[@role='navigation' or @role='banner' or @role='contentinfo' or @role='dialog' or @role='search']"""
_COMMENTS = re.compile(r"comments?(?:[-_]?(?:list|area|section|wrapper|container|form))?|disqus_thread|respond")
_ALWAYS_CLUTTER = re.compile(
    r"cookie-?(?:banner|notice|bar|consent)|consent|newsletter|editsection|headerlink|^ads?$|advert"
)
_CLUTTER_IF_LINKS = re.compile(
    r"related|share|sharing|social|sidebar|menu|breadcrumb|nav|footer|promo|quickview|\btoc\b"
)
_AS_BLOCKS = ["figure", "figcaption", "address", "aside", "main", "details", "form", "fieldset", "legend"]
_EMPHASIS = {"b": "**", "strong": "**", "i": "*", "em": "*"}
_WOULD_BE_MARKUP = re.compile(r"[\\`*\[<]|(?<!\w)_|_(?!\w)|(?<![^\s(,])#|(?<=:):|(?<=\[)\[")
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_XML_DECLARATION = re.compile(r"\A\s*<\?xml[^>]*>")
_REFRESH = re.compile(r"""\s*\d{1,2}\s*[;,]\s*url\s*=\s*['"]?(?P<url>[^'"]+)""", re.IGNORECASE)


class MainText(NamedTuple):
    markdown: str
    title: str
    author: str
    # The day of publication that the page states, or empty.
    published: str


class Moved(Exception):
    """The page only sends a browser on to this address."""


def main_text(html: str, url: str) -> MainText:
    # lxml refuses text that still declares an encoding.
    parser = lxml_html.HTMLParser(remove_comments=True, remove_pis=True)
    page = lxml_html.document_fromstring(_XML_DECLARATION.sub("", html) + "<p>", parser)
    if page.xpath("//frameset"):
        raise Unreadable(FRAMES)
    refresh = (
        _REFRESH.match(meta.get("content", "")) for meta in page.xpath("//meta[@http-equiv][not(ancestor::noscript)]")
    )
    onward = next((found["url"].strip() for found in refresh if found), "")
    has_scripts = bool(page.xpath("//script"))
    asks_for_password = bool(page.xpath("//input[@type='password']"))

    found = letters(trafilatura.extract(page, include_comments=False) or "")
    for box in _named(page, _COMMENTS.fullmatch):
        # In a forum the comments are all there is, and trafilatura keeps them.
        if not any(_is_in(found, each) for each in box.iter("p")):
            box.drop_tree()
    # The extensive search takes any year in the text for the page's date.
    facts = trafilatura.extract_metadata(page, url, {"extensive_search": False, "original_date": True})
    place = _place_of_the_text(page, found)
    login_is_the_content = bool(place.xpath(".//input[@type='password']"))
    _remove_clutter(place)
    length = len(" ".join(place.text_content().split()))

    if onward and length < _EMPTY_PAGE_CHARS:
        raise Moved(onward)
    if asks_for_password and length < (_LOGIN_PAGE_CHARS if login_is_the_content else _EMPTY_PAGE_CHARS // 4):
        raise Unreadable(SIGN_IN)
    if has_scripts and length < _EMPTY_PAGE_CHARS and not _has_prose(place):
        raise Unreadable(ALL_SCRIPT)
    if not length:
        raise Unreadable("it has no text in it")
    title = _heading_that_is_the_title(page, place) or facts.title or ""
    _write_markup(place, urljoin(url, next(iter(page.xpath("//base/@href")), "")))
    styles = "".join(f"<style>{style.text or ''}</style>" for style in page.xpath("/html/head/style"))
    markdown = html_markdown(styles + lxml_html.tostring(place, encoding="unicode", with_tail=False))
    return MainText(markdown, title, facts.author or "", facts.date or "")


def _named(element: Any, is_meant: Any) -> list[Any]:
    """The elements within that have such an id or class."""
    named = element.xpath(".//*[@id or @class][not(self::body or self::main)]")
    return [
        each for each in named if any(map(is_meant, f"{each.get('id', '')} {each.get('class', '')}".lower().split()))
    ]


def _is_in(found: str, paragraph: Any) -> bool:
    opening = letters(paragraph.text_content()[: _OPENING_LETTERS * 8])[:_OPENING_LETTERS]
    return len(opening) == _OPENING_LETTERS and opening in found


def _place_of_the_text(page: Any, found: str) -> Any:
    """What the page marks as its main part, or else the element that holds all that was found, with its heading."""
    body = next(iter(page.xpath("//body")), page)
    for main in page.xpath("//main[not(@hidden)]|//*[@role='main']"):
        if main.text_content().strip():
            return main
    paragraphs = list(body.iter("p", "pre", "li", "dd"))
    first = next((each for each in paragraphs if _is_in(found, each)), None)
    if first is None:
        return body
    last = next(each for each in reversed(paragraphs) if _is_in(found, each))
    ends = [first, last, *first.xpath("preceding::h1[1][not(ancestor::header[parent::body])]|ancestor::article[1]")]
    place = next(
        each for each in (*first.iterancestors(), body) if all(each in (end, *end.iterancestors()) for end in ends)
    )
    # Articles side by side are the posts of a thread.
    if place.tag == "article" and place.xpath("../article[2]"):
        return place.getparent()
    # Text that stands in no paragraph, as in a table, may lie outside.
    return place if len(letters(place.text_content())) >= 0.9 * len(found) else body


def _remove_clutter(place: Any) -> None:
    doomed = [*place.iterdescendants(*_UNSEEN), *place.xpath(_AROUND_THE_CONTENT)]
    doomed += place.xpath(
        "self::body/header|.//button[not(@aria-expanded or @aria-controls or parent::h2 or parent::h3)]"
    )
    for each in doomed:
        each.drop_tree()
    whole = len(place.text_content())
    for each in _named(place, _ALWAYS_CLUTTER.search):
        if len(each.text_content().strip()) < min(_CLUTTER_CHARS, whole / 2):
            each.drop_tree()
    for each in [*_named(place, _CLUTTER_IF_LINKS.search), *place.iterdescendants("aside")]:
        text = letters(each.text_content())
        in_links = sum(len(letters(link.text_content())) for link in each.iter("a"))
        if (
            each.getparent() is not None
            and in_links > _MOSTLY_LINKS * len(text)
            and len(each.text_content()) < whole * 0.8
        ):
            each.drop_tree()


def _has_prose(place: Any) -> bool:
    texts = (each.text_content() for each in place.iter("p", "td", "pre"))
    return any(len(text.split()) > 3 and "javascript" not in text.lower() for text in texts)


def _heading_that_is_the_title(page: Any, place: Any) -> str:
    """A page's title holds its heading and often the site's name, which may have a heading of its own."""
    title = letters(page.findtext(".//title") or "")
    headings = (" ".join(each.text_content().split()) for each in place.iter("h1", "h2"))
    return next((heading for heading in headings if letters(heading) and title.startswith(letters(heading))), "")


def _write_markup(place: Any, base: str) -> None:
    """Writes Markdown's signs into the text, once all that would pass for such a sign is escaped."""
    for formula in list(place.iter("math")):
        source = formula.get("alttext") or formula.findtext(".//annotation") or formula.text_content()
        formula[:], formula.text, formula.tag = [], source, "code"
    for text in place.xpath(".//text()[not(ancestor::pre or ancestor::code)]"):
        setattr(text.getparent(), "tail" if text.is_tail else "text", _WOULD_BE_MARKUP.sub(r"\\\g<0>", text))
    for element in reversed(list(place.iterdescendants())):
        if not element.xpath("ancestor::pre|ancestor::code"):
            _mark(element, base)
    for element in (place, *place.iterdescendants(*_AS_BLOCKS)):
        element.tag = "div"
    for element in place.iterdescendants("time", "label", "button", "data", "cite", "kbd", "var", "samp", "tt"):
        element.tag = "span"


def _mark(element: Any, base: str) -> None:
    is_inline = element.tag in ("a", "code", *_EMPHASIS) and not element.xpath(
        ".//p|.//div|.//br|.//li|.//td|.//h2|.//h3"
    )
    in_a_heading = is_inline and next(element.iterancestors(*_HEADINGS), None) is not None
    if is_inline and element.tag == "code":
        element[:], element.text = [], element.text_content().replace("`", "ʼ")
        _surround(element, "`", "`")
    elif is_inline and element.tag in _EMPHASIS and not in_a_heading:
        _surround(element, _EMPHASIS[element.tag], _EMPHASIS[element.tag])
    elif is_inline and element.tag == "a" and not element.get("href", "#").startswith("#"):
        with suppress(ValueError):
            target = urljoin(base, element.get("href").strip())
            if target.startswith(("http://", "https://", "mailto:")) and not element.xpath("parent::h1|ancestor::sup"):
                _surround(element, "[", f"]({as_link_target(target)})")
    elif element.tag == "li" and not element.xpath("parent::*/parent::td|parent::*/parent::th"):
        start = element.getparent().get("start", "1")
        number = (
            int(start if start.isdecimal() else 1) + int(element.xpath("count(preceding-sibling::li)"))
            if element.getparent().tag == "ol"
            else None
        )
        depth = int(element.xpath("count(ancestor::li)"))
        _surround(element, INDENT * (depth + 1) + ("- " if number is None else f"{number}. "), "")
    elif element.tag == "blockquote":
        for paragraph in element.findall("p") or [element]:
            _surround(paragraph, "> ", "")


def _surround(element: Any, before: str, after: str) -> None:
    """The signs go straight beside the words, since Markdown takes none that stands beside a space."""
    texts = element.xpath(".//text()[normalize-space()][not(ancestor::pre)]")
    if not texts:
        return
    for text, is_first in ((texts[0], True), (texts[-1], False)):
        holder, side = text.getparent(), "tail" if text.is_tail else "text"
        now = getattr(holder, side)
        at = len(now) - len(now.lstrip()) if is_first else len(now.rstrip())
        setattr(holder, side, now[:at] + (before if is_first else after) + now[at:])
