"""Tells another system of an event, signed as the Standard Webhooks specification says."""

import json
from collections.abc import Collection
from datetime import UTC, datetime
from typing import Any

from standardwebhooks import Webhook

from teranga.adapters import transport


class OutgoingWebhook:
    def __init__(self, url: str, secret: str, kinds: Collection[str]) -> None:
        self._kinds = kinds
        self._url = url
        self._signer = Webhook(secret)
        self._http = transport.Client(timeout=5)

    def tell(self, key: str, type_: str, data: dict[str, Any], at: float) -> bool:
        """Return whether it was taken. Raises `httpx.HTTPError` if nobody answers."""
        if type_.partition(".")[0] not in self._kinds:
            return True
        happened = datetime.fromtimestamp(at, UTC).isoformat()
        body, now = (
            json.dumps({"type": type_, "timestamp": happened, "data": data}),
            datetime.now(UTC),
        )
        headers = {
            "content-type": "application/json",
            "webhook-id": key,
            "webhook-timestamp": str(int(now.timestamp())),
            "webhook-signature": self._signer.sign(key, now, body),
        }
        return self._http.post(self._url, content=body, headers=headers).is_success
