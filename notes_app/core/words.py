"""Words, as keywords, recall and citations all see them."""

import re
from itertools import pairwise

from notes_app.core.text import fold

_UNSPACED = "\u0e00-\u0e7f\u1100-\u11ff\u3005\u3040-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff"
UNSPACED_RUN = re.compile(f"[{_UNSPACED}]+")
WORD = re.compile(rf"[{_UNSPACED}]+|[^\W_{_UNSPACED}]+")
_MARKUP = re.compile(
    r"\[\[(?:[^\[\]|\n]{0,200}[|/])?([^\[\]|\n]{1,200})\]\]|\]\([^()\s]{1,500}\)|https?://\S+|```|\*\*|^#+ ",
    re.MULTILINE,
)
CODE_CHARS = 4
STOP_WORDS = frozenset(
    """a about after again all also am an and any are as at be because been before being both but by can could d did do
    does doing don each for from had has have having he her here hers him his how i if in into is it its just ll m me
    might mine more most much must my no nor not of off on once one only or other our out over own re s same she should
    so some such t than that the their them then there these they this those through to too under until up us ve very
    was we were what when where whether which while who whom whose why will with would you your""".split()  # noqa: SIM905
)


def pairs(run: str) -> list[str]:
    """Scripts without spaces are indexed as overlapping pairs, so that two-character words are found."""
    return [run[at : at + 2] for at in range(max(len(run) - 1, 1))]


def words(text: str) -> list[str]:
    return WORD.findall(fold(text))


def content_words(text: str) -> set[str]:
    found = (pairs(word) if UNSPACED_RUN.match(word) else [word] for word in words(text))
    return {word for group in found for word in group} - STOP_WORDS


def telling_phrases(text: str) -> set[object]:
    """Codes, numbers and pairs of words: what two texts seldom share by chance."""
    found = [word for word in words(text) if word not in STOP_WORDS]
    return {
        *pairwise(found),
        *(word for word in found if len(word) >= CODE_CHARS and not (word.isascii() and word.isalpha())),
    }


def plain_prose(text: str) -> str:
    """Without the addresses and markup that would only distract the encoder."""
    return _MARKUP.sub(lambda found: found[1] or "", text)


def holds_question(text: str) -> bool:
    return "?" in text or "？" in text
