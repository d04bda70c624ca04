"""The base of every stand-in: a local HTTP server that a test can script."""

import json
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from email import message_from_bytes
from functools import cached_property
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl

HANG_UP = object()


@dataclass
class Request:
    method: str
    path: str
    headers: dict
    body: bytes

    @cached_property
    def json(self):
        return json.loads(self.body)

    @cached_property
    def form(self):
        return dict(parse_qsl(self.body.decode()))

    @cached_property
    def parts(self):
        """The fields of a multipart form, as bytes."""
        head = f"content-type: {self.headers['content-type']}\r\n\r\n".encode()
        return {
            part.get_param("name", header="content-disposition"): part.get_payload(decode=True)
            for part in message_from_bytes(head + self.body).get_payload()
        }


@dataclass
class Gate:
    """Holds requests until it is opened."""

    reached: threading.Event = field(default_factory=threading.Event)
    opened: threading.Event = field(default_factory=threading.Event)

    def hold(self):
        self.reached.set()
        self.opened.wait(120)

    def wait(self):
        assert self.reached.wait(60), "no request came"

    def open(self):
        self.opened.set()


class StandIn:
    """A response is `(status, body)`, `(status, body, headers)` or `HANG_UP`."""

    address = "127.0.0.1"

    def __init__(self):
        self.requests = []
        self._scripts = []
        self._lock = threading.Lock()
        stand_in = self

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"
            disable_nagle_algorithm = True
            wbufsize = -1

            def handle(self):
                with suppress(OSError):
                    super().handle()

            def do_POST(self):
                length = int(self.headers.get("content-length", 0))
                headers = {name.lower(): value for name, value in self.headers.items()}
                request = Request(self.command, self.path, headers, self.rfile.read(length))
                response = stand_in._serve(request) if len(request.body) == length else HANG_UP
                if response is HANG_UP:
                    self.close_connection = True
                    return
                status, body, *extra = response
                body = body if isinstance(body, bytes) else json.dumps(body).encode()
                self.send_response(status)
                sent = {"content-type": "application/json", "content-length": len(body)}
                for name, value in (sent | (extra[0] if extra else {})).items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(body)

            do_GET = do_POST  # noqa: N815

            def log_message(self, *_):
                pass

        class Server(ThreadingHTTPServer):
            request_queue_size = 512

        self._server = Server((self.address, 0), Handler)
        self.url = f"http://{self.address}:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()

    def respond(self, request):
        return 200, {}

    def script(self, containing, action, times=1):
        """Run `action(request)` on the next requests that hold a text. None means "go on"."""
        self._scripts.append([json.dumps(containing)[1:-1], containing, action, times])

    def refuse(self, containing, *response, times=1):
        self.script(containing, lambda _: response if len(response) > 1 else response[0], times)

    @contextmanager
    def holding(self, containing):
        gate = Gate()
        self.script(containing, lambda _: gate.hold())
        try:
            yield gate
        finally:
            gate.open()

    def heal(self):
        self._scripts.clear()

    def seen(self, containing):
        return [r for r in self.requests if _holds(r, json.dumps(containing)[1:-1], containing)]

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def _serve(self, request):
        self.requests.append(request)
        with self._lock:
            script = next((s for s in self._scripts if s[3] and _holds(request, *s[:2])), None)
            if script:
                script[3] -= 1
        return (script and script[2](request)) or self.respond(request)


def _holds(request, *spellings):
    return any(text.encode() in request.body or text in request.path for text in spellings)
