"""The WhatsApp Cloud API."""

import hashlib
import hmac
import re
from collections.abc import Mapping
from typing import Any

import httpx

from teranga.adapters import transport
from teranga.adapters.base import Adapter, Outgoing, Parsed, Webhook, same_secret
from teranga.domain.delivery import (
    AccountError,
    Receipt,
    RefusedError,
    RetryLaterError,
    SendError,
    Status,
)
from teranga.domain.limits import parse_json
from teranga.domain.messages import Inbound, Kind

API_VERSION = "v25.0"

_RETRY_CODES = {4, 80007, 130429, 131000, 131016, 131053, 131056, 131057}
_ACCOUNT_CODES = {0, 3, 10, 190, *range(200, 300), 368, 131005, 131031, 131042, 131048}
_PERMANENT_CODES = {
    130472, 131008, 131009, 131021, 131026, 131030, 131047, 131049, 131050, 131051, 131062,
    *range(132000, 132017),
}  # fmt: skip
_STATUSES: dict[str, Status] = {
    "sent": "sent",
    "delivered": "delivered",
    "read": "read",
    "played": "read",
    "failed": "failed",
}
_MEDIA: dict[str, Kind] = {
    "image": "image",
    "audio": "audio",
    "video": "video",
    "document": "document",
    "sticker": "sticker",
}
_NOTHING_TO_ANSWER = {"reaction", "system", "edit", "revoke"}
# Someone who hides their number behind a username has an id such as SN.1349120865.
_USER_ID = re.compile(r"[A-Za-z]{2}\..+")


class WhatsApp(Adapter):
    name = "whatsapp"
    max_length = 4096

    def __init__(
        self,
        *,
        app_secret: str,
        verify_token: str,
        access_token: str,
        phone_number_id: str,
        api_url: str = "https://graph.facebook.com",
    ) -> None:
        self._app_secret = app_secret.encode()
        self._verify_token = verify_token
        self._messages_path = f"/{API_VERSION}/{phone_number_id}/messages"
        self._http = transport.client(api_url, headers={"Authorization": f"Bearer {access_token}"})

    def handshake(self, query: Mapping[str, str]) -> str | None:
        ours = same_secret(query.get("hub.verify_token", ""), self._verify_token)
        return query.get("hub.challenge") if ours and query.get("hub.mode") == "subscribe" else None

    def phone(self, customer: str) -> str | None:
        return f"+{customer}" if customer.isdecimal() else None

    def verify(self, webhook: Webhook) -> bool:
        digest = hmac.new(self._app_secret, webhook.body, hashlib.sha256).hexdigest()
        return same_secret(webhook.headers.get("x-hub-signature-256", ""), f"sha256={digest}")

    def parse(self, webhook: Webhook) -> Parsed:
        envelope, parsed = parse_json(webhook.body), Parsed()
        with parsed.item():
            for entry in envelope["entry"]:
                with parsed.item():
                    for change in entry.get("changes", []):
                        with parsed.item():
                            if change["field"] == "messages":
                                self._read_value(change["value"], parsed)
        return parsed

    def send(self, outgoing: Outgoing) -> str:
        recipient = "recipient" if _USER_ID.fullmatch(outgoing.customer) else "to"
        payload = {
            "messaging_product": "whatsapp",
            recipient: outgoing.customer,
            "type": "text",
            "text": {"body": outgoing.text},
        }
        if outgoing.reference:
            payload["biz_opaque_callback_data"] = outgoing.reference
        response, body = transport.post(self._http, self._messages_path, json=payload)
        match body:
            case {"messages": [{"id": str(provider_id)}, *_]} if response.is_success:
                return provider_id
            case {"error": {"code": int(code)}}:
                raise _error(response, code)
        raise transport.error_by_status(response)

    def _read_value(self, value: dict[str, Any], parsed: Parsed) -> None:
        names: dict[str, str | None] = {}
        for contact in value.get("contacts") or []:
            with parsed.item():
                name = (contact.get("profile") or {}).get("name")
                names |= {contact[key]: name for key in ("wa_id", "user_id") if key in contact}
        for message in value.get("messages") or []:
            with parsed.item():
                if content := _content(message):
                    kind, text, details = content
                    sender = message.get("from") or message["from_user_id"]
                    details["user_id"] = message.get("from_user_id")
                    parsed.messages.append(
                        Inbound(
                            self.name, sender, message["id"], kind, text, names.get(sender), details
                        )
                    )
        for status in value.get("statuses") or []:
            with parsed.item():
                if state := _STATUSES.get(status["status"]):
                    errors = status.get("errors")
                    code = str(errors[0].get("code")) if errors else None
                    reference = status.get("biz_opaque_callback_data") or None
                    parsed.receipts.append(Receipt(self.name, status["id"], state, reference, code))


def _content(message: dict[str, Any]) -> tuple[Kind, str | None, dict[str, Any]] | None:
    """A message's kind, text and details, or None if it asks for no answer."""
    kind = message.get("type", "")
    if kind in _NOTHING_TO_ANSWER or message.get("group_id"):
        return None
    match kind, message.get(kind):
        case "text", _:
            return "text", message["text"]["body"], {}
        case "button", {"text": title}:
            return "text", title, {}
        case "interactive", {"button_reply": choice} | {"list_reply": choice}:
            return "text", choice["title"], {"choice": choice.get("id")}
        case "interactive", {"type": "call_permission_reply"}:
            return None
        case _, dict(media) if kind in _MEDIA:
            details = {"media": media.get("id"), "filename": media.get("filename")}
            return _MEDIA[kind], media.get("caption"), details
        case "location", dict(place):
            keys = ("latitude", "longitude", "name", "address")
            return "location", None, {key: place.get(key) for key in keys}
        case "contacts", list(cards):
            return "contact", None, {"summary": "; ".join(map(_card, cards))}
        case "order", dict(order):
            items = order.get("product_items", [])
            lines = (
                f"{item.get('quantity')} x {item.get('product_retailer_id')}" for item in items
            )
            return "order", order.get("text"), {"summary": "; ".join(lines)}
        case "interactive", {"nfm_reply": dict(form)}:
            return "unsupported", None, {"summary": form.get("response_json")}
    return "unsupported", None, {}


def _card(card: dict[str, Any]) -> str:
    phones = [str(phone.get("phone", "")) for phone in card.get("phones", [])]
    return " ".join([str(card.get("name", {}).get("formatted_name", "")), *phones])


def _error(response: httpx.Response, code: int) -> SendError:
    if code in _RETRY_CODES:
        return RetryLaterError(str(code), transport.retry_after(response))
    if code in _ACCOUNT_CODES:
        return AccountError(str(code))
    if code in _PERMANENT_CODES:
        return RefusedError(str(code))
    return transport.error_by_status(response, code)
