"""Fragments, floods, and the edges of a ticket's life."""

from concurrent.futures import ThreadPoolExecutor

from tests.rig import meta
from tests.rig.site import in_letters, new_customer
from tests.rig.waiting import until


def test_fragments_get_one_reply_and_a_customer_who_never_pauses_gets_one_too(own_site):
    limits = {"TERANGA_BURST_SECONDS": "2", "TERANGA_CUSTOMER_MESSAGES_PER_MINUTE": "0"}
    site = own_site(**limits).start()
    typist, photographer, talker = new_customer(), new_customer(), new_customer()
    for fragment in ("Bonjour", "vous livrez", "à Korhogo", "svp ?"):
        site.write(typist, fragment)
        site.write(photographer, type="image", image={"id": "1"})
    until(lambda: site.write(talker, "Comment payer ?") and site.meta.texts(talker))

    [reply] = site.meta.texts(typist)
    assert "4 200" in reply
    assert len(site.meta.texts(photographer)) == 1
    assert site.conversation(photographer)["ticket"]["reason"] == "media"


def test_a_flood_or_another_bot_stops_ours_and_tells_a_person_once(own_site):
    site = own_site(hosted=True, TERANGA_CUSTOMER_MESSAGES_PER_MINUTE="3").start()
    fast, steady, flooder = new_customer(), new_customer(), new_customer()
    for _ in range(8):
        site.ask(fast, "echo")
    for _ in range(12):  # as if each came a minute after the last
        site.ask(steady, "echo")
        site.sql("UPDATE messages SET created_at = created_at - 61")
    site.webhook(meta.envelope({"messages": [meta.message(flooder, "echo") for _ in range(1000)]}))

    assert len(site.settled(flooder)["messages"]) == 1000
    assert [len(site.meta.texts(customer)) for customer in (fast, steady, flooder)] == [3, 9, 0]
    tickets = site.api.get("/v1/tickets").json()["tickets"]
    assert [ticket["reason"] for ticket in tickets] == ["flood"] * 3
    site.act(tickets[0]["id"], "close")
    site.act(site.conversation(fast)["ticket"]["id"], "close")  # its follow-up
    assert site.ask(fast, "echo")["author"] == "bot"


def test_an_open_ticket_is_announced_once_and_plain_questions_are_still_answered(site, customer):
    ticket = site.ticket_for(customer)
    for text in ("Le pilon aussi est cassé", "Et le football ?", "echo question simple"):
        site.ask(customer, text)
    reminded, answered = site.meta.texts(customer)[1:]
    assert ("toujours auprès de l'équipe" in reminded, answered) == (True, "echo question simple")
    assert site.conversation(customer)["ticket"]["id"] == ticket


def test_a_close_over_an_unseen_message_is_refused_or_leaves_a_new_ticket(site, customer):
    ticket = site.ticket_for(customer)
    reply = site.act(ticket, "reply", text="C'est réglé").json()
    site.ask(customer, "Attendez")
    assert site.act(ticket, "close", seen=reply["id"]).status_code == 409
    assert site.act(ticket, "close", "ibou").status_code == 409
    for _ in range(2):
        assert site.act(ticket, "close").status_code == 200
    assert site.conversation(customer)["ticket"]["reason"] == "follow_up"


def test_a_message_that_arrives_as_its_ticket_closes_is_never_left_unseen(site):
    def race(customer):
        ticket = site.ticket_for(customer)
        site.act(ticket, "claim")
        with ThreadPoolExecutor() as pool:
            pool.submit(site.write, customer, "echo une dernière chose")
            pool.submit(site.act, ticket, "close")
        conversation = site.settled(customer)
        return conversation["ticket"] or conversation["messages"][-1]["author"] == "bot"

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(race, [new_customer() for _ in range(16)]))


def test_a_closed_dispute_does_not_escalate_again(site, customer):
    site.act(site.ticket_for(customer), "close")
    assert site.ask(customer, f"echo {in_letters(customer)}")["outcome"] == "answered"
    routing = site.model.seen(f"echo {in_letters(customer)}")[0].json["messages"]
    assert "cassé" not in str(routing[1:])
    assert site.conversation(customer)["ticket"] is None


def test_a_thread_that_is_gone_is_rebuilt_from_the_transcript(site, customer):
    site.ask(customer, "Vous livrez à Abengourou ?")
    site.sql("DELETE FROM checkpoints WHERE thread_id = ?", f"whatsapp:{customer}")
    assert "3 100" in site.ask(customer, "Et c'est à quel prix ?")["text"]


def test_storage_does_not_grow_with_the_conversation(own_site, customer):
    site = own_site(TERANGA_CUSTOMER_MESSAGES_PER_MINUTE="0").start()
    for turn in range(1, 301):
        site.write(customer, "Vous livrez à Korhogo ?")
        until(lambda turn=turn: len(site.meta.accepted) == turn)
    site.settled(customer)

    def on_disk():
        return sum(path.stat().st_size for path in site.data.rglob("*") if path.is_file())

    until(lambda: on_disk() < 2_000_000, 10)  # Redis may be rewriting its log
    of_the_shop = {b"teranga:issued", b"teranga:workers", b"teranga:counters"}
    until(lambda: set(site.redis.keys("teranga:*")) == of_the_shop)
    until(lambda: not site.redis.keys("rq:job:*"))
    assert len(site.sql("SELECT * FROM checkpoints")) == 1
