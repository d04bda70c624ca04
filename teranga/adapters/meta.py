"""What WhatsApp, Messenger and Instagram share: Meta's signature, handshake and Graph API."""

import hashlib
import hmac
from abc import abstractmethod
from collections.abc import Mapping
from typing import Any

import httpx

from teranga.adapters import transport
from teranga.adapters.base import Adapter, Webhook, same_secret
from teranga.domain.delivery import AccountError, SendError

API_VERSION = "v25.0"


class MetaAdapter(Adapter):
    def __init__(
        self, app_secret: str, verify_token: str, access_token: str, account_id: str, api_url: str
    ) -> None:
        self.account_id = account_id
        self._app_secret = app_secret.encode()
        self._verify_token = verify_token
        self._account_path = f"/{API_VERSION}/{account_id}"
        self._messages_path = f"{self._account_path}/messages"
        self._http = transport.client(api_url, headers={"Authorization": f"Bearer {access_token}"})

    def handshake(self, query: Mapping[str, str]) -> str | None:
        ours = same_secret(query.get("hub.verify_token", ""), self._verify_token)
        return query.get("hub.challenge") if ours and query.get("hub.mode") == "subscribe" else None

    def verify(self, webhook: Webhook) -> bool:
        digest = hmac.new(self._app_secret, webhook.body, hashlib.sha256).hexdigest()
        return same_secret(webhook.headers.get("x-hub-signature-256", ""), f"sha256={digest}")

    def check_account(self) -> bool:
        response, body = transport.get(self._http, self._account_path)
        if isinstance(error := self._refusal(response, body), AccountError):
            raise error
        if response.status_code == httpx.codes.UNAUTHORIZED:
            raise AccountError("HTTP 401")
        return response.is_success

    def look_up(self, node: str, **query: str) -> dict[str, Any]:
        """Read a node or an edge of the Graph API. An error comes back as Meta gives it."""
        return transport.get(self._http, f"/{API_VERSION}/{node}", params=query)[1]

    def has_window(self, customer: str) -> bool:  # noqa: ARG002
        return True

    @abstractmethod
    def _refusal(self, response: httpx.Response, body: dict[str, Any]) -> SendError:
        """Sort a failed call. The same code means different things on each channel."""
