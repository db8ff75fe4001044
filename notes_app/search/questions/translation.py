"""Translates a question, word for word, into a few meanings, so that one grammar of dates serves every language.

A language's lexicon has the words of the date library, and then those of vocabulary.py, which lists the meanings.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

from notes_app.core.text import fold
from notes_app.core.words import STOP_WORDS, UNSPACED
from notes_app.formats.dates import MONTHS, WEEKDAYS, Order, find_day, library_words, whole_month
from notes_app.search.questions.vocabulary import VOCABULARIES

# A lexicon maps a phrase, as its folded atoms, to its meaning.
Lexicon = dict[tuple[str, ...], str]

NO_SUBJECT = "."
UNSPACED_LANGUAGES = ("ja", "zh")
# What phrases are made of: a number, one character of a script without spaces, or a word.
ATOM = re.compile(rf"\d+|[{UNSPACED}]|[^\W\d_{UNSPACED}]+")
_UNITS = ("day", "week", "month", "year")
# dateparser's data files "yesterday" under the key "1 day ago", and "next week" under "in 1 week".
_SHIFT = re.compile(r"(?:(?P<back>\d) (?P<unit>day|week|month|year) ago|in (?P<ahead>\d) (?P<later_unit>\w+))")
# Shorter names of weekdays and units are ordinary words too: "sat", "die", "je".
_SHORTEST_WEEKDAY = 5
_SHORTEST_UNIT = 2
_LONG_WORD = 8
_CHINESE_WEEKS = {"上": "week-1", "上个": "week-1", "这": "week+0", "本": "week+0", "下": "week+1", "下个": "week+1"}
_LINE = re.compile(r"^ {4}(?P<meaning>\S[^:\n]*|):(?P<phrases>.*(?:\n {5,}.*)*)", re.MULTILINE)

# The meaning of any word that is not in the lexicon. It is taken to be part of the subject.
UNKNOWN = "_"
_LONGEST_PHRASE = 6
_PIECE = re.compile(
    r"(?P<date>(?<![\w./-])(?:\d{4}[-/.]\d\d?(?:[-/.]\d\d?)?|\d\d?[-/.]\d\d?[-/.]\d{4})(?![/-]|\.?[a-z0-9]))"
    # 03/2025, 3/2025 or 03.2025, but not the number 3.2025.
    r"|(?P<monthly>(?<![\w./])(?:[1-9](?=/)|0[1-9]|1[0-2])[-/.](?:19|20)\d\d(?![\w/]|\.\d))"
    # 8.10. is a day in German, and with no dot at its end a number.
    r"|(?P<dotted>(?<![\w.])(?P<day>[0-3]?\d)\.(?P<month>0?[1-9]|1[0-2])\.(?!\w))"
    # 9/13 can only be a month and a day.
    r"|(?P<slashed>(?<=\bon )(?P<us_month>1[0-2]|[1-9])/(?P<us_day>1[3-9]|[23]\d)(?![\w/]))"
    # What is quoted, and names from code, such as Date.today and last_week, say nothing about time. w/c does.
    r'|(?P<literal>`[^`]*`|["“„«「『][^"“”„«»「」『』]{1,200}["”“»」』]|--[a-z-]+'
    r"|(?!w/[ce]\b)[a-z]\w*(?:(?:[._/#]|::)[a-z0-9]+)+|\d+[.:]\d+)"
    r"|(?P<dash>(?<=\d) ?[-–] ?(?=\d)|[–〜～~])"
    # Case means nothing here, and ignoring it would slow each start: the pattern spans all of the ideographs.
    rf"|(?-i:{ATOM.pattern})",
    re.IGNORECASE,
)
_KANA = re.compile("[\u3040-\u30ff]")
_IDEOGRAPH = re.compile("[\u3400-\u9fff]")
_CYRILLIC = re.compile("[а-я]", re.IGNORECASE)
LATIN_LANGUAGES = ("en", "de", "fr", "es")
_DAY_FIRST = ("de", "fr", "es", "ru")
_NUMERALS = {numeral: value for value, numeral in enumerate("一二三四五六七八九", 1)} | {"两": 2, "兩": 2}
_NUMBER_IN_IDEOGRAPHS = re.compile(r"[二三]?十[一二三四五六七八九]?|[一二三四五六七八九两兩]")
_BEFORE_THE_MONTH_OF_MAY = ("in", "since", "between", "until", "from", "compare")


@dataclass(frozen=True)
class Word:
    """A word or a phrase of the question."""

    start: int
    end: int
    meaning: str


@dataclass(frozen=True)
class Translation:
    language: str
    text: str
    words: list[Word]
    # How many characters stand in words that the language knows. Numbers are no language's.
    known: int

    def written(self, word: Word) -> str:
        return self.text[word.start : word.end]


def translations(text: str) -> list[Translation]:
    """Translates from each of the text's likeliest languages. "Hier" is a day in French, and a place in German."""
    by_script = []
    if _KANA.search(text):
        by_script = ["ja"]
    elif _IDEOGRAPH.search(text):
        by_script = ["zh", "ja"]
    elif _CYRILLIC.search(text):
        by_script = ["ru"]
    return _likeliest(text, by_script) + _likeliest(text, LATIN_LANGUAGES)


