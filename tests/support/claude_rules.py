"""What the Messages API is known to refuse, for the stand-in server."""

import hashlib
import json
from dataclasses import dataclass

from tests.support.claude_images import image_problem, image_tokens

EFFORTS = ("low", "medium", "high", "xhigh", "max")
FIELDS = {
    "model",
    "max_tokens",
    "messages",
    "system",
    "tools",
    "tool_choice",
    "stream",
    "cache_control",
    "output_config",
}
BLOCK_FIELDS = {
    "text": {"text", "citations"},
    "thinking": {"thinking", "signature"},
    "redacted_thinking": {"data"},
    "tool_use": {"id", "name", "input", "caller"},
    "tool_result": {"tool_use_id", "content", "is_error"},
    "search_result": {"source", "title", "content", "citations"},
    "image": {"source"},
    "server_tool_use": {"id", "name", "input", "caller"},
    "web_search_tool_result": {"tool_use_id", "content", "caller"},
    "web_search_result": {"url", "title", "encrypted_content", "page_age"},
}
SEARCH_BLOCKS = ("server_tool_use", "web_search_tool_result")
# The field of each kind of thinking block that ties it to what came before.
SIGNED_FIELD = {"thinking": "signature", "redacted_thinking": "data"}


class Refusal(Exception):
    pass


def require(condition, message):
    if not condition:
        raise Refusal(message)


@dataclass(frozen=True)
class Offered:
    """A model as the server lists it, and holds requests to."""

    efforts: tuple = EFFORTS
    structured_outputs: bool = True
    image_input: bool = True
    web_search: bool = True
    max_input_tokens: int = 1_000_000
    max_tokens: int = 64_000
    lifecycle: str = "active"
    retires_at: str | None = None

    def listing(self, name):
        effort = {level: {"supported": level in self.efforts} for level in EFFORTS}
        return {
            "id": name,
            "type": "model",
            "display_name": name,
            "lifecycle": self.lifecycle,
            "retires_at": self.retires_at,
            "created_at": "2026-01-01T00:00:00Z",
            "max_input_tokens": self.max_input_tokens,
            "max_tokens": self.max_tokens,
            "capabilities": {
                "effort": {"supported": bool(self.efforts), **effort},
                "structured_outputs": {"supported": self.structured_outputs},
                "image_input": {"supported": self.image_input},
                "server_tools": {"supported": self.web_search, "web_search": {"supported": self.web_search}},
            },
        }

    def validate(self, request):
        config = request.get("output_config", {})
        require("effort" not in config or config["effort"] in self.efforts, "this model does not support that effort")
        require("format" not in config or self.structured_outputs, "this model does not support an output format")
        require(self.image_input or not images(request), "this model does not support image input")
        require(self.web_search or not search_tool(request), "this model does not support web_search")
        require(request["max_tokens"] <= self.max_tokens, "max_tokens is above this model's limit")
        require(tokens_of(request) <= self.max_input_tokens, "prompt is too long")


def tokens_of(value):
    """An image counts by its pixels, and not by its bytes."""
    pictured = list(images(value))
    return (len(json.dumps(value)) - sum(len(image["source"]["data"]) for image in pictured)) // 4 + sum(
        map(image_tokens, pictured)
    )


def images(value):
    """In a request, or in any part of one."""
    if isinstance(value, list):
        return [image for item in value for image in images(item)]
    if not isinstance(value, dict):
        return []
    return [value] if value.get("type") == "image" else images(value.get("messages") or value.get("content"))


def blocks_of(message):
    content = message["content"]
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def every_block(blocks):
    for block in blocks:
        yield block
        if isinstance(block.get("content"), list):
            yield from every_block(block["content"])


def search_results(request):
    return [b for m in request["messages"] for b in every_block(blocks_of(m)) if b["type"] == "search_result"]


def thinking_blocks(request):
    return [block for message in request["messages"] for block in blocks_of(message) if block["type"] == "thinking"]


def without_markers(value):
    """Cache markers are part of neither a signature nor what is cached."""
    if isinstance(value, list):
        return [without_markers(item) for item in value]
    if isinstance(value, dict):
        return {name: without_markers(item) for name, item in value.items() if name != "cache_control"}
    return value


def signatures(request):
    """For each position, the signature of a thinking block that stands there."""
    request = without_markers(request)
    digest = hashlib.sha256(json.dumps([request.get("system"), request.get("tools")], sort_keys=True).encode())
    found = [digest.hexdigest()]
    for message in request["messages"]:
        digest.update(json.dumps(message, sort_keys=True).encode())
        found.append(digest.hexdigest())
    return found


