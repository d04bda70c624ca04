"""Approvals, deadlines and outgoing webhooks, through real processes."""

import base64
import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from standardwebhooks import Webhook

from tests.rig.openai import completion
from tests.rig.server import HANG_UP, StandIn
from tests.rig.site import Site, new_customer
from tests.rig.waiting import until

SECRET = "whsec_" + base64.b64encode(b"s" * 24).decode()


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    system = StandIn()
    told = {"TERANGA_WEBHOOK_URL": f"{system.url}/events", "TERANGA_WEBHOOK_SECRET": SECRET}
    with Site(tmp_path_factory.mktemp("approvals"), hosted=True, **told) as site:
        with (site.shop / "shop.toml").open("a") as profile:
            profile.write(f'[endpoints]\nrefund = "{system.url}/refund"\n')
        site.system = system
        yield site.start()
    system.close()


def approvals(site, customer):
    found = site.api.get("/v1/approvals").json()["approvals"]
    return [approval for approval in found if approval["customer"] == customer]


def propose(site, customer, action="refund"):
    site.ask(customer, "echo")
    proposal = {"agent": "ibou", "channel": "whatsapp", "customer": customer, "action": action}
    response = site.api.post(
        "/v1/approvals", json=proposal | {"args": {"order": "CA-1", "amount": 900}}
    )
    assert response.status_code == 201
    return response.json()["id"]


def decide(site, approval, decision, agent="awa", **fields):
    return site.api.post(
        f"/v1/approvals/{approval}", json={"agent": agent, "decision": decision, **fields}
    )


def concluded(site, customer):
    result = until(lambda: approvals(site, customer)[0]["result"])
    site.settled(customer)
    return result


def refunds(site, customer):
    return [request for request in site.system.seen(customer) if request.path == "/refund"]


def test_two_approvals_take_effect_once(shop, customer):
    approval = propose(shop, customer)
    with ThreadPoolExecutor(6) as pool:
        responses = list(
            pool.map(
                lambda n: decide(shop, approval, "edit", f"a{n}", args={"amount": 500}), range(6)
            )
        )
    assert sorted(response.status_code for response in responses) == [200] + [409] * 5
    assert concluded(shop, customer) == "done"
    [call] = refunds(shop, customer)
    assert call.json["args"] == {"order": "CA-1", "amount": 500}
    assert call.json["approved_by"] == approvals(shop, customer)[0]["decided_by"]
    assert shop.meta.texts(customer)[1:] == [
        "Votre remboursement est accepté et enregistré.\nCommande CA-1, montant : 500 F"
    ]
    assert not shop.sql(
        "SELECT * FROM checkpoints WHERE thread_id = ?", f"chore:approval:{approval}"
    )


def test_the_models_proposal_outlives_messages_and_a_kill_in_mid_action(shop):
    owner = "2250544556677"
    shop.model.refuse("passages", *completion(calls=[("request_refund", {"reason": "doublon"})]))
    assert "transmise" in shop.ask(owner, "Annulez et remboursez svp")["text"]
    [approval] = approvals(shop, owner)
    assert approval["args"] == {"order": "CA-102", "amount": "7300", "reason": "doublon"}
    writes = "checkpoint_writes" if shop.postgres else "writes"
    until(
        lambda: shop.sql(
            f"SELECT 1 FROM {writes} WHERE thread_id = ? AND channel = '__interrupt__'",
            f"chore:approval:{approval['id']}",
        )
    )
    assert shop.ask(owner, "echo autre chose")["text"] == "echo autre chose"

    with shop.system.holding("/refund") as gate:
        decide(shop, approval["id"], "accept")
        gate.wait()
        shop.worker.kill()
    shop.start_worker()
    assert concluded(shop, owner) == "done"
    first, second = (call.headers["idempotency-key"] for call in refunds(shop, owner))
    assert first == second
    assert sum("enregistré" in text for text in shop.meta.texts(owner)) == 1