def _likeliest(text: str, languages: Sequence[str]) -> list[Translation]:
    candidates = [
        translate(text, language, "day first" if language in _DAY_FIRST else "unknown") for language in languages
    ]
    most_known = max((candidate.known for candidate in candidates), default=0)
    likeliest = [candidate for candidate in candidates if candidate.known == most_known]
    # English writes 01/02/2025 in either order, so a language that only ties with it must not settle the date.
    if len(likeliest) > 1 and any(candidate.language == "en" for candidate in likeliest):
        return [translate(text, candidate.language, "unknown") for candidate in likeliest]
    return likeliest


def translate(text: str, language: str, order: Order) -> Translation:
    words = list(_words(text, language, order))
    known = sum(word.end - word.start for word in words if word.meaning != UNKNOWN and not text[word.start].isdigit())
    translation = Translation(language, text, words, known)
    if language in UNSPACED_LANGUAGES:
        return replace(translation, words=_with_numbers(translation))
    if language == "en":
        return replace(translation, words=_without_names(translation))
    return translation


def _words(text: str, language: str, order: Order) -> Iterator[Word]:
    lexicon = _lexicon_of(language)
    pieces = list(_PIECE.finditer(text))
    atoms = [fold(piece[0]) for piece in pieces]
    at = 0
    while at < len(pieces):
        lengths = range(min(_LONGEST_PHRASE, len(pieces) - at), 0, -1)
        length = next((length for length in lengths if tuple(atoms[at : at + length]) in lexicon), 0)
        meaning = lexicon[tuple(atoms[at : at + length])] if length else _meaning_by_form(pieces[at], language, order)
        length = length or 1
        yield Word(pieces[at].start(), pieces[at + length - 1].end(), meaning)
        at += length


def _meaning_by_form(piece: re.Match[str], language: str, order: Order) -> str:
    if piece["date"] and (day := find_day(piece[0], order) or whole_month(piece[0])):
        return f"date:{day}"
    if piece["monthly"]:
        return f"month:{piece[0][-4:]}-{int(piece[0][:-5]):02}"
    if piece["dotted"] and language in ("de", "ru"):
        return f"{int(piece['day'])} {MONTHS[int(piece['month']) - 1]}"
    if piece["slashed"]:
        return f"{piece['us_day']} {MONTHS[int(piece['us_month']) - 1]}"
    if piece["dash"]:
        return "to"
    if piece[0].isdecimal() and len(piece[0]) <= len("2026"):
        return str(int(piece[0]))
    return UNKNOWN


def _with_numbers(translation: Translation) -> list[Word]:
    """十六 is 16. A numeral counts only before a unit, since it stands in many ordinary words."""
    words = []
    starts = {word.start: word for word in translation.words}
    skip_to = 0
    for word in translation.words:
        if word.start < skip_to:
            continue
        number = _NUMBER_IN_IDEOGRAPHS.match(translation.text, word.start) if word.meaning == UNKNOWN else None
        following = starts.get(number.end()) if number else None
        if number and following and following.meaning in ("", "day", "week", "month", "year"):
            tens, has_ten, units = number[0].rpartition("十")
            value = _NUMERALS.get(units, 0) + (10 * _NUMERALS.get(tens, 1) if has_ten else 0)
            words.append(Word(word.start, number.end(), str(value)))
            skip_to = number.end()
        else:
            words.append(word)
    return words


