"""Bounds the rules of markdown-it that look far ahead, so that its time grows no faster than the text."""

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, blockquote, reference

# A lazy line goes on with a quotation without having its ">".
_MAX_LAZY_LINES = 10
_MAX_DEFINITION_LINES = 10
# The blocks that a quotation may start in the middle of. Replacing its rule means saying this again.
_ENDED_BY_A_QUOTATION = ["paragraph", "reference", "blockquote", "list"]


def bounded(parser: MarkdownIt) -> MarkdownIt:
    parser.block.ruler.at("blockquote", _bounded_quotation, {"alt": _ENDED_BY_A_QUOTATION})
    parser.block.ruler.at("reference", _bounded_definition)
    return parser


def _bounded_quotation(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """The library goes through every lazy line ahead, for each quotation and at each depth.

    A paragraph that runs past the bound still goes on to its own end.
    """
    starts_here = blockquote(state, start, end, silent=True)
    if silent or not starts_here:
        return starts_here
    return blockquote(state, start, _end_of_lazy_lines(state, start, end), silent)


def _end_of_lazy_lines(state: StateBlock, start: int, end: int) -> int:
    lazy_lines = 0
    for line in range(start, end):
        if state.isEmpty(line):
            break
        if state.src[state.bMarks[line] + state.tShift[line]] != ">":
            lazy_lines += 1
        if lazy_lines > _MAX_LAZY_LINES:
            return line
    return end


def _bounded_definition(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """The library copies all that it has of a link's definition for each line that it adds."""
    last_line = state.lineMax
    state.lineMax = min(last_line, start + _MAX_DEFINITION_LINES)
    try:
        return reference(state, start, end, silent)
    finally:
        state.lineMax = last_line