def validate(request, *, local=False):
    """A local server takes thinking back without its signature."""
    require(not request.keys() - FIELDS, f"unknown fields: {request.keys() - FIELDS}")
    require(request.get("tool_choice", {}).get("type") not in ("any", "tool"), "a forced tool is not supported")
    messages = request["messages"]
    require(messages and messages[0]["role"] == "user", "the first message must be the user's")
    is_paused = search_tool(request) and blocks_of(messages[-1])[-1]["type"] in SEARCH_BLOCKS
    require(messages[-1]["role"] == "user" or is_paused, "a trailing assistant message is not supported")
    validate_web_searches(request, local)
    results = search_results(request)
    problem = image_problem(images(request))
    require(not problem, problem)
    require(not images([message for message in messages if message["role"] != "user"]), "only the user sends images")
    for message, signature in zip(messages, signatures(request), strict=False):
        blocks = blocks_of(message)
        require(message.keys() == {"role", "content"} and blocks, "an empty message, or one with unknown fields")
        for block in every_block(blocks):
            validate_block(block, results)
            if block["type"] in SIGNED_FIELD and not local:
                require(block[SIGNED_FIELD[block["type"]]] == signature, "invalid signature in thinking")
    validate_tool_calls(messages)
    enabled = {bool(result.get("citations", {}).get("enabled")) for result in results}
    require(len(enabled) < 2, "citations must be on for all search results or for none")
    if shape := request.get("output_config", {}).get("format"):
        require(True not in enabled, "citations cannot be combined with an output format")
        validate_schema(shape["schema"])
    require(json.dumps(request).count('"cache_control": {') <= 4, "at most four cache breakpoints")


def validate_block(block, results):
    require(not block.keys() - BLOCK_FIELDS[block["type"]] - {"type", "cache_control"}, f"fields of {block}")
    require(block["type"] not in SIGNED_FIELD or "cache_control" not in block, "thinking cannot be a breakpoint")
    require(block["type"] != "search_result" or block["content"], "a search result needs content")
    if block["type"] == "text":
        require(block["text"].strip(), "text blocks must not be blank")
        for citation in block.get("citations") or ():
            if citation["type"] == "web_search_result_location":
                continue
            index = citation["search_result_index"]
            require(index < len(results) and results[index]["source"] == citation["source"], "a stale citation")


def validate_tool_calls(messages):
    seen = set()
    open_calls = []
    for message in messages:
        blocks = blocks_of(message)
        answered = [block["tool_use_id"] for block in blocks if block["type"] == "tool_result"]
        require(sorted(answered) == sorted(open_calls), "each tool_use needs its tool_result in the next message")
        require(all(block["type"] == "tool_result" for block in blocks[: len(answered)]), "tool results come first")
        for block in blocks[: len(answered)]:
            kinds = {inner["type"] for inner in blocks_of(block)}
            require("search_result" not in kinds or len(kinds) == 1, "search results cannot be mixed with other blocks")
        open_calls = [block["id"] for block in blocks if block["type"] == "tool_use"]
        require(seen.isdisjoint(open_calls) and len(set(open_calls)) == len(open_calls), "tool_use ids must be unique")
        seen.update(open_calls)


def search_tool(request):
    return next((tool for tool in request.get("tools", ()) if tool["name"] == "web_search"), None)


def encrypted(*parts):
    """Stands for what only the API can read, and so for what must come back unchanged."""
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def waiting_searches(request):
    """The searches that the next reply has to open with the results of."""
    blocks = [block for message in request["messages"] for block in blocks_of(message)]
    answered = {block["tool_use_id"] for block in blocks if block["type"] == "web_search_tool_result"}
    return [block for block in blocks if block["type"] == "server_tool_use" and block["id"] not in answered]


def validate_web_searches(request, local):
    if tool := search_tool(request):
        require(not local and tool["type"] == "web_search_20260318", "an unknown server tool")
        require(not tool.keys() - {"name", "type", "max_uses", "allowed_callers", "cache_control"}, "fields of a tool")
        require(tool["max_uses"] > 0 and tool["allowed_callers"] == ["direct"], "the options of web_search")
    waiting = set()
    found = set()
    for message in request["messages"]:
        for block in blocks_of(message):
            require(not local or block["type"] not in SEARCH_BLOCKS, "a local server knows no web_search")
            if message["role"] == "user":
                require(not waiting or block["type"] == "tool_result", "a web_search was left without its result")
            elif block["type"] == "server_tool_use":
                waiting.add(block["id"])
            elif block["type"] == "web_search_tool_result":
                require(block["tool_use_id"] in waiting, "a web_search result has no server_tool_use")
                waiting.remove(block["tool_use_id"])
                for page in block["content"] if isinstance(block["content"], list) else ():
                    require(page["encrypted_content"] == encrypted(page["url"], page["title"]), "encrypted_content")
                    found.add(page["url"])
            for citation in block.get("citations") or () if block["type"] == "text" else ():
                if citation["type"] == "web_search_result_location":
                    is_whole = citation["encrypted_index"] == encrypted(citation["url"], citation["cited_text"])
                    require(is_whole and citation["url"] in found, "an encrypted_index that leads to no result")
    require(tool or not waiting, "a search waits, but no web_search tool was provided")


def validate_schema(schema):
    if isinstance(schema, dict):
        require(not schema.keys() & {"minimum", "maximum", "minLength", "maxLength", "maxItems"}, "a schema bound")
        require(schema.get("type") != "object" or schema.get("additionalProperties") is False, "an open object")
        for value in schema.values():
            validate_schema(value)
