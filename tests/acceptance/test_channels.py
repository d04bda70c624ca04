"""Every provider's channel through real processes, and Telegram's polling on real Redis."""

import threading
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace

import pytest
from redis import RedisError

from producers import Producer, polling
from teranga.adapters.base import Webhook
from teranga.adapters.telegram import Telegram
from tests.rig import africastalking, meta, telegram, twilio
from tests.rig.server import HANG_UP
from tests.rig.site import Site, new_customer
from tests.rig.waiting import until

QUESTION = "Où est le magasin ?"


def from_meta(value, field="messages"):
    body = meta.envelope(value, field=field)
    return Webhook(body, meta.signed(body))


# How a customer's address starts, what writes her message, and an event of an unknown kind.
CHANNELS = {
    "whatsapp": (
        "",
        lambda sender, text: from_meta({"messages": [meta.message(sender, text)]}),
        from_meta({}, field="novelty"),
    ),
    "twilio": ("+", twilio.message, twilio.webhook({"EventType": "novelty"})),
    "africastalking": ("+", africastalking.message, africastalking.webhook({"novelty": "1"})),
    "telegram": ("", telegram.message, telegram.webhook(telegram.update(novelty={}))),
}


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    with ExitStack() as stack:
        providers = {
            "twilio": stack.enter_context(closing(twilio.Twilio())),
            "africastalking": stack.enter_context(closing(africastalking.AfricasTalking())),
            "telegram": stack.enter_context(closing(telegram.Telegram())),
        }
        settings = {k: v for provider in providers.values() for k, v in provider.settings.items()}
        site = stack.enter_context(Site(tmp_path_factory.mktemp("channels"), **settings))
        site.providers = providers | {"whatsapp": site.meta}
        yield site.start()


class Line:
    """A new customer on one channel."""

    def __init__(self, site, channel):
        prefix, self._message, self.unknown_event = CHANNELS[channel]
        self.site, self.channel, self.customer = site, channel, prefix + new_customer()

    def message(self, text):
        return self._message(self.customer, text)

    def post(self, webhook):
        path = f"/webhooks/{self.channel}/{webhook.secret}".rstrip("/")
        return self.site.api.post(path, content=webhook.body, headers=webhook.headers).status_code

    def settled(self):
        return self.site.settled(self.customer, self.channel)

    def received(self):
        self.settled()
        return self.site.providers[self.channel].texts(self.customer)


@pytest.fixture(params=CHANNELS)
def line(shop, request):
    return Line(shop, request.param)


def test_a_question_is_answered_and_its_repeat_ignored(line):
    webhook = line.message(QUESTION)
    assert line.post(webhook) == 200
    [answer] = line.received()
    assert "Treichville" in answer
    assert line.post(webhook) == 200
    assert (line.received(), len(line.settled()["messages"])) == ([answer], 2)


def test_a_dispute_is_answered_by_an_agent(line):
    line.post(line.message("Mon mortier est arrivé cassé !"))
    ticket = line.settled()["ticket"]
    assert ticket["reason"] == "dispute"
    line.site.act(ticket["id"], "reply", text="Nous le changeons.").raise_for_status()
    until(lambda: line.received()[-1] == "Nous le changeons.")


def test_a_forgery_and_an_unknown_event_leave_no_trace_and_block_nothing(line):
    genuine = line.message("Je veux parler à un conseiller")
    forged = replace(genuine, headers=dict.fromkeys(genuine.headers, "x"), secret="x")
    assert line.post(forged if genuine.secret else replace(forged, secret="")) == 403
    assert line.post(line.unknown_event) == 200
    assert line.post(line.message(QUESTION)) == 200
    question, answer = line.settled()["messages"]
    assert (question["text"], answer["status"]) == (QUESTION, "sent")


def test_no_secret_reaches_the_logs_even_when_a_send_fails(line):
    line.site.providers[line.channel].refuse("Treichville", 400, b"no")
    line.post(line.message(QUESTION))
    assert line.settled()["messages"][-1]["status"] == "failed"
    logs = line.site.logs()
    secrets = "bot-token", twilio.AUTH_TOKEN, africastalking.API_KEY, africastalking.SECRET
    assert [word for word in (*secrets, meta.ACCESS_TOKEN, "magasin") if word in logs] == []


@pytest.fixture
def poller(shop, monkeypatch):
    monkeypatch.setattr(polling, "_PAUSE_SECONDS", 0.01)

    @contextmanager
    def running(provider, producer=None):
        adapter, stopped = (
            Telegram(bot_token=telegram.TOKEN, api_url=provider.url),
            threading.Event(),
        )
        producer = producer or Producer.from_url(shop.environment["REDIS_URL"])
        arguments = adapter, producer, shop.redis, stopped
        thread = threading.Thread(target=polling.poll_telegram, args=arguments, daemon=True)
        thread.start()
        try:
            yield
        finally:
            stopped.set()
            thread.join(60)

    return running


def test_polling_loses_nothing_to_network_and_redis_errors(shop, poller, caplog):
    class FailsOnce(Producer):
        failed = False

        def accept(self, *arguments):
            if not self.failed:
                self.failed = True
                raise RedisError
            super().accept(*arguments)

    line, provider = Line(shop, "telegram"), shop.providers["telegram"]
    provider.refuse("getUpdates", HANG_UP)
    provider.refuse("getUpdates", 409, telegram.error(409))
    odd = telegram.update(novelty={}), telegram.update(message=7)
    provider.offer(*odd, telegram.said(line.customer, text=QUESTION))
    with poller(provider, FailsOnce.from_url(shop.environment["REDIS_URL"])):
        until(lambda: not provider.waiting)
    [answer] = line.received()
    assert "Treichville" in answer
    assert caplog.messages.count("polling failed") == 3


def test_a_second_poller_waits_for_the_first_to_stop(poller):
    with (
        closing(telegram.Telegram()) as first,
        closing(telegram.Telegram()) as second,
        ExitStack() as leader,
    ):
        leader.enter_context(poller(first))
        until(lambda: first.requests)
        with poller(second):
            polls = len(first.requests)
            until(lambda: len(first.requests) > polls + 2)
            assert not second.requests
            leader.close()
            until(lambda: second.requests)
