"""What a question asks for, as far as its words show: a period, the latest of something, tasks, or edits."""

import unicodedata
from dataclasses import dataclass, replace
from datetime import date, timedelta
from itertools import pairwise
from typing import Literal

from notes_app.core.errors import NotesError
from notes_app.core.period import Period
from notes_app.core.words import holds_question
from notes_app.search.questions.periods import HALVES, PeriodNamed, period_in
from notes_app.search.questions.translation import (
    NO_SUBJECT,
    UNKNOWN,
    UNSPACED_LANGUAGES,
    Translation,
    Word,
    translations,
)

End = Literal["latest", "earliest"]
# A longer question is a pasted text, whose dates are not what is asked about.
MAX_QUESTION_CHARS = 400
RECENTLY = timedelta(days=14)
# "Which is tried first" and "how long does it last" ask for no end.
_BEFORE_A_BARE_END = ("i", "we", "my", "our", "the", "very", "s")
_STEPS = {"before": -1, "ago": -1, "last": -1, "after": 1, "later": 1, "next": 1}
_ENDS: dict[str, End] = {"latest": "latest", "last": "latest", "recently": "latest", "earliest": "earliest"}


@dataclass(frozen=True)
class Understood:
    text: str
    # The words that say what the question is about. They are empty for "what did I do last week".
    subject: str
    period: Period | None = None
    # The period as the question words it.
    period_words: str = ""
    # The period is a month or a year alone, which may be an ordinary word after all.
    is_doubtful: bool = False
    # The period is counted from today, so no note would hold its words.
    is_relative: bool = False
    # For "the week before": a unit, and how many of it from the period talked of so far.
    step: tuple[str, int] | None = None
    end: End | None = None
    # The period is when files were modified, and not what notes are dated.
    about_edits: bool = False
    about_conversations: bool = False
    about_the_user: bool = False
    # Which tasks the question asks for, if any.
    tasks: Literal["open", "due", "overdue", "done"] | None = None
    is_question: bool = False

    def without_period(self) -> "Understood":
        subject = f"{self.subject} {self.period_words}".strip()
        return replace(self, subject=subject, period=None, period_words="", about_edits=False)


def understand(text: str, today: date, *, near: Period | None = None) -> Understood:
    """`near` is the period talked of so far, in which "Thursday" or "the 13th" is looked for."""
    if len(text) > MAX_QUESTION_CHARS:
        return Understood(text, subject=text, is_question=holds_question(text))
    candidates = [
        _understood(translation, today, near) for translation in translations(unicodedata.normalize("NFC", text))
    ]
    # Among equally likely languages, the first that finds a period or tasks wins.
    return next((each for each in candidates if each.period or each.tasks), candidates[0])


def period_named(text: str, today: date) -> Period:
    """Parses a text that is meant as a period and nothing else."""
    for attempt in (text, f"in {text}"):
        understood = understand(attempt, today)
        if understood.period and not understood.subject:
            return understood.period
    raise NotesError(f"“{text}” was not understood as a period. Try “last week”, “March 2026” or “since 2026-03-01”.")


def _understood(translation: Translation, today: date, near: Period | None) -> Understood:
    named = period_in(translation, today, near)
    # Words of the subject may stand between two dates, and so inside the period's span.
    others = [word for word in translation.words if not _is_within(word, named) or word.meaning == UNKNOWN]
    meanings = [meaning for word in others for meaning in word.meaning.split()]
    subject = _subject(translation, others)
    understood = Understood(
        translation.text,
        subject,
        end=_end_asked_for(translation, others) if subject else None,
        step=None if named else _step_in(meanings),
        about_conversations="talked" in meanings,
        about_the_user="myself" in meanings and not subject,
        tasks=_tasks_asked_for(meanings, subject),
        is_question=holds_question(translation.text) or _opens_with_a_question_word(translation),
    )
    if named:
        understood = replace(
            understood,
            period=named.period,
            period_words=translation.text[named.start : named.end],
            is_doubtful=named.is_doubtful,
            is_relative=named.is_relative,
        )
    elif not subject and (recently := next((word for word in others if word.meaning == "recently"), None)):
        period = Period(today - RECENTLY, today)
        understood = replace(understood, period=period, period_words=translation.written(recently), is_relative=True)
    about_edits = "edited" in meanings or ("changed" in meanings and not subject)
    return replace(understood, about_edits=about_edits and understood.period is not None)


def _is_within(word: Word, named: PeriodNamed | None) -> bool:
    return named is not None and named.start <= word.start < named.end


def _subject(translation: Translation, words: list[Word]) -> str:
    """A number that is in no date belongs to the subject, and so does "H1" or "the first half"."""
    telling = [word for word in words if word.meaning in (UNKNOWN, *HALVES) or translation.written(word)[0].isdigit()]
    if not telling or translation.language not in UNSPACED_LANGUAGES:
        return " ".join(translation.written(word) for word in telling)
    # Without spaces, what looks like a stop word may be part of a longer word, so those beside the subject stay.
    edges = {edge for word in telling for edge in (word.start, word.end)}
    kept = [
        word for word in words if word in telling or (word.meaning == NO_SUBJECT and {word.start, word.end} & edges)
    ]
    ends = {word.end for word in kept}
    return "".join(("" if word.start in ends else " ") + translation.written(word) for word in kept).strip()


def _step_in(meanings: list[str]) -> tuple[str, int] | None:
    for first, second in pairwise(meaning for meaning in meanings if meaning != "of"):
        for unit, direction in ((first, second), (second, first)):
            if unit in ("day", "week", "month", "year") and direction in _STEPS:
                return unit, _STEPS[direction]
    return None


def _end_asked_for(translation: Translation, words: list[Word]) -> End | None:
    asks_when = any(translation.written(word).lower() == "when" for word in words)
    for before, word in zip([None, *words], words, strict=False):
        is_bare = translation.written(word).lower() in ("first", "last")
        is_about_time = before is None or asks_when or translation.written(before).lower() in _BEFORE_A_BARE_END
        if word.meaning in _ENDS and (is_about_time or not is_bare):
            return _ENDS[word.meaning]
    return None


def _tasks_asked_for(meanings: list[str], subject: str) -> Literal["open", "due", "overdue", "done"] | None:
    """The word "task" alone is not enough: "How do I define a rake task?" asks for no tasks."""
    names_tasks = "tasks" in meanings
    if "overdue" in meanings and (names_tasks or not subject):
        return "overdue"
    if "due" in meanings and (names_tasks or not subject):
        return "due"
    if names_tasks and "open" in meanings:
        return "open"
    if names_tasks and "finished" in meanings:
        return "done"
    return "open" if names_tasks and not subject else None


def _opens_with_a_question_word(translation: Translation) -> bool:
    meanings = [word.meaning for word in translation.words]
    if translation.language in UNSPACED_LANGUAGES:
        return "?" in meanings
    return meanings[:1] in (["?"], ["did"])
