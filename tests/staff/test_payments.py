"""Getting paid: by a customer's word that staff check, or through a provider."""

import uuid
from urllib.parse import urlsplit

import pytest

from tests.rig.buying import buy, move, orders_of, say
from tests.rig.site import new_customer
from tests.rig.waiting import until

PICKED_UP = ("je veux 2 louches", "retrait")


@pytest.fixture
def order(shop, customer):
    """For 1 700 F."""
    return buy(shop, customer, *PICKED_UP)


def payment(shop, order):
    return orders_of(shop, order["customer"])[0]["payment"]


def link(order):
    """Its host is the site's invented public one."""
    return urlsplit(order["pay_url"]).path


def checkout(shop, order, provider="wave"):
    return shop.api.get(f"{link(order)}?with={provider}").headers["location"].split("/")[-1]


def looked_up(shop):
    until(
        lambda: not shop.sql("SELECT 1 FROM transfers WHERE due_at < ?", shop.parts.database.now())
    )


def paid(shop, name, amount=None):
    shop.wave.pay(name, amount)
    shop.post("wave", shop.wave.notice(name)).raise_for_status()
    looked_up(shop)


def refund(shop, order, amount):
    about = {"agent": "awa", "channel": "whatsapp", "customer": order["customer"]}
    args = {"order": order["reference"], "amount": amount}
    made = shop.api.post("/v1/approvals", json={**about, "action": "refund", "args": args}).json()
    shop.api.post(f"/v1/approvals/{made['id']}", json={"agent": "awa", "decision": "accept"})
    return until(lambda: shop.sql("SELECT result FROM approvals WHERE id = ?", made["id"])[0][0])


def test_only_the_provider_or_a_person_says_paid(shop, awa, order, customer):
    assert all(way in shop.meta.texts(customer)[-1] for way in (order["pay_url"], "07 00 00 00 01", "au retrait"))  # fmt: skip
    name, picture = checkout(shop, order), uuid.uuid4().bytes
    assert "vérifie" in say(shop, customer, "J'ai payé")["text"]
    shop.ask(customer, type="image", image={"id": shop.meta.host(picture, "image/png")})
    shop.api.get(f"{link(order)}/done")
    assert shop.post("wave", shop.wave.notice(name)).status_code == 200
    assert shop.post("wave", shop.wave.notice(name, secret="forged")).status_code == 403
    looked_up(shop)
    assert (payment(shop, order), shop.conversation(customer)["ticket"]) == ("claimed", None)

    awa.tap(awa.hears(order["reference"], "Montant dû : 1 700 F", "[photo]"), "Pas reçu")
    until(lambda: "ne trouvons pas" in shop.meta.texts(customer)[-1])
    assert picture in shop.meta.uploads.values()
    say(shop, customer, f"T_{customer}")
    awa.tap(awa.hears(f"T_{customer}"), "Payée")
    until(lambda: payment(shop, order) == "paid")

    other = buy(shop, new_customer(), *PICKED_UP)
    assert say(shop, other["customer"], f"j'ai payé id T_{customer} mais rien reçu !")["outcome"] == "escalated"  # fmt: skip
    awa.hears(other["reference"], f"déjà servi pour {order['reference']}")


@pytest.mark.parametrize("provider", ["wave", "paydunya"])
def test_the_link_outlasts_a_checkout_and_she_is_thanked_once(shop, awa, order, provider):
    server, first = getattr(shop, provider), checkout(shop, order, provider)
    assert checkout(shop, order, provider) == first
    server.expire(first)
    shop.sql("UPDATE transfers SET expires_at = 1 WHERE provider_id = ?", first)
    server.pay(second := checkout(shop, order, provider))
    for failed in (False, True, False):
        shop.post(provider, server.notice(second, failed=failed)).raise_for_status()
        looked_up(shop)
    awa.hears(order["reference"], "· payée")
    said = [message["text"] for message in shop.settled(order["customer"])["messages"]]
    assert (payment(shop, order), sum("bien reçu" in text for text in said)) == ("paid", 1)
    assert "bien reçu" in shop.api.get(link(order)).text


def test_a_lost_notice_is_made_up_for(shop, order):
    shop.wave.pay(name := checkout(shop, order))
    [(wait,)] = shop.sql("SELECT due_at - created_at FROM transfers WHERE provider_id = ?", name)
    shop.sql("UPDATE transfers SET due_at = due_at - ? WHERE provider_id = ?", wait, name)
    assert (wait < 60, until(lambda: payment(shop, order) == "paid")) == (True, True)


@pytest.mark.parametrize(
    ("case", "words", "state"),
    [("short", "pour 1 700 F dus", "unpaid"), ("twice", "le même paiement", "paid"), ("cancelled", "est annulée", "unpaid")],
)  # fmt: skip
def test_money_that_does_not_fit_goes_to_a_person_and_can_be_sent_back(shop, awa, order, case, words, state):  # fmt: skip
    name, amount = checkout(shop, order), 1000 if case == "short" else 1700
    move(shop, order, **{"twice": {"payment": "paid"}, "cancelled": {"status": "cancelled"}}.get(case, {}))  # fmt: skip
    paid(shop, name, amount)
    awa.hears("Paiement à vérifier", words)
    assert (refund(shop, order, amount), payment(shop, order)) == ("done", state)
    assert shop.wave.refunded.count(name) == 1


def test_only_a_whole_refund_goes_through_wave_and_only_once(shop, order):
    paid(shop, name := checkout(shop, order))
    assert [refund(shop, order, amount) for amount in (500, "1 700", 1700)] == ["task", "done", "task"]  # fmt: skip
    assert (shop.wave.refunded.count(name), payment(shop, order)) == (1, "refunded")


def test_what_she_repaid_by_hand_is_not_sent_back_again(shop, order):
    paid(shop, name := checkout(shop, order))
    move(shop, order, payment="refunded")
    assert (refund(shop, order, 1700), name in shop.wave.refunded) == ("task", False)


def test_words_on_paying_swallow_neither_a_new_order_nor_a_complaint(shop, awa, order, customer):
    say(
        shop,
        customer,
        "je veux un mortier",
        "retrait",
        "oui je vais payer par wave",
        "j'ai payé les 1700 F",
    )
    assert [one["payment"] for one in orders_of(shop, customer)] == ["unpaid", "claimed"]
    awa.say("refusé", quoting=awa.hears("Montant dû : 1 700 F"))
    awa.hears("Rien n'est fait")
    assert say(shop, customer, "votre lien c'est une arnaque !")["outcome"] == "escalated"


def test_a_provider_that_is_down_leaves_the_other_ways(shop, order, customer):
    shop.wave.refuse("", 503, {})
    page = shop.api.get(f"{link(order)}?with=wave").text
    assert all(way in page for way in ("reste enregistrée", "with=paydunya", "07 00 00 00 01"))
    assert order["pay_url"] in say(shop, customer, "je paie comment ?")["text"]
    assert shop.api.get("/pay/unknown").status_code == 404
    assert "wave accepts the shop's keys" in shop.run("doctor").stdout
