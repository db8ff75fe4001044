"""Office's equations, written on one line as people type them: (a+b)/2, x^2, √(y)."""

import re

from notes_app.notes.readers.archives import Element, attribute, name_of

_SINGLE_TERM = re.compile(r"\d+(?:\.\d+)?|\w|\([^()]*\)")
# What stands between the parts of a matrix, of one of its rows, of a stack of equations, and of "sin x".
_SEPARATORS = {"m": "; ", "mr": ", ", "eqArr": "; ", "func": " "}
_SCRIPT_MARKS = {"sub": "_", "sup": "^"}


def equation_text(element: Element) -> str:
    name = name_of(element)
    match name:
        case "t":
            return element.text or ""
        case "del" | "moveFrom":
            return ""
        case "f":
            fraction = f"{_term(_part(element, 'num'))}/{_term(_part(element, 'den'))}"
            return f"({fraction})" if _is_before_a_factor(element) else fraction
        case "sub" | "sup":
            script = _joined(element)
            return _SCRIPT_MARKS[name] + _term(script) if script else ""
        case "limLow":
            return f"{_part(element, 'e')}_{_term(_part(element, 'lim'))} "
        case "limUpp":
            return f"{_part(element, 'e')}^{_term(_part(element, 'lim'))} "
        case "rad":
            degree = _part(element, "deg")
            return f"root({degree}, {_part(element, 'e')})" if degree else f"√({_part(element, 'e')})"
        case "nary":
            sign = _setting(element, "chr", "∫")
            return f"{sign}{_part(element, 'sub')}{_part(element, 'sup')} {_part(element, 'e')}"
        case "d":
            inside = _joined(element, _setting(element, "sepChr", "|"))
            return _setting(element, "begChr", "(") + inside + _setting(element, "endChr", ")")
        case _:
            return _joined(element, _SEPARATORS.get(name, ""))


def _joined(element: Element, separator: str = "") -> str:
    return separator.join(filter(None, map(equation_text, element)))


def _part(element: Element, name: str) -> str:
    part = element.find(f"{{*}}{name}")
    return "" if part is None else equation_text(part)


def _is_before_a_factor(fraction: Element) -> bool:
    """Half of x must not read as 1/2x."""
    following = fraction.getnext()
    return following is not None and following.findtext(".//{*}t", "")[:1].isalnum()


def _term(text: str) -> str:
    return text if _SINGLE_TERM.fullmatch(text) else f"({text})"


def _setting(element: Element, name: str, default: str) -> str:
    setting = element.find(f"{{*}}{name_of(element)}Pr/{{*}}{name}")
    return default if setting is None else attribute(setting, "val")
