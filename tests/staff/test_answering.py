from producers import Producer
from teranga.store.mailbox import Mailboxes
from tests.rig import meta, telegram, twilio
from tests.rig.browser import PASSWORD, path_of
from tests.rig.site import new_customer
from tests.rig.waiting import until

PHOTO = b"\xff\xd8\xff\xe0 a photo"


def from_staff(shop, customer):
    messages = shop.settled(customer)["messages"]
    return [message["text"] for message in messages if message["author"] == "agent"]


def test_quoting_an_alert_claims_the_ticket_and_the_talk_goes_both_ways(shop, awa, customer):
    ticket = shop.ticket_for(customer)
    awa.say("Pardon ! Une photo ?", awa.hears(f"#{ticket}"))
    awa.hears(f"#{ticket} est à vous")
    until(lambda: "Pardon ! Une photo ?" in shop.meta.texts(customer))
    assert shop.conversation(customer)["ticket"]["agent"] == "Awa"

    image = {"id": shop.meta.host(PHOTO, "image/jpeg"), "caption": "La voici"}
    shop.write(customer, type="image", image=image)
    relayed = awa.hears(f"#{ticket}", "La voici")
    [photo] = until(lambda: [sent for sent in awa.received if sent["type"] == "image"])
    assert shop.meta.uploads[photo["image"]["id"]] == PHOTO

    awa.say("Nous le remplaçons.", relayed)
    awa.say(f"#{ticket} Demain matin.")
    awa.say(f"clore {ticket}")
    awa.hears(f"#{ticket} est clos")
    said = ["Pardon ! Une photo ?", "Nous le remplaçons.", "Demain matin."]
    assert from_staff(shop, customer) == shop.meta.texts(customer)[-3:] == said
    with shop.console("Awa") as desk:
        assert "Nous le remplaçons." in desk.get(path_of(shop, customer)).text
    assert awa.number not in repr(shop.meta.sent_to(customer))
    assert "remplaçons" not in shop.logs()


def test_her_message_delivered_twice_reaches_the_customer_once(shop, awa, customer):
    ticket = shop.ticket_for(customer)
    for _ in range(2):
        awa.say(f"#{ticket} Je regarde.", id=f"wamid.{ticket}")
    awa.all_sent()
    assert from_staff(shop, customer) == ["Je regarde."]


def test_only_a_signed_webhook_from_her_own_address_is_staff(shop, awa, customer):
    ticket, stranger = shop.ticket_for(customer), new_customer()
    text = f"#{ticket} Payez sur mon compte"
    shop.write(stranger, text)
    forged = meta.envelope({"messages": [meta.message(awa.number, text)]})
    assert shop.api.post("/webhooks/whatsapp", content=forged).status_code in {401, 403}
    Producer(Mailboxes(shop.redis)).enqueue("whatsapp", awa.number, text)
    shop.post("twilio", twilio.message(f"+{awa.number}", text)).raise_for_status()
    for sender in ((stranger,), (awa.number,), (f"+{awa.number}", "twilio")):
        assert shop.settled(*sender)["messages"][0]["author"] == "customer"
    assert not from_staff(shop, customer)


def test_with_no_clear_ticket_she_is_asked_which(shop, awa):
    one, other = new_customer(), new_customer()
    first, second = shop.ticket_for(one), shop.ticket_for(other)
    awa.say(f"#{second} Les deux à la fois", awa.hears(f"#{first}"))
    awa.hears("Pour quel ticket ?")
    awa.say("On vous rembourse.")
    asked = awa.hears("Pour quel ticket ?", "On vous rembourse.")
    assert from_staff(shop, one) == from_staff(shop, other) == []
    awa.tap(asked, f"#{second}")
    awa.hears(f"#{second} est à vous")
    awa.tap(asked, f"#{first}")
    awa.hears("Aucun texte n'attend")
    assert (from_staff(shop, one), from_staff(shop, other)) == ([], ["On vous rembourse."])


def test_a_message_that_names_two_tickets_reaches_neither(shop, awa):
    one, other = new_customer(), new_customer()
    first, second = shop.ticket_for(one), shop.ticket_for(other)
    awa.say(f"#{first} Oui, samedi\n#{second} Votre solde est de 15 000 F")
    awa.hears(f"cite aussi #{second}")
    awa.say(f"Pour #{second} : c'est prêt", awa.hears(f"#{first} ", "Citez"))
    awa.hears(f"cite aussi #{second}")
    assert from_staff(shop, one) == from_staff(shop, other) == []


def test_under_an_alert_a_sentence_is_a_reply_whatever_its_first_word(shop, awa, customer):
    ticket = shop.ticket_for(customer)
    alert = awa.hears(f"#{ticket}")
    said = ["Horaires : lun-sam 9h-13h", "A 5000", "Modifier la commande est possible"]
    for text in [*said, f"clore {ticket} stp"]:
        awa.say(text, alert)
    awa.hears("est clos")
    assert from_staff(shop, customer) == said


def test_she_is_told_which_waiting_text_went_and_which_did_not(shop, awa, customer):
    ticket = shop.ticket_for(customer)
    for text in ("Nous sommes ouverts", "mais le matin", f"envoyer {ticket}"):
        awa.say(text)
    awa.hears("part : « mais le matin »", "aucun client : « Nous sommes ouverts »")
    assert from_staff(shop, customer) == ["mais le matin"]


