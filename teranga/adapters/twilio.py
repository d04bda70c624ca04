"""Twilio: SMS, and WhatsApp for the customers whose address starts with `whatsapp:`."""

import base64
import hmac
import re
from collections.abc import Iterator, Mapping
from typing import Literal
from urllib.parse import parse_qsl, urlencode

import httpx

from teranga.adapters import transport
from teranga.adapters.base import Adapter, Outgoing, Parsed, Webhook, same_secret
from teranga.adapters.downloads import download
from teranga.adapters.sms import is_reaction, sms_texts
from teranga.domain.delivery import (
    AccountError,
    BlockedError,
    Receipt,
    RefusedError,
    RetryLaterError,
    SendError,
    Status,
)
from teranga.domain.media import File
from teranga.domain.messages import Inbound, Kind

API_URL = "https://api.twilio.com"

_WHATSAPP = "whatsapp:"
_CDN = ("twiliocdn.com",)
_OPTED_OUT = 21610
_RETRY_CODES = {20429, 30001, 63018}
# The first and the last mean that the account is still a trial.
_ACCOUNT_CODES = {10002, 20003, 20005, 20404, 21212, 21606, 30002, 63007, 572006}
_STATUSES: dict[str, Status] = {
    "sent": "sent",
    "delivered": "delivered",
    "read": "read",
    "undelivered": "failed",
    "failed": "failed",
}
_NOTICES: dict[str, Literal["opt_out", "opt_in"]] = {"STOP": "opt_out", "START": "opt_in"}
# By the start of the media type. The first match wins.
_MEDIA: dict[str, Kind] = {
    "image/webp": "sticker",
    "image/": "image",
    "audio/": "audio",
    "video/": "video",
    "text/vcard": "contact",
    "text/x-vcard": "contact",
}
_URL = re.compile(r"(https?)://([^/?]*?)(:\d+)?([/?].*)?")


