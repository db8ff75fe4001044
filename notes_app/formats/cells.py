"""Types a table's column from what its cells show: numbers, dates or text. Whatever is doubtful gets a warning."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date
from statistics import median
from typing import NamedTuple

from notes_app.core.text import counted
from notes_app.formats.dates import Order, find_day, is_whole_date, month_named, order_in, whole_month
from notes_app.formats.note import MERGED, ColumnType

Value = float | str | None

# Markup around a cell's text, and what stands for a formula's text in a CSV file.
_STRUCK = re.compile(r"~~[^~]*~~")
_WIKILINK = re.compile(r"\[\[(?:[^\[\]|]{1,300}\|)?([^\[\]]{1,300})\]\]")
_WRAPPED = re.compile(r"""(\*\*|__|==|[*_`])(?P<marked>.+)\1|="(?P<quoted>.*)"|'(?P<figure>[-+]?[\d.,]+)""")
_MARKUP_SIGNS = re.compile(r"[*_`=~'\[]")
_FULL_WIDTH = str.maketrans("０１２３４５６７８９．，－＋％（）", "0123456789.,-+%()")
_NO_VALUE = frozenset(("", "-", "–", "—", "−", "--"))
# A reader puts the true value after a rounded one.
_TRUE_VALUE = re.compile(r"(?P<shown>.*?) ?\(=(?P<value>[^()]+)\)")

# In Japanese and Korean code pages, the sign of the yen or won has the backslash's code.
_CURRENCY_SIGNS = re.escape("$€£¥₹₽₩₺₪₫฿₴₦₱￥\\")
_CURRENCY_CODES = (
    "AED ARS AUD BGN BRL CAD CHF CLP CNY COP CZK DKK EGP EUR GBP HKD HUF IDR ILS INR ISK JPY KES KRW MXN MYR NGN NOK "
    "NZD PEN PHP PKR PLN RMB RON RUB SAR SEK SGD THB TRY TWD UAH USD VND ZAR"
)
CURRENCY = re.compile(
    rf"[A-Z]{{0,2}}[{_CURRENCY_SIGNS}]|{_CURRENCY_CODES.replace(' ', '|')}|R[sMp]?\.?|S?[Ff]r\.?|[Kk]r\.?|Kč|zł|Ft"
)
# The decimal mark of those who write these signs.
_CURRENCY_MARKS = {"$": ".", "£": ".", "¥": ".", "₹": ".", "R$": ","}
_SAME_UNIT = {"EUR": "€", "euro": "€", "euros": "€", "Euro": "€", "GBP": "£", "USD": "$", "US$": "$", "lbs": "lb"}
# A figure with its sign, currency and unit. Markdown may escape the dollar sign with a backslash.
_NUMBER = re.compile(
    rf"""[~≈]?\s?(?P<open>\()?\s?(?P<sign>[-+−–])?\s?(?:\\(?=\$))?(?P<before>{CURRENCY.pattern})?\s?(?P<inner>[-+−–(])?\s?
    (?P<figure>\d(?:[\d.,'’\s]{{0,30}}\d)?|[.,]\d+)(?P<power>[eE][-+]?\d\d?)?(?:[.,][-–]{{1,2}}|\.(?![^\W\d]))?
    (?P<minus>[-−])?\s?\)?\s?(?P<after>[^\s\d().,:;?+−–-][^\d(),:;?]{{0,14}}?)?\s?\)?""",
    re.VERBOSE,
)
_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,14})(?:\.\d+)?")
# Most amounts are written so, and need none of the slower steps.
_CENTS = re.compile(r"-?(?:\d{1,13}|[1-9]\d{0,2}([.,])\d{3}(?:\1\d{3}){0,3})(?!\1)[.,]\d\d")
_LETTERED = re.compile(r"\d{1,4}[A-Fa-f]?")
_REMARK = re.compile(r" ?\([^()]{1,60}\)$")
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:_\d{3})+|[1-9]\d?(?:_\d\d)+_\d{3}")
_SPACES = re.compile(r"['’\s]")
_TWO_WAYS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
# Beside whole hundreds, so many figures with three digits after the mark, and none with more or fewer, are thousands.
_MANY_FIGURES = 5
_MULTIPLES = {"k": 1e3, "m": 1e6, "mn": 1e6, "million": 1e6, "b": 1e9, "bn": 1e9, "billion": 1e9}
# These follow a number that is a place in a row, a time of day or a part of an address.
_NO_UNITS = frozenset(("st", "nd", "rd", "th", "am", "pm", "a.m.", "p.m.", "uhr"))
# With more units than this, the words after the numbers are no units, as in a column of addresses.
_MOST_UNITS = 6

