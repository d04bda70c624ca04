import json

import pytest

from teranga.adapters.base import Outgoing, Webhook
from teranga.adapters.whatsapp import WhatsApp
from teranga.domain.delivery import AccountError, InDoubtError, RefusedError, RetryLaterError
from tests.rig import meta
from tests.rig.server import HANG_UP
from tests.rig.site import free_port


def whatsapp(url="http://127.0.0.1:1", secret=meta.APP_SECRET):
    return WhatsApp(
        app_secret=secret,
        verify_token=meta.VERIFY_TOKEN,
        access_token=meta.ACCESS_TOKEN,
        phone_number_id=meta.NUMBER_ID,
        api_url=url,
    )


@pytest.fixture
def provider():
    stand_in = meta.Meta()
    yield stand_in
    stand_in.close()


def test_every_outside_payload_gives_its_expected_result(shared):
    lines = (shared / "payloads/expected.jsonl").read_text().splitlines()
    expectations = [e for e in map(json.loads, lines) if e["channel"] == "whatsapp"]
    adapter = whatsapp()
    assert expectations
    for expected in expectations:
        parsed = adapter.parse(Webhook((shared / "payloads" / expected["file"]).read_bytes()))
        outcome = "message" if parsed.messages else "status" if parsed.receipts else "ignore"
        found = [
            {"sender": m.customer, "id": m.id, "kind": m.kind, "text": m.text}
            for m in parsed.messages
        ]
        assert (outcome, found, parsed.malformed) == (
            expected["outcome"],
            expected["messages"],
            0,
        ), expected["file"]


def test_the_signature_covers_the_raw_bytes():
    body = rb'{"text":"caf\u00e9 1\/2"}'
    assert whatsapp().verify(Webhook(body, meta.signed(body)))
    assert not whatsapp().verify(Webhook(json.dumps(json.loads(body)).encode(), meta.signed(body)))
    assert not whatsapp(secret="other").verify(Webhook(body, meta.signed(body)))
    assert not whatsapp().verify(Webhook(body, {"x-hub-signature-256": "sha256=é"}))


def test_a_malformed_message_does_not_cost_its_neighbours():
    messages = [meta.message("1", "un"), {"type": "text"}, 7, meta.message("2", "deux")]
    parsed = whatsapp().parse(Webhook(meta.envelope({"messages": messages})))
    assert ([message.text for message in parsed.messages], parsed.malformed) == (["un", "deux"], 2)


@pytest.mark.parametrize(
    ("response", "error"),
    [
        ((429, b"slow down"), RetryLaterError),
        ((400, meta.error(131056)), RetryLaterError),
        ((500, meta.error(131000)), RetryLaterError),
        ((400, meta.error(131026)), RefusedError),
        ((400, meta.error(999_999)), RefusedError),
        ((401, meta.error(190)), AccountError),
        ((502, b"<html>"), InDoubtError),
        ((200, {}), InDoubtError),
        ((HANG_UP,), InDoubtError),
    ],
)
def test_failures_are_sorted_by_whether_the_reply_can_have_left(provider, response, error):
    provider.refuse("Salut", *response)
    with pytest.raises(error):
        whatsapp(provider.url).send(Outgoing("221770000001", "Salut"))


def test_a_refused_connection_is_safe_to_retry():
    with pytest.raises(RetryLaterError):
        whatsapp(f"http://127.0.0.1:{free_port()}").send(Outgoing("221770000001", "Salut"))
