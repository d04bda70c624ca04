import time
from datetime import UTC, datetime

from tests.rig import meta
from tests.rig.browser import write_as
from tests.rig.phone import Phone
from tests.rig.site import new_customer
from tests.rig.waiting import until


def templates(phone):
    return [sent["template"]["name"] for sent in phone.received if sent["type"] == "template"]


def test_an_alert_names_the_ticket_the_customer_the_reason_and_the_last_words(
    shop, awa, moussa, customer
):
    write_as(shop, customer, "Koffi", "Mon mortier est arrivé cassé !")
    ticket = shop.conversation(customer)["ticket"]["id"]
    for phone in (awa, moussa):
        phone.hears(f"#{ticket} Koffi", "Litige", "Mon mortier est arrivé cassé !")


def test_a_near_deadline_calls_the_agent_who_has_the_ticket(shop, awa, moussa, customer):
    ticket = shop.ticket_for(customer)
    awa.tap(awa.hears(f"#{ticket}"), "Prendre")
    awa.hears("est à vous")
    soon = time.time() + 600
    shop.sql("UPDATE tickets SET remind_at = 1, deadline = ? WHERE id = ?", soon, ticket)
    awa.hears(f"#{ticket}", "À répondre avant")
    assert not any("À répondre avant" in text for text in moussa.all_sent())


def test_a_ticket_that_nobody_has_calls_again_when_it_worsens_or_was_let_go(shop, awa, customer):
    shop.ask(customer, "Je veux parler à quelqu'un")
    alert = awa.hears("parler à quelqu'un")
    shop.write(customer, "Mon mortier est arrivé cassé !")
    awa.hears("Litige", "cassé")
    awa.say("Je vérifie", alert)
    awa.say("libérer", alert)
    awa.hears("libéré")
    shop.write(customer, "Alors ? J'attends toujours")
    awa.hears("J'attends toujours", "Citez")


def test_outside_her_window_the_template_goes_once_and_the_alerts_follow_her_answer(shop):
    awa = Phone(shop, "Awa")
    first = shop.ticket_for(new_customer())
    until(lambda: templates(awa))
    second = shop.ticket_for(new_customer())
    until(lambda: not shop.sql("SELECT 1 FROM staff_messages WHERE due_at < ?", time.time() + 60))
    assert [sent["type"] for sent in awa.received] == ["template"]
    awa.say("ok")
    awa.hears(f"#{first}", "Citez")
    awa.hears(f"#{second}", "Citez")
    assert templates(awa) == ["relance"]


def test_an_alert_waits_for_her_hours(shop, moussa, customer):
    hour = (datetime.now(UTC).hour + 3) % 23
    awa = Phone(shop, "Awa", hours=f"{hour}h-{hour + 1}h")
    ticket = shop.ticket_for(customer)
    moussa.hears(f"#{ticket}")
    hers = "SELECT due_at FROM staff_messages WHERE agent = 'Awa' AND due_at > ?"
    [(due,)] = until(lambda: shop.sql(hers, time.time() + 3600))
    assert datetime.fromtimestamp(due, UTC).strftime("%H:%M") == f"{hour:02}:00"
    assert not awa.received
    awa.say("horaires toujours")
    awa.hears(f"#{ticket}")


def test_a_rush_comes_as_a_few_messages_that_name_every_ticket(shop, awa):
    customers = [new_customer() for _ in range(12)]
    for customer in customers:
        shop.write(customer, "Mon mortier est arrivé cassé !")
    tickets = [shop.settled(customer)["ticket"]["id"] for customer in customers]
    until(lambda: all(any(f"#{t} " in x for x in shop.meta.texts(awa.number)) for t in tickets))
    assert len(awa.received) - 1 <= 4


def test_an_alert_that_is_refused_shows_in_the_console_and_opens_no_ticket(shop, awa, customer):
    shop.meta.refuse(awa.number, 400, meta.error(131026))
    ticket = shop.ticket_for(customer)
    with shop.console("Awa") as desk:
        page = until(lambda: "téléphone de Awa" in (text := desk.get("/").text) and text)
        assert f"131026). #{ticket}" in page
        assert [t["id"] for t in shop.api.get("/v1/tickets?status=open").json()["tickets"]] == [
            ticket
        ]
        shop.act(ticket, "close", "Awa").raise_for_status()
        assert "téléphone de Awa" not in desk.get("/").text


def test_an_alert_that_bounces_later_shows_too(shop, awa, customer):
    alert = awa.hears(f"#{shop.ticket_for(customer)}")
    shop.report(alert["id"], "failed", errors=[{"code": 131047}])
    with shop.console("Awa") as desk:
        until(lambda: "téléphone de Awa" in desk.get("/").text)
    assert not shop.sql("SELECT 1 FROM conversations WHERE customer = ?", awa.number)


def test_the_evening_summary_comes_once_in_the_shops_time_zone(shop, awa):
    shop.ask(new_customer(), "Quand êtes-vous ouverts ?")
    shop.ask(new_customer(), "Acceptez-vous les stagiaires ?")
    ticket = shop.ticket_for(new_customer())
    shop.sql("UPDATE agents SET created_at = 1")

    def evening_at(hour):
        ahead = (12 - datetime.now(UTC).hour + 12) % 24 - 12  # so that it is noon in the shop
        zone = f"Etc/GMT{-ahead:+}"
        profile = shop.profile.replace("Africa/Abidjan", zone).replace("false", str(hour))
        (shop.shop / "shop.toml").write_text(profile)

    def summaries():
        shop.wake("rounds")
        return [text for text in awa.all_sent() if text.startswith("Bilan")]

    evening_at(20)
    assert not summaries()
    evening_at(12)
    [summary] = until(summaries)
    for part in (
        "Clients : ",
        "par le bot seul",
        f"Encore ouverts : 2 #{ticket}",
        "stagiaires",
    ):
        assert part in summary
    assert summaries() == summaries() == [summary]
