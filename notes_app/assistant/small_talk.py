"""Recognises messages that no note can help with: greetings, thanks, sums, and requests to write something new."""

import re

from notes_app.core.words import STOP_WORDS, content_words, plain_prose, words

_PLEASANTRIES = content_words(
    """hello hi hey thanks thank thx ty ok okay cool great nice good morning afternoon evening night bye goodbye yes
    yeah sure please cheers perfect awesome got lot helpful helps appreciate sounds right fine wow lol see later
    claude really useful
    hallo danke vielen dank merci bonjour salut hola gracias grazie ciao obrigado привет спасибо
    dir ihnen sehr schön tschüss beaucoup bien muchas adiós
    большое огромное пока хорошо ありがとう 好的 再见
    こんにちは ありがとうございます 你好 谢谢 안녕하세요 감사합니다"""
)
# In a message with one of these words, "fine", "night" or "lot" is the subject of a question.
_ASKING = frozenset("what which who whose when where why how did does was were the my our".split())  # noqa: SIM905
_STILL_PLEASANT = re.compile(r"\bhow (are you|is it going)\b|\bthat was\b|\bfor the\b")
# Words that point at something said before, or say how to put it, and name no subject.
_POINTING = content_words(
    """first second third fourth last next previous former latter ones else another others tell explain elaborate go
    continue detail details example exactly mean say said thing really shorter longer summarise summarize make try
    rewrite rephrase reword shorten simpler simplify briefly concise formal bullet bullets please
    bitte etwas kürzer länger weiter mehr plus court suite corto más sigue continúa короче дальше продолжай подробнее
    続けて 短く 继续"""
)
_ARITHMETIC_WORDS = content_words(
    "times plus minus divided multiplied x percent squared cubed power square root half calculate compute equals whats "
    "wie viel ist sind mal geteilt durch prozent von combien font fois divisé par pour cent de "
    "cuánto es por entre ciento "
    "сколько будет умножить разделить на процентов от"
)
_ARITHMETIC_SIGN = re.compile(r"\d\s*[*×÷^+=%]|\d\s+[-/]\s+\d|\dx\d")
_ERRAND = re.compile(
    r"\W*(please |(can|could) you )*(write|compose|draft|make up|invent|translate|spell|sing|(tell|give) me an?)\b"
    r"|\W*(schreib|schreibe|übersetze|erzähl|erzähle|écris|traduis|raconte|escribe|traduce|напиши|переведи|сочини)\b"
    r"|.*(анекдот|写一首|写一篇|笑话|翻译|翻訳して|を書いて)",
    re.IGNORECASE,
)
# These need no note even if they say "I" or "note". A second sentence may ask for more.
_KEEPING = re.compile(
    r"\W*(please |(can|could) you )*((save|keep|clip|bookmark|jot) (this|that|it)|(remember|forget) (that|what)"
    r"|(create|make|start) a (new )?note (called|named|with))\b[^?]*\??|\W*https?://\S+",
    re.IGNORECASE,
)
_ASKS_THE_TIME = re.compile(
    r"what(?:'s| is)? (?:(?:day|date|time|year) is (?:it|today)|(?:the|today's) (?:date|time))(?: today| now)?\W*",
    re.IGNORECASE,
)
_FROM_THE_NOTES = frozenset({"notes", "note", "summary", "overview", "recap", "list", "rundown", "i", "we", "our"})


def is_an_errand(message: str) -> bool:
    """An errand asks for something to be made or kept, as "write a haiku" and "save this link" do."""
    if _KEEPING.fullmatch(plain_prose(message).strip() or message):
        return True
    return bool(_ERRAND.match(message)) and _FROM_THE_NOTES.isdisjoint(words(message))


def needs_no_notes(message: str) -> bool:
    return is_pleasantry(message) or _is_arithmetic(message) or bool(_ASKS_THE_TIME.fullmatch(message))


def subject_words(question: str) -> set[str]:
    return content_words(question) - _POINTING


def says_something(message: str) -> bool:
    """False for "Noted." or "make it warmer", which a search finds only for what was said around them."""
    return len(subject_words(message)) > 1


def is_pleasantry(message: str) -> bool:
    telling_words = content_words(message)
    if not words(message):
        return True
    if words(message)[:3] == ["how", "are", "you"] and len(telling_words) <= 1:
        return True
    return bool(telling_words) and telling_words <= _PLEASANTRIES and not _asks(message)


def _asks(message: str) -> bool:
    return not _ASKING.isdisjoint(words(_STILL_PLEASANT.sub("", message.lower())))


def _is_arithmetic(message: str) -> bool:
    every_word = set(words(message))
    other_words = {word for word in every_word - STOP_WORDS if not word.replace("x", "").isdecimal()}
    has_numbers = other_words != every_word - STOP_WORDS
    has_operation = bool(other_words or _ARITHMETIC_SIGN.search(message))
    return has_numbers and has_operation and other_words <= _ARITHMETIC_WORDS
