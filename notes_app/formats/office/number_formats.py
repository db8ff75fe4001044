"""A number as Excel's format code shows it, in a cell or a chart. Dates are always ISO, since 3/4/25 is ambiguous."""

import math
import re
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import lru_cache

from xlfmt import format_value

# This code stands for every format that calamine knows as a date.
CALAMINE_DATE = "y"
# Excel's built-in formats, which a workbook names by id alone. Currencies that depend on the locale are left out.
BUILT_IN_CODES = {
    1: "0",
    2: "0.00",
    3: "#,##0",
    4: "#,##0.00",
    9: "0%",
    10: "0.00%",
    11: "0.00E+00",
    12: "# ?/?",
    13: "# ??/??",
    18: "h:mm AM/PM",
    19: "h:mm:ss AM/PM",
    45: "mm:ss",
    46: "[h]:mm:ss",
    47: "mm:ss.0",
    48: "##0.0E+0",
    **dict.fromkeys((5, 6, 37, 38, 41, 42), "#,##0;(#,##0)"),
    **dict.fromkeys((7, 8, 39, 40, 43, 44), "#,##0.00;(#,##0.00)"),
    **dict.fromkeys((20, 32), "h:mm"),
    **dict.fromkeys((21, 33), "h:mm:ss"),
    **dict.fromkeys((14, 15, 16, 17, 22), CALAMINE_DATE),
    # The dates of China, Japan and Korea, which calamine takes for numbers.
    **dict.fromkeys((*range(27, 32), 34, 35, 36, *range(50, 59)), "yyyy-mm-dd"),
}
# Quoted and escaped text, padding, colours, conditions and locales.
_LITERALS = re.compile(r'"[^"]*"|[\\_*].|\[(?![hms]+\])[^\[\]]*\]|general|am/pm', re.IGNORECASE)
_LOCALE = re.compile(r"\[\$-[^\[\]]*\]")
# xlfmt drops a dot in a time, unless it is escaped or starts the fraction of a second.
_BARE_DOT = re.compile(rf"({_LITERALS.pattern})|\.(?!0)", re.IGNORECASE)
_FIGURE = re.compile(r"\d(?:[\d.,'’ ]*\d)?")
_NO_DIGIT = re.compile(r"\D+")
_SAMPLE = 1234567
_SAMPLE_SHOWN = re.compile(r"(?P<before>\D*)(?P<whole>1234567(?:00)?|1,234,567|123,456,700)(?P<places>\.0{1,9})?(\D*)")
# Excel keeps this many digits, and what lies beyond is the noise of binary fractions.
_DIGITS = 15
_LONGEST_CODE = 255
# In a time format, a larger number is taken for a date with a time, and not for a sum of hours.
_LONGEST_DURATION_DAYS = 1000


def plain_number(value: float) -> str:
    return f"{value:.{_DIGITS}g}"


@lru_cache(maxsize=1024)
def kind_of_format(code: str) -> str:
    """Returns "general", "date", "time" or "number"."""
    if code.lower() in ("", "general", "@") or len(code) > _LONGEST_CODE:
        return "general"
    letters = _LITERALS.sub("", code).lower()
    if "d" in letters or "y" in letters or "mmm" in letters:
        return "date"
    return "time" if "h" in letters or "s" in letters or "[m" in letters else "number"


@lru_cache(maxsize=4096)
def shown_number(value: float, code: str, is_1904: bool = False) -> str:
    """`is_1904` says from which year the workbook counts its days."""
    kind = kind_of_format(code)
    if kind == "general" or not abs(value) < 10**_DIGITS:
        return plain_number(value)
    if kind == "number":
        quick = _quick_format(code, value < 0)
        return (quick and quick(value)) or with_value(_formatted(value, code), value)
    return _shown_date(value, is_1904) if kind == "date" else _shown_time(value, code, is_1904)


def _shown_date(days: float, is_1904: bool) -> str:
    # Excel counts a 29 February 1900. It has no earlier dates, which other programs write as negative days.
    epoch = datetime(1904, 1, 1) if is_1904 else datetime(1899, 12, 31 if 1 <= days < 60 else 30)
    try:
        return str(epoch + timedelta(seconds=round(days * 86400))).removesuffix(" 00:00:00")
    except OverflowError:
        return plain_number(days)


