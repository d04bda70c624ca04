"""PayDunya, which takes Orange Money, Wave and other wallets."""

import hashlib
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qsl, quote

import httpx

from teranga.adapters import transport
from teranga.adapters.base import Webhook, same_secret
from teranga.adapters.payments.provider import Bill, Checkout, Provider, Standing, francs
from teranga.domain.delivery import AccountError, InDoubtError, RefusedError

_INVOICE_SECONDS = 24 * 3600
_WRONG_KEYS = "1001"


class PayDunya(Provider):
    name, title = "paydunya", "PayDunya (Orange Money, MTN, Moov…)"

    def __init__(self, *, master_key: str, private_key: str, token: str, api_url: str) -> None:
        self._hash = hashlib.sha512(master_key.encode()).hexdigest()
        api = "sandbox-api" if private_key.startswith("test_") else "api"
        keys = {"MASTER-KEY": master_key, "PRIVATE-KEY": private_key, "TOKEN": token}
        headers = {f"PAYDUNYA-{name}": key for name, key in keys.items()}
        self._invoices = f"/{api}/v1/checkout-invoice"
        self._http = transport.client(api_url, headers=headers)

    def create(self, bill: Bill) -> Checkout:
        asked = {
            "invoice": {"total_amount": bill.amount, "description": bill.description},
            "store": {"name": bill.shop},
            "custom_data": {"reference": bill.reference},
            "actions": {
                "callback_url": bill.notice_url,
                "return_url": bill.return_url,
                "cancel_url": bill.return_url,
            },
        }
        match _checked(*transport.post(self._http, f"{self._invoices}/create", json=asked)):
            case {"token": str(token), "response_text": str(url)}:
                return Checkout(token, url, _INVOICE_SECONDS)
        raise InDoubtError("no checkout")

    def look_up(self, checkout_id: str) -> Standing:
        path = f"{self._invoices}/confirm/{quote(checkout_id, safe='')}"
        match body := _checked(*transport.get(self._http, path)):
            case {"status": str(status), "invoice": {"total_amount": amount}}:
                ours = body.get("custom_data")
                return Standing(
                    "paid" if status == "completed" else "open" if status == "pending" else "ended",
                    ours.get("reference") if isinstance(ours, dict) else None,
                    francs(amount),
                    self.currency,
                )
        raise InDoubtError("no invoice")

    def verify(self, notice: Webhook) -> bool:
        """The hash is the same in every notice, and covers none of it."""
        return same_secret(_fields(notice).get("data[hash]", ""), self._hash)

    def checkout_in(self, notice: Webhook) -> str | None:
        return _fields(notice).get("data[invoice][token]")

    def check_keys(self) -> None:
        with suppress(RefusedError):  # good keys are told that there is no such invoice
            self.look_up("teranga-doctor")


def _fields(notice: Webhook) -> dict[str, str]:
    return dict(parse_qsl(notice.body[:100_000].decode(errors="replace")))


def _checked(response: httpx.Response, body: dict[str, Any]) -> dict[str, Any]:
    """Its errors come with HTTP 200."""
    if not response.is_success:
        raise transport.error_by_status(response)
    if (code := str(body.get("response_code"))[:8]) == "00":
        return body
    raise AccountError(code) if code == _WRONG_KEYS else RefusedError(code)
