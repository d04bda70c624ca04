"""The promises of docs/guarantees.md, each through real processes."""

from concurrent.futures import ThreadPoolExecutor

from tests.rig import meta
from tests.rig.openai import last_said
from tests.rig.site import TERANGA, in_letters, new_customer
from tests.rig.waiting import until


def test_accepted_means_kept(own_site, customer):
    site = own_site(hosted=True)
    site.start_redis()
    site.start_web()
    site.write(customer, "echo avant")
    for process in (site.redis_server, site.web):
        process.kill()
        process.wait()

    site.web = site.spawn(TERANGA, "web")
    site.spawn(site.program, "worker")
    refused = meta.envelope({"messages": [meta.message(customer, "echo pendant")]})
    until(site.listening)
    assert site.webhook(refused).status_code == 503
    assert site.api.get("/healthz").status_code == 503

    site.start_redis()
    site.settled(customer)
    assert site.webhook(refused).status_code == 200
    site.settled(customer)
    assert site.meta.texts(customer) == ["echo avant", "echo pendant"]


def test_once(site, customer):
    body = meta.envelope({"messages": [meta.message(customer, "echo une fois")]})
    with ThreadPoolExecutor(8) as pool:
        assert {response.status_code for response in pool.map(site.webhook, [body] * 8)} == {200}
    site.settled(customer)
    # Days later Redis has long forgotten the customer, as it has already.
    until(lambda: not site.redis.keys(f"*{customer}*"))
    site.webhook(body)
    assert len(site.settled(customer)["messages"]) == 2
    assert site.meta.texts(customer) == ["echo une fois"]


def test_in_order(site, customer):
    other = new_customer()
    with site.model.holding(f"echo {in_letters(customer)} 0") as gate:
        site.write(customer, f"echo {in_letters(customer)} 0")
        gate.wait()
        for number in range(1, 40):
            site.write(customer, f"echo {in_letters(customer)} {number}")
        assert site.ask(other, "echo pas d'attente")["status"] == "sent"
        assert len(site.model.seen(in_letters(customer))) == 1
    site.settled(customer)
    answered = "\n".join(site.meta.texts(customer)).split("\n")
    assert answered == [f"echo {in_letters(customer)} {number}" for number in range(40)]


def test_nobody_is_left_in_silence(own_site, customer):
    """Here the message kills every worker that takes it."""
    site = own_site(hosted=True).start()
    site.model.script("poison", lambda _: site.worker.kill(), times=3)
    site.write(customer, "poison")
    for _ in range(3):
        site.worker.wait(60)
        site.start_worker()
    conversation = site.settled(customer)
    assert conversation["ticket"]["reason"] == "error"
    assert "6 h" in site.meta.texts(customer)[0]
    assert site.ask(customer, "echo la suite")["text"] == "echo la suite"


def test_a_promised_handover_exists(site, customer):
    """While the ticket cannot be written, the sentence that announces it is not either."""
    site.ask(customer, "echo")
    [(ours,)] = site.sql("SELECT id FROM conversations WHERE customer = ?", customer)
    forbid, allow = (
        (
            f"ALTER TABLE tickets ADD CONSTRAINT no_ticket CHECK (conversation_id != {ours})",
            "ALTER TABLE tickets DROP CONSTRAINT no_ticket",
        )
        if site.postgres
        else (
            f"CREATE TRIGGER no_ticket BEFORE INSERT ON tickets WHEN NEW.conversation_id = {ours} BEGIN SELECT RAISE(ABORT, 'no'); END",
            "DROP TRIGGER no_ticket",
        )
    )
    site.sql(forbid)
    crashes = site.logs().count("the turn crashed")
    site.write(customer, "Le mortier est cassé")
    until(lambda: site.logs().count("the turn crashed") > crashes)
    assert len(site.replies(customer)) == 1
    site.sql(allow)
    conversation = site.settled(customer)
    assert conversation["ticket"]["status"] == "open"
    assert [reply["outcome"] for reply in site.replies(customer)] == ["answered", "escalated"]


def test_the_bot_never_talks_over_a_person(site, customer):
    ticket = site.ticket_for(customer)
    with site.model.holding(f"echo {in_letters(customer)}") as gate:
        site.write(customer, f"echo {in_letters(customer)}")
        gate.wait()
        site.act(ticket, "reply", text="Je m'en occupe")
    messages = site.settled(customer)["messages"]
    assert site.meta.texts(customer)[1:] == ["Je m'en occupe"]
    assert [m["author"] for m in messages] == ["customer", "bot", "agent", "customer"]


def test_no_blind_resend(own_site, customer):
    site = own_site(hosted=True).start()
    with site.meta.holding("echo en route") as gate:
        site.write(customer, "echo en route")
        gate.wait()
        site.worker.kill()
        site.start_worker()
        until(lambda: site.statuses(customer) == ["unknown"])
    site.ask(customer, "echo après")
    assert len(site.meta.seen("echo en route")) == 1
    # Nothing settles it, so a person is told, and the customer is not.
    assert until(lambda: site.conversation(customer)["ticket"])["reason"] == "undelivered"
    assert site.statuses(customer) == ["unknown", "sent"]


def test_one_agent_one_decision(site, customer):
    ticket = site.ticket_for(customer)
    agents = [f"agent-{number}" for number in range(8)]
    with ThreadPoolExecutor(8) as pool:
        claims = list(pool.map(lambda agent: site.act(ticket, "claim", agent), agents))
        assert sorted(claim.status_code for claim in claims) == [200] + [409] * 7
        winner = site.conversation(customer)["ticket"]["agent"]
        taps = pool.map(lambda _: site.act(ticket, "reply", winner, text="Oui", id="tap"), agents)
        assert {tap.status_code for tap in taps} == {202}
    site.settled(customer)
    assert site.meta.texts(customer).count("Oui") == 1


def test_a_customer_sees_only_their_own_data(site):
    customers = [new_customer() for _ in range(8)]
    for turn in range(3):
        for customer in customers:
            site.write(customer, f"echo secret de {in_letters(customer)}", id=f"same-id-{turn}")
    for customer in customers:
        assert sum(m["author"] == "customer" for m in site.settled(customer)["messages"]) == 3
        for request in site.model.seen(f"secret de {in_letters(customer)}"):
            assert in_letters(customer) in last_said(request)
            assert request.body.count(b"secret de") == request.body.count(
                in_letters(customer).encode()
            )
    # The same id on another channel is another person.
    site.api.post("/v1/messages", json={"customer": customers[0], "text": "echo ailleurs"})
    site.settled(customers[0], "api")
    assert not any(b"secret" in request.body for request in site.model.seen("echo ailleurs"))
