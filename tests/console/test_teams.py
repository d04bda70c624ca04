"""Several agents on the queue: turns, caps, priorities, ratings and the report."""

import json
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from tests.console.test_browser import check
from tests.rig.browser import PASSWORD, PHONE, Desk, log_in, path_of
from tests.rig.phone import Phone, PhoneSite
from tests.rig.site import TERANGA, free_port, new_customer
from tests.rig.waiting import until

TEAM = """
assign = "in_turn"
max_open = 2
ask_rating = true
idle_minutes = {idle}
reasons.human = {{ team = "accueil", priority = "high" }}
deadlines.high = {{ reply_hours = 1, resolve_hours = 4 }}
"""


def with_a_team(site, idle=30):
    path = site.shop / "shop.toml"
    path.write_text(TEAM.format(idle=idle) + path.read_text())
    return site


def holder(site, ticket):
    return until(lambda: site.api.get(f"/v1/tickets/{ticket}").json()["agent"])


@pytest.fixture
def shop(tmp_path):
    with PhoneSite(tmp_path) as site:
        yield with_a_team(site).start()


def test_turns_caps_and_ratings(shop, chromium):
    awa, moussa = Phone(shop, "Awa").at_work(), Phone(shop, "Moussa").at_work()
    customers = [new_customer() for _ in range(5)]
    tickets = [shop.ticket_for(customer) for customer in customers]
    assert [holder(shop, ticket) for ticket in tickets[:4]] == ["Awa", "Moussa"] * 2
    assert shop.api.post("/v1/tickets/next", json={"agent": "awa"}).status_code == 204
    awa.hears(f"#{tickets[4]}")

    moussa.say("absent")
    moussa.hears("plus de nouveau ticket")
    shop.act(tickets[1], "reply", agent="moussa", text="Remplacé.").raise_for_status()
    shop.act(tickets[1], "close", agent="MOUSSA").raise_for_status()
    assert shop.api.get(f"/v1/tickets/{tickets[4]}").json()["status"] == "open"
    assert shop.act(tickets[4], "assign", agent="x", to="awa").json()["agent"] == "Awa"

    until(lambda: "Quelle note" in shop.meta.texts(customers[1])[-1])
    assert "désolés" in shop.ask(customers[1], "2 étoiles")["text"]
    awa.hears("donne 2/5")
    assert "Merci pour votre note" in shop.ask(customers[1], "5/5 merci")["text"]
    assert shop.conversation(customers[1])["ticket"] is None

    for ticket in (tickets[0], tickets[2], tickets[4]):
        shop.act(ticket, "close", agent="Awa").raise_for_status()
    with Desk(shop, "Moussa") as desk:
        desk.log_in()
        assert "Je suis là" in desk.get("/").text
        desk.submit("/overview/away", away="False")
    shop.ask(customers[1], "je veux parler à un conseiller")
    again = shop.conversation(customers[1])["ticket"]
    assert (holder(shop, again["id"]), again["team"], again["priority"]) == (
        "Moussa",
        "accueil",
        "high",
    )
    assert again["created_at"] < again["deadline"] < again["resolve_by"]

    report = shop.api.get("/v1/report").json()
    assert report == json.loads(shop.run("report", "--json").stdout)
    figures = [[one[name] for name in ("name", "open", "replies", "closed", "rating")] for one in report["agents"]]  # fmt: skip
    assert (figures, report["missed"]) == ([["Awa", 0, 0, 3, None], ["Moussa", 2, 1, 1, 5]], 3)
    assert shop.api.get("/v1/report?from=2026-02-02&to=2026-02-01").status_code == 422

    page = chromium.new_page(viewport=PHONE, base_url=shop.url)
    log_in(page, "Awa")
    for path in ("/", "/overview/team", path_of(shop, customers[1])):
        page.goto(path)
        check(page)
    page.close()


def test_next_follows_team_and_priority(site):
    plain, sorted_ = (site.ticket_for(new_customer()) for _ in range(2))
    site.act(sorted_, "sort", team="Atelier", priority="urgent").raise_for_status()
    assert site.api.get("/v1/tickets?status=open").json()["tickets"][0]["id"] == sorted_
    asked = [
        site.api.post("/v1/tickets/next", json={"agent": "a", "team": "atelier"}) for _ in "12"
    ]
    assert (asked[0].json()["id"], asked[1].status_code) == (sorted_, 204)
    for ticket in (plain, sorted_):
        site.act(ticket, "close", agent="A").raise_for_status()


def test_an_idle_ticket_goes_to_a_colleague(own_site, customer):
    site = with_a_team(own_site(), idle=0.03)
    for name in ("a", "b"):
        site.run("agents", "add", name, input=PASSWORD).check_returncode()
    ticket = site.start().ticket_for(customer)
    first = holder(site, ticket)
    assert until(lambda: holder(site, ticket) != first)


def test_six_agents_and_200_tickets_on_four_processes(own_site):
    site, port, names = with_a_team(own_site()), free_port(), list("abcdef")
    for name in names:
        site.run("agents", "add", name, input=PASSWORD).check_returncode()
    site.start().start_worker()
    site.spawn(TERANGA, "web", PORT=str(port))
    until(lambda: site.listening(port))
    closed, most = [], Counter()

    def client(number):
        url = f"http://127.0.0.1:{(site.port, port)[number % 2]}"
        return httpx.Client(base_url=url, headers=site.api.headers, timeout=60)

    def complain(number):
        with client(number) as api:
            for customer in range(number, 200, 2):
                said = {"customer": f"c{customer}", "text": "Mon mortier est arrivé cassé"}
                api.post("/v1/messages", json=said).raise_for_status()

    def work(api, name):
        api.post("/v1/tickets/next", json={"agent": name})
        hers = api.get(f"/v1/tickets?status=claimed&agent={name}").json()["tickets"]
        most[name] = max(most[name], len(hers))
        for ticket in hers:
            path, by = f"/v1/tickets/{ticket['id']}", {"agent": name}
            api.post(f"{path}/reply", json=by | {"text": "Désolés."}).raise_for_status()
            api.post(f"{path}/close", json=by).raise_for_status()
            closed.append((ticket["id"], name))
        return len(closed) >= 200

    def shift(number):
        with client(number) as api:
            until(lambda: work(api, names[number]), 180)

    with ThreadPoolExecutor(8) as pool:
        running = [pool.submit(complain, number) for number in range(2)]
        for done in [*running, *(pool.submit(shift, number) for number in range(6))]:
            done.result()
    assert (len(dict(closed)), len(closed), max(most.values()) <= 2) == (200, 200, True)
    agents = site.api.get("/v1/report").json()["agents"]
    said = dict(
        site.sql("SELECT agent, count(*) FROM messages WHERE author = 'agent' GROUP BY agent")
    )
    assert {one["name"]: one["replies"] for one in agents} == said
    assert {one["name"]: one["closed"] for one in agents} == Counter(name for _, name in closed)
