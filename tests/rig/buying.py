"""A customer who buys from the tests' shop, on a running site."""

from tests.rig.site import new_customer
from tests.rig.waiting import until

TO_THE_SUMMARY = ("je veux 2 louches", "Daloa", "quartier Tazibouo, près de la mosquée")


def say(site, customer, *texts):
    """Return the last reply."""
    return [site.ask(customer, text) for text in texts][-1]


def orders_of(site, customer):
    return site.api.get("/v1/orders", params={"customer": customer}).json()["orders"]


def buy(site, customer, *texts):
    """Return her new order: by default two ladles, for 4 400 F with delivery."""
    assert say(site, customer, *(texts or TO_THE_SUMMARY))["asks"] == "confirm"
    say(site, customer, "oui")
    return orders_of(site, customer)[0]


def move(site, order, agent="awa", **fields):
    return site.api.post(f"/v1/orders/{order['id']}", json={"agent": agent, **fields})


def stock(site, name, *rows):
    """Add a price list, and wait until the worker quotes its first row."""
    (site.shop / "knowledge" / name).write_text("\n".join(["Article,Prix,Stock", *rows, ""]))
    product, price, _ = rows[0].split(",")
    until(lambda: price in site.ask(new_customer(), f"prix {product}")["text"])
