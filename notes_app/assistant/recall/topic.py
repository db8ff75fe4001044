"""What to search for, when a question leans on the one before it."""

import re
from dataclasses import replace
from datetime import date

from notes_app.assistant.small_talk import is_pleasantry, subject_words
from notes_app.core.period import Period, around, shifted, week_from
from notes_app.core.words import words
from notes_app.search.questions.understanding import Understood, understand

_GOES_ON = re.compile(r"\W*(and|but|also|so|then|what about|how about|und|et|y|а|и)\b", re.IGNORECASE)
_REFERS_BACK = re.compile(r"\b(it|its|that|this|these|those|they|them|he|she|his|her|one|there)\b", re.IGNORECASE)
SHORT_QUESTION_WORDS = 4
FEW_SUBJECT_WORDS = 3


def queries_for(question: str, topic: str) -> list[Understood]:
    """Returns what to search for. The first query becomes the topic. "Make it shorter" gives no query."""
    today = date.today()
    asked = understand(question, today)
    # "Thanks, that is all for today" asks for no day.
    if asked.subject and not asked.is_question and is_pleasantry(asked.subject) and is_pleasantry(question.split()[0]):
        return []
    if topic and not asked.subject and (moved := _at_another_time(understand(topic, today), asked, today)):
        return [moved]
    if asked.period or asked.tasks or asked.about_the_user:
        return [asked]
    if not subject_words(question):
        return []
    if not topic or not _leans_on_context(question):
        return [asked]
    # A short question may also change the subject, so its own words are searched as well.
    return [understand(f"{topic} {question}", today), asked]


def _at_another_time(before: Understood, asked: Understood, today: date) -> Understood | None:
    """Moves the previous question to the time that "and in March?" or "and the week before?" names."""
    period: Period | None = None
    if asked.step and before.period and date.min < before.period.first <= before.period.last < date.max:
        unit, steps = asked.step
        period = around(shifted(before.period.first if steps < 0 else before.period.last, unit, steps), unit)
        if unit == "week" and before.period == week_from(before.period.first):
            # The user's week may start on another day than the ISO week.
            period = week_from(shifted(before.period.first, unit, steps))
    elif asked.period and _only_changes_the_period(asked):
        period = understand(asked.text, today, near=before.period).period
    if period is None:
        return None
    about = before.text.replace(before.period_words, "") if before.period_words else before.text
    # Written out, the days mean the same to the next question, in any language.
    is_closed = date.min < period.first <= period.last < date.max
    written_out = " & ".join(f"{part.first} – {part.last}" for part in period.parts or [period])
    days = written_out if is_closed else asked.period_words
    moved = understand(f"{about.rstrip('?？ ')} {days}", today)
    period_words = asked.period_words or asked.text.strip("?？ ")
    return replace(moved, period=period, period_words=period_words, is_relative=True) if moved.period else None


def _only_changes_the_period(asked: Understood) -> bool:
    rest = asked.text.replace(asked.period_words, "")
    return not words(rest) or (bool(_GOES_ON.match(rest)) and len(words(rest)) <= FEW_SUBJECT_WORDS)


def _leans_on_context(question: str) -> bool:
    if len(words(question)) <= SHORT_QUESTION_WORDS:
        return True
    is_vague = len(subject_words(question)) <= FEW_SUBJECT_WORDS
    return is_vague and bool(_GOES_ON.match(question) or _REFERS_BACK.search(question))
