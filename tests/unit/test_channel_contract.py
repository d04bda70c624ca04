"""What every adapter must do, then the habits of each."""

import json
import logging
import re
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from urllib.parse import urlencode, urlsplit

import pytest

from teranga.adapters.africastalking import AfricasTalking
from teranga.adapters.base import Outgoing, Webhook
from teranga.adapters.messenger import Instagram, Messenger
from teranga.adapters.telegram import Telegram
from teranga.adapters.twilio import Twilio
from teranga.adapters.whatsapp import WhatsApp
from teranga.domain.delivery import (
    AccountError,
    BlockedError,
    InDoubtError,
    Receipt,
    RefusedError,
    RetryLaterError,
    SendError,
)
from teranga.domain.limits import BadInputError
from teranga.domain.media import File, MediaError
from tests.rig import africastalking, messenger, meta, telegram, twilio
from tests.rig.server import HANG_UP, StandIn
from tests.rig.site import free_port

# The adapter, its stand-in, and the settings that the stand-in expects.
CHANNELS = {
    "whatsapp": (WhatsApp, meta.Meta, {
        "app_secret": meta.APP_SECRET, "verify_token": meta.VERIFY_TOKEN,
        "access_token": meta.ACCESS_TOKEN, "phone_number_id": meta.NUMBER_ID,
    }),
    "messenger": (Messenger, messenger.Messenger, messenger.CREDENTIALS | {"page_id": "77"}),
    "instagram": (Instagram, messenger.Instagram, messenger.CREDENTIALS | {"account_id": "77"}),
    "twilio": (Twilio, twilio.Twilio, {
        "account_sid": twilio.ACCOUNT_SID, "auth_token": twilio.AUTH_TOKEN,
        "from_number": twilio.NUMBER, "public_url": twilio.PUBLIC_URL, "sms_parts": 2,
    }),
    "africastalking": (AfricasTalking, africastalking.AfricasTalking, {
        "username": africastalking.USERNAME, "api_key": africastalking.API_KEY,
        "webhook_secret": africastalking.SECRET, "shortcode": africastalking.SHORTCODE,
        "sms_parts": 2,
    }),
    "telegram": (Telegram, telegram.Telegram, {
        "bot_token": telegram.TOKEN, "webhook_secret": telegram.SECRET,
    }),
}  # fmt: skip
CUSTOMER = "221770000001"
WHATSAPP_BODY = meta.envelope({"messages": [meta.message(CUSTOMER, "Ça va ?")]})
# A genuine webhook, and the setting that holds the secret behind it.
GENUINE = {
    "whatsapp": (Webhook(WHATSAPP_BODY, meta.signed(WHATSAPP_BODY)), "app_secret"),
    **{
        rig.name: (
            messenger.webhook(rig.envelope(messenger.said(CUSTOMER, "Ça va ?"))),
            "app_secret",
        )
        for rig in (messenger.Messenger, messenger.Instagram)
    },
    "twilio": (twilio.message(CUSTOMER, "Ça va ?"), "auth_token"),
    "africastalking": (africastalking.message(CUSTOMER, "Ça va ?"), "webhook_secret"),
    "telegram": (telegram.message(CUSTOMER, "Ça va ?"), "webhook_secret"),
}
COMMON_FAILURES = [
    ((429, b"slow down"), RetryLaterError),
    ((400, b"<html>"), RefusedError),
    ((502, b"<html>"), InDoubtError),
    ((200, {}), InDoubtError),
    ((HANG_UP,), InDoubtError),
]
FAILURES = {
    "whatsapp": [
        ((400, meta.error(131056)), RetryLaterError),
        ((500, meta.error(131000)), RetryLaterError),
        ((400, meta.error(131026)), RefusedError),
        ((400, meta.error(999_999)), RefusedError),
        ((401, meta.error(190)), AccountError),
        ((400, meta.error(133010)), AccountError),
        ((500, meta.error(131045)), AccountError),
        ((400, meta.error(100, error_subcode=33)), AccountError),
        ((503, meta.error(133004)), RetryLaterError),
        ((400, meta.error(131053)), RefusedError),
    ],
    **{
        name: [
            ((400, meta.error(613, error_subcode=2534040)), RetryLaterError),
            ((400, meta.error(10, error_subcode=2018278)), RefusedError),
            ((400, meta.error(10, error_subcode=1893063)), AccountError),
            ((400, meta.error(200, error_subcode=1545041)), RefusedError),
            ((403, meta.error(200)), AccountError),
            ((400, meta.error(190, error_subcode=463)), AccountError),
            ((400, meta.error(551)), RefusedError),
        ]
        for name in ("messenger", "instagram")
    },
    "twilio": [
        ((400, twilio.error(63018)), RetryLaterError),
        ((400, twilio.error(21211)), RefusedError),
        ((400, twilio.error(21408)), RefusedError),
        ((400, twilio.error(572006)), AccountError),
        ((400, twilio.error(21610)), BlockedError),
        ((401, twilio.error(20003)), AccountError),
        ((500, twilio.error(20500)), InDoubtError),
    ],
    "africastalking": [
        ((201, africastalking.result(403)), RefusedError),
        ((201, africastalking.result(406)), BlockedError),
        ((201, africastalking.result(405)), AccountError),
        ((201, africastalking.result(500)), InDoubtError),
        ((201, africastalking.no_recipient("InvalidSenderId")), AccountError),
        ((201, africastalking.no_recipient("Salut")), RefusedError),
        ((401, b"The supplied authentication is invalid"), AccountError),
    ],
    "telegram": [
        ((429, telegram.error(429, retry_after=7)), RetryLaterError),
        ((400, telegram.error(400)), RefusedError),
        ((403, telegram.error(403)), BlockedError),
        ((401, telegram.error(401)), AccountError),
        ((500, telegram.error(500)), InDoubtError),
    ],
}
every_channel = pytest.mark.parametrize("channel", CHANNELS)


