"""Proxies on loopback, each in front of one server of the test's own."""

import select
import socket
import socketserver
import threading
from contextlib import contextmanager, suppress
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@contextmanager
def _serving(server):
    server.daemon_threads = True
    with server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()


def socks_proxy(backend_port, ports_asked_for):
    """Speaks SOCKS5 with no password, and takes every client to the one backend. Yields its port."""

    class Relay(socketserver.BaseRequestHandler):
        def handle(self):
            client = self.request
            # The greeting, and then the address. The client waits for the answer to each.
            client.recv(512)
            client.sendall(b"\x05\x00")
            ports_asked_for.append(int.from_bytes(client.recv(512)[-2:]))
            client.sendall(b"\x05\x00\x00\x01" + bytes(6))
            with suppress(OSError), socket.create_connection(("127.0.0.1", backend_port)) as backend:
                while data := (source := select.select([client, backend], [], [])[0][0]).recv(1 << 20):
                    (backend if source is client else client).sendall(data)

    return _serving(socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay))


def proxy_under(prefix, backend_port, paths_seen):
    """Serves the backend under a path, as a shared web server would, and nothing beside it. Yields its port."""

    class Relay(BaseHTTPRequestHandler):
        def log_message(self, *_):
            pass

        def relay(self):
            paths_seen.append(self.path)
            body = self.rfile.read(int(self.headers.get("content-length", 0)))
            if not self.path.startswith(prefix + "/"):
                self.send_error(404)
                return
            backend = HTTPConnection("127.0.0.1", backend_port)
            backend.request(self.command, self.path.removeprefix(prefix), body, dict(self.headers))
            response = backend.getresponse()
            self.send_response(response.status)
            self.send_header("content-type", response.getheader("content-type", "text/plain"))
            self.end_headers()
            self.wfile.write(response.read())
            backend.close()

        do_GET = do_POST = do_PUT = do_DELETE = relay

    return _serving(ThreadingHTTPServer(("127.0.0.1", 0), Relay))
