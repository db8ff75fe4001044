"""The API's web searches, which stand among a reply's blocks: what was asked, and which blocks may be sent again."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from notes_app.conversations.blocks import SEARCH, SEARCH_RESULTS, Block, text_block
from notes_app.conversations.steps import Reply, Step, ToolResults

_FAILURES = {
    "max_uses_exceeded": "the limit on searches was reached",
    "too_many_requests": "Anthropic's rate limit was reached",
    "query_too_long": "the query was too long",
    "unavailable": "the search was not available",
}


@dataclass(frozen=True)
class WebSearch:
    query: str
    # Why it gave no results, or empty.
    problem: str = ""

    def __str__(self) -> str:
        return f"Searched the web for “{self.query}”" + (f", but {self.problem}" if self.problem else "")


def query_of(search: Block) -> str:
    return " ".join(str(search["input"].get("query", "")).split())


def searches_in(steps: Sequence[Step]) -> list[WebSearch]:
    results = {block["tool_use_id"]: block["content"] for block in _blocks(steps, SEARCH_RESULTS)}
    return [WebSearch(query_of(block), _problem_in(results.get(block["id"]))) for block in _blocks(steps, SEARCH)]


def count_results(steps: Sequence[Step]) -> int:
    """Counts the searches that have run. One that still waits will count towards its own request's limit."""
    return sum(1 for _ in _blocks(steps, SEARCH_RESULTS))


def pages_found(steps: Iterable[Step]) -> dict[str, str]:
    """The title of each page that a search found, by its address."""
    lists = (block["content"] for block in _blocks(steps, SEARCH_RESULTS) if isinstance(block["content"], list))
    return {page["url"]: page["title"] for pages in lists for page in pages}


def _problem_in(results: Block | list[Block] | None) -> str:
    if results is None:
        return "no results came"
    return "" if isinstance(results, list) else _FAILURES.get(results.get("error_code", ""), "the search failed")


def _blocks(steps: Iterable[Step], type_: str) -> Iterator[Block]:
    return (block for step in steps if isinstance(step, Reply) for block in step.content if block["type"] == type_)


def with_searches_paired(steps: Sequence[Step], *, may_go_on: bool) -> list[Step]:
    """The API refuses a search without its results, and results without their search.

    Results may open the next reply, if nothing but the results of our tools lies between. With `may_go_on`, that
    reply is the one that is being asked for.
    """
    paired: set[str] = set()
    waiting: set[str] = set()
    for step in steps:
        if isinstance(step, Reply):
            own = {block["id"] for block in _blocks([step], SEARCH)}
            paired |= (waiting | own) & {block["tool_use_id"] for block in _blocks([step], SEARCH_RESULTS)}
            waiting = own - paired
        elif not isinstance(step, ToolResults) or any(block["type"] != "tool_result" for block in step.content):
            waiting = set()
    kept = [without_searches(step, but=paired | waiting if may_go_on else paired) for step in steps]
    # Only a search that goes on lets a request end with a reply.
    if isinstance(kept[-1], Reply) and not may_go_on:
        kept.append(ToolResults(content=[text_block("(Go on, without searching the web.)")]))
    return kept


def without_searches(step: Step, but: Iterable[str] = ()) -> Step:
    """Leaves a line of text for each search. A reply that is altered loses its thinking and its citations."""
    kept = set(but)
    content = []
    for block in step.content:
        if block["type"] == SEARCH and block["id"] not in kept:
            content.append(text_block(f"\n(A web search for “{query_of(block)}”, whose results are not here.)\n"))
        elif block["type"] != SEARCH_RESULTS or block["tool_use_id"] in kept:
            content.append(block)
    return (
        replace(step, content=content, signature=None) if isinstance(step, Reply) and content != step.content else step
    )
