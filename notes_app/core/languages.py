"""A quick guess at the language of a passage, by its script and its small words.

py3langid knows more, but takes a second and 100 MB to load, which every saved note would have to wait for.
"""

import re
import unicodedata
from collections import Counter, defaultdict

ENGLISH = "english"
SAMPLE_CHARS = 400
# In Latin script, a language needs this much evidence. A word that two languages have counts half.
LEAST_EVIDENCE = 0.6
# Technical text in other scripts is full of English terms, so this share of the letters is enough.
OTHER_SCRIPT_SHARE = 0.15
_LETTERS = re.compile(r"[^\W\d_][^\s\d_!-/:-@\[-`{-~«»„“”’¿¡…،؟।]*")
_NOT_LATIN = re.compile(r"(?=[^\W\d_])[^\x00-\u036f\u1e00-\u1eff]")

# Small words, by Snowball's names of languages. Those common in English or code are left out where possible.
_LATIN = {
    ENGLISH: "the and of to is in that it for with you this are was on as be have i a not or from by at can we my an "
    "if do no me so die am per",
    "basque": "eta da dira ez bat du dute ere baina izan dago zen hau ditu dut nire behar gaur bihar",
    "catalan": "els les amb però això és una per del dels que més han són aquest aquesta molt va hem el la de",
    "czech": "je se na že jsem jsou byl byla jako ale pro který která které nebo jsme také už když ze ve",
    "danish": "og ikke er det til på med af jeg har som der den en et fra skal hvad meget blev nogle efter vi",
    "dutch": "het een van ik niet dat zijn voor met op ook naar maar heb heeft wordt deze te de en er hebben aan",
    "esperanto": "kaj estas mi ne por kun tio estis ĉi ankaŭ sed kiu pri ili ĉu al la de",
    "estonian": "ja ei see oli et ma kui aga ka mis või oma siis olen seda nad väga ning täna",
    "finnish": "ja ei se oli että mutta kun ovat myös minä olen tämä joka kanssa hän tai vain sekä eilen tänään",
    "french": "le les des est et une dans pour pas que qui sur avec je au du nous ce sont ont ai été la de un à",
    "german": "der die das und ist nicht ich ein eine mit auf für von den dem zu sich auch wir im aus sind habe wurde",
    "hungarian": "az és hogy nem egy van volt meg csak már vagy még ez azt nagyon kell vannak tegnap",
    "indonesian": "yang dan di ini itu dengan untuk tidak dari saya akan pada ke sudah ada kami adalah",
    "irish": "agus na tá bhí ar ag sé sí mé go leis atá níl seo sa bhfuil",
    "italian": "il di che è per una non con sono della gli nel alla ho anche questo delle più la un del le dei ha",
    "lithuanian": "ir yra kad su į iš bet aš tai buvo kaip apie labai jis ji savo vakar",
    "norwegian": "og ikke er det til på med av jeg har som den en et fra skal hva mye ble noen etter vi å",
    "polish": "nie się jest że na z w jak ale po czy są był była oraz dla który przez już",
    "portuguese": "não uma os para com que em da dos das é foi são mais ao eu está de um na pelo as",
    "romanian": "și în este cu pe nu care pentru sunt fost mai din să că un la de o",
    "serbian": "je su se na za od sam nije kao ali koji što će smo bio ili sa u da",
    "sesotho": "ho ka le ya ba tsa ha ke hore empa kapa tse bona hona",
    "spanish": "el los las y que en es una por con para del se al está como pero fue de la un muy son",
    "swedish": "och att är inte det på med av jag har som för till ett från ska var en den vi",
    "turkish": "ve bir bu için ile çok daha ama olarak var yok ben gibi kadar sonra değil dün bugün",
}
# Letters that few languages have. They count as a word.
_TELLING_LETTERS = {
    "czech": "řěů",
    "danish": "æø",
    "esperanto": "ĉĝŝŭĵ",
    "estonian": "õ",
    "finnish": "ä",
    "french": "èêç",
    "german": "ßüä",
    "hungarian": "őű",
    "lithuanian": "ėįųū",
    "norwegian": "æø",
    "polish": "łńśźż",
    "portuguese": "ãõ",
    "romanian": "ășț",
    "serbian": "đć",
    "spanish": "ñ",
    "swedish": "å",
    "turkish": "ğış",
}
# Languages by the first word of a character's name in Unicode. Any other script is called by that word.
_BY_SCRIPT = {"CJK": "chinese", "HANGUL": "korean", "CYRILLIC": "russian", "DEVANAGARI": "hindi"}
# Languages that share their script with a commoner one, and what shows them.
_SHARING_A_SCRIPT = {
    "japanese": re.compile("[\u3040-\u30ff]"),
    "serbian": re.compile("[јљњћђџ]"),
    "ukrainian": re.compile("[іїє]"),
    "persian": re.compile("[پچژگکی]"),
    "nepali": re.compile("छ(?:न्|ु|ौं)?(?:\\s|।|$)|हरू"),
    "yiddish": re.compile("(?:^|\\s)(?:און|איז|דער|פֿון|פון|ניט|נישט)\\s"),
}


def _languages_by_clue(clues: dict[str, list[str]]) -> dict[str, list[str]]:
    languages = defaultdict(list)
    for language, of_language in clues.items():
        for clue in of_language:
            languages[clue].append(language)
    return dict(languages)


_BY_WORD = _languages_by_clue({language: words.split() for language, words in _LATIN.items()})
_BY_LETTER = _languages_by_clue({language: list(letters) for language, letters in _TELLING_LETTERS.items()})


def language_of(text: str) -> str:
    """Returns the language's English name in lower case, or an empty string if it is unclear."""
    text = text[:SAMPLE_CHARS].lower()
    if text.isascii():
        return _by_small_words(text)
    text = unicodedata.normalize("NFC", text)
    foreign = _NOT_LATIN.findall(text)
    if len(foreign) <= OTHER_SCRIPT_SHARE * sum(map(str.isalpha, text)):
        return _by_small_words(text)
    for language, sign in _SHARING_A_SCRIPT.items():
        if sign.search(text):
            return language
    scripts = Counter(unicodedata.name(letter, "unknown").split()[0] for letter in foreign)
    script = scripts.most_common(1)[0][0]
    return _BY_SCRIPT.get(script, script.lower())


def _by_small_words(text: str) -> str:
    clues = [_BY_WORD[word] for word in _BY_WORD.keys() & _LETTERS.findall(text)]
    clues += [_BY_LETTER[letter] for letter in _BY_LETTER.keys() & set(text)]
    evidence: dict[str, float] = defaultdict(float)
    for languages in clues:
        for language in languages:
            evidence[language] += 1 / len(languages)
    best = max(sorted(evidence), key=lambda language: (evidence[language], language == ENGLISH), default="")
    # One foreign word in a list or in code makes no language.
    is_enough = evidence[best] >= LEAST_EVIDENCE and (best == ENGLISH or len(clues) > 1 or not text.isascii())
    return best if is_enough else ""
