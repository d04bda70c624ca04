"""Checks each step of the Messenger and Instagram guides, and those that WhatsApp shares."""

import hashlib
import hmac
import secrets
import time
from collections.abc import Iterator
from datetime import UTC, datetime

import httpx

from config.channels import MetaSettings
from teranga.adapters.meta import MetaAdapter
from teranga.app.parts import Parts
from teranga.cli.doctor.findings import Finding, fault, ok, warning

_DAY = 24 * 3600
_TOKEN_DAYS, _NOTICE_DAYS = 60, 15
_FIELDS = {
    "messenger": {"messages", "messaging_postbacks", "message_echoes", "messaging_referrals"},
    "instagram": {"messages", "messaging_postbacks", "messaging_referral"},
}


def messaging(meta: MetaAdapter, given: MetaSettings, parts: Parts) -> Iterator[Finding]:
    """A step of which Meta says nothing that can be read gives no finding."""
    yield from app_secret(meta, given)
    yield from _subscription(meta)
    if meta.name == "instagram":
        yield _instagram_token(meta, given, parts)
        if not parts.settings.public_url:
            yield warning("instagram can be sent no file", "Set TERANGA_PUBLIC_URL.")
    else:
        yield from lasting_token(meta, given)
    yield from handshake(meta, given, parts.settings.public_url)


def app_secret(meta: MetaAdapter, given: MetaSettings) -> Iterator[Finding]:
    proof = hmac.new(given.app_secret.encode(), given.access_token.encode(), "sha256").hexdigest()
    match meta.look_up(meta.account_id, appsecret_proof=proof):
        case {"error": {"message": str(message)}} if "appsecret_proof" in message:
            setting = f"TERANGA_{meta.name.upper()}__APP_SECRET"
            remedy = f"Mend {setting}: until then every webhook is refused."
            yield fault(f"{meta.name}'s app secret is not that of the token's app", remedy)


def lasting_token(meta: MetaAdapter, given: MetaSettings) -> Iterator[Finding]:
    if end := _end_of_token(meta, given):
        says = f"{meta.name}'s token ends on {_day(end)}"
        yield warning(says, "Use a system user's token that never expires.")


def handshake(meta: MetaAdapter, given: MetaSettings, public_url: str | None) -> Iterator[Finding]:
    if not public_url:
        return
    word, url = secrets.token_hex(8), f"{public_url.rstrip('/')}/webhooks/{meta.name}"
    query = {"hub.mode": "subscribe", "hub.verify_token": given.verify_token, "hub.challenge": word}
    try:
        answer = httpx.get(url, params=query, timeout=5)
    except httpx.HTTPError:
        return  # the check of the address says so
    if answer.text == word:
        yield ok(f"{meta.name}'s callback passes the handshake")
    else:
        says = f"{meta.name}'s callback fails the handshake (HTTP {answer.status_code})"
        yield warning(says, "Restart Teranga if .env has changed, and check the proxy.")


def _subscription(meta: MetaAdapter) -> Iterator[Finding]:
    edge, wanted = f"{meta.account_id}/subscribed_apps", _FIELDS[meta.name]
    match meta.look_up(edge):
        case {"data": list(apps)}:
            missing = wanted - {field for app in apps for field in app.get("subscribed_fields", [])}
            if not missing:
                yield ok(f"{meta.name} sends its events to the app")
                return
            says = f"{meta.name} does not send the app {', '.join(sorted(missing))}"
            remedy = f"POST /{edge}?subscribed_fields={','.join(sorted(wanted))}."
            yield (fault if "messages" in missing else warning)(says, remedy)


def _instagram_token(meta: MetaAdapter, given: MetaSettings, parts: Parts) -> Finding:
    """Where Meta gives no date, the token's age is counted from its first check."""
    end, when = _end_of_token(meta, given), "on"
    if end == 0:
        return ok("instagram's token does not end")
    if end is None:
        digest = hashlib.sha256(given.access_token.encode()).hexdigest()[:12]
        mark = parts.data_dir / f"instagram-{digest}.checked"
        if not mark.exists():
            mark.touch()
        end, when = mark.stat().st_mtime + _TOKEN_DAYS * _DAY, "by"
    says = f"instagram's token ends {when} {_day(end)}"
    if end - time.time() > _NOTICE_DAYS * _DAY:
        return ok(says)
    remedy = "Renew it with GET /refresh_access_token?grant_type=ig_refresh_token, and restart."
    return warning(says, remedy)


def _end_of_token(meta: MetaAdapter, given: MetaSettings) -> float | None:
    """0 if it never ends, and None if Meta does not say."""
    match meta.look_up("debug_token", input_token=given.access_token):
        case {"data": {"expires_at": int(end)}}:
            return end
    return None


def _day(moment: float) -> str:
    return f"{datetime.fromtimestamp(moment, UTC):%Y-%m-%d}"
