"""Customers: signed webhooks over raw keep-alive sockets, timed until the provider has the reply."""

import itertools
import json
import random
import socket
import threading
import time
from collections import deque
from contextlib import closing

from tests.bench.stand_ins import split_http
from tests.rig import meta
from tests.rig.site import ROOT, new_customer
from tests.rig.waiting import until

MOST_MESSAGES = 50_000
_SYLLABLES = [first + second for first in "bdfklmnst" for second in "aiou"]


def _questions():
    """Shop questions, each signed with a name of its own so that no cache helps."""
    lines = (ROOT / "training/shops/example/cases.jsonl").read_text().splitlines()
    cases = [json.loads(line) for line in lines]
    texts = [c["text"] for c in cases if c["route"] == "simple" and c.get("must_contain")]
    random.Random(1).shuffle(texts)
    names = ("".join(name).title() for name in itertools.product(_SYLLABLES, repeat=4))
    for text, name in zip(itertools.cycle(texts), names):
        yield f"{text} {name}"


_QUESTIONS, _TAKING = _questions(), threading.Lock()


def next_question():
    with _TAKING:
        return next(_QUESTIONS)


def post_webhook(connection, customer, text):
    body = meta.envelope({"messages": [meta.message(customer, text)]})
    headers = {"host": "127.0.0.1", "content-length": len(body), **meta.signed(body)}
    head = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
    connection.sendall(f"POST /webhooks/whatsapp HTTP/1.1\r\n{head}\r\n".encode() + body)
    data = b""
    while not split_http(data):
        if not (chunk := connection.recv(4096)):
            raise ConnectionError("the web process hung up")
        data += chunk
    assert data.startswith(b"HTTP/1.1 200"), data


def connect(port):
    return socket.create_connection(("127.0.0.1", port), timeout=30)


def one_turn(site, customer=None, text=None):
    """Seconds from one webhook to its reply."""
    customer, replied = customer or new_customer(), threading.Event()
    site.stand_ins.awaited[customer] = replied.set
    with closing(connect(site.port)) as connection:
        began = time.monotonic()
        post_webhook(connection, customer, text or next_question())
    assert replied.wait(60), f"no reply came:\n{site.logs()[-2000:]}"
    return time.monotonic() - began


class Load:
    """A closed loop: `in_flight` new customers wait for a reply at any moment."""

    def __init__(self, site, in_flight, messages=MOST_MESSAGES, connections=4):
        self.site, self.in_flight = site, in_flight
        self.replies = 0
        self.reply_times, self.webhook_times = deque(maxlen=50_000), deque(maxlen=50_000)
        self._room, self._numbers = threading.Semaphore(in_flight), iter(range(messages))
        self._stopping, self._error = False, None
        self._threads = [
            threading.Thread(target=self._send, daemon=True) for _ in range(connections)
        ]

    def __enter__(self):
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_):
        self._stopping = True
        for thread in self._threads:
            thread.join()
        if self._error:
            raise self._error

    def wait_for(self, replies, seconds=60):
        until(lambda: self.replies >= replies or self._error, seconds, f"{replies} replies")

    def _send(self):
        connection, used_at = None, 0
        try:
            while not self._stopping:
                if not self._room.acquire(timeout=0.2):
                    continue
                if next(self._numbers, None) is None:
                    break
                if time.monotonic() - used_at > 3:  # the server closes an idle connection
                    if connection:
                        connection.close()
                    connection = connect(self.site.port)
                customer, text, used_at = new_customer(), next_question(), time.monotonic()
                self.site.stand_ins.awaited[customer] = lambda at=used_at: self._replied(at)
                post_webhook(connection, customer, text)
                self.webhook_times.append(time.monotonic() - used_at)
        except (OSError, AssertionError) as error:
            self._error = error
        finally:
            if connection:
                connection.close()

    def _replied(self, began):
        self.reply_times.append(time.monotonic() - began)
        self.replies += 1
        self._room.release()
