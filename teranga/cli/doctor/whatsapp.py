"""Checks each step of the WhatsApp guide that Meta's API can vouch for."""

import hmac
import secrets
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

import httpx

from config.channels import WhatsAppSettings
from teranga.adapters.whatsapp import WhatsApp
from teranga.cli.doctor.findings import Finding, fault, ok, warning


def setup(meta: WhatsApp, given: WhatsAppSettings, public_url: str | None) -> Iterator[Finding]:
    """A step of which Meta says nothing that can be read gives no finding."""
    yield from _secrets(meta, given)
    yield from _registration(meta, given.phone_number_id)
    entities = _entities(meta, given.phone_number_id)
    yield from _health(entities)
    ids = {entity.get("entity_type"): str(entity.get("id")) for entity in entities}
    if account := ids.get("WABA"):
        yield from _subscription(meta, account, ids.get("APP"))
        yield from _template(meta, account, given)
    if public_url:
        yield from _handshake(public_url, given.verify_token)


def _secrets(meta: WhatsApp, given: WhatsAppSettings) -> Iterator[Finding]:
    proof = hmac.new(given.app_secret.encode(), given.access_token.encode(), "sha256").hexdigest()
    match meta.look_up(given.phone_number_id, appsecret_proof=proof):
        case {"error": {"message": str(message)}} if "appsecret_proof" in message:
            remedy = "Mend TERANGA_WHATSAPP__APP_SECRET: until then every webhook is refused."
            yield fault("whatsapp's app secret is not that of the token's app", remedy)
    match meta.look_up("debug_token", input_token=given.access_token):
        case {"data": {"expires_at": int(end)}} if end:
            says = f"whatsapp's token ends on {datetime.fromtimestamp(end, UTC):%Y-%m-%d}"
            yield warning(says, "Use a system user's token that never expires.")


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


def _handshake(public_url: str, verify_token: str) -> Iterator[Finding]:
    challenge = secrets.token_hex(8)
    query = {"hub.mode": "subscribe", "hub.verify_token": verify_token, "hub.challenge": challenge}
    try:
        answer = httpx.get(f"{public_url.rstrip('/')}/webhooks/whatsapp", params=query, timeout=5)
    except httpx.HTTPError:
        return  # the check of the address says so
    if answer.text == challenge:
        yield ok("whatsapp's callback passes the handshake")
    else:
        says = f"whatsapp's callback fails the handshake (HTTP {answer.status_code})"
        yield warning(says, "Restart Teranga if .env has changed, and check the proxy.")
