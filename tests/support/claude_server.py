"""A strict stand-in for the Messages API, on loopback. It refuses what the real one is known to refuse."""

import json
import threading
import time
from collections import deque
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

from tests.support.claude_cache import PromptCache
from tests.support.claude_replies import (
    DROP_BEFORE_HEADERS,
    FILTERED,
    STALL_BEFORE_HEADERS,
    Failure,
    Page,
    Reply,
    as_claude_sends,
    blank_form,
    call,
    cite,
    cite_page,
    found,
    in_deltas,
    redacted_thought,
    search,
    searched,
    text,
    thought,
)
from tests.support.claude_rules import (
    Offered,
    Refusal,
    blocks_of,
    every_block,
    images,
    require,
    search_results,
    search_tool,
    signatures,
    thinking_blocks,
    tokens_of,
    validate,
    waiting_searches,
    without_markers,
)

__all__ = [
    "DROP_BEFORE_HEADERS",
    "FILTERED",
    "KEY",
    "STALL_BEFORE_HEADERS",
    "ClaudeServer",
    "Failure",
    "Offered",
    "Ollama",
    "Page",
    "Reply",
    "blank_form",
    "blocks_of",
    "call",
    "cite",
    "cite_page",
    "every_block",
    "found",
    "images",
    "redacted_thought",
    "search",
    "search_results",
    "search_tool",
    "searched",
    "text",
    "thinking_blocks",
    "thought",
    "without_markers",
]

KEY = "sk-ant-test-0123456789"
MODELS = ["claude-sonnet-5-6", "claude-haiku-5-5", "claude-opus-5-6"]
NO_SUCH_PAGE = Page(404, "404 page not found")


@dataclass
class Ollama:
    """Makes a local server answer as Ollama 0.24 does. Otherwise it answers as llama.cpp."""

    context: int = 4096
    capabilities: tuple = ("completion", "tools")
    # Its context is known only while the model is loaded.
    loaded: str = ""


class ClaudeServer(ThreadingHTTPServer):
    """Chat requests are answered from `script`, then by `default`; forms by `fill`."""

    daemon_threads = True

    def __init__(self, local=False):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.local = local
        self.models = dict.fromkeys(MODELS, Offered())
        # Aliases, which work but are not in the list.
        self.unlisted = set()
        # A gateway may pass on messages alone.
        self.lists_models = True
        # If set, the key is not scoped to a workspace, and each request must name this one.
        self.workspace = ""
        self.ollama = None
        # As llama.cpp reports them.
        self.template_has_tools = True
        self.template = ""
        self.has_vision = True
        self.context = 131_072
        self.script = deque()
        self.default = lambda request: [text("All right.")]
        self.fill = blank_form
        self.cache = PromptCache()
        self.requests = []
        # When the newest request had been read, and before it was checked.
        self.last_arrival = 0.0
        self.forms = []
        self.refused = []
        self.headers_seen = []
        # Of the input of each chat request that got a reply.
        self.usages = []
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


def billed_searches(blocks):
    return sum(block["type"] == "web_search_tool_result" and isinstance(block["content"], list) for block in blocks)


