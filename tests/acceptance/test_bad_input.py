import json
import re

import httpx
import pytest

from teranga.domain.limits import MAX_BODY_BYTES, MAX_ID_LENGTH, MAX_NESTING, MAX_TEXT_LENGTH
from tests.rig import meta


def test_the_handshake_needs_the_verify_token(site):
    def handshake(token):
        query = {"hub.mode": "subscribe", "hub.verify_token": token, "hub.challenge": "1158"}
        return site.api.get("/webhooks/whatsapp", params=query)

    assert handshake(meta.VERIFY_TOKEN).text == "1158"
    assert handshake("é").status_code == 403


def test_a_forged_webhook_is_refused_and_not_recorded(site, customer):
    body = meta.envelope({"messages": [meta.message(customer, "Bonjour")]})
    for headers in ({}, meta.signed(b"other")):
        assert site.api.post("/webhooks/whatsapp", content=body, headers=headers).status_code == 403
    assert site.api.get(f"/v1/conversations/whatsapp/{customer}").status_code == 404


@pytest.mark.parametrize("header", [b"", b"Bearer wrong", b"Basic api-token", "Bearer é".encode()])
def test_the_api_needs_its_token(site, header):
    response = httpx.post(
        f"{site.url}/v1/messages", content=b"{", headers={b"authorization": header}
    )
    assert response.status_code == 401


@pytest.mark.parametrize(
    "body",
    [
        b"", b"{", b"\xff\xfe\xfd", b"[]", b"null", b'{"entry": 3}', b'{"entry": [{"changes": [4]}]}',
        b'{"customer": "a"}', b'{"customer": 1, "text": []}', b'{"customer": "", "text": "a"}',
        b'{"customer": "a", "text": " "}', b'{"customer": "a\\u0000", "text": "a"}',
        b'{"customer": "\\ud800", "text": "a"}', b'{"text": ["\\ud800"]}', b"1" * 5000,
        b"[" * 100_000,
        b'{"customer": "a", "text": "a", "entry": [], "x": ' + b"[" * MAX_NESTING + b"]" * MAX_NESTING + b"}",
        json.dumps({"customer": "a", "text": "a" * (MAX_TEXT_LENGTH + 1)}).encode(),
        json.dumps({"customer": "a", "text": "a", "id": "1" * (MAX_ID_LENGTH + 1)}).encode(),
    ],
    ids=lambda body: repr(body[:30]),
)  # fmt: skip
def test_a_malformed_body_gets_a_4xx_that_says_why(site, body):
    for path in ("/v1/messages", "/webhooks/whatsapp", "/v1/tickets/1/reply"):
        response = site.api.post(path, content=body, headers=meta.signed(body))
        assert response.status_code in {400, 422}
        assert response.json()["detail"]


def test_every_route_of_the_api_refuses_what_it_does_not_know(site):
    paths = site.api.get("/openapi.json").json()["paths"]
    routes = [(m, re.sub("{.*?}", "1", p)) for p in paths if p.startswith("/v1") for m in paths[p]]
    assert len(routes) > 10
    for method, path in routes:
        response = site.api.request(method, path, params={"statut": "open"})
        assert (response.status_code, "query.statut" in response.text) == (422, True), path
        if method == "post":
            response = site.api.post(path, json={"private": True})
            assert (response.status_code, "body.private" in response.text) == (422, True), path
    odd = b'{"customer": "a", "text": "a", "\\ud800": 1}'
    assert site.api.post("/v1/messages", content=odd, headers=meta.signed(odd)).status_code == 422


def test_a_messages_metadata_is_free_form(site, customer):
    message = {"customer": customer, "text": "echo", "metadata": {"crm": {"tags": [1, None]}}}
    assert site.api.post("/v1/messages", json=message).status_code == 202


def test_a_reply_marked_private_is_refused_and_not_sent(site, customer):
    ticket = site.ticket_for(customer)
    assert site.act(ticket, "reply", text="mauvais payeur", private=True).status_code == 422
    assert [reply["author"] for reply in site.replies(customer)] == ["bot"]


def test_a_body_over_the_limit_is_refused_whether_or_not_it_says_its_length(site):
    assert site.webhook(b" " * (MAX_BODY_BYTES + 1)).status_code == 413
    chunks = (b" " * 65536 for _ in range(MAX_BODY_BYTES // 65536 + 1))
    assert site.api.post("/webhooks/whatsapp", content=chunks).status_code == 413


def test_a_batch_as_large_as_whatsapp_sends_is_accepted(site, customer):
    value = {"messages": [meta.message(customer, "echo")], "padding": " " * 3 * 1024 * 1024}
    assert site.webhook(meta.envelope(value)).status_code == 200
    assert site.settled(customer)["messages"][-1]["text"] == "echo"


@pytest.mark.parametrize(
    ("written", "kept"),
    [
        ("a\x00b", "a\ufffdb"),
        ("a\ud83db", "a\ufffdb"),
        ("'); DROP TABLE messages; --", None),
        ("{{ 7*7 }} {shop} {0} %s ${HOME} <b>", None),
    ],
    ids=["nul", "surrogate", "sql", "template"],
)
def test_odd_text_is_kept_as_text_and_blocks_nothing(site, customer, written, kept):
    contacts = [{"wa_id": customer, "profile": {"name": written}}]
    value = {"contacts": contacts, "messages": [meta.message(customer, f"echo {written}")]}
    site.webhook(meta.envelope(value)).raise_for_status()
    expected = f"echo {kept or written}"
    assert [message["text"] for message in site.settled(customer)["messages"]] == [expected] * 2
    assert site.ask(customer, "echo suite")["author"] == "bot"


def test_no_ticket_has_an_impossible_number(site):
    assert site.act(10**30, "claim").status_code == 404


def test_logs_hold_no_text_number_or_secret(site, customer):
    site.meta.refuse("confidentiel", 400, meta.error(131026))
    site.model.refuse("confidentiel", 400, {"error": {"message": "echo confidentiel"}})
    site.ask(customer, "echo confidentiel", id=f"wamid.{customer}")
    logs = site.logs()
    assert '"event": "turn"' in logs
    for private in ("confidentiel", customer, meta.ACCESS_TOKEN, meta.APP_SECRET, "sk-stand-in"):
        assert private not in logs
