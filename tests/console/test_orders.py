"""The Orders page, and what the bot understood of a file."""

import csv
import io

from playwright.sync_api import expect

from tests.rig.browser import path_of
from tests.rig.buying import buy, orders_of, say
from tests.rig.site import new_customer
from tests.rig.waiting import until


def test_an_order_appears_live_and_a_double_tap_takes_one_step(site, new_page, customer):
    page = new_page()
    page.goto("/orders")
    order = buy(site, customer, "je veux une louche", "Daloa", "<b>rue 12</b>")
    card = page.locator(f"#order-{order['id']}")
    expect(card).to_contain_text("<b>rue 12</b>")
    card.get_by_role("button", name="Accepter").dblclick()
    expect(card.get_by_role("button", name="Accepter")).to_be_disabled()
    assert orders_of(site, customer)[0]["status"] == "accepted"


def test_a_page_that_shows_an_older_total_moves_nothing(site, desk, customer):
    order = buy(site, customer, "je veux une louche", "retrait")
    assert desk.submit(f"/orders/{order['id']}", payment="paid", total=1).status_code == 409
    assert orders_of(site, customer)[0]["payment"] == "unpaid"


def test_staff_see_a_basket_and_export_orders_as_text(site, desk, customer):
    say(site, leaver := new_customer(), "je veux 3 mortiers")
    for path in ("/orders?view=baskets", path_of(site, leaver)):
        assert "3 × Mortier avec pilon" in desk.get(path).text
    order = buy(site, customer, "je veux une louche", "Daloa", "=1+1 rue du marché")
    text = desk.get("/overview/orders.csv").content.decode("utf-8-sig")
    rows = {row["reference"]: row for row in csv.DictReader(io.StringIO(text), delimiter=";")}
    row = rows[order["reference"]]
    assert (row["total"], row["address"][:2]) == ("3550", "'=")


def test_the_owner_makes_a_column_private(site, new_page):
    file, profile = site.shop / "knowledge/thes.csv", (site.shop / "shop.toml").read_text()
    file.write_text("Article;Prix;Origine\nKinkéliba;900;Chez Moussa\n")
    page = new_page()
    page.goto("/bot/files/understood?name=thes.csv")
    expect(page.locator("#understood")).to_contain_text("Moussa")
    page.get_by_label("Origine").select_option("private")
    page.get_by_role("button", name="Enregistrer").click()
    expect(page.locator("#understood")).to_have_text("Kinkéliba : 900 F")
    assert (site.shop / "shop.toml").read_text().startswith(profile)
    assert until(lambda: "900 F." in say(site, new_customer(), "prix du kinkéliba")["text"])
    file.unlink()
    (site.shop / "shop.toml").write_text(profile)
