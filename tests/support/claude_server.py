"""A strict stand-in for the Messages API, on loopback. It refuses what the real one is known to refuse."""

import hashlib
import json
import threading
from collections import deque
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count

KEY = "sk-ant-test-0123456789"
MODELS = ["claude-sonnet-5-6", "claude-haiku-5-5", "claude-opus-5-6"]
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
    "tool_use": {"id", "name", "input"},
    "tool_result": {"tool_use_id", "content", "is_error"},
    "search_result": {"source", "title", "content", "citations"},
}
_ids = count()


class Refusal(Exception):
    pass


def require(condition, message):
    if not condition:
        raise Refusal(message)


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


def signatures(request):
    """For each position, the signature of a thinking block that stands there."""
    digest = hashlib.sha256(json.dumps([request.get("system"), request.get("tools")], sort_keys=True).encode())
    found = [digest.hexdigest()]
    for message in request["messages"]:
        digest.update(json.dumps(message, sort_keys=True).encode())
        found.append(digest.hexdigest())
    return found


def validate(request):
    require(not request.keys() - FIELDS, f"unknown fields: {request.keys() - FIELDS}")
    require(request.get("tool_choice", {}).get("type") not in ("any", "tool"), "a forced tool is not supported")
    messages = request["messages"]
    require(messages and messages[0]["role"] == "user", "the first message must be the user's")
    require(messages[-1]["role"] == "user", "a trailing assistant message is not supported")
    results, seen, open_calls = search_results(request), set(), []
    for message, signature in zip(messages, signatures(request), strict=False):
        blocks = blocks_of(message)
        require(message.keys() == {"role", "content"} and blocks, "an empty message, or one with unknown fields")
        for block in every_block(blocks):
            require(not block.keys() - BLOCK_FIELDS[block["type"]] - {"type", "cache_control"}, f"fields of {block}")
            require(block["type"] != "text" or block["text"].strip(), "text blocks must not be blank")
            require(block["type"] != "search_result" or block["content"], "a search result needs content")
            require(block["type"] != "thinking" or block["signature"] == signature, "invalid signature in thinking")
            for citation in block.get("citations") or () if block["type"] == "text" else ():
                index = citation["search_result_index"]
                require(index < len(results) and results[index]["source"] == citation["source"], "a stale citation")
        answered = [block["tool_use_id"] for block in blocks if block["type"] == "tool_result"]
        require(sorted(answered) == sorted(open_calls), "each tool_use needs its tool_result in the next message")
        require(all(block["type"] == "tool_result" for block in blocks[: len(answered)]), "tool results come first")
        for block in blocks[: len(answered)]:
            kinds = {inner["type"] for inner in blocks_of(block)}
            require("search_result" not in kinds or len(kinds) == 1, "search results cannot be mixed with other blocks")
        open_calls = [block["id"] for block in blocks if block["type"] == "tool_use"]
        require(seen.isdisjoint(open_calls) and len(set(open_calls)) == len(open_calls), "tool_use ids must be unique")
        seen.update(open_calls)
    enabled = {bool(result.get("citations", {}).get("enabled")) for result in results}
    require(len(enabled) < 2, "citations must be on for all search results or for none")
    if shape := request.get("output_config", {}).get("format"):
        require(True not in enabled, "citations cannot be combined with an output format")
        validate_schema(shape["schema"])
    require(json.dumps(request).count('"cache_control": {') <= 4, "at most four cache breakpoints")


def validate_schema(schema):
    if isinstance(schema, dict):
        require(not schema.keys() & {"minimum", "maximum", "minLength", "maxLength", "maxItems"}, "a schema bound")
        require(schema.get("type") != "object" or schema.get("additionalProperties") is False, "an open object")
        for value in schema.values():
            validate_schema(value)


def text(words):
    return {"type": "text", "text": words}


def call(name, **arguments):
    return {"type": "tool_use", "id": f"toolu_{next(_ids)}", "name": name, "input": arguments}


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


@dataclass
class Failure:
    status: int
    kind: str = "api_error"
    message: str = "It went wrong"
    retry_after: str = ""


STALL_BEFORE_HEADERS = object()


def blank_form(request):
    in_words = request["system"].rpartition("\n")[2]
    fields = (request["output_config"]["format"]["schema"] if "output_config" in request else json.loads(in_words))[
        "properties"
    ]
    return {"memories": []} if "memories" in fields else dict.fromkeys(fields, "A made-up " + next(iter(fields)))


