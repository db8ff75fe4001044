"""Tells a question that stands alone from a greeting, and from one that leans on the question before."""

import re

from notes_app.core.words import content_words, words

_PLEASANTRIES = content_words(
    """hello hi hey thanks thank thx ty ok okay cool great nice good morning afternoon evening night bye goodbye yes
    yeah sure please cheers perfect awesome got lot helpful helps appreciate sounds right fine wow lol see later
    claude really useful
    hallo danke vielen dank merci bonjour salut hola gracias grazie ciao obrigado привет спасибо
    こんにちは ありがとうございます 你好 谢谢 안녕하세요 감사합니다"""
)
# Words that point at something said before, and name no subject.
_POINTING = content_words(
    """first second third fourth last next previous former latter ones else another others tell explain elaborate go
    continue detail details example exactly mean say said thing really shorter longer summarise summarize"""
)
_REFERS_BACK = re.compile(
    r"^\W*(and|but|also|so|then|what about|how about)\b"
    r"|\b(it|its|that|this|these|those|they|them|he|she|his|her|one|there)\b",
    re.IGNORECASE,
)
SHORT_QUESTION_WORDS = 4
FEW_SUBJECT_WORDS = 3


def is_pleasantry(question: str) -> bool:
    every_word = words(question)
    telling_words = content_words(question)
    if not every_word:
        return True
    if every_word[:3] == ["how", "are", "you"] and len(telling_words) <= 1:
        return True
    return bool(telling_words) and telling_words <= _PLEASANTRIES


def subject_words(question: str) -> set[str]:
    return content_words(question) - _POINTING - _PLEASANTRIES


def leans_on_context(question: str) -> bool:
    subject = subject_words(question)
    if not subject or len(words(question)) <= SHORT_QUESTION_WORDS:
        return True
    return len(subject) <= FEW_SUBJECT_WORDS and bool(_REFERS_BACK.search(question))