_COLONS = re.compile(r"(?P<sign>-)?(?P<first>\d{1,5}):(?P<second>[0-5]\d)(?::(?P<third>[0-5]\d))?(?P<part>\.\d+)?")
_IN_WORDS = re.compile(
    r"(?:(?P<h>\d+(?:[.,]\d+)?) ?(?:h|hrs?|hours?|std)\.? ?)?(?:(?P<m>\d+) ?(?:m|mins?|minutes?|(?<=\d\d)$)\.? ?)?"
    r"(?:(?P<s>\d+) ?(?:s|secs?|seconds?))?",
    re.IGNORECASE,
)
_CLOCK_NAME = re.compile(
    r"\b(?:time|start|begin|end|from|to|in|out|at|bed|wake|zeit|von|bis|heure|hora)\b|clock|uhr|bedtime|arriv|depart",
    re.IGNORECASE,
)
_DURATION_NAME = re.compile(r"dur|dauer|spent|taken|total|elapsed|hours|moving|work|sleep|lap|finish", re.IGNORECASE)
_HOURS_NAME = re.compile(r"hour|\bh\b|\bhrs?\b|h:mm|std|stunden|heures|horas|work|arbeit|sleep|slept", re.IGNORECASE)
# Under these names, times to the second that are mostly so few hours are a stopwatch's, and not a clock's.
_STOPWATCH_NAMES = ("time", "zeit")
_STOPWATCH_HOURS = 4
_MINUTES_NAME = re.compile(r"\bmin|mm:ss|pace|lap|split|length", re.IGNORECASE)

_TIME = re.compile(
    r"(?:T|,? (?:at )?)(?P<hour>\d\d?):(?P<rest>\d\d(?::\d\d)?)(?:\.\d+)? ?(?P<half>[AaPp][Mm])?"
    r"(?: ?(?:Z|UTC|GMT|[A-Z]{1,3}T|[-+]\d\d:?(?:\d\d)?))?$"
)
_WEEKDAY = re.compile(r"^[^\W\d_]{2,10}\.?,? (?=.*\d{4})| [^\W\d_]{2,3}$|(?<=日) ?[(（]?[^\W\d_]{1,3}[)）]?$")
_SHORT_YEAR = re.compile(r"(\d\d?/\d\d?/|\d\d\.\d\d\.|\d\d?-\d\d-|\d\d?[- ][^\W\d_]{3,9}[- ])(\d\d)")
_DAY_AND_MONTH = re.compile(r"\d\d?\.\d\d?\.")
_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_DATE_NAME = re.compile(r"dat[eu]|day|fecha|дата|日", re.IGNORECASE)
_PLAINLY_DATE = ("date", "datum", "fecha", "дата", "日期", "日付")
# Two digits stand for a year at most this far ahead.
_YEARS_AHEAD = 15
_EXAMPLE_CHARS = 30


class Number(NamedTuple):
    """A cell that shows a number, before it is known which mark its column puts before the decimals."""

    figure: str
    # The sign, times any power of ten.
    factor: float
    unit: str

    @property
    def decimal_mark(self) -> str:
        """The mark that this figure proves its writer to use, or ""."""
        last = max(self.figure.rfind("."), self.figure.rfind(","))
        if last < 0 or _TWO_WAYS.fullmatch(self.figure):
            return ""
        mark = self.figure[last]
        return mark if self.figure.count(mark) == 1 else ".,".replace(mark, "")

    def value(self, decimal_mark: str) -> float | None:
        """None if the thousands are not marked off as a number's are, as in a telephone number or a version."""
        whole, _, decimals = self.figure.partition(self.decimal_mark or decimal_mark)
        whole = _SPACES.sub("_", whole).replace(",", "_").replace(".", "_")
        if ("_" in whole and not _GROUPED.fullmatch(whole)) or not f"0{decimals}".isdecimal():
            return None
        return float(f"{float(f'{whole or 0}.{decimals}') * self.factor:.15g}")


