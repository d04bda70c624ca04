"""Menus, the 24-hour window, echoes, opt-outs, account faults and files, on WhatsApp."""

import pytest

from teranga.domain.media import MAX_FILE_BYTES
from tests.rig import meta
from tests.rig.server import StandIn
from tests.rig.site import Site, new_customer
from tests.rig.waiting import until

LONG_AGO = "1700000000"


@pytest.fixture(scope="module")
def with_template(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("template"), TERANGA_WHATSAPP__TEMPLATE="reprise") as site:
        faq = "question,réponse\n" + "\n".join(
            f"Garantie des {what} en magasin et en ligne,{n} mois."
            for n, what in ((6, "réchauds"), (12, "mixeurs"), (24, "fours"))
        )
        (site.shop / "knowledge/garanties.csv").write_text(faq)
        yield site.start()


def echo(site, customer, text, id="wamid.echo"):
    sent = meta.message("shop", text, id, to=customer)
    site.webhook(
        meta.envelope({"message_echoes": [sent]}, field="smb_message_echoes")
    ).raise_for_status()


def test_a_menu_is_a_list_and_a_tap_gets_its_answer(with_template, customer):
    site = with_template
    menu = site.ask(customer, "garantie ?")
    assert menu["outcome"] == "clarified"
    rows = site.meta.sent_to(customer)[0]["interactive"]["action"]["sections"][0]["rows"]
    [row] = [row for row in rows if "mixeurs" in row.get("description", "")]
    tap = {"type": "list_reply", "list_reply": {"id": row["id"], "title": row["title"]}}
    assert site.ask(customer, type="interactive", interactive=tap)["text"] == "12 mois."
    assert (len(menu["options"]), max(len(row["title"]) for row in rows) <= 24) == (len(rows), True)


def test_a_typing_sign_shows_while_the_bot_works(site, customer):
    with site.model.holding("echo lentement") as gate:
        message = site.write(customer, "echo lentement")
        gate.wait()
        until(lambda: message in site.meta.typing)
        assert site.meta.texts(customer) == []


def test_after_the_window_a_reply_waits_behind_the_template(with_template, customer):
    site = with_template
    site.ask(customer, "Mon mortier est arrivé cassé", timestamp=LONG_AGO)
    ticket = site.conversation(customer)["ticket"]["id"]
    for text in ("Un", "Deux"):
        site.act(ticket, "reply", text=text)
    until(lambda: site.replies(customer)[1]["error"] == "window closed")
    assert [sent["type"] for sent in site.meta.sent_to(customer)] == ["text", "template"]
    site.ask(customer, "Oui ?")
    assert site.meta.texts(customer)[2:] == ["Un", "Deux"]


def test_an_invitation_that_fails_later_fails_the_reply_behind_it(with_template, customer):
    site = with_template
    site.ask(customer, "Mon mortier est arrivé cassé", timestamp=LONG_AGO)
    site.act(site.conversation(customer)["ticket"]["id"], "reply", text="Un")
    until(lambda: site.replies(customer)[1]["error"] == "window closed")
    site.report(site.meta.sent_to(customer)[1]["id"], "failed", errors=[{"code": 131049}])
    until(lambda: site.statuses(customer) == ["sent", "failed"])
    assert site.replies(customer)[1]["error"] == "131049"


def test_a_message_for_another_number_of_the_app_is_left_alone(site, customer):
    def value(number_id, text):
        return {
            "metadata": {"phone_number_id": number_id},
            "messages": [meta.message(customer, text)],
        }

    both = meta.envelope(value("43", "echo autre"), value(meta.NUMBER_ID, "echo nous"))
    assert site.webhook(both).status_code == 200
    assert [m["text"] for m in site.settled(customer)["messages"]] == ["echo nous"] * 2


def test_a_customer_whose_phone_is_withheld_keeps_her_conversation(site, customer):
    user_id = f"CI.{customer}"
    site.ask(customer, "Il est cassé", from_user_id=user_id)
    site.write(None, "Alors, toujours cassé", from_user_id=user_id)
    until(lambda: "Alors, toujours cassé" in str(site.conversation(customer)["messages"]))
    until(lambda: site.api.get(f"/v1/conversations/whatsapp/{user_id}").status_code == 404)


