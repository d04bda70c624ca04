"""Checks each channel's credentials, and that providers can reach the shop. Nothing is sent."""

from collections.abc import Iterator
from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

import httpx

from teranga.adapters.base import Adapter
from teranga.adapters.meta import MetaAdapter
from teranga.adapters.telegram import Telegram
from teranga.adapters.twilio import Twilio
from teranga.adapters.whatsapp import WhatsApp
from teranga.app.channels import build_adapters
from teranga.app.parts import Parts
from teranga.cli.doctor import meta, whatsapp
from teranga.cli.doctor.findings import Finding, fault, ok, warning
from teranga.domain.delivery import AccountError, RetryLaterError, SendError

_CREDENTIALS = {
    "whatsapp": "TERANGA_WHATSAPP__ACCESS_TOKEN and __PHONE_NUMBER_ID",
    "messenger": "TERANGA_MESSENGER__ACCESS_TOKEN and __PAGE_ID",
    "instagram": "TERANGA_INSTAGRAM__ACCESS_TOKEN and __ACCOUNT_ID",
    "twilio": "TERANGA_TWILIO__ACCOUNT_SID and __AUTH_TOKEN",
    "africastalking": "TERANGA_AFRICASTALKING__USERNAME and __API_KEY",
    "telegram": "TERANGA_TELEGRAM__BOT_TOKEN",
}


def credentials(parts: Parts) -> Iterator[Finding]:
    adapters = _adapters(parts)
    if not adapters:
        yield warning("none is set but the web chat and the API", "Add one's settings to .env.")
    for adapter in adapters:
        yield (account := _account(adapter))
        if account.level == "ok" and isinstance(adapter, WhatsApp) and parts.settings.whatsapp:
            yield from whatsapp.setup(adapter, parts.settings.whatsapp, parts.settings.public_url)
        elif account.level == "ok" and isinstance(adapter, MetaAdapter):
            yield from meta.messaging(adapter, getattr(parts.settings, adapter.name), parts)
        if account.level == "ok" and isinstance(adapter, Twilio) and adapter.is_trial():
            says = "twilio's account is a trial, which sends only Twilio's own texts by SMS"
            yield warning(says, "Upgrade it in Twilio's console.")
        if isinstance(adapter, Telegram) and adapter.has_webhook() is adapter.polls:
            if adapter.polls:
                remedy = "Call its deleteWebhook, or set TERANGA_TELEGRAM__WEBHOOK_SECRET."
                yield fault("telegram has a webhook, so it refuses to be polled", remedy)
            else:
                remedy = "Call its setWebhook, or unset TERANGA_TELEGRAM__WEBHOOK_SECRET to poll."
                yield warning("telegram has no webhook yet, so nothing arrives", remedy)


def public_address(parts: Parts) -> Iterator[Finding]:
    url = parts.settings.public_url
    remedy = "Set TERANGA_PUBLIC_URL to the https:// address of a proxy, such as Caddy."
    if url is None:
        yield warning("TERANGA_PUBLIC_URL is not set", remedy)
        return
    loopback = _is_loopback(urlsplit(url).hostname or "")
    if loopback or not url.startswith("https://"):
        cause = "a loopback address" if loopback else "not https"
        yield warning(f"TERANGA_PUBLIC_URL is {cause}, which providers do not call", remedy)
    try:
        response = httpx.get(f"{url.rstrip('/')}/healthz", timeout=5)
        failure = None if response.text == '{"status":"ok"}' else f"HTTP {response.status_code}"
    except httpx.HTTPError as error:
        failure = type(error).__name__
    if failure:
        remedy = "Check that Teranga runs, then the name's DNS record, the proxy and the firewall."
        says = f"TERANGA_PUBLIC_URL does not lead to a healthy Teranga ({failure})"
        yield (warning if loopback else fault)(says, remedy)
    else:
        yield ok("it leads to a healthy Teranga")


def _adapters(parts: Parts) -> list[Adapter]:
    # Not `parts.adapters`: on PostgreSQL, finding the shop's folder would migrate the database.
    return list(build_adapters(parts.settings))


def _account(adapter: Adapter) -> Finding:
    name = adapter.name
    try:
        if adapter.check_account():
            return ok(f"{name} accepts the shop's credentials")
    except AccountError as error:
        remedy = f"Mend {_CREDENTIALS.get(name, 'them')}, then restart. Replies wait till then."
        return fault(f"{name} refuses the shop's credentials ({error})", remedy)
    except RetryLaterError as error:
        return fault(f"{name} does not answer ({error})", "Check the network, and its API_URL.")
    except SendError:
        pass
    return warning(f"{name} did not confirm the credentials", "Write to the shop, to try them.")


def _is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ip_address(host).is_loopback
    return host == "localhost" or host.endswith(".localhost")