@dataclass
class Typed:
    type: ColumnType
    values: list[Value]
    unit: str = ""
    # Each is a sentence without the column's name.
    warnings: list[str] = field(default_factory=list)
    # Further columns, for what the values leave out, by the endings of their names.
    beside: dict[str, "Typed"] = field(default_factory=dict)


@dataclass(frozen=True)
class Spelling:
    """What a table's other cells show of how its writer spells numbers and dates."""

    decimal_mark: str = ""
    order: Order = "unknown"


def cell_text(shown: str) -> str:
    """Without the markup around it. A link stands for its text, and what is struck through gives way to the rest."""
    text = shown.strip()
    if not _MARKUP_SIGNS.search(text):
        return text
    text = _WIKILINK.sub(r"\1", _STRUCK.sub("", text).strip() or text)
    wrapped = _WRAPPED.fullmatch(text)
    return (wrapped["marked"] or wrapped["quoted"] or wrapped["figure"] or "").strip() if wrapped else text


def parse_number(text: str) -> Number | None:
    text = text if text.isascii() else text.translate(_FULL_WIDTH)
    found = _NUMBER.fullmatch(text)
    if found is None or text.count("(") != text.count(")") or _DAY_AND_MONTH.fullmatch(text):
        return None
    factor = -1.0 if "(" in text or {found["sign"], found["inner"], found["minus"]} - {None, "+"} else 1.0
    factor *= float(f"1{found['power'] or ''}")
    words = (found["after"] or "").split()
    if words and words[-1].upper().strip(".") in ("CR", "DR"):
        factor *= -1 if words.pop().upper().startswith("D") else 1
    is_money = found["before"] or any(map(CURRENCY.fullmatch, words))
    if words and words[0].lower() in _MULTIPLES and is_money:
        factor *= _MULTIPLES[words.pop(0).lower()]
    if len(words) > 1 or (words and (words[0].lower() in _NO_UNITS or month_named(words[0].rstrip(".")))):
        return None
    unit = " ".join(_SAME_UNIT.get(each, each) for each in (found["before"], *words) if each)
    return Number(found["figure"], factor, " ".join(dict.fromkeys(unit.split())))


def split_time(text: str) -> tuple[str, str]:
    """Returns a date's text in a form that `find_day` knows, and its time as HH:MM or HH:MM:SS, if it has one."""
    text = text.removesuffix(MERGED).strip("<>[]")
    time = ""
    if found := _TIME.search(text):
        hour = int(found["hour"])
        if found["half"]:
            hour = hour % 12 + 12 * (found["half"].lower() == "pm")
        text, time = text[: found.start()], f"{hour:02}:{found['rest']}"
    if short := _SHORT_YEAR.fullmatch(text):
        year = 2000 + int(short[2])
        text = f"{short[1]}{year if year <= date.today().year + _YEARS_AHEAD else year - 100}"
    return text if is_whole_date(text) or whole_month(text) else _WEEKDAY.sub("", text), time


def kind_of(text: str) -> ColumnType | None:
    """What one cell looks like by itself. None if it is empty."""
    if text in _NO_VALUE:
        return None
    if len(text) > 45 or not any(map(str.isdigit, text)):
        return "text"
    if not _PLAIN_NUMBER.fullmatch(text) and (is_whole_date(day := split_time(text)[0]) or whole_month(day)):
        return "date"
    text = _shown_part(text.removesuffix(MERGED))
    return "number" if parse_number(text) or _COLONS.fullmatch(text) or _IN_WORDS.fullmatch(text) else "text"


def spelling_of(texts: Iterable[str], usual_mark: str = "") -> Spelling:
    """`usual_mark` holds if no number tells, as a decimal comma does in a file with semicolons."""
    kinds = {text: kind_of(text) for text in set(texts)}
    marks = _proven_marks([number for text in kinds if kinds[text] == "number" and (number := parse_number(text))])
    dates = (split_time(text)[0] for text, kind in kinds.items() if kind == "date")
    return Spelling(marks.pop() if len(marks) == 1 else "" if marks else usual_mark, order_in(" ".join(dates)))


def _proven_marks(numbers: Iterable[Number]) -> set[str]:
    marks = {""}
    for number in numbers:
        if number.decimal_mark not in marks and number.value(".") is not None:
            marks.add(number.decimal_mark)
    return marks - {""}