class ClaudeServer(ThreadingHTTPServer):
    """Chat requests are answered from `script`, then by `default`; forms by `fill`."""

    daemon_threads = True

    def __init__(self, local=False):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url, self.local = f"http://127.0.0.1:{self.server_port}", local
        self.template_has_tools = True
        self.script = deque()
        self.default = lambda request: [text("All right.")]
        self.fill = blank_form
        self.requests, self.forms, self.refused, self.headers_seen = [], [], [], []
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def will(self, *replies):
        self.script.extend(replies)

    def last_sent(self):
        return json.dumps(self.requests[-1], ensure_ascii=False)

    def handle_error(self, request, client_address):
        """Clients hang up on purpose in these tests."""

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def send_json(self, status, body, retry_after=""):
        data = json.dumps(body).encode()
        self.send_response(status)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(data)))
        if retry_after:
            self.send_header("retry-after", retry_after)
        self.end_headers()
        self.wfile.write(data)

    def fail(self, failure):
        error = {"type": "error", "error": {"type": failure.kind, "message": failure.message}}
        self.send_json(failure.status, error, failure.retry_after)

    def authorised(self):
        self.server.headers_seen.append(str(self.headers))
        if self.server.local or self.headers.get("authorization") == f"Bearer {KEY}":
            return True
        self.fail(Failure(401, "authentication_error", "invalid key"))
        return False

    def do_GET(self):
        if self.path == "/props" and self.authorised():
            self.send_json(200, {"chat_template_caps": {"supports_tools": self.server.template_has_tools}})
        elif self.authorised():
            # One model a page, so that a client which does not page is found out.
            at = next((n + 1 for n, model in enumerate(MODELS) if f"after_id={model}" in self.path), 0)
            model = {"id": MODELS[at], "type": "model", "display_name": MODELS[at], "lifecycle": "active"}
            page = {"has_more": at < len(MODELS) - 1, "first_id": MODELS[at], "last_id": MODELS[at]}
            self.send_json(200, {"data": [{**model, "created_at": "2026-01-01T00:00:00Z"}], **page})

    def do_POST(self):
        server, body = self.server, self.rfile.read(int(self.headers["content-length"]))
        if not self.authorised():
            return
        if len(body) > 32_000_000:
            self.fail(Failure(413, "request_too_large"))
            return
        request = json.loads(body)
        if not server.local and request["model"] not in MODELS:
            self.fail(Failure(404, "not_found_error", f"model: {request['model']}"))
            return
        try:
            validate(request)
            reply = self.choose(request)
        except (Refusal, KeyError) as refusal:
            server.refused.append(repr(refusal))
            reply = Failure(400, "invalid_request_error", str(refusal))
        if reply is STALL_BEFORE_HEADERS:
            server.closing.wait(60)
        elif isinstance(reply, Failure):
            self.fail(reply)
        else:
            self.stream(request, reply if isinstance(reply, Reply) else Reply(reply))

    def choose(self, request):
        server = self.server
        if "format" in request.get("output_config", {}) or "JSON object" in request.get("system", ""):
            server.forms.append(request)
            filled = server.fill(request)
            return [text(json.dumps(filled))] if isinstance(filled, dict) else filled
        require(not (server.local and search_results(request)), "a local server would drop search results")
        server.requests.append(request)
        reply = server.script.popleft() if server.script else server.default
        return reply(request) if callable(reply) else reply

    def chunk(self, data):
        self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))

    def event(self, kind, **values):
        self.chunk(f"event: {kind}\ndata: {json.dumps({'type': kind, **values})}\n\n".encode())

    def stream(self, request, reply):
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.send_header("transfer-encoding", "chunked")
        self.end_headers()
        cached = len(json.dumps(request["messages"][:-1])) // 4 if "cache_control" in request else 0
        usage = {
            "input_tokens": len(json.dumps(request)) // 4 - cached,
            "cache_read_input_tokens": cached,
            "output_tokens": 1,
        }
        message = {"id": "msg_1", "type": "message", "role": "assistant", "model": request["model"], "content": []}
        self.event("message_start", message={**message, "stop_reason": None, "usage": usage})
        thinking = (
            [] if self.server.local else [{"type": "thinking", "thinking": "", "signature": signatures(request)[-1]}]
        )
        for index, block in enumerate([*thinking, *reply.blocks]):
            self.send_block(index, block, reply.pause)
        if reply.fault == "stall":
            self.server.closing.wait(60)
        if reply.fault in ("drop", "stall"):
            self.close_connection = True
            return
        if reply.fault == "error":
            self.event("error", error={"type": "overloaded_error", "message": "Overloaded"})
        elif not reply.fault:
            stop = reply.stop or ("tool_use" if any(b["type"] == "tool_use" for b in reply.blocks) else "end_turn")
            self.event(
                "message_delta", delta={"stop_reason": stop}, usage={"output_tokens": len(str(reply.blocks)) // 4}
            )
            self.event("message_stop")
        self.chunk(b"")

    def send_block(self, index, block, pause):
        if block["type"] == "thinking":
            start, deltas = {**block, "signature": ""}, [{"type": "signature_delta", "signature": block["signature"]}]
        elif block["type"] == "tool_use":
            start, deltas = (
                {**block, "input": {}},
                [{"type": "input_json_delta", "partial_json": json.dumps(block["input"])}],
            )
        else:
            start, words = text(""), block["text"]
            deltas = [{"type": "citations_delta", "citation": citation} for citation in block.get("citations", ())]
            deltas += [{"type": "text_delta", "text": words[at : at + 12]} for at in range(0, len(words), 12)]
        self.event("content_block_start", index=index, content_block=start)
        for delta in deltas:
            self.server.closing.wait(pause)
            self.event("content_block_delta", index=index, delta=delta)
        self.event("content_block_stop", index=index)
