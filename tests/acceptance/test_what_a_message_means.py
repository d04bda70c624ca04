"""What a message refers to, what changes after it, and the messages that need no ticket."""

import pytest

from tests.rig import meta
from tests.rig.buying import say
from tests.rig.site import new_customer
from tests.rig.waiting import until


@pytest.fixture
def site(local_site):
    return local_site


def test_a_quoted_message_or_an_advert_is_the_subject(site, customer):
    asked = site.write(customer, "prix de la louche")
    site.settled(customer)
    answer = site.meta.sent_to(customer)[0]["id"]
    for subject in (
        {"context": {"id": asked}},
        {"context": {"id": answer}},
        {"referral": {"headline": "Arrivage !", "body": "La louche de nos grands-mères"}},
    ):
        say(site, customer, "prix du mortier")
        assert "850" in site.ask(customer, "C'est combien ?", **subject)["text"]
        site.sql("UPDATE messages SET created_at = created_at - 400")  # or it looks like a bot
    assert "louche" in site.conversation(customer)["messages"][-2]["subject"]["advert"]
    vague = site.ask(customer, "C'est combien ?", referral={"headline": "Bonne fête !"})
    assert "850" not in vague["text"]
    opener = "Bonjour ! Puis-je en savoir plus à ce sujet ?"
    assert "850" in site.ask(new_customer(), opener, referral={"headline": "Louche"})["text"]
    stranger = new_customer()
    site.ask(stranger, "C'est combien ?", context={"id": answer})
    assert site.conversation(stranger)["messages"][0]["subject"] is None


def test_a_products_page_and_a_cart_are_named_and_priced(site, customer):
    (site.shop / "knowledge/feed.csv").write_text("Référence,Article,Prix\nT-1,Tamis,700\n")
    page = {"referred_product": {"product_retailer_id": "T-1"}}
    until(lambda: "700" in site.ask(new_customer(), "C'est combien ?", context=page)["text"])
    items = [{"product_retailer_id": "T-1", "quantity": 3, "item_price": 1}]
    site.ask(customer, type="order", order={"product_items": items})
    line = {"name": "Tamis", "quantity": 3, "unit_price": 700, "amount": 2100}
    assert site.conversation(customer)["messages"][0]["cart"] == {"lines": [line], "total": 2100}
    assert "3 x Tamis" in site.run("review", "show", site.ticket_for(customer)).stdout
    (site.shop / "knowledge/feed.csv").unlink()


def edit(customer, of, text):
    new = {"original_message_id": of, "message": {"type": "text", "text": {"body": text}}}
    return meta.message(customer, type="edit", edit=new)


def test_an_edit_changes_the_message_and_makes_no_other(site, customer):
    first = meta.message(customer, "prix du mortier")
    early, late = (edit(customer, first["id"], text) for text in ("prix de la louche", "pardon"))
    site.webhook(meta.envelope({"messages": [first, early]}))
    assert "850" in site.settled(customer)["messages"][-1]["text"]
    late["timestamp"] = str(int(early["timestamp"]) + 5)
    site.webhook(meta.envelope({"messages": [late, early]}))
    hers, _ = site.settled(customer)["messages"]
    assert (hers["text"], hers["edited"]) == ("pardon", True)


@pytest.mark.parametrize("wrote_first", [False, True])
def test_staffs_reply_follows_a_change_of_number(site, customer, wrote_first):
    ticket, new = site.ticket_for(customer), new_customer()
    if wrote_first:
        site.ask(new, "Je veux parler à quelqu'un")
        ticket = site.conversation(new)["ticket"]["id"]
        site.act(ticket, "claim")
    site.write(customer, type="system", system={"type": "user_changed_number", "wa_id": new})
    until(lambda: site.api.get(f"/v1/conversations/whatsapp/{customer}").status_code == 404)
    assert site.conversation(new)["ticket"]["reason"] == "dispute"
    site.act(ticket, "reply", text="Nous le remplaçons").raise_for_status()
    assert len(site.settled(new)["messages"]) == 3 + 2 * wrote_first
    assert site.meta.texts(new)[-1] == "Nous le remplaçons"
    site.ask(customer, "Bonjour")  # whoever is given the old number
    assert len(site.conversation(customer)["messages"]) == 2


def test_an_opened_chat_and_fragments_open_no_ticket(site, customer):
    assert "bienvenue" in site.ask(customer, type="request_welcome")["text"]
    say(site, customer, "svp j'ai une petite question", "j'aimerais savoir")
    assert "850" in say(site, customer, "c'est au sujet de", "la louche")["text"]
    assert site.conversation(customer)["ticket"] is None
    assert site.ask(customer, "mon mortier est arrivé cassé et")["route"] == "dispute"


def test_a_whole_question_is_no_fragment(site, customer):
    assert site.ask(customer, "vous faites la gravure la")["text"] != "Oui, je vous écoute."


@pytest.mark.parametrize(("texts", "replies"), [(2, 8), (7, 10)])
def test_two_bots_stop_within_ten_replies(site, customer, texts, replies):
    said = ["Bonjour !", "Merci.", "prix du mortier", "prix de la louche", "Comment payer ?"]
    said += ["Vous livrez à Daloa ?", "Vous livrez à Korhogo ?"]
    for number in range(12):
        site.ask(customer, said[number % texts])
    assert len(site.meta.texts(customer)) == replies
    assert site.conversation(customer)["ticket"]["reason"] == "flood"
