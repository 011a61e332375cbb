"""A stand-in for an OpenAI-compatible server, on loopback."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def completion(content, finish_reason="stop", **message):
    choice = {"message": {"role": "assistant", "content": content, **message}, "finish_reason": finish_reason}
    return json.dumps(
        {"choices": [choice], "usage": {"prompt_tokens": 300, "completion_tokens": 12}}
    ).encode()


def responds(body, status=200, **headers):
    def respond(handler):
        handler.send_response(status)
        for name, value in {"Content_Length": len(body), **headers}.items():
            handler.send_header(name.replace("_", "-"), str(value))
        handler.end_headers()
        handler.wfile.write(body)

    return respond


def says(content, finish_reason="stop", **message):
    return responds(completion(content, finish_reason, **message))


def stalls(handler):
    """Sends nothing until the client hangs up."""
    handler.rfile.read(1)
    handler.server.hung_up.set()


def streams(piece, pause_s):
    """Never finishes its reply."""

    def respond(handler):
        handler.send_response(200)
        handler.end_headers()
        with suppress(OSError):
            while not handler.server.closing.wait(pause_s):
                handler.wfile.write(piece)
        handler.server.hung_up.set()

    return respond


class Handler(BaseHTTPRequestHandler):
    timeout = 60

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.path, self.headers, body))
        self.server.respond(self)

    def log_message(self, *arguments):
        pass


@contextmanager
def stand_in():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        server.requests, server.respond = [], says('{"action": "call", "amount": null}')
        server.hung_up, server.closing = threading.Event(), threading.Event()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()
