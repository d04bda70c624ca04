"""A sale from the owner's phone."""

import pytest

from tests.rig.buying import buy, orders_of, say
from tests.rig.waiting import until

PICKED_UP = ("je veux une louche", "retrait")


def state(shop, customer):
    [order] = orders_of(shop, customer)
    return order["status"], order["payment"]


def test_she_runs_a_whole_sale_by_taps_and_words(shop, awa, customer):
    reference = buy(shop, customer)["reference"]
    awa.tap(awa.hears(reference, "2 × Louche en bois", "Tazibouo", "4 400 F"), "Accepter")
    accepted = awa.hears(f"{reference} : acceptée")
    awa.say("commandes")
    awa.hears("Commandes en cours", reference)
    awa.say("en route", quoting=accepted)
    awa.hears(f"{reference} : en route, non payée")
    awa.say("bilan")
    awa.hears("Ventes", "Reste impayé")
    awa.say(f"{reference.lower()} livrée et payée")
    assert until(lambda: state(shop, customer) == ("delivered", "paid"))
    assert until(lambda: "est livrée" in shop.meta.texts(customer)[-1])


def test_a_button_does_not_accept_an_order_that_has_changed_since(shop, awa, customer):
    alert = awa.hears(buy(shop, customer, *PICKED_UP)["reference"])
    say(shop, customer, "finalement mettez 2 louches", "oui")
    awa.hears("modifiée par le client", "1 700 F")
    awa.tap(alert, "Accepter")
    awa.hears("Rien n'est fait")
    assert state(shop, customer) == ("new", "unpaid")


@pytest.mark.parametrize("words", ["pas livrée", "payée ?", "à payer demain"])
def test_other_words_move_no_order(shop, awa, customer, words):
    reference = buy(shop, customer, *PICKED_UP)["reference"]
    awa.say(f"{reference} {words}")
    awa.hears(f"Écrivez {reference} pour la voir")
    assert state(shop, customer) == ("new", "unpaid")
