"""What a test can have the stand-in server answer."""

import json
from dataclasses import dataclass, field
from itertools import count, takewhile

from tests.support.claude_rules import SIGNED_FIELD, Refusal, encrypted, search_results

STALL_BEFORE_HEADERS = object()
DROP_BEFORE_HEADERS = object()
# Above those in the data that releases stored, whose conversations the tests go on with.
# Far above the ids in the released data, with which no new call may clash.
_ids = count(100_000)


def text(words):
    return {"type": "text", "text": words}


def call(name, **arguments):
    return {"type": "tool_use", "id": f"toolu_{next(_ids)}", "name": name, "input": arguments}


def search(query):
    return {"type": "server_tool_use", "id": f"srvtoolu_{next(_ids)}", "name": "web_search", "input": {"query": query}}


def found(asked, pages=None, error=""):
    """The results of the search `asked`. `pages` has their titles by their addresses."""
    content = [
        {"type": "web_search_result", "url": url, "title": title, "encrypted_content": encrypted(url, title)}
        for url, title in (pages or {}).items()
    ]
    failure = {"type": "web_search_tool_result_error", "error_code": error}
    return {"type": "web_search_tool_result", "tool_use_id": asked["id"], "content": failure if error else content}


def searched(query, pages=None, error=""):
    asked = search(query)
    return [asked, found(asked, pages, error)]


def cite_page(words, url, quote):
    citation = {"url": url, "title": None, "cited_text": quote, "encrypted_index": encrypted(url, quote)}
    return {**text(words), "citations": [{"type": "web_search_result_location", **citation}]}


def thought(words):
    """Claude's server signs it as it goes out."""
    return {"type": "thinking", "thinking": words}


def redacted_thought():
    return {"type": "redacted_thinking"}


def cite(request, words, phrase, **overrides):
    """A text block that cites the last sent paragraph holding the phrase."""
    for index, result in reversed(list(enumerate(search_results(request)))):
        for at, block in enumerate(result["content"]):
            if phrase in block["text"]:
                place = {"search_result_index": index, "start_block_index": at, "end_block_index": at + 1}
                source = {"source": result["source"], "title": result["title"], "cited_text": block["text"]}
                return {
                    **text(words),
                    "citations": [{"type": "search_result_location", **source, **place, **overrides}],
                }
    raise Refusal(f"the test expected a source with {phrase!r}")


@dataclass
class Reply:
    blocks: list = field(default_factory=list)
    stop: str = ""
    # "drop" the connection, "end" it cleanly, send an "error" event, or "stall": all before the reply's end.
    fault: str = ""
    pause: float = 0
    stop_details: dict | None = None
    # The type and the message of the "error" event.
    error: tuple = ("overloaded_error", "Overloaded")


FILTERED = Reply(fault="error", error=("invalid_request_error", "Output blocked by content filtering policy"))


@dataclass
class Failure:
    status: int
    kind: str = "api_error"
    message: str = "It went wrong"
    retry_after: str = ""
    code: str = ""


@dataclass
class Page:
    """What a proxy or a web server answers, which is not in the API's form."""

    status: int
    html: str


def blank_form(request):
    if "format" in request.get("output_config", {}):
        schema = request["output_config"]["format"]["schema"]
    else:
        schema = json.loads(request["system"].rpartition("\n")[2])
    fields = schema["properties"]
    return {name: [] if field.get("type") == "array" else f"A made-up {name}" for name, field in fields.items()}


def as_claude_sends(blocks, signature):
    """It always thinks first, signs its thinking, and says who called each tool."""
    sent = []
    # The results of searches that had to wait open the reply.
    opening = list(takewhile(lambda block: block["type"] == "web_search_tool_result", blocks))
    for block in [*opening, thought(""), *blocks[len(opening) :]]:
        if block["type"] in SIGNED_FIELD:
            block = block | {SIGNED_FIELD[block["type"]]: signature}
        elif block["type"] in ("tool_use", "server_tool_use"):
            block = block | {"caller": {"type": "direct"}}
        sent.append(block)
    return sent


def in_deltas(block):
    """The block as it starts, and the deltas that complete it."""
    if block["type"] in ("redacted_thinking", "web_search_tool_result"):
        return block, []
    if block["type"] == "thinking":
        deltas = [{"type": "thinking_delta", "thinking": block["thinking"]}]
        if "signature" in block:
            deltas.append({"type": "signature_delta", "signature": block["signature"]})
        return thought(""), deltas
    if block["type"] in ("tool_use", "server_tool_use"):
        return block | {"input": {}}, [{"type": "input_json_delta", "partial_json": json.dumps(block["input"])}]
    words = block["text"]
    deltas = [{"type": "citations_delta", "citation": citation} for citation in block.get("citations", ())]
    deltas += [{"type": "text_delta", "text": words[at : at + 12]} for at in range(0, len(words), 12)]
    return text(""), deltas
