"""The one period that a question is about: a date that it names, a range between two, or all since or before one."""

from dataclasses import dataclass
from datetime import date, timedelta

from notes_app.search.questions.dates_named import Named, Viewpoint, dates_named
from notes_app.search.questions.lexicon import UNSPACED_LANGUAGES
from notes_app.search.questions.period import Period
from notes_app.search.questions.translation import UNKNOWN, Translation, Word

_PREPOSITIONS = ("in", "of", "from", "between", "since", "before", "ago", "after", "until")
_POSTPOSITIONS = ("onward", "ago", "later", "up-to-then")
_CONNECTORS = ("to", "and", "until", "onward")
# Unless the question looks back, a day that is only so far ahead is this year's.
_SOON = timedelta(days=31)


@dataclass(frozen=True)
class PeriodNamed:
    period: Period
    # The part of the question that names it.
    start: int
    end: int
    # It is a month or a year alone, and may be an ordinary word after all.
    is_doubtful: bool
    is_relative: bool


@dataclass(frozen=True)
class _Placed:
    """A date among a question's meanings. `end` is not included."""

    named: Named
    start: int
    end: int


def period_in(translation: Translation, today: date) -> PeriodNamed | None:
    """Several dates give the period that covers them all."""
    # One word may have several meanings, as 上周三 has.
    words = [Word(word.start, word.end, meaning) for word in translation.words for meaning in word.meaning.split()]
    meanings = [word.meaning for word in words]
    dates = _dates_meant(meanings, is_unspaced=translation.language in UNSPACED_LANGUAGES)
    if not dates:
        return None
    before = _meaning_at(meanings, dates[0].start - 1)
    after = _meaning_at(meanings, dates[-1].end)
    try:
        period = _covering([each.named for each in dates], _viewpoint(meanings, today, dates[0].named))
        if len(dates) == 1 and not dates[0].named.is_range:
            period = _opened(period, before, after, today)
    except (ValueError, OverflowError):
        return None
    first = dates[0].start - 1 if before in _PREPOSITIONS else dates[0].start
    last = dates[-1].end if after in _POSTPOSITIONS else dates[-1].end - 1
    return PeriodNamed(
        period,
        words[first].start,
        words[last].end,
        is_doubtful=all(each.named.is_bare for each in dates),
        is_relative=all(each.named.is_relative for each in dates),
    )


def _meaning_at(meanings: list[str], at: int) -> str:
    return meanings[at] if 0 <= at < len(meanings) else ""


def _dates_meant(meanings: list[str], *, is_unspaced: bool) -> list[_Placed]:
    line = f" {' '.join(meanings)} "
    dates: list[_Placed] = []
    for named in dates_named(line):
        start = line.count(" ", 0, named.found.start()) - 1
        placed = _Placed(named, start, start + len(named.found[0].split()))
        before = _meaning_at(meanings, start - 1)
        if before == "every":
            continue
        goes_on = bool(dates) and dates[-1].end == start - 1 and before in _CONNECTORS
        is_marked = is_unspaced and not named.found[0].isdecimal()
        # "Of 1984" is a book more often than a year.
        is_introduced = before in _PREPOSITIONS and not (before == "of" and named.states_year)
        is_all_that_is_asked = UNKNOWN not in meanings and len(meanings) > 1
        if not named.is_bare or goes_on or is_marked or is_introduced or is_all_that_is_asked:
            dates.append(placed)
    return dates


def _viewpoint(meanings: list[str], today: date, named: Named) -> Viewpoint:
    looks_back = "did" in meanings
    if not looks_back and ("will" in meanings or "due" in meanings):
        return Viewpoint(today, today, ahead=True)
    names_a_day_and_month = {"day", "month"} <= named.found.groupdict().keys()
    return Viewpoint(today, today + _SOON if names_a_day_and_month and not looks_back else today)


def _covering(dates: list[Named], viewpoint: Viewpoint) -> Period:
    """In "from March to May" both are of one year, which either of them may state."""
    first, *others = dates
    today = viewpoint.today
    if others and others[-1].states_year:
        viewpoint = Viewpoint(today, others[-1].period(viewpoint).last)
    opening = first.period(viewpoint)
    periods = [opening, *(other.period(Viewpoint(today, opening.first, ahead=True)) for other in others)]
    return Period(min(period.first for period in periods), max(period.last for period in periods))


def _opened(period: Period, before: str, after: str, today: date) -> Period:
    if before == "since" or after == "onward":
        return Period(period.first, max(today, period.last))
    if before == "after" or after == "later":
        return Period(period.last + timedelta(1), date.max)
    if before in ("before", "ago") or after == "ago":
        return Period(date.min, period.first - timedelta(1))
    if before == "until" or after == "up-to-then":
        return Period(date.min, period.last)
    return period