def typed_column(name: str, texts: Sequence[str], spelling: Spelling, exact: Sequence[float | None] = ()) -> Typed:
    """`exact` has the values behind a workbook's cells. A column takes a type if at least half of its cells have it."""
    counts = Counter(text for text in texts if text not in _NO_VALUE)
    step = len(counts) // 200 + 1
    kinds: Counter[ColumnType | None] = Counter()
    for text in list(counts)[::step]:
        kinds[kind_of(text)] += counts[text]
    is_compact = all(len(text) == 8 and find_day(text) for text in counts) and (
        len(counts) > 3 or _DATE_NAME.search(name)
    )
    typed = None
    if counts and (is_compact or kinds["date"] * 2 >= kinds.total()):
        typed = _dates(texts, counts, spelling.order)
    elif kinds["number"] * 2 >= kinds.total() > 0 or any(value is not None for value in exact):
        typed = _numbers(name, texts, counts, spelling.decimal_mark, exact)
    if typed and any(value is not None for value in typed.values):
        return typed
    warnings = typed.warnings if typed else []
    if kinds.total() > kinds["number"] * 2 >= kinds.total() / 2 and kinds["number"] > 1:
        warnings.append("some cells are numbers but most are not, so the column is left as text")
    dateless = [text for text in counts if any(map(str.isdigit, text))] if name.lower() in _PLAINLY_DATE else []
    if dateless and not warnings:
        warnings.append(
            f"{_some(dateless, counts, 'cell')} could not be read as a date with a year, and will match no period"
        )
    return Typed("text", [text.removesuffix(MERGED) or None for text in texts], warnings=warnings)


def _dates(texts: Sequence[str], counts: Counter[str], usual_order: Order) -> Typed:
    parts = {text: (text, "") if _ISO_DAY.fullmatch(text) else split_time(text) for text in counts}
    written = {day for day, _ in parts.values()}
    order = order_in(" ".join(written))
    if all(order_in(day) == "unknown" for day in written if not _ISO_DAY.fullmatch(day)):
        order = usual_order
    days = {day: _day(day, order) for day in written}
    two_ways = [text for text, (day, _) in parts.items() if not days[day] and find_day(day, "day first")]
    warnings = []
    if two_ways:
        warnings.append(f"{_some(two_ways, counts, 'date')} could have the day or the month first")
        if len(two_ways) * 2 >= len(counts):
            return Typed("text", [], warnings=[f"{warnings[0]}, so the column is left as text"])
        warnings[0] += ", and will match no period"
    if unread := [text for text, (day, _) in parts.items() if not days[day] and not find_day(day, "day first")]:
        warnings.append(f"{_some(unread, counts, 'cell')} could not be read as a date, and will match no period")
    if empty := len(texts) - counts.total():
        warnings.append(f"{counted(empty, 'row')} with no date will match no period")
    is_monthly = all(len(day) < len("YYYY-MM-DD") for day in days.values())
    by_text = {text: f"{days[day]}-01"[:10] for text, (day, _) in parts.items() if days[day]}
    typed = Typed("date", list(map(by_text.get, texts)), "month" if is_monthly else "", warnings)
    # With the time in it, the last day of a period would compare as later than the period's end.
    if times := {text: time for text, (_, time) in parts.items() if time}:
        typed.beside["time"] = Typed("text", list(map(times.get, texts)))
    return typed


def _day(text: str, order: Order) -> str:
    if _ISO_DAY.fullmatch(text):
        try:
            return date.fromisoformat(text).isoformat()
        except ValueError:
            return ""
    return find_day(text, order) if is_whole_date(text) else whole_month(text)


