"""Real vector servers on loopback."""

import os
import select
import shutil
import socket
import socketserver
import ssl
import subprocess
import sys
import tempfile
import threading
from contextlib import contextmanager, suppress
from pathlib import Path

from tests.support.system import free_port, wait_until

POSTGRES_PASSWORD = "pg-secret-42"


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def chroma_server(folder, port=None):
    port = port or free_port()
    program = shutil.which("chroma", path=str(Path(sys.executable).parent))
    command = [program, "run", "--path", str(folder), "--host", "127.0.0.1", "--port", str(port)]
    server = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        wait_until(lambda: listens(port))
        yield f"chroma://127.0.0.1:{port}"
    finally:
        server.kill()
        server.wait()


def postgres_programs():
    folder = os.environ.get("NOTES_APP_TEST_POSTGRES")
    return Path(folder) if folder else None


@contextmanager
def postgres_server():
    programs, port = postgres_programs(), free_port()
    # PostgreSQL refuses to run as root.
    user = "nobody" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as scratch:
        data, password = Path(scratch, "data"), Path(scratch, "password")
        password.write_text(POSTGRES_PASSWORD)
        if user:
            shutil.chown(scratch, user)

        def command(name, *arguments):
            subprocess.run(
                [programs / name, "-D", data, *arguments], user=user, cwd=scratch, check=True, capture_output=True
            )

        command("initdb", "-U", "notes", "-A", "scram-sha-256", f"--pwfile={password}", "-E", "UTF8", "--no-sync")
        options = f"-p {port} -h 127.0.0.1 -k {scratch} -c fsync=off"
        command("pg_ctl", "-o", options, "-l", Path(scratch, "log"), "-w", "start")
        try:
            yield f"postgresql://notes:{POSTGRES_PASSWORD}@127.0.0.1:{port}/postgres"
        finally:
            command("pg_ctl", "-m", "immediate", "stop")


@contextmanager
def tls_proxy(folder, backend_port, seen):
    """Puts TLS in front of a server, and notes what clients send. Yields its port and its certificate."""
    certificate, key = folder / "certificate.pem", folder / "key.pem"
    request = [
        "req",
        "-x509",
        "-newkey",
        "rsa:2048",
        "-nodes",
        "-subj",
        "/CN=test",
        "-addext",
        "subjectAltName=IP:127.0.0.1",
    ]
    subprocess.run(["openssl", *request, "-keyout", key, "-out", certificate], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)

    class Relay(socketserver.BaseRequestHandler):
        def handle(self):
            with (
                suppress(OSError),
                context.wrap_socket(self.request, server_side=True) as client,
                socket.create_connection(("127.0.0.1", backend_port)) as backend,
            ):
                while data := (source := select.select([client, backend], [], [])[0][0]).recv(1 << 20):
                    (backend if source is client else client).sendall(data)
                    seen.append(data)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay) as proxy:
        proxy.daemon_threads = True
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        yield proxy.server_address[1], certificate
        proxy.shutdown()
