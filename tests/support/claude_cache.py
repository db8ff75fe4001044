"""The prompt cache of the stand-in server, by the API's documented rules. Its entries never expire."""

import hashlib
import json
from dataclasses import dataclass

from tests.support.claude_rules import blocks_of, tokens_of, without_markers

LOOK_BACK = 20
# A run of either counts as one position in the look-back.
_RUNS = ("tool_use", "tool_result")


@dataclass(frozen=True)
class Prefix:
    """A request up to and including one of its blocks."""

    digest: str
    tokens: int
    position: int
    is_breakpoint: bool


class PromptCache:
    def __init__(self):
        self._entries = set()

    def use(self, request):
        """Entries are written at breakpoints alone, and each breakpoint looks back only so far for one."""
        prefixes = _prefixes(request)
        breakpoints = [prefix for prefix in prefixes if prefix.is_breakpoint]
        if "cache_control" in request:
            breakpoints.append(prefixes[-1])
        found = [
            prefix.tokens
            for prefix in prefixes
            for point in breakpoints
            if prefix.digest in self._entries
            and prefix.tokens <= point.tokens
            and point.position - prefix.position < LOOK_BACK
        ]
        read = max(found, default=0)
        cached = max((point.tokens for point in breakpoints), default=0)
        self._entries.update(point.digest for point in breakpoints)
        return {
            "input_tokens": prefixes[-1].tokens - cached,
            "cache_read_input_tokens": read,
            "cache_creation_input_tokens": cached - read,
        }


def _blocks_in_order(request):
    """Each with whatever else its entry depends on."""
    for tool in request.get("tools", ()):
        yield tool, "tools"
    if request.get("system"):
        for block in blocks_of({"content": request["system"]}):
            yield block, "system"
    options = [request.get("tool_choice"), request.get("output_config")]
    for message in request["messages"]:
        for block in blocks_of(message):
            yield block, [message["role"], options]


def _prefixes(request):
    digest = hashlib.sha256(request["model"].encode())
    prefixes = []
    tokens = 0
    position = 0
    kind_before = None
    for block, depends_on in _blocks_in_order(request):
        bare = without_markers(block)
        digest.update(json.dumps([bare, depends_on], sort_keys=True).encode())
        tokens += tokens_of(bare)
        kind = block.get("type")
        if kind not in _RUNS or kind != kind_before:
            position += 1
        kind_before = kind
        prefixes.append(Prefix(digest.hexdigest(), tokens, position, "cache_control" in block))
    return prefixes