def _numbers(
    name: str, texts: Sequence[str], counts: Counter[str], usual_mark: str, exact: Sequence[float | None]
) -> Typed | None:
    # A merged amount counts once, in its first row.
    counts = Counter({text: count for text, count in counts.items() if not text.endswith(MERGED)})
    if any(_is_a_code(text) for text in counts) or _are_lettered(counts):
        return None
    known = {text for text, value in zip(texts, exact, strict=False) if value is not None and ":" not in text}
    warnings: list[str] = []
    read = _durations(name, counts, warnings)
    if read is None:
        read = _amounts(counts, usual_mark, known, warnings)
    values: list[Value] = [read[text][0] if text in read else None for text in texts]
    for at, value in enumerate(exact):
        if value is not None and texts[at] in known:
            values[at] = float(f"{value * 100:.15g}") if _shows_percent(texts[at], value) else value
    unread = [text for text in counts if text not in read and text not in known]
    units: Counter[str] = Counter()
    for text, (_, unit) in read.items():
        units[unit] += counts[text]
    # "1 hour" and "2 hours" have one unit, but "1 m" and "2 ms" do not.
    for singular in [unit for unit in units if len(unit) > 1 and f"{unit}s" in units]:
        units[f"{singular}s"] += units.pop(singular)
    is_money = all(CURRENCY.fullmatch(unit) for unit in units if unit)
    if sum(counts[text] for text in unread) * 2 > counts.total() or (len(units) > _MOST_UNITS and not is_money):
        return None
    if unread:
        warnings.append(
            f"{_some(unread, counts, 'cell', most=3)} could not be read as a number, and will count as empty"
        )
    if name.lower() in _PLAINLY_DATE and read and all(20_000 < value < 70_000 for value, _ in read.values()):
        warnings.append("the dates are a spreadsheet's day numbers, and will match no period")
    # A bare number among kilograms is in kilograms. Beside "5k" or "5%", it may be anything.
    if not any(unit == "%" or unit.lower() in _MULTIPLES for unit in units):
        units.pop("", None)
    typed = Typed("number", values, next(iter(units), ""), warnings)
    if len(units) > 1:
        mixed = ", ".join(f"{count:,} in {unit}" if unit else f"{count:,} bare" for unit, count in units.most_common())
        warnings.append(f"{'currencies' if is_money else 'units'} are mixed ({mixed}), and none is converted")
        typed.unit = ""
        typed.beside["unit"] = Typed("text", [read[text][1] or None if text in read else None for text in texts])
    return typed


def _is_a_code(text: str) -> bool:
    """A postcode would lose its leading zero as a number, and an account number its last digits."""
    return text.isdecimal() and (len(text) > 15 or (len(text) > 2 and text[0] == "0"))


def _are_lettered(texts: Collection[str]) -> bool:
    """The letters of flats, seats and classes such as 1A, 1B and 2 are no units."""
    if not all(map(_LETTERED.fullmatch, texts)):
        return False
    return len({text[-1].isalpha() and text[-1].lower() for text in texts}) > 1


def _shown_part(text: str) -> str:
    found = _TRUE_VALUE.fullmatch(text) if text.endswith(")") else None
    return (found["value"] if ":" in found["value"] else found["shown"] or found["value"]) if found else text


def _shows_percent(text: str, value: float) -> bool:
    """In a workbook's format, a percent sign may also be mere text after the number. 0.2% may show as 0%."""
    number = parse_number(_shown_part(text)) if "%" in text else None
    shown = number.value(".") if number else None
    return shown is not None and abs(shown - value * 100) <= max(abs(shown - value), 0.5)


def _amounts(
    counts: Counter[str], usual_mark: str, known: set[str], warnings: list[str]
) -> dict[str, tuple[float, str]]:
    """Returns the value and the unit of each text that is a number."""
    read = {text: (float(text), "") for text in counts if _PLAIN_NUMBER.fullmatch(text) and text[-4:-3] != "."}
    marks = {"." for text in read if "." in text}
    numbers = {}
    remarked = []
    for text in counts:
        if text in read:
            continue
        if _CENTS.fullmatch(text):
            read[text] = int(text.replace(",", "").replace(".", "")) / 100, ""
            marks.add(text[-3])
        elif number := parse_number(_shown_part(text)):
            numbers[text] = number
        elif number := parse_number(_REMARK.sub("", text)):
            numbers[text] = number
            remarked.append(text)
    if remarked:
        warnings.append(f"in {_some(remarked, counts, 'cell')}, only the number before the brackets counts")
    marks |= _proven_marks(numbers.values())
    two_ways = {text: number for text, number in numbers.items() if _TWO_WAYS.fullmatch(number.figure)}
    if marks:
        mark = marks.pop() if len(marks) == 1 else ""
        is_sure = bool(mark)
    else:
        figures = [*read, *(number.figure for number in numbers.values())]
        has_hundreds = any(figure.lstrip("-").isdecimal() and abs(int(figure)) >= 100 for figure in figures)
        mark, is_sure = _likely_mark(list(two_ways.values()), usual_mark, has_hundreds)
    for text, number in numbers.items():
        if (value := number.value(mark or ".")) is not None:
            read[text] = value, number.unit
    if not is_sure and (guessed := [text for text in two_ways if text not in known]):
        taken = f"{read[guessed[0]][0]:.15g}"
        warnings.append(f"{_some(guessed, counts, 'number')} could be read two ways; that one is taken as {taken}")
    return read