@pytest.fixture(scope="module")
def providers():
    with ExitStack() as stack:
        yield {name: stack.enter_context(closing(c[1]())) for name, c in CHANNELS.items()}


@pytest.fixture
def build(providers):
    def build(channel, **changes):
        adapter, _, settings = CHANNELS[channel]
        return adapter(**{"api_url": providers[channel].url} | settings | changes)

    yield build
    for provider in providers.values():
        provider.heal()
        provider.requests.clear()
        provider.accepted.clear()


@pytest.mark.parametrize("channel", ["whatsapp", "twilio", "africastalking", "telegram"])
def test_every_outside_payload_gives_its_expected_result(shared, build, channel):
    lines = (shared / "payloads/expected.jsonl").read_text().splitlines()
    expectations = [e for e in map(json.loads, lines) if e["channel"] == channel]
    assert expectations
    for expected in expectations:
        body = (shared / "payloads" / expected["file"]).read_bytes()
        number = re.search(r'"phone_number_id": *"(.*?)"', body.decode())
        parsed = build(channel, **{"phone_number_id": number[1]} if number else {}).parse(
            Webhook(body)
        )
        outcome = "message" if parsed.messages else "status" if parsed.receipts else "ignore"
        found = [
            {"sender": m.customer, "id": m.id, "kind": m.kind, "text": m.text}
            for m in parsed.messages
        ]
        wanted = (expected["outcome"], expected["messages"], 0)
        assert (outcome, found, parsed.malformed) == wanted, expected["file"]


@every_channel
def test_only_the_provider_is_believed(build, channel):
    (webhook, secret), adapter = GENUINE[channel], build(channel)
    assert adapter.verify(webhook)
    assert not build(channel, **{secret: "other"}).verify(webhook)
    assert not adapter.verify(replace(webhook, headers={}, secret=""))
    accented = dict.fromkeys(webhook.headers, "é")
    assert not adapter.verify(replace(webhook, headers=accented, secret="é"))


@every_channel
def test_a_misshapen_body_gives_no_message_and_no_crash(build, channel):
    adapter = build(channel)
    bodies = b"", b"\xff", b"[]", b"7", b"text=a&Body=a", b'{"update_id":1,"message":7}'
    for body in bodies:
        with suppress(BadInputError):
            assert not adapter.parse(Webhook(body)).messages


