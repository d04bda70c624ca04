"""Checks each step of the WhatsApp guide that Meta's API can vouch for."""

from collections.abc import Iterator
from typing import Any

from config.channels import WhatsAppSettings
from teranga.adapters.whatsapp import WhatsApp
from teranga.cli.doctor.findings import Finding, fault, ok, warning
from teranga.cli.doctor.meta import app_secret, handshake, lasting_token


def setup(meta: WhatsApp, given: WhatsAppSettings, public_url: str | None) -> Iterator[Finding]:
    """A step of which Meta says nothing that can be read gives no finding."""
    yield from app_secret(meta, given)
    yield from lasting_token(meta, given)
    yield from _registration(meta, given.phone_number_id)
    entities = _entities(meta, given.phone_number_id)
    yield from _health(entities)
    ids = {entity.get("entity_type"): str(entity.get("id")) for entity in entities}
    if account := ids.get("WABA"):
        yield from _subscription(meta, account, ids.get("APP"))
        yield from _template(meta, account, given)
    yield from handshake(meta, given, public_url)


def _registration(meta: WhatsApp, number_id: str) -> Iterator[Finding]:
    match meta.look_up(number_id, fields="status"):
        case {"status": "CONNECTED"}:
            yield ok("whatsapp's number is registered")
        case {"status": "FLAGGED" | "RESTRICTED" | "RATE_LIMITED" as status}:
            yield warning(f"whatsapp's number is {status.lower()}", "See WhatsApp Manager.")
        case {"status": str(status)}:
            remedy = f"Register it with POST /{number_id}/register, or see WhatsApp Manager."
            yield fault(f"whatsapp's number is not connected ({status})", remedy)


def _entities(meta: WhatsApp, number_id: str) -> list[dict[str, Any]]:
    match meta.look_up(number_id, fields="health_status"):
        case {"health_status": {"entities": list(entities)}}:
            return entities
    return []


def _health(entities: list[dict[str, Any]]) -> Iterator[Finding]:
    """Meta names a missing payment method here, among other causes."""
    for entity in entities:
        if entity.get("can_send_message") == "BLOCKED":
            for error in entity.get("errors") or [{}]:
                cause = error.get("error_description", "no cause is given")
                remedy = error.get("possible_solution") or "See WhatsApp Manager."
                yield fault(f"whatsapp blocks sending: {cause}", remedy)


def _subscription(meta: WhatsApp, account: str, app: str | None) -> Iterator[Finding]:
    match meta.look_up(f"{account}/subscribed_apps"):
        case {"data": list(apps)}:
            ids = {str(each.get("whatsapp_business_api_data", {}).get("id")) for each in apps}
            if app in ids or (ids and not app):
                yield ok("whatsapp's account sends its events to the app")
            else:
                says = "the app is not subscribed to the whatsapp account, so nothing arrives"
                yield fault(says, f"Subscribe it with POST /{account}/subscribed_apps.")


def _template(meta: WhatsApp, account: str, given: WhatsAppSettings) -> Iterator[Finding]:
    if not given.template:
        says = "whatsapp has no template, so a reply after 24 hours cannot leave"
        yield warning(says, "Have one approved, and set TERANGA_WHATSAPP__TEMPLATE.")
        return
    match meta.look_up(f"{account}/message_templates", name=given.template):
        case {"data": list(templates)}:
            categories = [
                each.get("category")
                for each in templates
                if (each.get("name"), each.get("language"), each.get("status"))
                == (given.template, given.template_language, "APPROVED")
            ]
            if not categories:
                remedy = "Mend TERANGA_WHATSAPP__TEMPLATE or __TEMPLATE_LANGUAGE, or await review."
                yield fault("whatsapp has not approved this template in this language", remedy)
            elif "UTILITY" not in categories:
                says = "whatsapp bills the template as marketing, at over five times the price"
                yield warning(says, "Have one approved that speaks only of her own request.")
