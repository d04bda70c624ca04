"""The WhatsApp Cloud API."""

import json
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

import httpx

from teranga.adapters import transport, whatsapp_webhooks
from teranga.adapters.base import Outgoing, Parsed, Webhook
from teranga.adapters.downloads import download
from teranga.adapters.meta import API_VERSION, MetaAdapter
from teranga.domain.delivery import (
    AccountError,
    RefusedError,
    RetryLaterError,
    SendError,
)
from teranga.domain.media import File
from teranga.domain.messages import Inbound

_RETRY_CODES = {2, 4, 80007, 130429, 131000, 131016, 131056, 131057, 133004}
_ACCOUNT_CODES = {
    0, 3, 10, 190, *range(200, 300), 368, 131005, 131031, 131042, 131048,
    # The number is deleted, has no approved name, is badly registered, or is not registered.
    33, 131037, 131045, 133010,
}  # fmt: skip
_PERMANENT_CODES = {
    130472, 131008, 131009, 131021, 131026, 131030, 131047, 131049, 131050, 131051, 131053, 131062,
    *range(132000, 132017),
}  # fmt: skip
_MENU_LENGTH, _BUTTON_LENGTH, _ROW_LENGTH = 1024, 20, 24
_MAX_BUTTONS = 3
_MAX_IMAGE_BYTES = 5_000_000
_OFFICE = "application/vnd.openxmlformats-officedocument"
# The only types that WhatsApp takes, each with the kind of message that carries it.
_SENT_AS = {
    **dict.fromkeys(("image/jpeg", "image/png"), "image"),
    **dict.fromkeys(("audio/aac", "audio/amr", "audio/mpeg", "audio/mp4", "audio/ogg"), "audio"),
    **dict.fromkeys(("video/mp4", "video/3gpp"), "video"),
    **dict.fromkeys((
        "text/plain", "application/pdf", "application/msword", "application/vnd.ms-excel",
        "application/vnd.ms-powerpoint", f"{_OFFICE}.wordprocessingml.document",
        f"{_OFFICE}.spreadsheetml.sheet", f"{_OFFICE}.presentationml.presentation",
    ), "document"),
}  # fmt: skip
_MEDIA_DOMAINS = ("fbsbx.com", "fbcdn.net", "whatsapp.net")
# Someone who hides their number behind a username has an id such as SN.1349120865.
_USER_ID = re.compile(r"[A-Za-z]{2}\..+")


class WhatsApp(MetaAdapter):
    name = whatsapp_webhooks.CHANNEL
    max_length = 4096

    def __init__(
        self,
        *,
        app_secret: str,
        verify_token: str,
        access_token: str,
        phone_number_id: str,
        template: str | None = None,
        template_language: str = "fr",
        api_url: str = "https://graph.facebook.com",
    ) -> None:
        super().__init__(app_secret, verify_token, access_token, phone_number_id, api_url)
        self._template = {"name": template, "language": {"code": template_language}}

    def error_for(self, code: str) -> SendError:
        return (code.isdecimal() and _error(int(code))) or RefusedError(code)

    def phone(self, customer: str) -> str | None:
        return f"+{customer}" if customer.isdecimal() else None

    def parse(self, webhook: Webhook) -> Parsed:
        return whatsapp_webhooks.parse(webhook.body, self.account_id)

    def send(self, outgoing: Outgoing) -> str:
        content: dict[str, Any] = {"type": "text", "text": {"body": outgoing.text}}
        if outgoing.options and len(outgoing.text) <= _MENU_LENGTH:
            content = {"type": "interactive", "interactive": _menu(outgoing)}
        if outgoing.reference:
            content["biz_opaque_callback_data"] = outgoing.reference
        return self._post(outgoing.customer, content)

    def send_file(self, customer: str, file: File, caption: str) -> str:
        part = name, _, media_type = transport.upload(file)
        kind = _SENT_AS.get(media_type)
        if kind is None or (kind == "image" and file.size > _MAX_IMAGE_BYTES):
            raise RefusedError("too large" if kind else "unsupported type")
        form = {"messaging_product": "whatsapp", "type": media_type}
        path = f"{self._account_path}/media"
        response, body = transport.post(self._http, path, data=form, files={"file": part})
        if not (response.is_success and "id" in body):
            raise self._refusal(response, body)
        # A sound takes no caption, and only a document has a name.
        about = {"audio": {}, "document": {"caption": caption, "filename": name}}
        content = {"id": body["id"], **about.get(kind, {"caption": caption})}
        return self._post(customer, {"type": kind, kind: content})

    @property
    def has_template(self) -> bool:
        return self._template["name"] is not None

    def send_template(self, customer: str) -> str:
        return self._post(customer, {"type": "template", "template": self._template})

    def show_typing(self, message: Inbound) -> None:
        sign = {"status": "read", "message_id": message.id, "typing_indicator": {"type": "text"}}
        self._http.post(self._messages_path, json={"messaging_product": "whatsapp", **sign})

    def files(self, message: Inbound) -> Iterator[File]:
        about = download(self._http, f"/{API_VERSION}/{quote(message.details['media'], safe='')}")
        yield download(self._http, json.loads(about.data)["url"], trusted=_MEDIA_DOMAINS)

    def _post(self, customer: str, content: dict[str, Any]) -> str:
        recipient = "recipient" if _USER_ID.fullmatch(customer) else "to"
        payload = {"messaging_product": "whatsapp", recipient: customer, **content}
        response, body = transport.post(self._http, self._messages_path, json=payload)
        match body:
            case {"messages": [{"id": str(provider_id)}, *_]} if response.is_success:
                return provider_id
        raise self._refusal(response, body)

    def _refusal(self, response: httpx.Response, body: dict[str, Any]) -> SendError:
        match body:
            case {"error": {"code": 100, "error_subcode": 33}}:
                return AccountError("no such phone number id")
            case {"error": {"code": int(code)}}:
                known = _error(code, transport.retry_after(response))
                return known or transport.error_by_status(response, code)
        return transport.error_by_status(response)


def _menu(outgoing: Outgoing) -> dict[str, Any]:
    """Buttons where every title fits one, and otherwise a list, whose rows hold more."""
    body = {"text": outgoing.text}
    titles = [option["title"] for option in outgoing.options]
    if len(titles) <= _MAX_BUTTONS and max(map(len, titles)) <= _BUTTON_LENGTH:
        buttons = [{"type": "reply", "reply": dict(option)} for option in outgoing.options]
        return {"type": "button", "body": body, "action": {"buttons": buttons}}
    rows = [
        {"id": option["id"], "title": option["title"][:_ROW_LENGTH].strip()}
        | ({"description": option["title"]} if len(option["title"]) > _ROW_LENGTH else {})
        for option in outgoing.options
    ]
    action = {"button": outgoing.options_label[:_BUTTON_LENGTH], "sections": [{"rows": rows}]}
    return {"type": "list", "body": body, "action": action}


def _error(code: int, retry_after: float = 0) -> SendError | None:
    if code in _RETRY_CODES:
        return RetryLaterError(str(code), retry_after)
    if code in _ACCOUNT_CODES:
        return AccountError(str(code))
    return RefusedError(str(code)) if code in _PERMANENT_CODES else None
