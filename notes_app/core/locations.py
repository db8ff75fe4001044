"""Where a file is: from what a person types, and in the form that Windows needs for a long path."""

import os
import re
from pathlib import Path

_IN_QUOTES = re.compile(r"""(["'])(.+)\1""", re.DOTALL)
_LEADING_VARIABLE = re.compile(r"^%\w+%(?=[\\/]|\Z)")
_LONG = "\\\\?\\"
_LONG_SHARE = "\\\\?\\UNC\\"
_SHARE = "\\\\"
_DEVICE = "\\\\.\\"
# Windows' limit is 259. This leaves room to put a scratch file's name in place of the last one.
_LONGEST_PLAIN = 225


def unquoted(typed: str) -> str:
    """Explorer's "Copy as path" adds quotes, and cmd.exe hands single ones on to the program."""
    if quoted := _IN_QUOTES.fullmatch(typed.strip()):
        return quoted[2]
    if os.name == "nt" and typed.endswith('"'):
        # This is what Windows makes of "My Notes\" on a command line. No name there can hold a quote.
        return typed[:-1] + "\\"
    return typed


def expanded(typed: str) -> str:
    """Spells out a leading ~ or %USERPROFILE%, which no text box does, and not every shell."""
    if os.name == "nt":
        typed = _LEADING_VARIABLE.sub(lambda variable: os.path.expandvars(variable[0]), typed)
    return os.path.expanduser(typed)


def typed_location(typed: str | Path) -> Path:
    """Quotes are taken off, unless a file has exactly the name that was typed."""
    text = os.fspath(typed)
    if not os.path.lexists(text):
        text = unquoted(text)
    return Path(expanded(text))


def long_form(location: str) -> str:
    """Unless an administrator has lifted its limit, Windows takes a long path only in this form."""
    if os.name != "nt" or location.startswith((_LONG, _DEVICE)):
        return location
    location = os.path.abspath(location)
    if location.startswith(_SHARE):
        return _LONG_SHARE + location.removeprefix(_SHARE)
    return _LONG + location


def plain_form(location: str) -> str:
    """Undoes `long_form`, to give the location as people and other programs write it."""
    if location.startswith(_LONG_SHARE):
        return _SHARE + location.removeprefix(_LONG_SHARE)
    return location.removeprefix(_LONG)


def usable_form(location: str) -> str:
    """Turns a location in the long form into the plain one, wherever that reaches the same file."""
    plain = plain_form(location)
    if plain == location:
        return location
    # The limit counts an emoji as two.
    is_short = len(plain.encode("utf-16-le", "surrogatepass")) // 2 <= _LONGEST_PLAIN
    # In a plain path, Windows drops a last dot or space, and takes a name such as aux.md for a device.
    return plain if is_short and os.path.abspath(plain) == plain else location
