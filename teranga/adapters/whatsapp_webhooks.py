"""Reads the WhatsApp Cloud API's webhooks."""

from typing import Any

from teranga.adapters.base import Parsed
from teranga.domain.delivery import Receipt, Status
from teranga.domain.limits import parse_json
from teranga.domain.messages import Address, Inbound, Kind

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
            if notice := _notice(message):
                parsed.notices.append(notice)
            elif content := _content(message):
                kind, text, details = content
                sender = message.get("from") or message["from_user_id"]
                details |= _envelope(message) | _subject(message)
                parsed.messages.append(
                    Inbound(CHANNEL, sender, message["id"], kind, text, names.get(sender), details)
                )


def _envelope(message: dict[str, Any]) -> dict[str, Any]:
    return {"user_id": message.get("from_user_id"), "sent_at": message.get("timestamp")}


def _subject(message: dict[str, Any]) -> dict[str, Any]:
    context, advert = message.get("context") or {}, message.get("referral") or {}
    return {
        "quotes": context.get("id"),
        "product": (context.get("referred_product") or {}).get("product_retailer_id"),
        "advert": "\n".join(filter(None, (advert.get("headline"), advert.get("body")))),
        "link": advert.get("source_url"),
    }


def _notice(message: dict[str, Any]) -> Inbound | None:
    sender: Any = message.get("from") or message.get("from_user_id")
    match message:
        case {"edit": {"original_message_id": edited, "message": new}} if content := _content(new):
            details = _envelope(message) | {"of": edited}
            return Inbound(CHANNEL, sender, message["id"], *content[:2], None, details, "edit")
        case {"system": {"type": "user_changed_number", "wa_id": number}}:
            details = {"to": Address.checked(CHANNEL, number).customer}
            return Inbound(CHANNEL, sender, message["id"], details=details, notice="moved")
    return None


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
        case "request_welcome", _:
            return "text", None, {"opens": "yes"}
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
