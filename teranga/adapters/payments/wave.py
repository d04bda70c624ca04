"""Wave Checkout."""

import hmac
import time
from datetime import datetime
from typing import Any
from urllib.parse import quote

import httpx

from teranga.adapters import transport
from teranga.adapters.base import Webhook, same_secret
from teranga.adapters.payments.provider import Bill, Checkout, Provider, Standing, francs
from teranga.domain.delivery import AccountError, InDoubtError
from teranga.domain.limits import parse_json

_SESSIONS = "/v1/checkout/sessions"
_NOTICE_SECONDS = 300
_CHECKOUT_SECONDS = 1800


class Wave(Provider):
    name, title, can_refund = "wave", "Wave", True

    def __init__(self, *, api_key: str, webhook_secret: str, api_url: str) -> None:
        self._secret = webhook_secret.encode()
        self._http = transport.client(api_url, headers={"Authorization": f"Bearer {api_key}"})

    def create(self, bill: Bill) -> Checkout:
        asked = {
            "amount": str(bill.amount),
            "currency": self.currency,
            "client_reference": bill.reference,
            "success_url": bill.return_url,
            "error_url": bill.return_url,
        }
        match session := _checked(*transport.post(self._http, _SESSIONS, json=asked)):
            case {"id": str(checkout_id), "wave_launch_url": str(url)}:
                return Checkout(checkout_id, url, _seconds_left(session))
        raise InDoubtError("no checkout")

    def look_up(self, checkout_id: str) -> Standing:
        session = _checked(*transport.get(self._http, _path(checkout_id)))
        state = session.get("checkout_status"), session.get("payment_status")
        return Standing(
            "paid"
            if state == ("complete", "succeeded")
            else "ended"
            if state[0] == "expired"
            else "open",
            session.get("client_reference"),
            francs(session.get("amount")),
            str(session.get("currency")),
            session.get("transaction_id"),
        )

    def refund(self, checkout_id: str) -> None:
        _checked(*transport.post(self._http, f"{_path(checkout_id)}/refund"))

    def verify(self, notice: Webhook) -> bool:
        """A webhook's secret either signs each notice or comes with it, as the portal is set."""
        if same_secret(notice.headers.get("authorization", ""), f"Bearer {self._secret.decode()}"):
            return True
        fields = [
            part.strip().partition("=")
            for part in notice.headers.get("wave-signature", "").split(",")
        ]
        sent_at = next((value for name, _, value in fields if name == "t"), "")[:12]
        if not sent_at.isdecimal() or abs(time.time() - int(sent_at)) > _NOTICE_SECONDS:
            return False
        expected = hmac.new(self._secret, sent_at.encode() + notice.body, "sha256").hexdigest()
        return any(name == "v1" and same_secret(value, expected) for name, _, value in fields)

    def checkout_in(self, notice: Webhook) -> str | None:
        match parse_json(notice.body):
            case {"type": str(kind), "data": {"id": str(found)}} if kind.startswith("checkout."):
                return found
        return None

    def check_keys(self) -> None:
        _checked(
            *transport.get(self._http, f"{_SESSIONS}/search", params={"client_reference": "-"})
        )


def _path(checkout_id: str) -> str:
    return f"{_SESSIONS}/{quote(checkout_id, safe='')}"


def _checked(response: httpx.Response, body: dict[str, Any]) -> dict[str, Any]:
    if response.status_code in {401, 403}:
        raise AccountError(f"HTTP {response.status_code}")
    if not response.is_success:
        raise transport.error_by_status(response)
    return body


def _seconds_left(session: dict[str, Any]) -> float:
    try:
        return datetime.fromisoformat(session["when_expires"]).timestamp() - time.time()
    except (KeyError, TypeError, ValueError):
        return _CHECKOUT_SECONDS