@every_channel
def test_a_long_reply_leaves_whole_and_in_order(build, providers, channel):
    adapter, text = build(channel), " ".join(f"L'été {n} vaut 4 200 F." for n in range(200))
    parts = adapter.parts(CUSTOMER, text, from_bot=False)
    ids = {adapter.send(Outgoing(CUSTOMER, part)) for part in parts}
    assert " ".join(providers[channel].texts(CUSTOMER)) == text != parts[0]
    assert len(ids | {adapter.send(Outgoing("221770000002", "Salut"))}) == len(parts) + 1


@pytest.mark.parametrize(
    ("channel", "response", "error"),
    [(channel, *case) for channel, cases in FAILURES.items() for case in COMMON_FAILURES + cases],
)
def test_failures_are_sorted_by_what_to_do_next(build, providers, channel, response, error):
    providers[channel].refuse("Salut", *response)
    with pytest.raises(SendError) as raised:
        build(channel).send(Outgoing(CUSTOMER, "Salut"))
    assert raised.type is error
    assert not any(word in str(raised.value) for word in ("Salut", "…", "token"))


@every_channel
def test_a_refused_connection_is_safe_to_retry(build, channel):
    with pytest.raises(RetryLaterError):
        build(channel, api_url=f"http://127.0.0.1:{free_port()}").send(Outgoing(CUSTOMER, "Salut"))


@pytest.mark.parametrize(
    ("channel", "customer", "phone", "window", "start", "sms"),
    [
        ("twilio", "+22177", "+22177", False, True, True),
        ("twilio", "whatsapp:+22177", "+22177", True, False, False),
        ("twilio", "whatsapp:SN.109", None, True, False, False),
        ("africastalking", "+22177", "+22177", False, True, True),
        ("messenger", "221770000001", None, True, False, False),
        ("telegram", "22177", None, False, False, False),
    ],
)
def test_the_rules_follow_the_address(build, channel, customer, phone, window, start, sms):
    adapter, text = build(channel), "Bien reçu. " * 50 + "Merci."
    rules = adapter.phone(customer), adapter.has_window(customer), adapter.needs_start(customer)
    assert rules == (phone, window, start)
    [part] = adapter.parts(customer, text, from_bot=True)
    assert (len(part) <= 306, "recu" in part) == (sms, sms)


def membership(status, chat="private"):
    change = {"chat": {"id": 7, "type": chat}, "new_chat_member": {"status": status}}
    return telegram.webhook(telegram.update(my_chat_member=change))


@pytest.mark.parametrize(
    ("channel", "webhook", "notices"),
    [
        ("twilio", twilio.message("7", "FIN", OptOutType="STOP"), ["opt_out"]),
        ("twilio", twilio.message("7", "UNSTOP", OptOutType="START"), ["opt_in"]),
        ("twilio", twilio.message("7", "HELP", OptOutType="HELP"), []),
        ("africastalking", Webhook(b"senderId=B&phoneNumber=7"), ["opt_out"]),
        ("telegram", membership("kicked"), ["opt_out"]),
        ("telegram", membership("member"), ["opt_in"]),
        ("telegram", membership("kicked", "group"), []),
    ],
)
def test_a_providers_opt_out_is_a_notice(build, channel, webhook, notices):
    parsed = build(channel).parse(webhook)
    assert [(n.customer, n.notice) for n in parsed.notices] == [("7", n) for n in notices]


def test_whatsapps_signature_covers_the_raw_bytes(build):
    adapter, body = build("whatsapp"), rb'{"text":"caf\u00e9 1\/2"}'
    assert adapter.verify(Webhook(body, meta.signed(body)))
    assert not adapter.verify(Webhook(json.dumps(json.loads(body)).encode(), meta.signed(body)))


def test_whatsapp_is_sent_only_the_files_that_it_takes(build, providers):
    for file in (File("image/webp", b"x"), File("image/png", bytes(5_000_001))):
        with pytest.raises(RefusedError):
            build("whatsapp").send_file(CUSTOMER, file, "")
    assert not providers["whatsapp"].requests
    providers["whatsapp"].refuse("/media", 400, meta.error(190))
    with pytest.raises(AccountError):
        build("whatsapp").send_file(CUSTOMER, File("image/png", b"x"), "")


