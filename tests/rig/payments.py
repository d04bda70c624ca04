"""Stands in for Wave Checkout and PayDunya, and writes their notices."""

import hashlib
import hmac
import json
import time
import uuid
from datetime import UTC, datetime
from urllib.parse import urlencode

from teranga.adapters.base import Webhook
from tests.rig.server import StandIn

SECRET = "teranga-secret"


def wave_signature(body, at=None, secret=SECRET):
    at = str(int(time.time() if at is None else at))
    return f"t={at},v1={hmac.new(secret.encode(), at.encode() + body, 'sha256').hexdigest()}"


class Wave(StandIn):
    name, key = "wave", "wave_sn_prod_key"

    def __init__(self):
        super().__init__()
        self.checkouts, self.refunded = {}, []
        self.options = {"api_key": self.key, "webhook_secret": SECRET, "api_url": self.url}

    @property
    def settings(self):
        return {f"TERANGA_{self.name}__{name}".upper(): v for name, v in self.options.items()}

    def respond(self, request):
        if request.headers.get("authorization") != f"Bearer {self.key}":
            return 401, {"code": "no-matching-api-key", "message": "…"}
        name, _, action = request.path.removeprefix("/v1/checkout/sessions")[1:].partition("/")
        if not name:
            return self._create(request.json)
        if name.startswith("search"):
            return 200, {"result": []}
        if (session := self.checkouts.get(name)) is None:
            return 404, {"code": "checkout-session-not-found", "message": "…"}
        if action != "refund":
            return 200, session
        if session["payment_status"] != "succeeded":
            return 400, {"code": "checkout-refund-failed", "message": "…"}
        self.refunded.append(name)
        return 200, b""

    def _create(self, asked):
        if not (isinstance(asked["amount"], str) and asked["amount"].isdecimal()):
            return 400, {"code": "request-validation-error", "message": "…"}
        name = f"cos-{uuid.uuid4().hex[:13]}"
        self.checkouts[name] = asked | {
            "id": name,
            "wave_launch_url": f"{self.url}/c/{name}",
            "checkout_status": "open",
            "payment_status": "processing",
            "when_expires": f"{datetime.fromtimestamp(time.time() + 1800, UTC):%FT%TZ}",
        }
        return 200, self.checkouts[name]

    def pay(self, name, amount=None):
        paid = {"checkout_status": "complete", "payment_status": "succeeded"}
        self.checkouts[name] |= {**paid, "transaction_id": f"T_{name[4:].upper()}"}
        self.checkouts[name] |= {"amount": str(amount)} if amount else {}

    def expire(self, name):
        self.checkouts[name] |= {"checkout_status": "expired", "payment_status": "cancelled"}

    def notice(self, name, secret=SECRET, failed=False):
        """It says "paid" or "failed", whatever the checkout's real state."""
        kind = "payment_failed" if failed else "completed"
        data = {"id": name, "payment_status": "failed" if failed else "succeeded"}
        event = {"id": f"EV_{uuid.uuid4().hex}", "type": f"checkout.session.{kind}", "data": data}
        body = json.dumps(event).encode()
        return Webhook(body, {"wave-signature": wave_signature(body, secret=secret)})


class PayDunya(StandIn):
    name, settings = "paydunya", Wave.settings

    def __init__(self):
        super().__init__()
        self.checkouts = {}
        self.options = {"master_key": SECRET, "private_key": "live_private_a", "token": "b"}
        self.options["api_url"] = self.url

    def respond(self, request):
        if request.headers.get("paydunya-master-key") != SECRET:
            return 200, {"response_code": "1001", "response_text": "Invalid Masterkey Specified"}
        if request.path == "/api/v1/checkout-invoice/create":
            if request.json["invoice"]["total_amount"] < 200:
                return 200, {"response_code": "4003", "response_text": "Invalid Total Amount"}
            token = uuid.uuid4().hex[:20]
            self.checkouts[token] = request.json | {"response_code": "00", "status": "pending"}
            return 200, {"response_code": "00", "response_text": f"{self.url}/c/{token}", "token": token}  # fmt: skip
        token = request.path.removeprefix("/api/v1/checkout-invoice/confirm/")
        return 200, self.checkouts.get(token, {"response_code": "4004", "response_text": "…"})

    def pay(self, name, amount=None):
        invoice = self.checkouts[name]["invoice"]
        invoice["total_amount"] = str(amount or invoice["total_amount"])
        self.checkouts[name]["status"] = "completed"

    def expire(self, name):
        self.checkouts[name]["status"] = "cancelled"

    def notice(self, name, secret=SECRET, failed=False):
        fields = {
            "data[hash]": hashlib.sha512(secret.encode()).hexdigest(),
            "data[status]": "failed" if failed else "completed",
            "data[invoice][token]": name,
        }
        return Webhook(urlencode(fields).encode(), {"content-type": "application/x-www-form-urlencoded"})  # fmt: skip