class Twilio(Adapter):
    name = "twilio"
    max_length = 1600
    # Anything but TwiML raises an alert in the shop's Twilio console.
    acknowledgement = (b"<Response/>", "text/xml")

    def __init__(
        self,
        *,
        account_sid: str,
        auth_token: str,
        from_number: str,
        template: str | None = None,
        api_url: str = API_URL,
        public_url: str | None = None,
        sms_parts: int | None = None,
    ) -> None:
        self._auth_token = auth_token.encode()
        self._number = from_number.removeprefix(_WHATSAPP)
        self._template = template
        self._api_url = api_url.rstrip("/")
        self._public_url = public_url
        self._sms_parts = sms_parts
        self._account_path = f"/2010-04-01/Accounts/{account_sid}"
        self._http = transport.client(api_url, auth=(account_sid, auth_token))

    def check_account(self) -> bool:
        response, body = transport.get(self._http, f"{self._account_path}.json")
        if response.status_code == httpx.codes.UNAUTHORIZED:
            raise AccountError("HTTP 401")
        if (status := body.get("status")) in ("suspended", "closed"):
            raise AccountError(status)
        return response.is_success

    def is_trial(self) -> bool:
        return transport.get(self._http, f"{self._account_path}.json")[1].get("type") == "Trial"

    def error_for(self, code: str) -> SendError:
        return (code.isdecimal() and _error(int(code))) or RefusedError(code)

    def phone(self, customer: str) -> str | None:
        number = customer.removeprefix(_WHATSAPP)
        return number if re.fullmatch(r"\+[0-9]+", number) else None

    def verify(self, webhook: Webhook) -> bool:
        fields = "".join(name + value for name, value in sorted(set(_fields(webhook))))
        given = webhook.headers.get("x-twilio-signature", "")
        return any(same_secret(given, self._sign(url + fields)) for url in _spellings(webhook.url))

    def parse(self, webhook: Webhook) -> Parsed:
        form, parsed = dict(_fields(webhook)), Parsed()
        status = form.get("MessageStatus") or form.get("SmsStatus")
        with parsed.item():
            if status in _STATUSES:
                reference = dict(parse_qsl(webhook.query)).get("reference")
                code = form.get("ErrorCode") or None
                parsed.receipts.append(
                    Receipt(self.name, form["MessageSid"], _STATUSES[status], reference, code)
                )
            elif status in {"received", "receiving"} or (not status and "Body" in form):
                self._read_message(form, parsed)
        return parsed

    def parts(self, customer: str, text: str, *, from_bot: bool) -> list[str]:
        if customer.startswith(_WHATSAPP):
            return super().parts(customer, text, from_bot=from_bot)
        return sms_texts(text, self.max_length, self._sms_parts if from_bot else None)

    def send(self, outgoing: Outgoing) -> str:
        form = {"Body": outgoing.text}
        if self._public_url:
            query = f"?{urlencode({'reference': outgoing.reference})}" if outgoing.reference else ""
            form["StatusCallback"] = f"{self._public_url.rstrip('/')}/webhooks/{self.name}{query}"
        return self._create(outgoing.customer, form)

    def show_typing(self, message: Inbound) -> None:
        if message.customer.startswith(_WHATSAPP):
            # This call has a host of its own, unless the settings name a stand-in or a relay.
            origin = "https://messaging.twilio.com" if self._api_url == API_URL else self._api_url
            form = {"messageId": message.id, "channel": "whatsapp"}
            transport.post(self._http, f"{origin}/v2/Indicators/Typing.json", data=form, timeout=2)

    def files(self, message: Inbound) -> Iterator[File]:
        for link in message.details.get("media", "").split():
            ours = link.startswith(f"{API_URL}/")
            url = self._api_url + link.removeprefix(API_URL) if ours else link
            yield download(self._http, url, anonymous=_CDN)

    def needs_start(self, customer: str) -> bool:
        return not customer.startswith(_WHATSAPP)

    def has_window(self, customer: str) -> bool:
        return customer.startswith(_WHATSAPP)

    @property
    def has_template(self) -> bool:
        return self._template is not None

    def send_template(self, customer: str) -> str:
        if self._template is None:
            raise RefusedError("no template")
        return self._create(customer, {"ContentSid": self._template})

    def _sign(self, text: str) -> str:
        digest = hmac.digest(self._auth_token, text.encode(errors="replace"), "sha1")
        return base64.b64encode(digest).decode()

    def _create(self, customer: str, content: Mapping[str, str]) -> str:
        sender = _WHATSAPP + self._number if customer.startswith(_WHATSAPP) else self._number
        form = {"To": customer, "From": sender, **content}
        response, body = transport.post(
            self._http, f"{self._account_path}/Messages.json", data=form
        )
        match body:
            case {"sid": str(provider_id)} if response.is_success:
                return provider_id
            case {"code": int(code)}:
                known = _error(code, transport.retry_after(response))
                raise known or transport.error_by_status(response, code)
        raise transport.error_by_status(response)

    def _read_message(self, form: Mapping[str, str], parsed: Parsed) -> None:
        if form.get("MessageType") == "reaction" or is_reaction(form.get("Body", "")):
            return
        sender, sid = form["From"], form["MessageSid"]
        kind, text, details = _content(form)
        details["quotes"] = form.get("OriginalRepliedMessageSid", "")
        parsed.messages.append(
            Inbound(self.name, sender, sid, kind, text, form.get("ProfileName"), details)
        )
        # Twilio knows keywords that Teranga does not, such as those the shop adds.
        if notice := _NOTICES.get(form.get("OptOutType", "")):
            parsed.notices.append(Inbound(self.name, sender, f"{sid}:{notice}", notice=notice))


def _fields(webhook: Webhook) -> list[tuple[str, str]]:
    return parse_qsl(webhook.body.decode(errors="replace"), keep_blank_values=True)


def _spellings(url: str) -> list[str]:
    """Twilio signs the address sometimes with its port and sometimes without."""
    if not (match := _URL.fullmatch(url)):
        return []
    scheme, host, port, rest = match.groups("")
    port = port or (":443" if scheme == "https" else ":80")
    return [f"{scheme}://{host}{rest}", f"{scheme}://{host}{port}{rest}"]


def _content(form: Mapping[str, str]) -> tuple[Kind, str | None, dict[str, str]]:
    if links := [form[name] for index in range(10) if (name := f"MediaUrl{index}") in form]:
        media_type = form.get("MediaContentType0", "")
        kinds = (kind for start, kind in _MEDIA.items() if media_type.startswith(start))
        kind: Kind = next(kinds, "document")
        return kind, None if kind == "contact" else form.get("Body"), {"media": " ".join(links)}
    if form.get("Latitude"):
        place = {key.lower(): form.get(key, "") for key in ("Latitude", "Longitude", "Address")}
        return "location", None, place | {"name": form.get("Label", "")}
    text = form.get("ButtonText") or form.get("ListTitle") or form.get("Body")
    choice = form.get("ButtonPayload") or form.get("ListId", "")
    return "text" if text else "unsupported", text, {"choice": choice}


def _error(code: int, retry_after: float = 0) -> SendError | None:
    if code == _OPTED_OUT:
        return BlockedError(str(code))
    if code in _RETRY_CODES:
        return RetryLaterError(str(code), retry_after)
    return AccountError(str(code)) if code in _ACCOUNT_CODES else None
