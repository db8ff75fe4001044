"""A quick guess at the language of a passage, by its script and its small words."""

import unicodedata
from collections import Counter

from notes_app.core.words import plain_prose
from notes_app.search.embedding.language import LAST_LATIN_CHARACTER, is_in_another_script
from notes_app.search.questions.translation import LATIN_LANGUAGES, translate

_NAMES = {"en": "English", "de": "German", "fr": "French", "es": "Spanish"}
# By the first word of a character's name in Unicode.
_SCRIPTS = {"CJK": "Chinese", "HIRAGANA": "Japanese", "KATAKANA": "Japanese", "HANGUL": "Korean"}
_SAMPLE_CHARS = 300
# A language's small words make up more of its prose than this. Code and lists of names have no language.
_LEAST_KNOWN_SHARE = 0.15


def language_of(text: str) -> str:
    """Nothing if it is unclear. The identifier that chooses the model would keep a question waiting for a second."""
    text = plain_prose(text)[:_SAMPLE_CHARS]
    if is_in_another_script(text):
        letters = [letter for letter in text if letter.isalpha() and letter > LAST_LATIN_CHARACTER]
        scripts = Counter(unicodedata.name(letter, "?").split()[0] for letter in letters)
        script = "HIRAGANA" if "HIRAGANA" in scripts else scripts.most_common(1)[0][0]
        return _SCRIPTS.get(script, f"{script.capitalize()} script")
    known = {language: translate(text, language).known for language in LATIN_LANGUAGES}
    best = max(known, key=lambda language: known[language])
    return _NAMES[best] if known[best] > _LEAST_KNOWN_SHARE * len(text) else ""
