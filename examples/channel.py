"""A whole channel in one file, for an invented provider. See docs/channels/adding.md."""

import json
import os

from teranga.adapters import transport
from teranga.adapters.base import Adapter, Outgoing, Parsed, Webhook, same_secret
from teranga.domain.delivery import AccountError, InDoubtError
from teranga.domain.limits import BadInputError
from teranga.domain.messages import Inbound


class Pigeon(Adapter):
    name = "pigeon"  # so its webhook is /webhooks/pigeon
    max_length = 1000

    def __init__(self) -> None:
        self._key = os.environ["PIGEON_KEY"]
        self._http = transport.client(os.environ["PIGEON_URL"], headers={"x-key": self._key})

    def verify(self, webhook: Webhook) -> bool:
        return bool(self._key) and same_secret(webhook.headers.get("x-key", ""), self._key)

    def parse(self, webhook: Webhook) -> Parsed:
        try:
            event = json.loads(webhook.body)
        except ValueError:
            raise BadInputError("the body is not JSON") from None
        parsed = Parsed()
        with parsed.item():
            if event["type"] == "message":
                message = Inbound(self.name, event["from"], event["id"], text=event["text"])
                parsed.messages.append(message)
        return parsed

    def send(self, outgoing: Outgoing) -> str:
        message = {"to": outgoing.customer, "text": outgoing.text}
        response, body = transport.post(self._http, "/messages", json=message)
        if response.status_code == 401:
            raise AccountError("key refused")
        if not response.is_success:
            raise transport.error_by_status(response)
        if "id" not in body:
            raise InDoubtError("no id")
        return str(body["id"])
