"""Meta's two other channels, whose every send comes back as an echo before it is answered."""

import os
import time
from contextlib import closing

import pytest

from tests.rig import meta
from tests.rig.buying import TO_THE_SUMMARY, orders_of
from tests.rig.messenger import ACCOUNT, Instagram, Messenger, event, said
from tests.rig.server import HANG_UP
from tests.rig.site import ROOT, Site
from tests.rig.waiting import until

PHOTO = (ROOT / "docs/images/console.png").read_bytes()


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with (
        closing(Messenger()) as messenger,
        closing(Instagram()) as instagram,
        Site(tmp_path_factory.mktemp("meta"), **messenger.settings, **instagram.settings) as site,
    ):
        site.environment["TERANGA_PUBLIC_URL"] = site.url
        site.providers = {"messenger": messenger, "instagram": instagram}
        (site.shop / "photos").mkdir(exist_ok=True)
        (site.shop / "photos/louche en bois.png").write_bytes(PHOTO)
        yield site.start()


class Chat:
    def __init__(self, site, channel, customer):
        self.site, self.provider, self.customer = site, site.providers[channel], customer
        self.provider.on_echo = self.deliver

    def deliver(self, body):
        path = f"/webhooks/{self.provider.name}"
        self.site.api.post(path, content=body, headers=meta.signed(body)).raise_for_status()

    def post(self, *events, **options):
        self.deliver(self.provider.envelope(*events, **options))
        return self.settled()

    def settled(self):
        self.site.settled(self.customer, self.provider.name)  # its echo may still wait
        return self.site.settled(self.customer, self.provider.name)

    def ask(self, text=None, **fields):
        return self.post(said(self.customer, text, **fields))["messages"][-1]


@pytest.fixture(params=["messenger", "instagram"])
def chat(request, site, customer):
    return Chat(site, request.param, customer)


def test_a_whole_sale_from_an_advert_asks_for_a_phone_that_unlocks_nothing(site, chat, customer):
    advert = {"source": "ADS", "ads_context_data": {"ad_title": "Nos louches sont là !"}}
    opening = event(customer, postback={"title": "Démarrer", "payload": "GET_STARTED"})
    assert "bienvenue" in chat.post(opening)["messages"][-1]["text"]
    post = {"type": "ig_post", "payload": {"title": "Le mortier avec pilon"}}
    assert "7 300" in chat.ask(attachments=[post])["text"]
    assert "850" in chat.ask("C'est combien ?", referral=advert)["text"]
    assert [chat.ask(text)["asks"] for text in TO_THE_SUMMARY][-1] == "phone"
    assert chat.ask("07 08 09 10 11")["asks"] == "confirm"
    chat.ask("oui")
    [order] = orders_of(site, customer)
    site.api.post(f"/v1/orders/{order['id']}", json={"agent": "awa", "status": "delivered"})
    assert (chat.settled()["ticket"], order["total"]) == (None, 4400)
    assert "livrée" in chat.provider.texts(customer)[-1]
    assert "En route" not in chat.ask("Où en est ma commande CA-101 ?")["text"]


def test_files_go_both_ways(site, chat, customer):
    chat.ask("je peux voir une photo de la louche ?")
    assert [s["file"] for s in chat.provider.accepted if s["to"] == customer and "file" in s] == [PHOTO]  # fmt: skip
    assert site.api.get(f"/files/{chat.settled()['messages'][1]['id']}/0").status_code == 404
    urls = [{"type": "image", "payload": {"url": f"{chat.provider.url}/files/{n}"}} for n in "ab"]
    chat.ask(attachments=urls)
    files = chat.settled()["messages"][-2]["files"]
    assert [site.api.get(file["url"]).content for file in files] == [b"/files/a", b"/files/b"]


def test_the_owners_reply_silences_the_bot_and_a_lost_response_does_not(chat, customer):
    provider = chat.provider
    provider.script("Daloa", lambda request: provider.respond(request) and HANG_UP)
    chat.ask("Vous livrez à Daloa ?")
    until(lambda: chat.settled()["messages"][-1]["status"] == "sent")
    assert chat.settled()["ticket"] is None
    chat.post(event(customer, delivery={"mids": [mid := f"hers-{customer}"]}))
    until(lambda: chat.site.sql("SELECT 1 FROM sends WHERE provider_id = ?", mid))
    chat.deliver(provider.echo(customer, mid=mid, text="Je m'en occupe", app_id=263902037430900))
    assert chat.ask("prix de la louche")["author"] == "customer"
    assert chat.settled()["ticket"]["agent"] == "Meta Business Suite"


def test_after_24_hours_only_a_person_writes_and_after_seven_days_nobody(site, chat, customer):
    chat.ask("Mon mortier est arrivé cassé !")
    ticket = chat.settled()["ticket"]["id"]
    chat.provider.out_of_window.add(customer)
    age = "UPDATE conversations SET wrote_at = wrote_at - 4 * 86400 WHERE customer = ?"
    site.sql(age, customer)
    first = f"/v1/conversations/{chat.provider.name}/{customer}/messages"
    assert site.api.post(first, json={"agent": "crm", "text": "Promo"}).status_code == 409
    assert site.act(ticket, "reply", text="Nous le remplaçons").status_code == 202
    assert chat.settled()["messages"][-1]["status"] == "sent"
    site.sql(age, customer)
    assert site.act(ticket, "reply", text="Encore là ?").status_code == 409


def test_reads_unsends_and_standby_get_no_reply(site, chat, customer):
    chat.ask("Vous livrez à Daloa ?", mid="first")
    by_time = {"watermark": int(time.time() * 1000) + 1}
    by_id = {"mid": chat.provider.accepted[-1]["id"]}
    chat.post(event(customer, read=by_time if chat.provider.name == "messenger" else by_id))
    until(lambda: chat.settled()["messages"][1]["status"] == "read")
    chat.post(said(customer, mid="first", is_deleted=True))
    chat.post(said(customer, "Vous livrez à Daloa ?", mid="first"))
    hers, _, aside = chat.post(said(customer, "prix de la louche"), key="standby")["messages"]
    assert (hers["text"], hers["unsent"], aside["text"]) == (None, True, "prix de la louche")
    assert len(chat.provider.texts(customer)) == 1


def test_doctor_names_a_missing_subscription_and_a_token_near_its_end(site):
    fields = {"data": [{"subscribed_fields": ["messages", "messaging_postbacks"]}]}
    site.providers["instagram"].graph[f"{ACCOUNT}/subscribed_apps"] = fields
    said = site.run("doctor", "--json").stdout
    assert "messenger does not send the app message_echoes, messages" in said
    assert "instagram's callback passes" in said
    assert "refresh_access_token" not in said
    [mark] = site.data.glob("instagram-*")
    os.utime(mark, (0, time.time() - 50 * 86400))
    assert "refresh_access_token" in site.run("doctor", "--json").stdout