def test_with_no_template_she_is_told_at_once(site, customer):
    site.ask(customer, "cassé", timestamp=LONG_AGO)
    refused = site.act(site.conversation(customer)["ticket"]["id"], "reply", text="Bonjour")
    assert (refused.status_code, "24-hour" in refused.json()["detail"]) == (409, True)


def test_what_the_owner_types_in_her_app_silences_the_bot_until_she_goes_quiet(site, customer):
    with site.model.holding("echo en cours") as gate:
        site.write(customer, "echo en cours")
        gate.wait()
        echo(site, customer, "Je vous réponds")
    site.settled(customer)
    echo(site, customer, "Je vous réponds")
    conversation = site.settled(customer)
    assert [m["author"] for m in conversation["messages"]] == ["customer", "agent"]
    assert (conversation["owner"], site.meta.texts(customer)) == ("human", [])

    site.sql(
        "UPDATE tickets SET active_at = 1, remind_at = 1 WHERE id = ?", conversation["ticket"]["id"]
    )
    until(lambda: site.conversation(customer)["ticket"] is None)
    assert site.ask(customer, "echo")["author"] == "bot"


@pytest.mark.parametrize("word", ["STOP", "Arrêt."])
def test_stop_is_honoured_until_the_customer_writes_again(site, customer, word):
    ticket = site.ticket_for(customer)
    assert site.ask(customer, word)["author"] == "customer"
    assert site.act(ticket, "reply", text="Attendez").status_code == 409
    assert site.ask(customer, "echo stop, pardon")["author"] == "bot"
    assert site.act(ticket, "reply", text="Bonjour").status_code == 202


def test_an_expired_token_is_one_alert_and_the_replies_wait(with_template):
    site, customers = with_template, [new_customer(), new_customer()]
    site.meta.refuse("Treichville", 401, meta.error(190), times=-1)
    for customer in customers:
        site.write(customer, "Où est le magasin ?")
        until(lambda c=customer: site.handled(c) and site.replies(c)[0]["error"] == "190")
    assert site.sql("SELECT name, value FROM switches") == [("account:whatsapp", "190")]
    assert site.logs().count("account is mended") == 1
    site.meta.heal()
    for customer in customers:
        assert site.settled(customer)["ticket"] is None
        assert site.statuses(customer) == ["sent"]
    assert site.sql("SELECT * FROM switches") == []


@pytest.mark.parametrize(
    ("kind", "content", "outcome"),
    [
        ("image", {"id": "gone"}, "escalated"),
        ("document", {"id": "gone", "caption": "echo"}, "escalated"),
        ("location", {"latitude": 5.3, "longitude": -4.0}, "escalated"),
        ("contacts", [{"name": {"formatted_name": "Awa"}}], "escalated"),
        ("order", {"product_items": []}, "escalated"),
        ("hologram", {}, "escalated"),
        ("sticker", {"id": "gone"}, "answered"),
    ],
)
def test_no_kind_of_message_is_met_with_silence(site, customer, kind, content, outcome):
    assert site.ask(customer, type=kind, **{kind: content})["outcome"] == outcome


def test_files_come_only_from_the_providers_hosts_and_under_the_limit(site):
    elsewhere = StandIn()

    def stored(media_id):
        customer = new_customer()
        message = site.write(customer, type="image", image={"id": media_id})
        assert site.settled(customer)["ticket"]["reason"] == "media"
        query = "SELECT data, json_extract(details, '$.media_error') FROM messages LEFT JOIN media ON message_seq = seq WHERE messages.id = ?"
        return site.sql(query, message)

    assert stored(site.meta.host(b"photo", "image/jpeg")) == [(b"photo", None)]
    assert stored(site.meta.host(bytes(MAX_FILE_BYTES + 1), "image/jpeg")) == [(None, "too large")]
    assert stored(site.meta.host(b"", "image/jpeg", elsewhere.url)) == [
        (None, "not the provider's host")
    ]
    assert elsewhere.requests == []
    elsewhere.close()
