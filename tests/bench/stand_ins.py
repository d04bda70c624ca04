"""The model and the provider on one event loop. They share the cores, so they keep nothing."""

import asyncio
import json
import threading
import uuid

from tests.rig.openai import completion

MODEL_SECONDS = 0.5


class StandIns:
    def __init__(self, latency=MODEL_SECONDS):
        self.latency, self.model_calls = latency, 0
        self.awaited = {}  # what to call when a customer's reply comes
        self._loop = asyncio.new_event_loop()
        listening = self._loop.create_server(lambda: _Http(self), "127.0.0.1", 0, backlog=1024)
        self._server = self._loop.run_until_complete(listening)
        self.url = f"http://127.0.0.1:{self._server.sockets[0].getsockname()[1]}"
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()

    @property
    def settings(self):
        return {
            "OPENAI_API_KEY": "sk-stand-in",
            "OPENAI_BASE_URL": f"{self.url}/v1",
            "TERANGA_WHATSAPP__API_URL": self.url,
        }

    def respond(self, request_line, asked, write):
        if b"/chat/completions" in request_line:
            self.model_calls += 1
            self._loop.call_later(self.latency, write, _completion(asked))
            return
        if replied := self.awaited.pop(asked.get("to"), None):
            replied()
        write({"messaging_product": "whatsapp", "messages": [{"id": f"wamid.{uuid.uuid4().hex}"}]})

    def close(self):
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._server.close()
        self._loop.close()


def _completion(asked):
    facts = asked["messages"][1]["content"]
    best = json.loads(facts)["passages"][:1] if facts.startswith("{") else []
    reply = {
        "route": "simple",
        "answer": "".join(p["text"] for p in best),
        "sources": [p["id"] for p in best],
    }
    return completion(json.dumps(reply))[1]


def split_http(data):
    """The head, the body and what follows, or None while the message is incomplete."""
    head, blank, rest = data.partition(b"\r\n\r\n")
    length = int(head.lower().partition(b"content-length:")[2].partition(b"\r")[0] or 0)
    return (head, rest[:length], rest[length:]) if blank and len(rest) >= length else None


class _Http(asyncio.Protocol):
    def __init__(self, stand_ins):
        self._stand_ins, self._data = stand_ins, b""

    def connection_made(self, transport):
        self._transport = transport

    def data_received(self, data):
        self._data += data
        while request := split_http(self._data):
            head, body, self._data = request
            self._stand_ins.respond(head.partition(b"\r")[0], json.loads(body), self._write)

    def _write(self, response):
        body = json.dumps(response).encode()
        head = b"HTTP/1.1 200 OK\r\ncontent-type: application/json\r\ncontent-length: %d\r\n\r\n"
        if not self._transport.is_closing():
            self._transport.write(head % len(body) + body)