def _without_names(translation: Translation) -> list[Word]:
    """English shows by its capitals that May Sarton, Black Friday and USA Today are no dates."""
    words = translation.words
    if translation.text.isupper():
        return words
    return [replace(word, meaning=UNKNOWN) if _is_no_date(translation, at) else word for at, word in enumerate(words)]


def _is_no_date(translation: Translation, at: int) -> bool:
    words = translation.words
    word = words[at]
    before = words[at - 1] if at else None
    after = words[at + 1] if at + 1 < len(words) else None
    written = translation.written(word)
    if written == "may":
        is_verb = after is not None and after.meaning in (UNKNOWN, ".", "?")
        return is_verb and not (before and before.meaning in _BEFORE_THE_MONTH_OF_MAY)
    if not written[0].isupper():
        return False
    if word.meaning in (*MONTHS, *WEEKDAYS, "spring", "summer", "autumn", "winter"):
        has_a_number = any(other and other.meaning.isdecimal() for other in (before, after))
        return not has_a_number and (
            _is_name_beside(translation, after, word) or _is_name_beside(translation, before, word)
        )
    is_day = word.meaning.startswith(("day-", "day+"))
    return is_day and (not _starts_sentence(translation, word) or _is_name_beside(translation, after, word))


def _is_name_beside(translation: Translation, other: Word | None, word: Word) -> bool:
    if other is None or other.meaning != UNKNOWN or not translation.written(other)[0].isupper():
        return False
    between = translation.text[min(other.end, word.end) : max(other.start, word.start)]
    return between == " " and not _starts_sentence(translation, other)


def _starts_sentence(translation: Translation, word: Word) -> bool:
    before = translation.text[: word.start].rstrip(" (\"'")
    return not before or before[-1] in ".!?:\n"


@cache
def _lexicon_of(language: str) -> Lexicon:
    phrases = [*_from_the_library(language), *_our_own(language)]
    if language == "en":
        phrases = [*((word, NO_SUBJECT) for word in STOP_WORDS), *_misspelt(phrases), *phrases]
    return {tuple(ATOM.findall(fold(phrase))): meaning for phrase, meaning in phrases}


def _from_the_library(language: str) -> Iterator[tuple[str, str]]:
    words = library_words(language)
    is_unspaced = language in UNSPACED_LANGUAGES
    for weekday in WEEKDAYS:
        for name in words[weekday]:
            if len(name.strip("()")) >= (2 if is_unspaced else _SHORTEST_WEEKDAY):
                yield name, weekday
            if is_unspaced and name.endswith("曜日"):
                yield name.removesuffix("日"), weekday
            if language == "zh":
                # "Last week" and "Wednesday" share their 周 in 上周三.
                yield from ((f"{week}{name}", f"{meaning} {weekday}") for week, meaning in _CHINESE_WEEKS.items())
    for month in MONTHS:
        yield from ((name, month) for name in words[month])
    for unit in _UNITS:
        yield from ((name, unit) for name in words[unit] if is_unspaced or len(name) >= _SHORTEST_UNIT)
    yield from ((word, "ago") for word in words["ago"])
    for simplification in words["simplifications"]:
        yield from ((word, number) for word, number in simplification.items() if word.isalpha() and number.isdecimal())
    for key, phrases in words["relative-type"].items():
        shift = _SHIFT.fullmatch(key)
        if shift and (unit := shift["unit"] or shift["later_unit"]) in _UNITS:
            steps = int(shift["ahead"]) if shift["ahead"] else -int(shift["back"])
            yield from ((phrase, f"{unit}{steps:+}") for phrase in phrases)


def _misspelt(phrases: list[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    """Yields long words of time, such as "yesterday", with a letter dropped or two swapped."""
    for word, meaning in phrases:
        if len(word) >= _LONG_WORD and word.isalpha() and (meaning in MONTHS + WEEKDAYS or meaning.startswith("day")):
            for at in range(1, len(word) - 1):
                yield word[:at] + word[at + 1 :], meaning
                yield word[:at] + word[at + 1] + word[at] + word[at + 2 :], meaning


def _our_own(language: str) -> Iterator[tuple[str, str]]:
    for line in _LINE.finditer(VOCABULARIES[language]):
        for phrase in line["phrases"].split(","):
            yield phrase.strip(), line["meaning"]
