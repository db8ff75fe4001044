"""Tells English text from other text."""

from collections.abc import Sequence
from enum import StrEnum

from notes_app.core.words import plain_prose

# Latin letters, with all their accents, end here.
LAST_LATIN_CHARACTER = "\u036f"
# Technical text in other scripts is full of English terms, so this share of the letters is enough.
OTHER_SCRIPT_SHARE = 0.15
# The identifier names a language even for code or two words, but seldom with more confidence than this.
LEAST_CONFIDENCE = 0.5
# Its code for numbers, markup and the like.
_NOT_A_LANGUAGE = "zxx"


class Language(StrEnum):
    """The values are stored in the index."""

    ENGLISH = "english"
    OTHER = "other"
    # As with code, a list of names or a few words.
    UNCLEAR = "unclear"


def is_in_another_script(text: str) -> bool:
    """Cheap, and right even for a single word, where the identifier cannot tell Russian from its neighbours."""
    if text.isascii():
        return False
    letters = [character for character in plain_prose(text) if character.isalpha()]
    not_latin = [letter for letter in letters if letter > LAST_LATIN_CHARACTER]
    return len(not_latin) > OTHER_SCRIPT_SHARE * len(letters)


def identify(texts: Sequence[str]) -> list[Language]:
    """Each call loads the identifier, which takes a second and 100 MB, and lets it go again."""
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    languages = []
    for text in texts:
        code, confidence = identifier.classify(plain_prose(text))
        if confidence < LEAST_CONFIDENCE or code == _NOT_A_LANGUAGE:
            languages.append(Language.UNCLEAR)
        elif code == "en":
            languages.append(Language.ENGLISH)
        else:
            languages.append(Language.OTHER)
    return languages
