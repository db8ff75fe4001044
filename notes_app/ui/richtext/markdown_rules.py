"""What notes and replies add to Markdown: wikilinks, maths, footnotes, highlights, comments, and names of blocks."""

import re
import unicodedata

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline

from notes_app.ui.richtext.lines import MARK_START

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

_WIKILINK = re.compile(
    r"(?P<embeds>!?)\[\[(?P<target>[^\s\[\]|][^\[\]|\n]{0,300}?)(?:\\?\|(?P<shown>[^\[\]\n]{0,300}))?\]\]"
)
_OBSIDIANS = re.compile(
    r"==(?P<highlight>[^\s=](?:[^=\n]{0,1000}[^\s=])?)==(?!\w)|%%(?P<comment>[^%]{1,2000})%%|(?<= )\^[\w-]{1,60}$",
    re.MULTILINE,
)
_FOOTNOTE = re.compile(r"\[\^(?P<name>[^\s\[\]]{1,60})\]:?")
# <br> is the only way to break a line in a table's cell.
_LINE_BREAK = re.compile(r"<br ?/?>\n?", re.IGNORECASE)


def with_note_syntax(parser: MarkdownIt) -> MarkdownIt:
    # Each block is parsed alone, so a link's definition would be hidden and yet serve no link. It stays as text.
    parser.disable("reference")
    parser.inline.ruler.before("escape", "maths", _maths)
    parser.inline.ruler.before("link", "wikilink", _wikilink)
    parser.inline.ruler.before("link", "obsidians", _obsidians)
    parser.inline.ruler.before("link", "footnote", _footnote)
    parser.inline.ruler.before("link", "line_break", _line_break)
    return parser


def _footnote(state: StateInline, silent: bool) -> bool:
    """Parses a footnote's sign. At the start of a line it defines the footnote, and takes the colon with it."""
    found = _FOOTNOTE.match(state.src, state.pos, state.posMax)
    if not found or MARK_START in found[0]:
        return False
    if not silent:
        state.push("footnote", "", 0).content = found["name"]
    starts_a_line = state.pos == 0 or state.src[state.pos - 1] == "\n"
    state.pos = found.end() if starts_a_line else found.end("name") + 1
    return True


def _line_break(state: StateInline, silent: bool) -> bool:
    found = _LINE_BREAK.match(state.src, state.pos, state.posMax)
    if not found:
        return False
    if not silent:
        state.push("hardbreak", "br", 0)
    state.pos = found.end()
    return True


def _obsidians(state: StateInline, silent: bool) -> bool:
    """Parses Obsidian's highlights and comments. A block id such as ^a1b2 is only for links, and is hidden."""
    found = _OBSIDIANS.match(state.src, state.pos, state.posMax)
    if not found or MARK_START in found[0]:
        return False
    if not silent and found.lastgroup:
        state.push(found.lastgroup, "", 0).content = found[found.lastgroup]
    state.pos = found.end()
    return True


def _maths(state: StateInline, silent: bool) -> bool:
    found = MATHS.match(state.src, state.pos, state.posMax)
    # Markdown's own \[escaped brackets\] look the same, but hold no formula.
    if not found or MARK_START in found[0] or (found["brackets"] and not re.search(r"[\\^_=]", found["brackets"])):
        return False
    if not silent:
        state.push("maths", "", 0).content = as_unicode(found[found.lastgroup or 0])
    state.pos = found.end()
    return True


def _wikilink(state: StateInline, silent: bool) -> bool:
    found = _WIKILINK.match(state.src, state.pos, state.posMax)
    if not found or MARK_START in found[0]:
        return False
    if not silent:
        token = state.push("embed" if found["embeds"] else "wikilink", "", 0)
        # After an embed's bar comes its size.
        shown = "" if found["embeds"] else found["shown"]
        token.content = shown or found["target"].removeprefix("#").replace("#", " › ")
        token.meta["target"] = found["target"].strip()
    state.pos = found.end()
    return True


def as_unicode(latex: str) -> str:
    """Converts simple LaTeX to Unicode. What it does not know stays as it was written."""
    text = " ".join(latex.split())
    # A matrix or the like cannot stand on one line, and reads worse when half turned.
    if r"\begin{" in text:
        return text
    text = _ACCENT.sub(lambda found: (found[2] or found[3]) + _ACCENTS[found[1]], _COMMAND.sub(_sign, text))
    # Each pass converts the innermost braces.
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
