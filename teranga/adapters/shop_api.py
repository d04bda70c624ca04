"""The shop's own HTTP endpoints."""

from typing import Any, Literal

import httpx
from pydantic import BaseModel, ConfigDict

from teranga.adapters import transport
from teranga.domain.limits import storable
from teranga.domain.records import Record, own, phones_in


class _Item(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, str_max_length=200)

    reference: str
    phone: str
    status: str
    amount: str | None = None
    date: str | None = None


class _Found(BaseModel):
    orders: list[_Item] = []
    payments: list[_Item] = []


class ShopApi:
    def __init__(self, token: str | None = None) -> None:
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        self._http = transport.Client(headers=headers, timeout=5)

    def look_up(
        self, kind: Literal["orders", "payments"], url: str, phone: str, country: str
    ) -> list[Record]:
        """This phone's records. An endpoint that returns others' too discloses nothing."""
        response = self._http.get(httpx.URL(url).copy_add_param("phone", phone))
        if response.status_code == httpx.codes.NOT_FOUND:
            return []
        found = _Found.model_validate_json(response.raise_for_status().content)
        items: list[_Item] = getattr(found, kind)
        records = (
            Record(
                storable(item.reference),
                phones_in(item.phone, country),
                *(storable(value or "") for value in (item.status, item.amount, item.date)),
            )
            for item in items
        )
        return own(records, phone)

    def act(self, url: str, request: dict[str, Any], idempotency_key: str) -> None:
        """Raises a kind of `SendError` unless the shop's system says that it is done."""
        headers = {"Idempotency-Key": idempotency_key}
        response, _ = transport.post(self._http, url, json=request, headers=headers)
        if not response.is_success:
            raise transport.error_by_status(response)
