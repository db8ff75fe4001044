"""Chooses the English or the multilingual model from a sample of the text."""

import re

from notes_app.core.words import plain_prose
from notes_app.search.embedding.models import ENGLISH, MULTILINGUAL
from notes_app.search.index.database import NOTES, IndexDatabase

SAMPLE_PASSAGES = 400
# The gap between these keeps a mixed folder from flipping back and forth.
FOREIGN_TO_SWITCH, FOREIGN_TO_SWITCH_BACK = 0.35, 0.1
_ENGLISH_WORDS = re.compile(r"\b(?:the|and|of|to|that|with|for|this|you|are|it|have|from|not|my|is|at|be)\b")
_OTHER_WORDS = re.compile(
    r"\b(?:der|die|das|und|ist|nicht|mit|ein|eine|ich|wird|für|auf|im|le|la|les|des|est|et|une|pour|dans|el|los|las|que|"
    r"de|del|en|por|con|una|para|il|di|che|non|um|uma|não|het|een|van|niet|och|att|är|og|ikke|på|się|nie|na|je|se|ja|"
    r"ei|ve|bir|için|yang|dan|az|és|și|của|và)\b"
)


def is_foreign(text: str) -> bool | None:
    """None when the text does not say, as with code or a list of names."""
    text = plain_prose(text).lower()
    letters = [letter for letter in text if letter.isalpha()]
    if sum(letter > "\u036f" for letter in letters) > 0.15 * len(letters):
        return True
    english = len(_ENGLISH_WORDS.findall(text))
    other = len(_OTHER_WORDS.findall(text)) + sum(not letter.isascii() for letter in letters) / 3
    return True if other > max(english, 1) else False if english > other else None


def automatic_model(index: IndexDatabase) -> str:
    """Remembered for each folder. With no notes, the conversations and memories decide."""
    key = f"language of {index.meta('folder') or ''}"
    state = index.value("SELECT max(id) || ':' || count(*) FROM documents")
    before, _, judged_at = str(index.meta(key) or "").partition(" ")
    if before and judged_at == state:
        return before
    has_notes = index.value("SELECT 1 FROM documents WHERE space = ?", NOTES)
    # Digests are as good as random, and the same in every index of the same text.
    sample = index.column(
        "SELECT text FROM passages WHERE +space = ? OR ? ORDER BY digest LIMIT ?", NOTES, not has_notes, SAMPLE_PASSAGES
    )
    votes = [vote for text in sample if (vote := is_foreign(text)) is not None]
    if not votes:
        return before or ENGLISH
    foreign = sum(votes) / len(votes)
    chosen = (
        MULTILINGUAL if foreign > (FOREIGN_TO_SWITCH_BACK if before == MULTILINGUAL else FOREIGN_TO_SWITCH) else ENGLISH
    )
    index.set_meta(key, f"{chosen} {state}")
    return chosen