def test_nobody_is_told_of_a_refund_that_the_shop_did_not_confirm(shop, customer):
    shop.system.refuse("/refund", HANG_UP)
    shop.system.refuse("/refund", 422, {})
    decide(shop, propose(shop, customer), "accept")
    assert concluded(shop, customer) == "failed"
    assert (len(refunds(shop, customer)), shop.meta.texts(customer)) == (2, ["echo"])
    assert shop.conversation(customer)["ticket"]["reason"] == "approval"


def test_with_no_endpoint_it_becomes_a_task_and_a_rejection_is_told(shop, customer):
    approval = propose(shop, customer, "change_order")
    assert shop.run("approvals", "accept", approval, "--agent", "awa").returncode == 0
    assert concluded(shop, customer) == "task"
    assert "doit encore" in shop.meta.texts(customer)[-1]
    assert shop.conversation(customer)["ticket"]
    for _ in range(2):
        shop.api.post(f"/v1/approvals/{approval}/done", json={"agent": "awa"}).raise_for_status()
    assert ["est faite" in m["text"] for m in shop.settled(customer)["messages"][-2:]] == [
        False,
        True,
    ]

    other = new_customer()
    decide(shop, propose(shop, other), "reject")
    assert (concluded(shop, other), refunds(shop, other)) == ("dropped", [])
    assert "ne pouvons pas" in shop.meta.texts(other)[-1]


def test_an_approval_that_nobody_decides_goes_to_a_ticket(shop, customer):
    approval = propose(shop, customer)
    until(lambda: shop.sql("SELECT 1 FROM approvals WHERE id = ? AND due_at = deadline", approval))
    shop.sql("UPDATE approvals SET deadline = 1, due_at = 1 WHERE id = ?", approval)
    assert until(lambda: shop.conversation(customer)["ticket"])["reason"] == "approval"
    assert decide(shop, approval, "accept").status_code == 409


def test_staff_and_other_systems_are_reminded_with_signed_webhooks_that_are_retried(shop, customer):
    def told():
        requests = [request for request in shop.system.seen(customer) if request.path == "/events"]
        return [
            Webhook(SECRET).verify(request.body, request.headers)["type"] for request in requests
        ]

    shop.system.refuse(customer, 500, {})
    ticket = shop.ticket_for(customer)
    until(lambda: told() == ["ticket.opened"] * 2)
    shop.sql("UPDATE tickets SET deadline = created_at + 60, remind_at = 1 WHERE id = ?", ticket)
    until(lambda: "ticket.due_soon" in told())
    assert shop.conversation(customer)["ticket"]["flag"] == "due_soon"
    shop.act(ticket, "reply", text="Je regarde")
    shop.sql("UPDATE tickets SET active_at = 1, remind_at = 1 WHERE id = ?", ticket)
    until(lambda: "ticket.idle" in told())


def test_an_owner_can_watch_every_reply_and_escalation_first(own_site):
    site = own_site(hosted=True, TERANGA_APPROVE="reply, escalate").start()
    edited, rejected, escalated = new_customer(), new_customer(), new_customer()
    for customer, text in (
        (edited, "echo"),
        (rejected, "echo"),
        (escalated, "cassé"),
        (escalated, "très cassé"),
    ):
        assert site.ask(customer, text)["author"] == "customer"
        assert site.conversation(customer)["ticket"] is None
    pending = json.loads(site.run("approvals", "list", "--json").stdout)["approvals"]
    assert [approval["action"] for approval in pending] == ["reply", "reply", "escalate"]

    decide(site, pending[0]["id"], "edit", args={"text": "Mieux dit"})
    decide(site, pending[1]["id"], "reject")
    decide(site, pending[2]["id"], "accept")
    for customer in (edited, rejected, escalated):
        concluded(site, customer)
    assert (site.meta.texts(edited), site.meta.texts(rejected)) == (["Mieux dit"], [])
    assert site.conversation(rejected)["ticket"]["reason"] == "approval"
    assert site.conversation(escalated)["ticket"]["reason"] == "dispute"
    assert "6 h" in site.meta.texts(escalated)[0]