def _shown_time(days: float, code: str, is_1904: bool) -> str:
    tokens = _LITERALS.sub("", code).lower()
    # A sheet cuts off the minutes or seconds that it does not show, where xlfmt would round them.
    seconds = round(abs(days) * 86400)
    hidden = seconds % (60 if "m" in tokens else 3600) if "s" not in tokens else 0
    code = _BARE_DOT.sub(lambda found: found[1] or "\\.", code)
    time = "-" * (days < 0) + _formatted((seconds - hidden) / 86400 if hidden else abs(days), code)
    # A clock starts again at 24 hours, and "mm:ss" at one.
    wraps = "[" not in tokens and abs(days) >= (1 if "h" in tokens else 1 / 24)
    in_full = "yyyy-mm-dd" if days > _LONGEST_DURATION_DAYS else "[h]:mm:ss"
    return f"{time} (={shown_number(days, in_full, is_1904)})" if wraps or hidden >= 60 else time


def with_value(shown: str, value: float) -> str:
    """Appends the value, as in "3 (=2.675)", if the format hides it or its sign, or rounds it noticeably."""
    found = _FIGURE.search(shown)
    if value == 0 or (found and _stands_for(shown, found[0], value)):
        return shown
    return f"{shown} (={plain_number(value)})".lstrip()


def _stands_for(shown: str, figure: str, value: float) -> bool:
    if value < 0 and not any(sign in shown for sign in "-−("):
        return False
    # The decimal mark may be a comma.
    places = (len(figure) - 1 - max(figure.rfind("."), figure.rfind(","))) % len(figure)
    decimal = float(f"{_NO_DIGIT.sub('', figure)}e-{places}")
    # A telephone number has signs between its digits.
    whole = float(_NO_DIGIT.sub("", shown))
    # A percent sign may be mere text.
    sizes = (abs(value) * 100, abs(value)) if "%" in shown else (abs(value),)
    # The rounding may be at most half a cent, and at most a thousandth of the value.
    return any(min(abs(decimal - size), abs(whole - size)) <= min(0.00501, size / 1000) for size in sizes)


def _formatted(value: float, code: str) -> str:
    try:
        # xlfmt would take a bare locale for dollars.
        return " ".join(format_value(value, _LOCALE.sub("", code)).split())
    except (ArithmeticError, LookupError, ValueError):
        # One odd code must not cost the whole workbook.
        return plain_number(value)


@lru_cache(maxsize=1024)
def _quick_format(code: str, is_negative: bool) -> Callable[[float], str] | None:
    """Most codes only put text around a decimal. xlfmt takes long over each number, so it is asked for a sample."""
    sign = -1 if is_negative else 1
    sample = _SAMPLE_SHOWN.fullmatch(_formatted(sign * _SAMPLE, code))
    if sample is None or re.search(r"\[[<=>]", code):
        return None
    before, whole, decimals, after = sample.groups("")
    scale = 100 if whole.endswith("00") else 1
    places = len(decimals[1:])
    # Rounding to a whole number of steps is several times quicker than rounding to places.
    steps, largest = 10**places, 10 ** (_DIGITS - 4 - places)
    pattern = f",.{places}f" if "," in whole else f".{places}f"
    is_faithful = with_value(sample[0], sign * _SAMPLE) == sample[0]

    def show(value: float) -> str:
        """Returns "" for a value that rounds to zero or has nearly 15 digits, which only xlfmt gets right."""
        size = abs(value) * scale
        # Excel rounds 2.675 up, though the binary fraction lies just below it.
        rounded = round(size * steps * (1 + 1e-15)) / steps
        if not 0 < rounded < largest:
            return ""
        text = f"{before}{rounded:{pattern}}{after}"
        return text if is_faithful and abs(rounded - size) <= size * 1e-14 else with_value(text, value)

    # Leading zeros and optional digits only show in a small number.
    trials = (sign * math.pi, sign * math.pi / 4 / scale)
    return show if all(show(trial) == with_value(_formatted(trial, code), trial) for trial in trials) else None
