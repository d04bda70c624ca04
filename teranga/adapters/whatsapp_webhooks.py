"""Reads the WhatsApp Cloud API's webhooks."""

from typing import Any

from teranga.adapters.base import Parsed
from teranga.domain.delivery import Receipt, Status
from teranga.domain.limits import parse_json
from teranga.domain.messages import Inbound, Kind

CHANNEL = "whatsapp"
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


def parse(body: bytes, number_id: str) -> Parsed:
    """Read what concerns this number: one address gets the events of all the app's numbers."""
    envelope, parsed = parse_json(body), Parsed()
    with parsed.item():
        for entry in envelope["entry"]:
            with parsed.item():
                for change in entry.get("changes", []):
                    with parsed.item():
                        if _is_for_another(change["value"], number_id):
                            continue
                        if change["field"] == "messages":
                            _read_messages(change["value"], parsed)
                            _read_statuses(change["value"], parsed)
                        elif change["field"] == "smb_message_echoes":
                            _read_echoes(change["value"], parsed)
    return parsed


def _is_for_another(value: object, number_id: str) -> bool:
    match value:
        case {"metadata": {"phone_number_id": named}}:
            return str(named) != number_id
    return False


def _read_messages(value: dict[str, Any], parsed: Parsed) -> None:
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
                details |= {
                    "user_id": message.get("from_user_id"),
                    "sent_at": message.get("timestamp"),
                    "quotes": (message.get("context") or {}).get("id"),
                }
                parsed.messages.append(
                    Inbound(CHANNEL, sender, message["id"], kind, text, names.get(sender), details)
                )


def _read_statuses(value: dict[str, Any], parsed: Parsed) -> None:
    for status in value.get("statuses") or []:
        with parsed.item():
            if state := _STATUSES.get(status["status"]):
                errors = status.get("errors")
                code = str(errors[0].get("code")) if errors else None
                reference = status.get("biz_opaque_callback_data") or None
                parsed.receipts.append(Receipt(CHANNEL, status["id"], state, reference, code))


def _read_echoes(value: dict[str, Any], parsed: Parsed) -> None:
    for echo in value.get("message_echoes") or []:
        with parsed.item():
            if content := _content(echo):
                customer = echo.get("to") or echo["to_user_id"]
                (kind, text, _), details = content, {"user_id": echo.get("to_user_id")}
                parsed.notices.append(
                    Inbound(CHANNEL, customer, echo["id"], kind, text, None, details, "echo")
                )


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
