"""What to search for, when a question makes no sense without the one before."""

import re
from dataclasses import replace
from datetime import date

from notes_app.assistant.small_talk import is_pleasantry, subject_words
from notes_app.core.words import words
from notes_app.search.questions.understanding import Understood, understand

_GOES_ON = re.compile(r"\W*(and|but|also|so|then|what about|how about|und|et|y|а|и)\b", re.IGNORECASE)
_REFERS_BACK = re.compile(r"\b(it|its|that|this|these|those|they|them|he|she|his|her|one|there)\b", re.IGNORECASE)
SHORT_QUESTION_WORDS = 4
FEW_SUBJECT_WORDS = 3


def queries_for(question: str, topic: str) -> list[Understood]:
    """The first is the topic from now on. There is none for "make it shorter" with nothing before it."""
    today = date.today()
    asked = understand(question, today)
    # "Thanks, that is all for today" asks for no day.
    if asked.subject and not asked.is_question and is_pleasantry(asked.subject) and is_pleasantry(question.split()[0]):
        return []
    if asked.period and topic and not asked.subject and _only_changes_the_period(asked):
        before = understand(topic, today)
        about = before.text.replace(before.period_words, "") if before.period_words else before.text
        if (moved := understand(f"{about.rstrip('?？ ')} {asked.period_words}", today)).period:
            return [replace(moved, period=asked.period)]
    if asked.period or asked.tasks or asked.about_the_user:
        return [asked]
    has_subject = bool(subject_words(question))
    if not topic or not _leans_on_context(question):
        return [asked] if has_subject else []
    together = understand(f"{topic} {question}", today)
    # A short question may also change the subject, so its own words get their turn.
    return [together, asked] if has_subject else [together]


def _only_changes_the_period(asked: Understood) -> bool:
    """As "and in March?" does."""
    rest = asked.text.replace(asked.period_words, "")
    return not words(rest) or (bool(_GOES_ON.match(rest)) and len(words(rest)) <= FEW_SUBJECT_WORDS)


def _leans_on_context(question: str) -> bool:
    subject = subject_words(question)
    if not subject or len(words(question)) <= SHORT_QUESTION_WORDS:
        return True
    return len(subject) <= FEW_SUBJECT_WORDS and bool(_GOES_ON.match(question) or _REFERS_BACK.search(question))
