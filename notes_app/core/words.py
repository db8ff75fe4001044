"""Words, as keywords, recall and citations all see them."""

import re

from notes_app.core.text import fold

# Scripts in which spaces do not mark off the words.
UNSPACED = (
    "\u0e00-\u0e7f"  # Thai
    "\u1100-\u11ff"  # the letters of Hangul
    "\u3005"  # the mark that repeats an ideograph
    "\u3040-\u30fa\u30fc-\u30ff"  # kana, without the dot that separates words
    "\u3400-\u9fff"  # ideographs
    "\uac00-\ud7af"  # the syllables of Hangul
    "\uf900-\ufaff"  # variant ideographs
)
UNSPACED_RUN = re.compile(f"[{UNSPACED}]+")
# India's scripts, whose vowel signs are no letters to Unicode, without their two full stops.
_INDIC = "\u0900-\u0963\u0966-\u0dff"
# A run of a script without spaces, or a run of other letters and digits. An underscore divides words.
WORD = re.compile(rf"[{UNSPACED}]+|[{_INDIC}]+|[^\W_{UNSPACED}{_INDIC}]+")
# The lengths are bounded so that a line full of brackets cannot make matching slow.
_MARKUP = re.compile(
    r"\[\[(?:[^\[\]|\n]{0,200}[|/])?(?P<shown>[^\[\]|\n]{1,200})\]\]"  # [[folder/shown]] or [[target|shown]]
    r"|\]\([^()\s]{1,500}\)"  # the address of a Markdown link
    r"|https?://\S+"  # a bare address
    r"|```|\*\*|^#+ ",  # the marks of code, bold text and headings
    re.MULTILINE,
)
STOP_WORDS = frozenset(
    """a about after again all also am an and any are as at be because been before being both but by can could d did do
    does doing don each for from had has have having he her here hers him his how i if in into is it its just ll m me
    might mine more most much must my no nor not of off on once one only or other our out over own re s same she should
    so some such t than that the their them then there these they this those through to too under until up us ve very
    was we were what when where whether which while who whom whose why will with would you your""".split()  # noqa: SIM905
)


def pairs(run: str) -> list[str]:
    """Scripts without spaces are indexed as overlapping pairs, so that two-character words are found."""
    if len(run) < 2:
        return [run]
    return [run[at : at + 2] for at in range(len(run) - 1)]


def words(text: str) -> list[str]:
    return WORD.findall(fold(text))


def search_words(folded: str) -> list[str]:
    """The words of a folded text in order, with pairs of characters in place of each run that has no spaces."""
    found = []
    for word in WORD.findall(folded):
        if UNSPACED_RUN.match(word):
            found.extend(pairs(word))
        else:
            found.append(word)
    return found


def content_words(text: str) -> set[str]:
    return set(search_words(fold(text))) - STOP_WORDS


def plain_prose(text: str) -> str:
    """Takes out the addresses and markup that would only distract the embedding model."""
    return _MARKUP.sub(lambda markup: markup["shown"] or "", text)


def holds_question(text: str) -> bool:
    return "?" in text or "？" in text
