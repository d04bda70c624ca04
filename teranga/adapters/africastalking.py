"""Africa's Talking SMS."""

import re
import uuid
from urllib.parse import parse_qsl

import httpx

from teranga.adapters import transport
from teranga.adapters.base import Adapter, Outgoing, Parsed, Webhook, same_secret
from teranga.adapters.sms import is_reaction, sms_texts
from teranga.domain.delivery import (
    AccountError,
    BlockedError,
    InDoubtError,
    Receipt,
    RefusedError,
    SendError,
    Status,
)
from teranga.domain.messages import Inbound, Kind

_ACCEPTED = {100, 101, 102}
# Any other code, such as 500 or 501, leaves the reply in doubt.
_ERRORS: dict[int, type[SendError]] = {
    **dict.fromkeys((401, 402, 405), AccountError),
    **dict.fromkeys((403, 404, 407, 409, 502), RefusedError),
    406: BlockedError,
}
_STATUSES: dict[str, Status] = {
    "Sent": "sent",
    "Submitted": "sent",
    "Buffered": "sent",
    "Success": "delivered",
    "Failed": "failed",
    "Rejected": "failed",
    "Expired": "failed",
    "AbsentSubscriber": "failed",
}


class AfricasTalking(Adapter):
    name = "africastalking"
    # The provider states no limit. Six parts is what operators commonly join.
    max_length = 918

    def __init__(
        self,
        *,
        username: str,
        api_key: str,
        webhook_secret: str,
        shortcode: str | None = None,
        api_url: str | None = None,
        sms_parts: int | None = None,
    ) -> None:
        self._secret = webhook_secret
        self._sms_parts = sms_parts
        self._account = {"username": username} | ({"from": shortcode} if shortcode else {})
        host = "api.sandbox" if username == "sandbox" else "api"
        self._http = transport.client(
            api_url or f"https://{host}.africastalking.com",
            headers={"apiKey": api_key, "Accept": "application/json"},
        )

    def check_account(self) -> bool:
        query = {"username": self._account["username"]}
        response, _ = transport.get(self._http, "/version1/user", params=query)
        if response.status_code == httpx.codes.UNAUTHORIZED:
            raise AccountError("HTTP 401")
        return response.is_success

    def phone(self, customer: str) -> str | None:
        return customer if re.fullmatch(r"\+[0-9]+", customer) else None

    def verify(self, webhook: Webhook) -> bool:
        """The provider signs nothing, so the callback's path holds a secret."""
        return bool(self._secret) and same_secret(webhook.secret, self._secret)

    def parse(self, webhook: Webhook) -> Parsed:
        form = dict(parse_qsl(webhook.body.decode(errors="replace"), keep_blank_values=True))
        parsed = Parsed()
        with parsed.item():
            match form:
                case {"text": text} if not is_reaction(text):
                    kind: Kind = "text" if text else "unsupported"
                    parsed.messages.append(Inbound(self.name, form["from"], form["id"], kind, text))
                case {"status": status} if status in _STATUSES:
                    state = _STATUSES[status]
                    reason = form.get("failureReason", "")
                    # Only a one-word code is safe to log and to show.
                    code = reason if re.fullmatch(r"[A-Za-z]{1,40}", reason) else status
                    error = code if state == "failed" else None
                    parsed.receipts.append(Receipt(self.name, form["id"], state, error=error))
                case {"senderId": _, "phoneNumber": customer}:
                    # It has no id, and one made from its fields would hide a second opt-out.
                    notice = Inbound(self.name, customer, uuid.uuid4().hex, notice="opt_out")
                    parsed.notices.append(notice)
        return parsed

    def parts(self, customer: str, text: str, *, from_bot: bool) -> list[str]:  # noqa: ARG002
        return sms_texts(text, self.max_length, self._sms_parts if from_bot else None)

    def send(self, outgoing: Outgoing) -> str:
        form = self._account | {"to": outgoing.customer, "message": outgoing.text}
        response, body = transport.post(self._http, "/version1/messaging", data=form)
        if response.status_code == httpx.codes.UNAUTHORIZED:
            raise AccountError("HTTP 401")
        # A refusal comes inside a 201 too.
        match body.get("SMSMessageData"):
            case {"Recipients": [{"statusCode": int(code)} as recipient, *_]}:
                if code in _ACCEPTED and isinstance(provider_id := recipient.get("messageId"), str):
                    return provider_id
                raise _ERRORS.get(code, InDoubtError)(str(code))
            case {"Recipients": [], "Message": "InvalidSenderId" | "InsufficientBalance" as cause}:
                raise AccountError(cause)
            case {"Recipients": []} if response.is_success:
                raise RefusedError("no recipient")
        raise transport.error_by_status(response)

    def needs_start(self, customer: str) -> bool:  # noqa: ARG002
        return True