def test_a_malformed_message_does_not_cost_its_neighbours(build):
    messages = [meta.message("1", "un"), {"type": "text"}, 7, meta.message("2", "deux")]
    parsed = build("whatsapp").parse(Webhook(meta.envelope({"messages": messages})))
    assert ([message.text for message in parsed.messages], parsed.malformed) == (["un", "deux"], 2)


@pytest.mark.parametrize("port", ["", ":443"])
@pytest.mark.parametrize("signed", ["RSOYDt4T1cUTdK1PDd93/VVr8B8=", "kvajT1Ptam85bY51eRf/AJRuM3w="])
def test_twilios_own_signature_holds_with_or_without_the_port(build, port, signed):
    form = {
        "To": "+18005551212", "From": "+14158675309", "Digits": "1234",
        "Caller": "+14158675309", "CallSid": "CA1234567890ABCDE",
    }  # fmt: skip
    adapter, url = build("twilio", auth_token="12345"), f"https://mycompany.com{port}/myapp.php"
    body, headers = urlencode(form).encode(), {"x-twilio-signature": signed}
    assert adapter.verify(Webhook(body, headers, url=f"{url}?foo=1&bar=2"))
    assert not adapter.verify(Webhook(body, headers, url=f"{url}?foo=2&bar=2"))
    assert not adapter.verify(Webhook(body + b"5", headers, url=f"{url}?foo=1&bar=2"))


def test_twilios_status_brings_our_reference_back(build, providers):
    adapter = build("twilio")
    sid = adapter.send(Outgoing("+22177", "Salut", "a:1 &b"))
    callback = providers["twilio"].accepted[0]["StatusCallback"]
    form = {"MessageSid": sid, "MessageStatus": "undelivered", "ErrorCode": "30003"}
    status = twilio.webhook(form, urlsplit(callback).query)
    assert (status.url, adapter.verify(status)) == (callback, True)
    assert adapter.parse(status).receipts == [Receipt("twilio", sid, "failed", "a:1 &b", "30003")]


def test_twilio_has_typing_and_a_template_on_whatsapp(build, providers):
    adapter = build("twilio", template="HX1")
    for customer in ("+22177", "whatsapp:+22177"):
        adapter.show_typing(adapter.parse(twilio.message(customer, "Salut")).messages[0])
    adapter.send_template("whatsapp:+22177")
    typing, template = (request.form for request in providers["twilio"].requests)
    assert (typing["channel"], template["ContentSid"]) == ("whatsapp", "HX1")
    assert template["From"] == f"whatsapp:{twilio.NUMBER}"
    assert (adapter.has_template, build("twilio").has_template) == (True, False)


def test_twilios_files_come_from_twilio_alone(build, providers):
    adapter, provider = build("twilio"), providers["twilio"]

    def fetch(link):
        webhook = twilio.message("+22177", "", MediaUrl0=link, MediaContentType0="image/png")
        return list(adapter.files(adapter.parse(webhook).messages[0]))

    provider.refuse("/Media/1", 200, b"png", {"content-type": "image/png"})
    assert fetch("https://api.twilio.com/Media/1") == [File("image/png", b"png")]
    assert provider.requests[0].headers["authorization"] == twilio.BASIC
    with closing(StandIn()) as stranger:
        provider.refuse("/Media/2", 307, b"", {"location": stranger.url})
        for link in (stranger.url, f"{provider.url}/Media/2"):
            with pytest.raises(MediaError, match="not the provider's host"):
                fetch(link)
        assert not stranger.requests


def test_telegram_with_no_secret_polls_and_refuses_every_webhook(build):
    adapter = build("telegram", webhook_secret=None)
    assert (adapter.polls, build("telegram").polls) == (True, False)
    assert not adapter.verify(telegram.message("7", "Salut", secret=""))