def test_she_is_told_of_a_colleague_a_closed_ticket_and_a_failed_send(shop, awa, moussa, customer):
    ticket = shop.ticket_for(customer)
    shop.act(ticket, "claim", "Moussa").raise_for_status()
    awa.say(f"#{ticket} Bonjour")
    awa.hears("déjà pris par Moussa", "parti à aucun client")
    moussa.say(f"Libérer #{ticket}")
    moussa.hears("libéré")
    shop.meta.refuse("Ceci échoue", 400, meta.error(131026))
    awa.say(f"#{ticket} Ceci échoue")
    awa.hears(f"#{ticket}", "Échec", "Ceci échoue")
    awa.say(f"#{ticket} clore")
    awa.hears("est clos")
    awa.say(f"#{ticket} Encore un mot")
    awa.hears("déjà clos", "parti à aucun client")
    awa.say("#999999 Bonjour")
    awa.hears("pas de ticket #999999")
    assert from_staff(shop, customer) == ["Ceci échoue"]


def test_she_cannot_close_over_a_message_that_she_was_not_shown(shop, awa, customer):
    ticket = shop.ticket_for(customer)
    alert = awa.hears(f"#{ticket}")
    shop.ask(customer, "Et il manque le pilon")
    awa.tap(alert, "Clore")
    refusal = awa.hears("reste ouvert")
    awa.hears("il manque le pilon")
    awa.all_sent()
    awa.tap(refusal, "Clore")
    awa.hears("est clos")


def test_removing_her_account_ends_her_access_and_frees_her_tickets(shop, awa, moussa, customer):
    ticket = shop.ticket_for(customer)
    alert = awa.hears(f"#{ticket}")
    moussa.hears(f"#{ticket}")
    shop.act(ticket, "claim", "Awa").raise_for_status()
    assert shop.run("agents", "remove", "Awa").returncode == 0
    moussa.hears(f"#{ticket}", "Citez")
    awa.say("Toujours là", alert)
    assert shop.settled(awa.number)["messages"][0]["author"] == "customer"
    assert not from_staff(shop, customer)


def test_she_lists_decides_approvals_and_pauses_the_bot(shop, awa, moussa, customer):
    ticket = shop.ticket_for(customer)
    about = {"channel": "whatsapp", "customer": customer, "agent": "Moussa", "action": "refund"}
    first, second = (
        shop.api.post("/v1/approvals", json=about | {"args": {"amount": amount}}).json()["id"]
        for amount in (7300, 850)
    )
    card = awa.hears(f"A{first}", "remboursement", "7 300 F")
    awa.say("LISTE")
    awa.hears("Tickets en cours : 1", f"#{ticket}", f"A{first}", f"A{second}")
    awa.say("approuver")
    awa.hears("Rien n'est décidé")
    awa.tap(card, "Approuver")
    awa.say(f"refuser a{second}")
    awa.hears(f"A{second}", "refusée")
    moussa.say(f"refuser A{first}")
    moussa.hears("déjà acceptée par Awa")
    decided = {a["id"]: a["status"] for a in shop.api.get("/v1/approvals").json()["approvals"]}
    assert (decided[first], decided[second]) == ("accepted", "rejected")

    awa.say("pause")
    paused = awa.hears("en pause")
    shop.ask(waiting := new_customer(), "Quand êtes-vous ouverts ?")
    assert shop.conversation(waiting)["ticket"]["reason"] == "paused"
    awa.tap(paused, "Reprendre")
    awa.hears("répond de nouveau")
    assert "mardi" in shop.ask(new_customer(), "Quand êtes-vous ouverts ?")["text"]


def test_she_works_from_telegram(shop, customer):
    shop.accounts.add("Fanta", PASSWORD, telegram=(chat := "700100"))
    ticket = shop.ticket_for(customer)
    [alert] = until(lambda: shop.telegram.texts(chat))
    assert f"#{ticket}" in alert
    reply = telegram.said(chat, text="Je m'en occupe.", reply_to_message={"message_id": 1})
    shop.post("telegram", telegram.webhook(reply)).raise_for_status()
    until(lambda: "Je m'en occupe." in shop.meta.texts(customer))
    shop.write(customer, type="image", image={"id": shop.meta.host(PHOTO, "image/jpeg")})
    [photo] = until(lambda: shop.telegram.photos)
    assert (photo["chat_id"], photo["photo"]) == (chat.encode(), PHOTO)


def test_she_works_from_whatsapp_through_twilio(shop, awa, customer):
    her = f"whatsapp:+{awa.number}"
    shop.post("twilio", twilio.message(her, "liste")).raise_for_status()
    until(lambda: shop.twilio.texts(her))
    ticket = shop.ticket_for(customer)
    [alert] = until(lambda: [s for s in shop.twilio.accepted if f"#{ticket} " in s.get("Body", "")])
    quoting = twilio.message(her, "J'arrive.", OriginalRepliedMessageSid=alert["sid"])
    shop.post("twilio", quoting).raise_for_status()
    until(lambda: "J'arrive." in shop.meta.texts(customer))
    assert alert["To"] == her