def is_form(request):
    return "format" in request.get("output_config", {}) or "JSON object" in request.get("system", "")


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def send_whole(self, status, kind, body, retry_after=""):
        data = body.encode()
        self.send_response(status)
        self.send_header("content-type", kind)
        self.send_header("content-length", str(len(data)))
        if retry_after:
            self.send_header("retry-after", retry_after)
        self.end_headers()
        self.wfile.write(data)

    def answer(self, answer):
        """With anything but a stream."""
        if isinstance(answer, Page):
            self.send_whole(answer.status, "text/html", answer.html)
        elif isinstance(answer, Failure):
            error = {"type": answer.kind, "message": answer.message}
            if answer.code:
                error["details"] = {"error_code": answer.code}
            body = json.dumps({"type": "error", "error": error})
            self.send_whole(answer.status, "application/json", body, answer.retry_after)
        else:
            self.send_whole(200, "application/json", json.dumps(answer))

    def authorised(self):
        server = self.server
        server.headers_seen.append(str(self.headers))
        workspace = self.headers.get("anthropic-workspace-id")
        if server.local:
            return True
        if self.headers.get("authorization") != f"Bearer {KEY}":
            self.answer(Failure(401, "authentication_error", "invalid key"))
        elif server.workspace and not workspace:
            message = "anthropic-workspace-id is required when authenticating with an identity-linked API key"
            self.answer(Failure(400, "invalid_request_error", message))
        elif server.workspace and workspace != server.workspace:
            self.answer(Failure(404, "not_found_error", f"Workspace `{workspace}` not found."))
        else:
            return True
        return False

    def do_GET(self):
        if self.authorised():
            self.answer(self.look_up(urlsplit(self.path)))

    def look_up(self, url):
        server = self.server
        if url.path == "/v1/models" and server.lists_models:
            # One model a page, so that a client which does not page is found out.
            names = [name for name in server.models if name not in server.unlisted]
            after = parse_qs(url.query).get("after_id")
            name = names[names.index(after[0]) + 1] if after else names[0]
            page = {"has_more": name != names[-1], "first_id": name, "last_id": name}
            return {"data": [server.models[name].listing(name)], **page}
        if url.path == "/api/ps" and server.ollama:
            loaded = {"name": server.ollama.loaded, "context_length": server.ollama.context}
            return {"models": [loaded] if server.ollama.loaded else []}
        if url.path == "/props" and server.local and not server.ollama:
            return {
                "chat_template": server.template,
                "chat_template_caps": {"supports_tools": server.template_has_tools},
                "modalities": {"vision": server.has_vision},
                "default_generation_settings": {"n_ctx": server.context},
            }
        return NO_SUCH_PAGE

    def do_POST(self):
        ollama = self.server.ollama
        body = self.rfile.read(int(self.headers["content-length"]))
        self.server.last_arrival = time.time()
        if not self.authorised():
            return
        if len(body) > 32_000_000:
            self.answer(Failure(413, "request_too_large"))
        elif self.path == "/v1/messages":
            self.reply_to(json.loads(body))
        elif self.path == "/api/show" and ollama:
            self.answer({"capabilities": ollama.capabilities})
        elif self.path == "/api/generate" and ollama:
            ollama.loaded = json.loads(body)["model"] + ":latest"
            self.answer({"done": True, "done_reason": "load"})
        else:
            self.answer(NO_SUCH_PAGE)

    def reply_to(self, request):
        server = self.server
        try:
            reply = self.choose(request)
        except (Refusal, KeyError) as refusal:
            server.refused.append(repr(refusal))
            reply = Failure(400, "invalid_request_error", str(refusal))
        if reply is STALL_BEFORE_HEADERS:
            server.closing.wait(60)
        elif reply is DROP_BEFORE_HEADERS:
            self.close_connection = True
        elif isinstance(reply, Failure | Page):
            self.answer(reply)
        else:
            self.stream(request, reply if isinstance(reply, Reply) else Reply(reply))

    def choose(self, request):
        server = self.server
        validate(request, local=server.local)
        if server.local:
            sees = "vision" in server.ollama.capabilities if server.ollama else server.has_vision
            require(sees or not images(request), "a local server would drop images")
            context = server.ollama.context if server.ollama else server.context
            require(tokens_of(request) + request["max_tokens"] <= context, "a local server would drop messages")
            require(not search_results(request), "a local server would drop search results")
        elif request["model"] in server.models:
            server.models[request["model"]].validate(request)
        else:
            return Failure(404, "not_found_error", f"model: {request['model']}")
        if is_form(request):
            server.forms.append(request)
            filled = server.fill(request)
            return [text(json.dumps(filled))] if isinstance(filled, dict) else filled
        server.requests.append(request)
        reply = server.script.popleft() if server.script else server.default
        reply = reply(request) if callable(reply) else reply
        if blocks := reply if isinstance(reply, list) else getattr(reply, "blocks", None):
            ran = [block["tool_use_id"] for block in blocks if block["type"] == "web_search_tool_result"]
            waiting = [block["id"] for block in waiting_searches(request)]
            require(ran[: len(waiting)] == waiting, "the test's reply must open with the results that were due")
            allowed = (search_tool(request) or {"max_uses": 0})["max_uses"]
            require(billed_searches(blocks) <= allowed, "the test's reply searches more often than it may")
        return reply

    def chunk(self, data):
        self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))

    def event(self, kind, **values):
        self.chunk(f"event: {kind}\ndata: {json.dumps({'type': kind, **values})}\n\n".encode())

    def stream(self, request, reply):
        usage = self.server.cache.use(request)
        if not is_form(request):
            self.server.usages.append(usage)
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.send_header("transfer-encoding", "chunked")
        self.end_headers()
        message = {"id": "msg_1", "type": "message", "role": "assistant", "model": request["model"], "content": []}
        self.event("message_start", message={**message, "stop_reason": None, "usage": {**usage, "output_tokens": 1}})
        blocks = reply.blocks if self.server.local else as_claude_sends(reply.blocks, signatures(request)[-1])
        for index, block in enumerate(blocks):
            self.send_block(index, block, reply.pause)
        if reply.fault == "stall":
            self.server.closing.wait(60)
        if reply.fault in ("drop", "stall"):
            self.close_connection = True
            return
        if reply.fault == "error":
            self.event("error", error={"type": reply.error[0], "message": reply.error[1]})
        elif not reply.fault:
            stop = reply.stop or ("tool_use" if any(b["type"] == "tool_use" for b in reply.blocks) else "end_turn")
            delta = {"stop_reason": stop, "stop_details": reply.stop_details}
            usage = {"output_tokens": len(str(reply.blocks)) // 4}
            if searches := billed_searches(reply.blocks):
                usage["server_tool_use"] = {"web_search_requests": searches, "web_fetch_requests": 0}
            self.event("message_delta", delta=delta, usage=usage)
            self.event("message_stop")
        self.chunk(b"")

    def send_block(self, index, block, pause):
        start, deltas = in_deltas(block)
        self.event("content_block_start", index=index, content_block=start)
        self.event("ping")
        for delta in deltas:
            self.server.closing.wait(pause)
            self.event("content_block_delta", index=index, delta=delta)
        self.event("content_block_stop", index=index)
