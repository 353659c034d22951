"""A web server on loopback that answers as it is told to."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Answer(NamedTuple):
    body: bytes = b""
    status: int = 200
    missing_bytes: int = 0
    silent: bool = False
    stalls: bool = False
    headers: tuple = ()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        answers = self.server.answers.get(self.path, [Answer(b"<html>Not found</html>", 404)])
        answer = answers.pop(0) if len(answers) > 1 else answers[0]
        if answer.silent:
            self.server.closing.wait()
            return
        self.send_response(answer.status)
        self.send_header("Content-Type", "text/html")
        self.send_header("Content-Length", str(len(answer.body) + answer.missing_bytes))
        for header in answer.headers:
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(answer.body)
        if answer.stalls:
            self.server.closing.wait()

    def log_message(self, *_):
        pass


class _Server(ThreadingHTTPServer):
    def serve(self, path, *answers):
        """Give these answers in turn, the last for ever. Returns the address."""
        self.answers[path] = [Answer(a) if isinstance(a, bytes) else a for a in answers]
        return f"http://127.0.0.1:{self.server_port}{path}"


@contextmanager
def loopback_server():
    with _Server(("127.0.0.1", 0), _Handler) as server:
        server.answers, server.requests, server.closing = {}, [], threading.Event()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()
