"""Promises 10 to 12, and an order's life, through real processes."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.rig import meta
from tests.rig.buying import TO_THE_SUMMARY, buy, move, orders_of, say, stock
from tests.rig.openai import completion
from tests.rig.site import Site, new_customer
from tests.rig.waiting import until


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("orders")) as site:
        prices = site.shop / "knowledge/articles.csv"
        prices.write_text(prices.read_text().replace("850 F,40", "850 F,oui"))
        yield site.start()


def test_a_yes_to_the_summary_makes_one_order_and_no_ticket(shop, customer):
    summary = say(shop, customer, *TO_THE_SUMMARY)
    assert (summary["asks"], "4 400 F" in summary["text"]) == ("confirm", True)
    assert shop.conversation(customer)["basket"]["total"] == 4400
    assert orders_of(shop, customer) == []

    yes = meta.envelope({"messages": [meta.message(customer, "oui")]})
    for _ in range(2):
        shop.webhook(yes)
        shop.settled(customer)
    assert "déjà" in say(shop, customer, "oui")["text"]
    [order], conversation = orders_of(shop, customer), shop.conversation(customer)
    line = {"name": "Louche en bois", "quantity": 2, "unit_price": 850, "amount": 1700}
    assert (order["lines"], order["delivery_fee"], order["total"]) == ([line], 2700, 4400)
    assert (order["status"], order["payment"], order["place"]) == ("new", "unpaid", "Daloa")
    assert (conversation["basket"], conversation["ticket"]) == (None, None)
    assert f"commande {order['reference']}," in shop.meta.texts(customer)[-2]


def test_a_price_that_changed_since_the_summary_is_shown_before_any_order(shop, customer):
    stock(shop, "tamis.csv", "Tamis,400,9")
    say(shop, customer, "je veux 3 tamis", "je passe chercher")
    stock(shop, "tamis.csv", "Tamis,450,9")
    again = say(shop, customer, "oui")
    assert (again["asks"], "1 350" in again["text"], orders_of(shop, customer)) == (
        "confirm",
        True,
        [],
    )
    say(shop, customer, "oui")
    assert orders_of(shop, customer)[0]["total"] == 1350


def test_the_last_piece_is_sold_once_and_comes_back_if_cancelled(shop):
    stock(shop, "canaris.csv", "Canari,900,1")
    buyers = [new_customer() for _ in range(4)]
    for buyer in buyers:
        assert say(shop, buyer, "je prends un canari", "retrait")["asks"] == "confirm"
    with ThreadPoolExecutor(4) as pool:
        replies = list(pool.map(lambda buyer: say(shop, buyer, "oui")["text"], buyers))
    [order] = [order for buyer in buyers for order in orders_of(shop, buyer)]
    assert sum("rupture" in reply for reply in replies) == 3
    move(shop, order, status="cancelled")
    assert say(shop, new_customer(), "prix du canari")["asks"] == "quantity"


def test_a_stray_ok_confirms_no_old_basket(shop, customer):
    summary = say(shop, customer, *TO_THE_SUMMARY)
    shop.sql("UPDATE messages SET created_at = created_at - 86400 WHERE id = ?", summary["id"])
    assert say(shop, customer, "ok")["asks"] == "confirm"
    assert orders_of(shop, customer) == []


def test_a_yes_that_crossed_the_summary_confirms_nothing(site, customer):
    say(site, customer, "je veux 2 louches", "Daloa")
    with site.model.holding("Zigouigoui") as gate:
        site.write(customer, "chez Zigouigoui")
        gate.wait()
        site.write(customer, "ok")
    assert site.settled(customer)["messages"][-1]["asks"] == "confirm"
    assert orders_of(site, customer) == []


@pytest.mark.parametrize(
    ("texts", "reason"),
    [
        (["Le mortier d'hier est arrivé cassé, c'est une honte"], "dispute"),
        (["je veux parler à quelqu'un"], "human"),
        (["zzkrt pfff", "grmbl xqz"], "order"),
    ],
)
def test_a_person_gets_the_basket_so_far(shop, customer, texts, reason):
    say(shop, customer, "je veux 2 louches", *texts)
    conversation = shop.conversation(customer)
    assert conversation["ticket"]["reason"] == reason
    assert conversation["basket"]["lines"][0]["quantity"] == 2


def test_an_open_ticket_does_not_stop_a_sale(shop, customer):
    shop.ticket_for(customer)
    assert buy(shop, customer)["total"] == 4400


def test_she_changes_and_cancels_her_order_until_staff_accept_it(shop, customer):
    order = buy(shop, customer)
    assert order["reference"] in say(shop, customer, "où en est ma commande ?")["text"]
    changed = buy(shop, customer, "ajoutez un mortier")
    assert (changed["id"], changed["total"]) == (order["id"], 11700)
    stranger = new_customer()
    for text in (f"où en est la commande {order['reference']} ?", f"annulez {order['reference']}"):
        assert "11 700" not in (say(shop, stranger, text)["text"] or "")
    assert orders_of(shop, customer)[0]["status"] == "new"
    say(shop, customer, "annulez ma commande")
    assert [order["status"] for order in orders_of(shop, customer)] == ["cancelled"]


@pytest.mark.parametrize(
    ("texts", "then"),
    [
        (["annulez ma commande"], ("cancelled", 4400)),
        (["finalement mettez 5 louches", "oui"], ("accepted", 6950)),
    ],
)
def test_once_accepted_a_change_waits_for_an_approval(shop, customer, texts, then):
    move(shop, buy(shop, customer), status="accepted")
    shop.settled(customer)
    say(shop, customer, *texts)

    def state():
        return [(order["status"], order["total"]) for order in orders_of(shop, customer)]

    assert state() == [("accepted", 4400)]
    pending = shop.api.get("/v1/approvals?status=pending").json()["approvals"]
    [approval] = [approval for approval in pending if approval["customer"] == customer]
    shop.api.post(f"/v1/approvals/{approval['id']}", json={"agent": "awa", "decision": "accept"})
    assert until(lambda: state() == [then])


def test_a_returning_customer_is_offered_her_last_order_and_address(shop, customer):
    move(shop, buy(shop, customer), status="delivered")
    shop.settled(customer)
    assert buy(shop, customer, "comme la dernière fois")["total"] == 4400
    assert "Tazibouo" in say(shop, customer, "je veux une louche")["text"]
    assert "Tazibouo" in buy(shop, customer, "oui")["address"]
    assert len(orders_of(shop, customer)) == 3


def test_staff_move_an_order_only_forward_and_she_is_told_once(shop, customer):
    order = buy(shop, customer)
    statuses = ["on_the_way", "on_the_way", "accepted", "delivered", "cancelled"]
    assert [move(shop, order, status=s).status_code for s in statuses] == [200, 200, 409, 200, 409]
    payments = ["refunded", "paid", "unpaid"]
    assert [move(shop, order, payment=p).status_code for p in payments] == [409, 200, 409]
    assert (
        move(shop, order).status_code,
        move(shop, {"id": 10**30}, status="new").status_code,
    ) == (422, 404)
    shop.settled(customer)
    told = shop.meta.texts(customer)[-3:]
    assert all(word in text for word, text in zip(["route", "livrée", "4 400"], told, strict=True))


def test_a_cart_and_a_pin_make_an_order(shop, customer):
    (shop.shop / "knowledge/meta.csv").write_text("id,title,price\nSP-1,Spatule,600 XOF\n")
    until(lambda: "600" in say(shop, new_customer(), "prix spatule")["text"])
    items = [{"product_retailer_id": "SP-1", "quantity": 3, "item_price": 1}]
    assert shop.ask(customer, type="order", order={"product_items": items})["asks"] == "place"
    say(shop, customer, "Korhogo")
    shop.ask(customer, type="location", location={"latitude": 9.45, "longitude": -5.63})
    say(shop, customer, "oui")
    [order] = orders_of(shop, customer)
    assert (order["total"], "9.45,-5.63" in order["address"]) == (6000, True)


def test_the_hosted_model_names_products_and_code_prices_them(site, customer):
    def moves(request):
        products = json.loads(request.json["messages"][1]["content"])["products"]
        [ladle] = [id_ for id_, name in products.items() if "Louche" in name]
        added = {"kind": "add", "products": [ladle], "quantity": 3}
        return completion(json.dumps({"route": "simple", "moves": [added]}))

    site.model.script("touiller", moves)
    assert "2 550 F" in say(site, customer, "de quoi touiller la sauce, en triple")["text"]
    site.model.refuse("Tazibouo", 400, {"error": {"message": "no"}}, times=2)
    assert buy(site, customer, *TO_THE_SUMMARY[1:])["total"] == 5250
