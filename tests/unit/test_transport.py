import socket
import threading
import time
from contextlib import suppress

import httpx
import pytest

from teranga.adapters import transport
from teranga.adapters.downloads import download
from teranga.domain.delivery import InDoubtError
from teranga.domain.media import MediaError

IN_THE_HEADERS = b"HTTP/1.1 200 OK\r\nX-Slow: "
IN_THE_BODY = b"HTTP/1.1 200 OK\r\nContent-Length: 1000000\r\n\r\n"


@pytest.fixture
def dripping(monkeypatch):
    """Makes the client of a provider that answers a byte at a time, and an event for its end."""
    monkeypatch.setattr(transport, "REPLY_SECONDS", 0.5)
    over, dropped = threading.Event(), threading.Event()

    def drip(opening):
        with suppress(OSError), server.accept()[0] as line:
            line.recv(65536)
            line.sendall(opening)
            while not over.is_set():
                line.sendall(b"a")
                time.sleep(0.01)
        dropped.set()

    def make(opening):
        threading.Thread(target=drip, args=(opening,), daemon=True).start()
        http.base_url = f"http://127.0.0.1:{server.getsockname()[1]}"
        return http, dropped

    with (
        socket.create_server(("127.0.0.1", 0)) as server,
        transport.Client(timeout=httpx.Timeout(10, read=0.5)) as http,
    ):
        yield make
        over.set()


@pytest.mark.parametrize("opening", [IN_THE_HEADERS, IN_THE_BODY])
def test_a_dripping_reply_ends_in_doubt_so_it_is_never_sent_again(dripping, opening):
    http, dropped = dripping(opening)
    with pytest.raises(InDoubtError):
        transport.post(http, "/messages", json={})
    assert opening == IN_THE_HEADERS or dropped.wait(30)


def test_a_download_whose_headers_drip_ends_too(dripping):
    with pytest.raises(MediaError):
        download(dripping(IN_THE_HEADERS)[0], "/file")
