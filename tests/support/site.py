"""A web site on loopback. It also serves as a proxy, which passes nothing on."""

import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

OIL = "Oil the worktop twice a year, and wipe up spills at once, since standing water leaves black marks on oak."
ARTICLE = f"""<!doctype html><html><head><title>Caring for oiled oak | Wood Weekly</title>
<meta name="author" content="Workshop Desk"><meta property="article:published_time" content="2026-03-04T10:00:00Z">
<script>track()</script></head><body><nav><a href="/">Home</a> <a href="/shop">Our shop</a></nav>
<article><h1>Caring for oiled oak</h1><p>{OIL}</p>
<p>Hard wax oil lasts longer than linseed oil, and dries within a day. See <a href="/sanding">sanding</a> first.</p>
<h2>Prices</h2><table><tr><th>Oil</th><th>Price</th></tr><tr><td>Hard wax</td><td>31.50</td></tr>
<tr><td>Linseed</td><td>12.25</td></tr></table><p>A litre covers about twelve square metres in two thin coats.</p>
</article><div id="comments"><p>Great post, and do buy my watches, which are very cheap.</p></div>
<footer>Subscribe to our newsletter</footer></body></html>"""


def article_with(html):
    return ARTICLE.replace("<h2>", f"{html}<h2>")


@dataclass
class Served:
    body: str | bytes = ""
    type: str = "text/html; charset=utf-8"
    status: int = 200
    headers: dict = field(default_factory=dict)
    # After the body it keeps the connection open, and sends nothing more.
    stalls: bool = False


def redirect(to, **headers):
    return Served(status=302, headers={"location": to, **headers})


class Site(ThreadingHTTPServer):
    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.pages = {}
        self.asked_for = []
        self.headers_seen = []
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def has(self, path, served=ARTICLE):
        """Returns the address. As a proxy, the site is asked for whole addresses."""
        self.pages[path] = served if isinstance(served, Served) else Served(served)
        return self.url + path if path.startswith("/") else path

    def handle_error(self, request, client_address):
        """The app hangs up on what it refuses."""

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        self.server.asked_for.append(self.path)
        self.server.headers_seen.append(str(self.headers).lower())
        served = self.server.pages.get(self.path, Served("Not found", status=404))
        self.send_response(served.status)
        for name, value in {"content-type": served.type, **served.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(served.body.encode() if isinstance(served.body, str) else served.body)
        if served.stalls:
            self.server.closing.wait(60)
