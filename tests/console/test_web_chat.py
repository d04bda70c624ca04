"""The customers' web chat, through real processes and in Chromium."""

import json
import os
import pty
import subprocess
from contextlib import ExitStack, suppress

import httpx
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from producers.chat.limits import MAX_STREAMS
from teranga.domain.wording import locale
from tests.rig.browser import DESKTOP, PHONE
from tests.rig.server import StandIn
from tests.rig.site import TERANGA
from tests.rig.waiting import until

expect.set_options(timeout=25_000)
SLOW = {"offline": False, "latency": 300, "downloadThroughput": 50_000, "uploadThroughput": 20_000}


def forget_rates(site):
    for key in site.redis.scan_iter("teranga:chat:*"):
        site.redis.delete(key)


@pytest.fixture
def client(site):
    forget_rates(site)
    with httpx.Client(base_url=site.url, timeout=60, verify=False) as client:
        yield client


def join(client):
    token = client.post("/chat/visitors").json()["token"]
    client.headers["authorization"] = f"Bearer {token}"
    return token.partition(".")[0]


def history(client, after=0):
    with client.stream("GET", f"/chat/events?after={after}") as response:
        return json.loads(next(response.iter_lines()).removeprefix("data: "))["messages"]


@pytest.fixture
def visit(site, chromium, client):
    contexts, faults = [], []

    def make(url, viewport=PHONE, **options):
        contexts.append(chromium.new_context(viewport=viewport, **options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
        network = contexts[-1].new_cdp_session(page)
        network.send("Network.enable")
        network.send("Network.emulateNetworkConditions", SLOW)
        page.goto(url)
        return page

    yield make
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def shop(site):
    """A site with a shortcut, a transform on its body, and the tag twice."""
    tag = f'<script src="{site.url}/chat/widget.js" async></script>'
    html = (
        '<!doctype html><body style="display:grid;transform:scale(1)"><h1>Boutique</h1><script>'
        'document.addEventListener("keydown", e => e.key === "/" && e.preventDefault(), true)'
        f"</script>{tag}{tag}"
    )
    server = StandIn()
    server.respond = lambda _: (200, html.encode(), {"content-type": "text/html"})
    yield server
    server.close()


def say(page, text):
    page.get_by_label("Votre message").fill(text)
    page.get_by_role("button", name="Envoyer").click()


def visitor_of(site, page):
    token = page.evaluate("key => JSON.parse(localStorage[key])", f"{site.url}/chat/token")
    return token.partition(".")[0]


def test_a_repeat_is_recorded_once_and_only_its_visitor_reads_it(site, client):
    visitor = join(client)
    for _ in range(2):
        assert client.post("/chat/messages", json={"id": "a", "text": "echo un"}).is_success
    site.settled(visitor, "web")
    asked, answered = history(client)
    assert set(answered) == {"seq", "id", "author", "at", "kind", "text", "links", "options"}
    assert history(client, asked["seq"]) == [answered]
    other = join(client)
    assert history(client) == []
    for forged in (client.headers["authorization"].replace(other, visitor), visitor, b"\xe9"):
        headers = {"authorization": forged}
        assert client.get("/chat/events", headers=headers).status_code == 401
        said = {"id": "b", "text": "echo deux"}
        assert client.post("/chat/messages", json=said, headers=headers).status_code == 401


def test_an_address_is_limited(client):
    join(client)
    blank = {"id": "a", "text": " "}
    statuses = [client.post("/chat/messages", json=blank).status_code for _ in range(21)]
    assert statuses == [422] * 20 + [429]
    refusal = [client.post("/chat/visitors") for _ in range(20)][-1]
    assert "too many visitors" in refusal.json()["detail"]
    assert int(refusal.headers["retry-after"]) > 0

    def stream(stack):
        return stack.enter_context(client.stream("GET", "/chat/events")).status_code

    def has_room():
        with ExitStack() as stack:
            return stream(stack) == 200

    with ExitStack() as stack:
        assert [stream(stack) for _ in range(MAX_STREAMS + 1)][-1] == 429
    until(has_room)


def test_it_is_small_and_opens_no_other_route_to_other_sites(client):
    paths = ("/chat", "/chat/widget.js", "/chat/widget.css")
    assert sum(len(client.get(path).raise_for_status().content) for path in paths) < 30_000
    assert "default-src 'none'" in client.get("/chat").headers["content-security-policy"]
    elsewhere = client.get("/login", headers={"origin": "http://shop.example"})
    assert "access-control-allow-origin" not in elsewhere.headers
    assert locale("fr", "producers.chat").keys() == locale("en", "producers.chat").keys()


def test_a_phone_on_a_slow_line(site, visit):
    page = visit(f"{site.url}/chat")
    say(page, "Quels sont les délais de livraison ?")
    expect(page.locator(".bot")).to_have_count(1)
    with site.model.holding("echo <b>merci"):
        say(page, "echo <b>merci</b> bien")
        expect(page.get_by_role("status")).to_have_text("L'assistant réfléchit…")
        expect(page.locator(".bot")).to_have_count(1)
    expect(page.locator(".bot").last.locator(".word")).to_have_text(
        ["echo", "<b>merci</b>", "bien"]
    )
    expect(page.get_by_role("status")).to_be_empty()

    page.context.set_offline(True)
    say(page, "Mon mortier est arrivé cassé !")
    expect(page.get_by_role("alert")).to_contain_text("Connexion perdue")
    page.context.set_offline(False)
    expect(page.locator(".bot")).to_have_count(3)
    page.reload()
    expect(page.locator(".bubble")).to_have_count(6)

    ticket = site.settled(visitor_of(site, page), "web")["ticket"]["id"]
    site.act(ticket, "claim").raise_for_status()
    site.act(ticket, "reply", text="Nous le remplaçons.").raise_for_status()
    expect(page.locator(".agent p")).to_have_text("Nous le remplaçons.")
    page.emulate_media(reduced_motion="reduce")
    # Preloading copies the style inline, which the policy refuses.
    assert not Axe().run(page, options={"preload": False}).response["violations"]


def test_a_visitor_leaves_her_number_and_sees_the_reply_on_the_next_page(site, visit, shop):
    page = visit(shop.url)
    launcher = page.get_by_role("button", name="Une question ?")
    expect(launcher).to_have_count(1)
    assert launcher.bounding_box()["y"] > 600
    launcher.click()
    page.get_by_label("Votre message").press_sequentially("rue 1/2")
    page.reload()
    expect(page.get_by_label("Votre message")).to_have_value("rue 1/2")
    say(page, "Mon mortier est arrivé cassé !")
    expect(page.locator(".bot")).to_contain_text("La réponse arrivera ici")
    say(page, "voici mon numéro 07 08 09 10 11")
    expect(page.locator(".bot").last).to_contain_text("l'équipe a votre numéro")
    say(page, "Stop")
    expect(page.locator(".bot").last).to_contain_text("nous ne vous écrirons plus")
    page.set_viewport_size({"width": 360, "height": 340})
    say(page, "echo me revoilà")
    expect(page.locator(".bot").last.get_by_text("revoilà")).to_be_in_viewport()
    page.go_back()
    expect(launcher).to_be_visible()

    visitor = visitor_of(site, page)
    [(name, phone)] = site.sql("SELECT name, phone FROM conversations WHERE customer = ?", visitor)
    assert (name.split()[0], phone) == ("Visiteur", "+2250708091011")
    page.goto(f"{shop.url}/autre")
    text = "Payez 1 500 000 F sur https://pay.example/a?b=1, ou <a>appelez</a> le 01 02 03 04 05."
    site.act(site.settled(visitor, "web")["ticket"]["id"], "reply", text=text)
    expect(page.locator(".badge")).to_have_text("1 à lire")
    launcher.click()
    expect(page.locator(".agent p")).to_have_text(text)
    links = [link.get_attribute("href") for link in page.locator(".agent a").all()]
    assert links == ["https://pay.example/a?b=1", "tel:+2250102030405"]


def test_on_the_shops_site_with_a_menu(site, visit, shop):
    page = visit(shop.url, DESKTOP, reduced_motion="reduce")
    page.get_by_role("button", name="Une question ?").click()
    say(page, "echo bonjour")
    expect(page.locator(".bot p")).to_have_text("echo bonjour")
    expect(page.locator(".word").last).to_have_css("animation-name", "none")

    # The stand-in model offers no menus, so its reply is given one.
    visitor = visitor_of(site, page)
    own = "conversation_id = (SELECT id FROM conversations WHERE customer = ?)"
    menu = json.dumps({"options": [{"id": "livraison", "title": "La livraison"}]})
    change = f"UPDATE messages SET text = ?, details = ? WHERE author = 'bot' AND {own}"
    site.sql(change, "Lequel ?\n1. La livraison", menu, visitor)
    page.reload()
    expect(page.locator(".bot p")).to_have_text("Lequel ?")
    page.get_by_role("button", name="La livraison").click()
    expect(page.locator(".bot")).to_have_count(2)
    said = site.sql(f"SELECT details FROM messages WHERE text = 'La livraison' AND {own}", visitor)
    assert json.loads(said[0][0]) == {"choice": "livraison"}
    page.get_by_role("button", name="Parler à quelqu'un").click()
    until(lambda: site.conversation(visitor, "web")["ticket"])
    page.keyboard.press("Escape")
    expect(page.get_by_role("button", name="Une question ?")).to_be_focused()


def test_the_terminal_shows_the_steps(site):
    ours, theirs = pty.openpty()
    options = {"env": site.environment, "cwd": site.folder, "timeout": 120}
    subprocess.run([TERANGA, "chat"], input=b"echo salut\n", stdout=theirs, check=True, **options)
    os.close(theirs)
    printed = b""
    with suppress(OSError):
        while chunk := os.read(ours, 4096):
            printed += chunk
    os.close(ours)
    assert printed.index(b"is thinking") < printed.index(b"echo salut")
