"""Prices, stock, announcements, photos and urgent topics, from the owner's phone."""

import pytest

from tests.rig.browser import path_of
from tests.rig.buying import say
from tests.rig.phone import Phone
from tests.rig.site import new_customer
from tests.rig.waiting import until

PNG = b"\x89PNG a picture"


@pytest.fixture(autouse=True)
def _as_it_was(shop):
    before = {path: path.read_bytes() for path in shop.shop.glob("knowledge/*")}
    yield
    shop.sql("DELETE FROM edits")
    shop.sql("UPDATE switches SET value = ? WHERE name = 'edition'", new_customer())
    for path in set(shop.shop.glob("knowledge/*")) - set(before):
        path.unlink()
    assert all(path.read_bytes() == data for path, data in before.items())


def told(shop, text):
    return say(shop, new_customer(), text)["text"]


def test_a_price_and_a_stock_change_at_once_and_can_be_undone(shop, awa):
    awa.say("prix louche 1 000")
    echo = awa.hears("Louche en bois : 1 000 F (avant : 850 F)")
    assert "1 000 F" in told(shop, "prix de la louche")
    with shop.console("Awa") as desk:
        assert "Louche en bois : 1\u00a0000" in desk.get("/catalogue").text
    awa.tap(echo, "Annuler")
    awa.hears("annulé", "850 F")
    assert "850 F" in told(shop, "prix de la louche")

    awa.say("rupture marmite")
    awa.hears("Lequel", "2. Marmite en fonte 10 L")
    awa.say("2")
    awa.hears("10 L : en rupture")
    assert "rupture" in told(shop, "prix marmite 10 L")
    for command, words in [("dispo marmite 10L", "disponible. Stock compté : 2"), ("rupture marmite 10L ?", "19 500"), ("prix marmite 10L 12", "très loin"), ("prix marmite 5 500", "Lequel"), ("prix marmite 5 13000", "5 L : 13 000 F"), ("prix vélo 900", "Aucun article")]:  # fmt: skip
        awa.say(command)
        awa.hears(words)
    assert "19 500" in told(shop, "prix marmite 10 L")


def test_an_agent_changes_no_price_from_her_phone(shop):
    moussa = Phone(shop, "Moussa", role="agent")
    for command in ("prix louche 900", "rupture louche", "fermé demain", "appliquer"):
        moussa.say(command)
        moussa.hears("propriétaire")
    assert not shop.sql("SELECT 1 FROM edits")


def test_a_new_list_shows_its_changes_and_then_beats_an_edit(shop, awa):
    for name, price, change in (("outils.csv", 900, "— → 900 F"), ("outils (1).csv", 950, "900 F → 950 F")):  # fmt: skip
        awa.send("document", f"Article,Prix\nMachette,{price}\nDaba,700\n".encode(), "text/csv", filename=name)  # fmt: skip
        awa.tap(awa.hears(f"Machette : {change}"), "Appliquer")
        awa.hears("outils.csv est en service")
        until(lambda price=price: str(price) in told(shop, "prix machette"))
        awa.say("prix machette 1200")
        awa.hears(f"avant : {price} F")


def test_an_announcement_is_told_once_and_ends(shop, awa, customer):
    awa.say("Fermé demain")
    awa.hears("Les clients liront", "Fermé demain, ")
    replies = [say(shop, customer, text)["text"] for text in ("Bonjour", "prix louche", "Vous ouvrez demain ?")]  # fmt: skip
    assert ["À noter : Fermé demain" in reply for reply in replies] == [True, False, True]
    shop.sql("UPDATE edits SET ends_at = 1")
    until(lambda: "À noter" not in told(shop, "Bonjour"))


def files_sent(shop, customer):
    sent = [(s["type"], s[s["type"]]) for s in shop.meta.sent_to(customer)]
    return [(kind, shop.meta.uploads[x["id"]], x.get("caption")) for kind, x in sent if "id" in x]


def test_her_files_reach_the_customer(shop, awa, customer):
    ticket = shop.ticket_for(customer)
    awa.send("image", PNG, "image/png", caption=f"#{ticket} Celui-ci ?")
    awa.hears("est à vous")
    awa.send("audio", b"voice", "audio/ogg")
    awa.tap(awa.hears("Pour quel ticket", "[vocal]"), f"#{ticket}")
    awa.hears("Votre réponse part")
    with shop.console("Awa") as desk:
        form, file = {"csrf": desk.csrf, "key": "k", "ticket": ticket}, ("a.pdf", b"%PDF", "application/pdf")  # fmt: skip
        assert desk.post(f"{path_of(shop, customer)}/send", data=form, files={"file": file}).status_code == 303  # fmt: skip
    shop.settled(customer)
    assert files_sent(shop, customer) == [("image", PNG, "Celui-ci ?"), ("audio", b"voice", None), ("document", b"%PDF", "")]  # fmt: skip


def test_a_products_photo_goes_with_its_price(shop, awa, customer):
    assert "pas de photo" in told(shop, "vous avez une photo du mortier ?")
    awa.send("image", PNG, "image/png", caption="photo mortier")
    awa.hears("C'est la photo de : Mortier")
    until(lambda: "pas de photo" not in told(shop, "montrez-moi le mortier"))
    say(shop, customer, "prix du mortier", "je peux voir une photo ?")
    assert files_sent(shop, customer) == [("image", PNG, "Mortier avec pilon : 7 300 F")]


def test_an_urgent_topic_calls_whatever_her_hours_and_an_alert_quotes_its_cause(
    shop, awa, customer
):
    shop.sql("UPDATE staff_messages SET created_at = created_at - 3600")
    day = shop.parts.profile_file.current().weekday(shop.parts.profile_file.current().day_at(shop.parts.database.now() + 2 * 86400))  # fmt: skip
    shop.sql("UPDATE agents SET hours = ?", f"{day} 8h-9h")
    ticket = shop.ticket_for(customer)
    words = [say(shop, customer, text)["text"] for text in ("C'est inadmissible !", "Remboursez-moi !", "Je suis fâchée !")]  # fmt: skip
    assert ["toujours auprès de l'équipe" in text for text in words] == [True, False, False]

    assert told(shop, "ma bouteille de gaz fuit").startswith("Fermez le robinet")
    awa.hears("URGENT", "gaz fuit")
    assert not any("mortier" in str(sent) for sent in awa.received)
    awa.say("liste")
    awa.hears(f"#{ticket} ", "Mon mortier est arrivé cassé", "Je suis fâchée")