def test_a_telegram_button_comes_back_as_its_option(build, providers):
    adapter, provider = build("telegram"), providers["telegram"]
    adapter.send(Outgoing("7", "1. *Prix_", options=[{"id": "prices", "title": "Prix"}]))
    [sent] = provider.accepted
    assert "parse_mode" not in sent
    menu = {"chat": {"id": 7, "type": "private"}, "reply_markup": sent["reply_markup"]}
    tap = {"id": "q1", "from": {"id": 7}, "data": "prices", "message": menu}
    [message] = adapter.parse(telegram.webhook(telegram.update(callback_query=tap))).messages
    assert (message.text, message.details["choice"]) == ("Prix", "prices")
    adapter.show_typing(message)
    assert provider.seen("answerCallbackQuery")[0].json == {"callback_query_id": "q1"}
    assert provider.seen("sendChatAction")[0].json == {"chat_id": "7", "action": "typing"}


def test_telegrams_largest_photo_is_fetched_with_no_token_in_the_log(build, providers, caplog):
    caplog.set_level(logging.INFO, "httpx")
    adapter = build("telegram")
    sizes = [{"file_id": f"w{side}", "width": side, "height": side} for side in (90, 800, 320)]
    [message] = adapter.read(telegram.said("7", photo=sizes)).messages
    providers["telegram"].refuse(f"/file/bot{telegram.TOKEN}/files/w800", 200, b"jpeg")
    assert list(adapter.files(message)) == [File("image/jpeg", b"jpeg")]
    assert "getFile" in caplog.text
    assert "bot-token" not in caplog.text
    providers["telegram"].refuse("getFile", 400, telegram.error(400))
    with pytest.raises(MediaError):
        list(adapter.files(message))


def test_instagram_reads_each_event_of_a_batch_that_is_its_own(build):
    said, rig = messenger.said, messenger.Instagram
    story, post = {"url": "https://cdn.example/s"}, {"url": "https://cdn.example/p", "title": "Sac"}
    events = [
        said("1", "prix ?", reply_to={"story": story}),
        7,
        {"message": {"text": "de personne"}},
        said("1", attachments=[{"type": "story_mention", "payload": story}]),
        said("1", "et ça ?", attachments=[{"type": "ig_post", "payload": post}]),
        said("1", is_unsupported=True),
        messenger.event(1, postback={"mid": "p", "title": "Livraison", "payload": "fees"}),
        messenger.event("1", reaction={"mid": "m", "action": "react"}),
        messenger.event("1", read={"mid": "m"}),
    ]
    parsed = build("instagram").parse(Webhook(rig.envelope(*events)))
    assert [(m.kind, m.text, m.details.get("link")) for m in parsed.messages] == [
        ("text", "prix ?", story["url"]),
        ("sticker", None, story["url"]),
        ("text", "et ça ?", post["url"]),
        ("unsupported", None, None),
        ("text", "Livraison", None),
    ]
    assert not any("media" in message.details for message in parsed.messages)
    assert (parsed.malformed, parsed.receipts) == (2, [Receipt("instagram", "m", "read")])
    for anothers in (rig.envelope(*events, account="78"), messenger.Messenger.envelope(*events)):
        assert build("instagram").parse(Webhook(anothers)) == type(parsed)()


def test_a_tag_that_meta_has_not_approved_holds_up_no_other_reply(build, providers):
    providers["messenger"].refuse("HUMAN_AGENT", 403, meta.error(200))
    with pytest.raises(RefusedError):
        build("messenger").for_staff().send(Outgoing(CUSTOMER, "Salut"))


@pytest.mark.parametrize(
    ("text", "is_kept"),
    [
        ("Loved “Le mortier : 6 000 F”", False),
        ("A aimé « Le mortier : 6 000 F »", False),
        ("A ajouté un « J\u2019aime » à « Nous ouvrons à 8h. »", False),
        ('Reacted 🙏 to "Nous ouvrons à 8h."', False),
        ("👍 à « Nous ouvrons à 8h. »", False),
        ('Loved "the vase" but it broke, see order "C-12"', True),
        ("C'est faux : « Nous ouvrons à 8h. »", True),
        ("Liked “Nous ouvrons à 8h.” mais c'était fermé", True),
    ],
)
def test_a_reaction_by_sms_is_no_message(build, text, is_kept):
    for channel, rig in (("twilio", twilio), ("africastalking", africastalking)):
        parsed = build(channel).parse(rig.message(CUSTOMER, text))
        assert (len(parsed.messages), parsed.malformed) == (is_kept, 0)
