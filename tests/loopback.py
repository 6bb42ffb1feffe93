"""Servers on loopback, for the length of a test."""

import json
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryFile
from urllib.parse import parse_qsl, urlsplit
from urllib.request import urlopen

ROOT = Path(__file__).parents[1]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def answers(url):
    with suppress(OSError), urlopen(url, timeout=5):
        return True
    return False


@dataclass
class Server:
    """A program that can be killed and started again."""

    command: list
    is_ready: Callable
    options: dict
    url: str = ""
    process: subprocess.Popen | None = None

    def start(self):
        with TemporaryFile("w+") as log:
            command = list(map(str, self.command))
            self.process = subprocess.Popen(command, stdout=log, stderr=log, start_new_session=True, **self.options)
            deadline = time.monotonic() + 180
            while not self.is_ready():
                if self.process.poll() is not None or time.monotonic() > deadline:
                    log.seek(0)
                    raise RuntimeError(f"{command[0]} did not start:\n{log.read()[-3000:]}")
                time.sleep(0.3)

    def stop(self):
        if self.process:
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()


@contextmanager
def running(command, is_ready, *, env=None, url="", **options):
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"} | (env or {})
    server = Server(command, is_ready, options | {"env": env}, url)
    try:
        server.start()
        yield server
    finally:
        server.stop()


@contextmanager
def serving(answer, port=0):
    """Yield the URL of a server that calls `answer(method, path, query, headers, body)` for a status and a reply."""

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def respond(self):
            url, body = urlsplit(self.path), self.rfile.read(int(self.headers.get("Content-Length", 0)))
            status, reply = answer(self.command, url.path, dict(parse_qsl(url.query)), self.headers, body)
            content = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Transfer-Encoding", "chunked")
            self.end_headers()
            self.wfile.write(b"%x\r\n%b\r\n" % (len(content), content) * bool(content) + b"0\r\n\r\n")

        do_GET = do_POST = do_PUT = respond

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", port), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
