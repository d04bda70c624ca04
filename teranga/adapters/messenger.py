"""Messenger, and Instagram's messages, which use the same API."""

import json
from collections.abc import Iterator
from copy import copy
from typing import Any, Self

import httpx

from teranga.adapters import messenger_webhooks, transport
from teranga.adapters.base import Outgoing, Parsed, Webhook
from teranga.adapters.downloads import download
from teranga.adapters.meta import MetaAdapter
from teranga.adapters.splitting import split
from teranga.domain.delivery import (
    AWAITING_CUSTOMER,
    AccountError,
    RefusedError,
    RetryLaterError,
    SendError,
)
from teranga.domain.media import File
from teranga.domain.messages import Inbound

_RETRY_CODES = {2, 4, 17, 32, 613, 1200}
_PERMISSION_CODES = {10, 200}
_WINDOW_SUBCODES = {2018278, 2534022, 2018065}
_ACCOUNT_SUBCODES = {2018028, 2534041, 1893063, 2534029, 2534077, 2534013, 33, 99}
# The customer is out of reach, another app holds the thread, or the file is bad.
_PERMANENT_SUBCODES = {
    1545041, 2018108, 2018001, 2534014, 2018300, 2534037, 2018321, 2018008, 2018047, 2018109,
}  # fmt: skip
_MAX_OPTIONS, _TITLE_LENGTH = 13, 20
_MEDIA_DOMAINS = ("fbsbx.com", "fbcdn.net", "cdninstagram.com")


class _Messaging(MetaAdapter):
    takes_captions = False
    staff_window = 7 * 24 * 3600
    # What the envelope of this channel's webhooks names as its `object`.
    _object: str
    _tag: str | None = None

    def parse(self, webhook: Webhook) -> Parsed:
        return messenger_webhooks.parse(webhook.body, self.name, self._object, self.account_id)

    def send(self, outgoing: Outgoing) -> str:
        message: dict[str, Any] = {"text": outgoing.text}
        if 0 < len(outgoing.options) <= _MAX_OPTIONS:
            message["quick_replies"] = [
                {"content_type": "text", "title": o["title"][:_TITLE_LENGTH], "payload": o["id"]}
                for o in outgoing.options
            ]
        return self._post(outgoing.customer, message, outgoing.reference or "")

    def for_staff(self) -> Self:
        tagged = copy(self)
        tagged._tag = "HUMAN_AGENT"
        return tagged

    def show_typing(self, message: Inbound) -> None:
        sign = {"recipient": {"id": message.customer}, "sender_action": "typing_on"}
        self._http.post(self._messages_path, json=sign)

    def files(self, message: Inbound) -> Iterator[File]:
        for key, url in message.details.items():
            if key.rstrip("0123456789") == "media":
                yield download(self._http, url, anonymous=_MEDIA_DOMAINS)

    def _attach(self, customer: str, file: File, payload: dict[str, str]) -> str:
        return self._post(customer, {"attachment": {"type": _type_of(file), "payload": payload}})

    def _post(self, customer: str, message: dict[str, Any], reference: str = "") -> str:
        payload = {"recipient": {"id": customer}, "message": message, "messaging_type": "RESPONSE"}
        if self._tag:
            payload |= {"messaging_type": "MESSAGE_TAG", "tag": self._tag}
        if self._object == "page":  # it comes back in the echo
            message["metadata"] = messenger_webhooks.OURS + reference
        response, body = transport.post(self._http, self._messages_path, json=payload)
        match body:
            case {"message_id": str(provider_id)} if response.is_success:
                return provider_id
        raise self._refusal(response, body)

    def _refusal(self, response: httpx.Response, body: dict[str, Any]) -> SendError:
        match body:
            case {"error": {"code": int(code), "error_subcode": int(subcode)}}:
                return self._error(response, code, subcode)
            case {"error": {"code": int(code)}}:
                return self._error(response, code, 0)
        return transport.error_by_status(response)

    def _error(self, response: httpx.Response, code: int, subcode: int) -> SendError:
        name = f"{code}/{subcode}" if subcode else str(code)
        if subcode in _WINDOW_SUBCODES:
            return RefusedError(AWAITING_CUSTOMER)
        # The tag needs a review of its own. Without it, the account's other replies still leave.
        if subcode in _PERMANENT_SUBCODES or (self._tag and code in _PERMISSION_CODES):
            return RefusedError(name)
        if subcode in _ACCOUNT_SUBCODES or code in {190, 200}:
            return AccountError(name)
        if code in _RETRY_CODES:
            return RetryLaterError(name, transport.retry_after(response))
        return transport.error_by_status(response, code)


class Messenger(_Messaging):
    name, _object = "messenger", "page"
    max_length = 1999

    def __init__(
        self, *, app_secret: str, verify_token: str, access_token: str, page_id: str, api_url: str
    ) -> None:
        super().__init__(app_secret, verify_token, access_token, page_id, api_url)

    def send_file(self, customer: str, file: File, caption: str) -> str:  # noqa: ARG002
        about = {"attachment": {"type": _type_of(file), "payload": {"is_reusable": True}}}
        response, body = transport.post(
            self._http,
            f"{self._account_path}/message_attachments",
            data={"message": json.dumps(about)},
            files={"filedata": transport.upload(file)},
        )
        if not (response.is_success and "attachment_id" in body):
            raise self._refusal(response, body)
        return self._attach(customer, file, {"attachment_id": body["attachment_id"]})


class Instagram(_Messaging):
    name = _object = "instagram"
    # In bytes.
    max_length = 1000

    def __init__(
        self,
        *,
        app_secret: str,
        verify_token: str,
        access_token: str,
        account_id: str,
        api_url: str,
        public_url: str | None = None,
    ) -> None:
        super().__init__(app_secret, verify_token, access_token, account_id, api_url)
        self._public_url = public_url

    def parts(self, customer: str, text: str, *, from_bot: bool) -> list[str]:  # noqa: ARG002
        cuts = (split(text, length) for length in range(self.max_length, 0, -50))
        return next(cut for cut in cuts if all(len(x.encode()) <= self.max_length for x in cut))

    def send_file(self, customer: str, file: File, caption: str) -> str:  # noqa: ARG002
        """Instagram takes no upload: it fetches the file from Teranga."""
        if not self._public_url:
            raise RefusedError("no public address")
        return self._attach(customer, file, {"url": self._public_url.rstrip("/") + file.path})


def _type_of(file: File) -> str:
    return "file" if file.kind == "document" else file.kind
