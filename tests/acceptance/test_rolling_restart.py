"""The manual's rolling restart, behind the real proxy with the shipped Caddyfile."""

import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from tests.rig import meta
from tests.rig.site import ROOT, TERANGA, free_port, new_customer
from tests.rig.waiting import until


@pytest.mark.skipif(not shutil.which("caddy"), reason="Caddy is not installed")
def test_a_rolling_restart_refuses_no_webhook(own_site):
    site = own_site().start()
    front, ports, done = free_port(), [site.port, free_port()], threading.Event()
    webs = [site.web, site.spawn(TERANGA, "web", PORT=str(ports[1]))]
    config = site.folder / "Caddyfile"
    config.write_text(f"{{\nadmin off\ndefault_bind 127.0.0.1\n}}\nimport {ROOT}/deploy/Caddyfile")
    site.spawn(
        *("caddy", "run", "--config", str(config)),
        SHOP_DOMAIN=f"http://127.0.0.1:{front}",
        SHOP_UPSTREAM=" ".join(f"127.0.0.1:{port}" for port in ports),
        XDG_CONFIG_HOME=str(site.folder),
        XDG_DATA_HOME=str(site.folder),
    )
    until(lambda: site.listening(front) and site.listening(ports[1]))

    def send(customer):
        sent = []
        with httpx.Client(base_url=f"http://127.0.0.1:{front}", timeout=30) as client:
            while not done.wait(0.05):
                sent.append(meta.message(customer, "Bonjour"))
                body = meta.envelope({"messages": sent[-1:]})
                client.post("/webhooks/whatsapp", content=body, headers=meta.signed(body)).raise_for_status()  # fmt: skip
        return [message["id"] for message in sent]

    with ThreadPoolExecutor(2) as pool:
        sending = {who: pool.submit(send, who) for who in (new_customer(), new_customer())}
        try:
            for port, web in zip(ports, webs, strict=True):
                web.terminate()
                web.wait()
                site.spawn(TERANGA, "web", PORT=str(port))
                until(lambda port=port: site.listening(port))
            old = site.worker
            site.start_worker()
            old.terminate()
            old.wait()
        finally:
            done.set()
    for customer, sent in sending.items():
        kept = site.settled(customer)["messages"]
        assert [m["id"] for m in kept if m["author"] == "customer"] == sent.result() != []
