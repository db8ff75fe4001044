"""Simple LaTeX as Unicode. What it does not know stays as it was written."""

import re
import unicodedata

# $$x$$, \[x\] and \(x\), or $x$. The last must not be two prices, as in "$5 or $10".
MATHS = re.compile(
    r"""\$\$(?P<display>[^$]{1,1000})\$\$ | \\\[(?P<brackets>.{1,1000}?)\\\] | \\\((?P<round>.{1,500}?)\\\)
    | \$(?P<inline>[A-Za-z]|(?=[^$\n]*[\\^_=])[^\s$](?:[^$\n]{0,300}[^\s$])?)\$(?!\d)""",
    re.VERBOSE | re.DOTALL,
)
_NAMED_SIGNS = """
    times × cdot · div ÷ pm ± mp ∓ le ≤ leq ≤ ge ≥ geq ≥ ne ≠ neq ≠ approx ≈ equiv ≡ sim ∼ propto ∝
    sum ∑ prod ∏ int ∫ infty ∞ partial ∂ nabla ∇ in ∈ notin ∉ subset ⊂ cup ∪ cap ∩ forall ∀ exists ∃
    to → rightarrow → leftarrow ← Rightarrow ⇒ implies ⇒ iff ⇔ neg ¬ land ∧ lor ∨ ldots … dots … cdots ⋯ circ ∘ mid |
"""
_SIGNS = {
    **dict(re.findall(r"(\w+) (\S)", _NAMED_SIGNS)),
    **{name: name for name in ("sin", "cos", "tan", "log", "ln", "exp", "min", "max", "lim", "%", "$", "&")},
    **dict.fromkeys((",", ";", " ", "quad", "\\"), " "),
    **dict.fromkeys(("left", "right", "!"), ""),
}
_RAISED = dict(zip("0123456789+-=()nixyabkmT∘", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ⁿⁱˣʸᵃᵇᵏᵐᵀ°", strict=True))
_LOWERED = dict(zip("0123456789+-=()aeijkmnotx", "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₐₑᵢⱼₖₘₙₒₜₓ", strict=True))
_COMMAND = re.compile(r"\\([A-Za-z]+|.)")
_STYLED = re.compile(r"\\(?:text\w*|math\w+|operatorname)\{([^{}]*)\}")
_FRACTION = re.compile(r"\\[dt]?frac\{([^{}]*)\}\{([^{}]*)\}")
_ROOT = re.compile(r"\\sqrt\{([^{}]*)\}")
_SCRIPT = re.compile(r"([\^_])(?:\{([^{}]*)\}|([^\s{}\\(]))")
_ACCENTS = {"hat": "\u0302", "tilde": "\u0303", "bar": "\u0304", "dot": "\u0307", "vec": "\u20d7"}
_ACCENT = re.compile(rf"\\({'|'.join(_ACCENTS)})(?:\{{(\w)\}}| (\w))")
_DEEPEST = 6


def as_unicode(latex: str) -> str:
    text = " ".join(latex.split())
    # A matrix or the like cannot stand on one line, and reads worse when half turned.
    if r"\begin{" in text:
        return text
    text = _ACCENT.sub(lambda found: (found[2] or found[3]) + _ACCENTS[found[1]], _COMMAND.sub(_sign, text))
    # From the innermost braces outwards.
    for _ in range(_DEEPEST):
        text = _SCRIPT.sub(_script, _STYLED.sub(r"\1", text))
        text = _ROOT.sub(lambda root: f"√{_as_one(root[1])}", text)
        text = _FRACTION.sub(lambda fraction: f"{_as_one(fraction[1])}/{_as_one(fraction[2])}", text)
    return text


def _sign(command: re.Match[str]) -> str:
    name = command[1]
    if name in _SIGNS:
        return str(_SIGNS[name])
    letter = name.removeprefix("var").upper().replace("LAMBDA", "LAMDA")
    try:
        return unicodedata.lookup(f"GREEK {'CAPITAL' if name[0].isupper() else 'SMALL'} LETTER {letter}")
    except KeyError:
        return command[0]


def _script(found: re.Match[str]) -> str:
    text = found[3] or found[2]
    forms = _RAISED if found[1] == "^" else _LOWERED
    if all(letter in forms for letter in text):
        return "".join(forms[letter] for letter in text)
    return found[1] + (text if len(text) == 1 else f"({text})")


def _as_one(text: str) -> str:
    return text if len(text) == 1 or text.replace(".", "").isdigit() else f"({text})"
