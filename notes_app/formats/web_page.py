"""The main text of a web page, as Markdown. trafilatura finds it, and only a child process imports this."""

import re
from typing import Any, NamedTuple

import trafilatura
from lxml import html as lxml_html

from notes_app.formats.note import Unreadable

SIGN_IN = "it wants you to sign in. Save the page from your browser, and attach that file"
ALL_SCRIPT = "it has no text until a browser runs its scripts. Print it to a PDF there, and attach that"
# With no more text than this, a page that asks for a password has nothing else to show, and one with scripts nothing.
_LOGIN_PAGE_CHARS = 1000
_EMPTY_PAGE_CHARS = 200
# The element that holds this share of the paragraphs' text is taken for the article.
_ARTICLE_SHARE = 0.9
_HEADINGS = "//h1|//h2|//h3|//h4|//h5|//h6"
_SPACES = re.compile(r"[ \t\n]+")
_XML_DECLARATION = re.compile(r"\A\s*<\?xml[^>]*>")


class MainText(NamedTuple):
    markdown: str
    title: str
    author: str
    # The day of publication that the page states, or empty.
    published: str


def main_text(html: str, url: str) -> MainText:
    # lxml refuses text that still declares an encoding.
    parser = lxml_html.HTMLParser(remove_comments=True, remove_pis=True)
    page = lxml_html.document_fromstring(_XML_DECLARATION.sub("", html) + "<p>", parser)
    asks_for_password = bool(page.xpath("//input[@type='password']"))
    has_scripts = bool(page.xpath("//script"))
    # The extensive search takes any year in the text for the page's date.
    facts = trafilatura.extract_metadata(page, url, {"extensive_search": False, "original_date": True})
    _prepare(page)
    found = trafilatura.extract(page, url, output_format="markdown", include_links=True, include_comments=False) or ""
    if asks_for_password and len(found) < _LOGIN_PAGE_CHARS:
        raise Unreadable(SIGN_IN)
    if has_scripts and len(found) < _EMPTY_PAGE_CHARS and not _has_prose(page):
        raise Unreadable(ALL_SCRIPT)
    if not found.strip():
        raise Unreadable("it has no text in it")
    return MainText(found, facts.title or "", facts.author or "", facts.date or "")


def _has_prose(page: Any) -> bool:
    paragraphs = page.xpath("//p[not(ancestor::noscript)]|//td|//pre")
    return any(
        len(each.text_content().split()) > 3 and "javascript" not in each.text_content().lower() for each in paragraphs
    )


def _prepare(page: Any) -> None:
    """Mends what trafilatura gets wrong in manuals and older pages."""
    # It moves a link that is inside code to the end of the paragraph, and drops a heading that is all link.
    for link in page.xpath(f"//code//a|//pre//a|({_HEADINGS})//a"):
        if link.text_content().strip() in ("¶", "#", "§"):
            link.drop_tree()
        else:
            link.drop_tag()
    # It keeps the line ends of the source, whose indentation Markdown would take for code.
    for text in page.xpath("//body//text()[contains(., '\n')][not(ancestor::pre or ancestor::script)]"):
        setattr(text.getparent(), "tail" if text.is_tail else "text", _SPACES.sub(" ", text))
    for listing in page.xpath("//pre[not(code)]"):
        code = lxml_html.Element("code")
        code.text = listing.text_content()
        listing[:], listing.text = [code], None
    # Where no element is marked as the article, it gathers loose paragraphs and loses their headings.
    if not page.xpath("//article|//main|//*[@role='main']"):
        holder = _holder_of_the_paragraphs(page.body)
        article = lxml_html.Element("article")
        article.text, holder.text = holder.text, None
        article.extend(holder)
        holder.append(article)


def _holder_of_the_paragraphs(body: Any) -> Any:
    def prose_in(element: Any) -> int:
        return sum(len(each.text_content()) for each in element.iter("p", "pre", "table"))

    enough = max(prose_in(body) * _ARTICLE_SHARE, 1)
    holder = body
    while inner := [each for each in holder.iterchildren("div", "section") if prose_in(each) >= enough]:
        holder = inner[0]
    return holder
