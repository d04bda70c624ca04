"""What large, slow or many inputs may cost."""

import json
import resource
import socket
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

import httpx
import pytest

from producers.chat.limits import MAX_STREAMS_IN_ALL
from teranga.domain.limits import MAX_BODY_BYTES
from teranga.domain.media import MAX_BYTES_A_DAY
from tests.rig import meta
from tests.rig.browser import Desk, new_agent, path_of
from tests.rig.site import new_customer
from tests.rig.waiting import until

VIDEO = bytes(15_000_000)
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")


def peak_mb(process):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) // 1024


def teranga_after(preamble):
    """The command, in a process that first runs these statements."""
    return sys.executable, "-c", f"{preamble}\nfrom teranga.cli.main import main; main()"


def video(site, customer, data=VIDEO):
    return meta.message(customer, type="video", video={"id": site.meta.host(data, "video/mp4")})


def post(site, *messages):
    site.webhook(meta.envelope({"messages": list(messages)})).raise_for_status()


def page_of(site, customer):
    with Desk(site, new_agent(site)) as desk:
        desk.log_in()
        return desk.get(path_of(site, customer)).text


@on_linux
def test_many_videos_at_once_pass_through_little_memory(own_site):
    site = own_site(TERANGA_SLOTS="8").start()
    before = peak_mb(site.worker)
    post(site, *(video(site, c) for c in [new_customer() for _ in range(5)] for _ in range(4)))
    until(lambda: site.sql("SELECT count(*) FROM media") == [(20,)], 120)
    assert peak_mb(site.worker) - before < 200  # of the 300 that passed through


def test_a_customer_has_a_daily_quota_of_files(own_site, customer):
    site, fit, other = own_site().start(), MAX_BYTES_A_DAY // len(VIDEO), new_customer()
    post(site, *(video(site, customer) for _ in range(fit + 1)))
    kinds = [message["kind"] for message in site.settled(customer)["messages"]]
    assert (kinds.count("video"), site.sql("SELECT count(*) FROM media")) == (fit + 1, [(fit,)])
    assert page_of(site, customer).count("100 Mo de fichiers") == 1
    site.sql("UPDATE messages SET created_at = created_at - 80000")
    post(site, video(site, other))
    site.settled(other)
    site.sql("UPDATE messages SET created_at = created_at - 7000")
    post(site, video(site, customer))
    site.settled(customer)
    assert site.sql("SELECT count(*) FROM media") == [(fit + 2,)]


@pytest.mark.parametrize("folder", ["data", "spool"])
def test_a_low_disk_refuses_files_first_and_is_named(own_site, customer, folder):
    site = own_site()
    (site.folder / "spool").mkdir()
    site.environment["TMPDIR"], low = str(site.folder / "spool"), str(site.folder / folder)
    command = teranga_after(
        "import shutil; real = shutil.disk_usage\n"
        "shutil.disk_usage = lambda path: real(path)._replace("
        f"total=10**11, free=400_000_000 if str(path) == {low!r} else 10**10)"
    )
    site.start_redis()
    web, worker = site.spawn(*command, "web"), site.spawn(*command, "worker")
    until(site.healthy)
    post(site, video(site, customer, b"small"))
    assert site.settled(customer)["ticket"]["reason"] == "media"
    assert site.sql("SELECT count(*) FROM media") == [(0,)]
    assert site.ask(new_customer(), "Bonjour")["status"] == "sent"
    page = page_of(site, customer)
    assert f"400 Mo libres dans {low}" in page
    assert "était presque plein" in page
    for process in (web, worker):
        assert f'"folder": {json.dumps(low)}' in process.log.read_text()
    status = site.spawn(*command, "status")
    assert status.wait() == 0
    assert f"400 MB free in {low}" in " ".join(status.log.read_text().split())


@pytest.fixture
def connect():
    """Opens a raw connection to a site, and sends it these bytes."""
    with ExitStack() as stack:

        def open_(site, sent):
            line = stack.enter_context(socket.create_connection(("127.0.0.1", site.port), 60))
            with suppress(ConnectionError):
                line.sendall(sent)
            return line

        yield open_


def unfinished(size):
    head = f"POST /webhooks/whatsapp HTTP/1.1\r\nHost: a\r\nContent-Length: {size}\r\n\r\n"
    return head.encode() + b" " * (size - 1)


def web_after(site, preamble):
    site.start_redis()
    web = site.spawn(*teranga_after(preamble), "web")
    until(site.healthy)
    return web


def test_a_body_that_stalls_is_refused_and_its_connection_closed(own_site, connect):
    site = own_site()
    web = web_after(site, "import teranga.app.web.bodies as b; b.BODY_SECONDS = 0.5")
    with connect(site, unfinished(100)).makefile("rb") as response:
        assert response.read().startswith(b"HTTP/1.1 408")
    assert "request bodies were dropped" in web.log.read_text()


@on_linux
def test_stalled_bodies_hold_little_memory_and_keep_no_webhook_out(own_site, connect, customer):
    site = own_site()
    web = web_after(site, "import teranga.app.web.bodies as b; b.BODY_SECONDS = 600")
    before, small = peak_mb(web), connect(site, unfinished(100))
    for _ in range(100):
        connect(site, unfinished(MAX_BODY_BYTES))
    batch = {"messages": [meta.message(customer, "Bonjour")], "padding": " " * 3_000_000}
    assert site.webhook(meta.envelope(batch)).status_code == 200
    small.sendall(b" ")
    assert small.recv(12) == b"HTTP/1.1 403"
    assert peak_mb(web) - before < 100
    assert web.log.read_text().count("request bodies were dropped") == 1


@on_linux
def test_chat_streams_leave_room_for_webhooks(own_site, connect, customer):
    site = own_site()
    web = web_after(site, "import resource as r; r.setrlimit(r.RLIMIT_NOFILE, (256, 1024))")
    assert resource.prlimit(web.pid, resource.RLIMIT_NOFILE) == (1024, 1024)
    token = site.api.post("/chat/visitors").json()["token"]
    head = f"GET /chat/events HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer {token}\r\n"
    statuses = [
        connect(site, f"{head}X-Forwarded-For: 192.0.2.{n % 200}\r\n\r\n".encode()).recv(12)[-3:]
        for n in range(MAX_STREAMS_IN_ALL + 20)
    ]
    assert statuses == [b"200"] * MAX_STREAMS_IN_ALL + [b"429"] * 20
    body = meta.envelope({"messages": [meta.message(customer, "Bonjour")]})
    url = f"{site.url}/webhooks/whatsapp"
    assert httpx.post(url, content=body, headers=meta.signed(body)).status_code == 200
    assert web.log.read_text().count("chat streams were refused") == 1
