"""A WhatsApp message gets its answer or reaches a person, on either model."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from rq import Worker

from producers import Producer
from tests.rig import meta
from tests.rig.site import new_customer
from tests.rig.waiting import until


@pytest.fixture(params=["local_site", "site"])
def either(request):
    return request.getfixturevalue(request.param)


def test_a_question_and_its_follow_up_are_answered_from_the_files(either, customer):
    either.ask(customer, "Bonjour, vous livrez à Korhogo ?")
    stranger = either.ask(new_customer(), "Et c'est à quel prix ?")
    reply = either.ask(customer, "Et c'est à quel prix ?")
    assert "4 200" in reply["text"]
    assert "4 200" not in stranger["text"]
    assert (reply["route"], reply["outcome"], reply["status"]) == ("simple", "answered", "sent")
    assert reply["sources"] == ["expéditions.md"]
    assert either.meta.texts(customer)[-1] == reply["text"]


def test_a_dispute_reaches_an_agent_whose_reply_reaches_the_customer(either, customer):
    assert "6 h" in either.ask(customer, "J'ai été livré un produit cassé !")["text"]
    ticket = either.conversation(customer)["ticket"]
    assert (ticket["status"], ticket["reason"]) == ("open", "dispute")

    assert either.act(ticket["id"], "reply", text="Nous le remplaçons.").status_code == 202
    until(lambda: either.meta.texts(customer)[-1] == "Nous le remplaçons.")
    question = either.ask(customer, "Où est le magasin ?")
    assert (question["author"], either.conversation(customer)["owner"]) == ("customer", "human")

    assert either.act(ticket["id"], "close", seen=question["id"]).json()["status"] == "closed"
    assert "Treichville" in either.ask(customer, "Où est le magasin ?")["text"]


def test_football_is_declined(either, customer):
    reply = either.ask(customer, "Qui a gagné le match de football hier ?")
    assert (reply["route"], reply["outcome"]) == ("off_topic", "declined")
    assert either.conversation(customer)["ticket"] is None


def test_every_message_of_a_batch_is_answered_even_with_no_phone_number(site):
    first, second, hidden = new_customer(), new_customer(), "CI.1349120865530274"
    by_username = meta.message(None, "echo trois", from_user_id=hidden)
    del by_username["from"]
    values = [meta.message(first, "echo un"), meta.message(second, "echo deux")], [by_username]
    site.webhook(meta.envelope(*({"messages": messages} for messages in values))).raise_for_status()
    for customer, text in ((first, "echo un"), (second, "echo deux"), (hidden, "echo trois")):
        site.settled(customer)
        assert site.meta.texts(customer) == [text]
    assert "to" not in site.meta.sent_to(hidden)[0]


def test_programs_write_through_the_api_or_the_producer(site):
    customer = "a/b c"
    response = site.api.post(
        "/v1/messages", json={"customer": customer, "text": "echo un", "id": "m1"}
    )
    assert (response.status_code, response.json()) == (202, {"id": "m1"})
    site.settled(customer, "api")
    producer = Producer.from_url(site.environment["REDIS_URL"])
    producer.enqueue(channel="api", customer=customer, text="echo deux", id="m2")
    messages = site.settled(customer, "api")["messages"]
    assert [m["text"] for m in messages] == ["echo un", "echo un", "echo deux", "echo deux"]


def test_slots_are_real_rq_workers(site, customer):
    site.ask(customer, "echo")
    workers = Worker.all(connection=site.redis)
    assert [worker.pid for worker in workers] == [site.worker.pid] * 4
    until(lambda: sum(worker.successful_job_count for worker in Worker.all(connection=site.redis)))


def test_the_thread_survives_a_restart_and_holds_no_system_prompt(own_site, customer):
    site = own_site(hosted=True, TERANGA_STRUCTURED_OUTPUT="function_calling").start()
    site.ask(customer, "Vous livrez à Abengourou ?")
    site.worker.terminate()
    assert site.worker.wait(60) == 0
    site.start_worker()
    assert "3 100" in site.ask(customer, "Et c'est à quel prix ?")["text"]
    asked = site.model.requests[-1].json
    assert (asked["model"], asked["messages"][0]["role"]) == ("gpt-6-luna", "system")
    [(thread, checkpoint)] = site.sql("SELECT thread_id, checkpoint FROM checkpoints")
    assert thread == f"whatsapp:{customer}"
    assert b"Abengourou" in checkpoint
    assert asked["messages"][0]["content"][:30].encode() not in checkpoint


def test_a_long_poll_is_handed_the_next_ticket(own_site, customer):
    site = own_site().start()

    def poll(wait):
        return site.api.post(f"/v1/tickets/next?wait={wait}", json={"agent": "awa"})

    assert poll(0.1).status_code == 204
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(poll, 50)
        site.write(customer, "Mon mortier est arrivé cassé !")
        ticket = waiting.result().json()
    assert (ticket["customer"], ticket["status"], ticket["agent"]) == (customer, "claimed", "awa")

    question, dispute = new_customer(), new_customer()
    site.ask(question, "Vous livrez à Bamako ?")
    site.ticket_for(dispute)
    waiting = site.api.get("/v1/tickets?status=open").json()["tickets"]
    assert [ticket["customer"] for ticket in waiting] == [dispute, question]


def test_the_review_queue_can_be_worked_from_a_terminal(site, customer):
    ticket = site.ticket_for(customer)
    listed = json.loads(site.run("review", "list", "--json", "--limit", 1000).stdout)["tickets"]
    assert ticket in [found["id"] for found in listed]
    assert "arrivé cassé" in site.run("review", "show", ticket).stdout
    assert site.run("review", "claim", ticket, "--agent", "awa").returncode == 0
    refused = site.run("review", "reply", ticket, "Non", "--agent", "ibou")
    assert (refused.returncode, refused.stderr) == (1, "teranga: awa has this ticket\n")
    site.run("review", "reply", ticket, "Pardon !", "--agent", "awa")
    until(lambda: site.meta.texts(customer)[-1] == "Pardon !")
    assert "closed" in site.run("review", "close", ticket, "--agent", "awa").stdout