def _likely_mark(two_ways: list[Number], usual_mark: str, has_hundreds: bool) -> tuple[str, bool]:
    """Returns the decimal mark of a column in which no figure proves it, and whether it is beyond fair doubt."""
    used = {number.figure[-4] for number in two_ways}
    if len(used) != 1:
        return usual_mark, bool(usual_mark)
    other = ".,".replace(used.pop(), "")
    if all(CURRENCY.fullmatch(number.unit) for number in two_ways):
        # Money seldom has three decimals, and hardly ever such as end in two zeros or stand among hundreds.
        if has_hundreds or all(number.figure.endswith("00") for number in two_ways):
            return other, True
        mark = usual_mark or _CURRENCY_MARKS.get(two_ways[0].unit, "")
        return mark, mark == other
    mark = usual_mark or (other if has_hundreds and len(two_ways) >= _MANY_FIGURES else "")
    return mark, bool(mark)


def _durations(name: str, counts: Counter[str], warnings: list[str]) -> dict[str, tuple[float, str]] | None:
    """None if the column holds no durations, and nothing if it holds times of day."""
    colons = {text: found for text in counts if ":" in text and (found := _COLONS.fullmatch(_shown_part(text)))}
    in_words = {
        text: found for text in counts if text[-1].isalpha() or "h" in text if (found := _IN_WORDS.fullmatch(text))
    }
    words_used = {unit for found in in_words.values() for unit in "hms" if found[unit]}
    if not colons and len(words_used) < 2:
        return None
    firsts = [int(found["first"]) for found in colons.values()]
    has_seconds = {bool(found["third"]) for found in colons.values()}
    is_within_a_day = all(first < 24 for first in firsts)
    is_stopwatch = name.lower() in _STOPWATCH_NAMES and has_seconds == {True} and median(firsts) < _STOPWATCH_HOURS
    is_clock = _CLOCK_NAME.search(name) and not _DURATION_NAME.search(name) and not is_stopwatch
    if not in_words and is_within_a_day and is_clock:
        return {}
    # Beside 1:02:03, 58:12 is in minutes and seconds.
    starts_with_minutes = len(has_seconds) > 1 or bool(_MINUTES_NAME.search(name))
    two_ways = [text for text, found in colons.items() if not found["third"] and not found["part"]]
    if two_ways and not (starts_with_minutes or _HOURS_NAME.search(name)):
        starts_with_minutes = not is_within_a_day and max(firsts) < 100
        taken = "minutes and seconds" if starts_with_minutes else "hours and minutes"
        warnings.append(f"{_some(two_ways, counts, 'time')} could be read two ways, and will count as {taken}")
    seconds: dict[str, float] = {}
    for text, found in colons.items():
        fields = [int(each) for each in found.group("first", "second", "third") if each]
        if len(fields) == 2:
            fields = [0, *fields] if starts_with_minutes or found["part"] else [*fields, 0]
        size = fields[0] * 3600 + fields[1] * 60 + fields[2] + float(found["part"] or 0)
        seconds[text] = -size if found["sign"] else size
    for text, found in in_words.items():
        hours, minutes, rest = (float((found[unit] or "0").replace(",", ".")) for unit in "hms")
        seconds[text] = hours * 3600 + minutes * 60 + rest
    unit, size = ("minutes", 60) if starts_with_minutes else ("hours", 3600)
    return {text: (value / size, unit) for text, value in seconds.items()}


def _some(texts: Sequence[str], counts: Counter[str], noun: str, most: int = 1) -> str:
    """As in: 3 cells (such as “n/a”)"""
    count = sum(counts[text] for text in texts)
    examples = ", ".join(f"“{text[:_EXAMPLE_CHARS]}”" for text in texts[:most])
    return f"{counted(count, noun)} ({'such as ' * (count > len(texts[:most]))}{examples})"
