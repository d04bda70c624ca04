"""Stands in for Twilio, and writes its webhooks."""

import base64
import hmac
import uuid
from urllib.parse import urlencode

from teranga.adapters.base import Webhook
from tests.rig.server import StandIn

ACCOUNT_SID, AUTH_TOKEN, NUMBER = "AC42", "twilio-token", "+12025550142"
# Signed and sent as text, never called.
PUBLIC_URL = "https://shop.example"
BASIC = "Basic " + base64.b64encode(f"{ACCOUNT_SID}:{AUTH_TOKEN}".encode()).decode()


def error(code):
    return {"code": code, "message": "…"}


class Twilio(StandIn):
    def __init__(self):
        super().__init__()
        self.accepted = []

    @property
    def settings(self):
        return {
            "TERANGA_TWILIO__ACCOUNT_SID": ACCOUNT_SID,
            "TERANGA_TWILIO__AUTH_TOKEN": AUTH_TOKEN,
            "TERANGA_TWILIO__FROM_NUMBER": NUMBER,
            "TERANGA_TWILIO__API_URL": self.url,
            "TERANGA_PUBLIC_URL": PUBLIC_URL,
        }

    def respond(self, request):
        if request.headers.get("authorization") != BASIC:
            return 401, error(20003)
        if request.path == f"/2010-04-01/Accounts/{ACCOUNT_SID}.json":
            return 200, {"sid": ACCOUNT_SID, "status": "active"}
        if request.path == "/v2/Indicators/Typing.json":
            return 200, {"success": True}
        if request.path != f"/2010-04-01/Accounts/{ACCOUNT_SID}/Messages.json":
            return 404, error(20404)
        sent = request.form | {"sid": f"SM{uuid.uuid4().hex}"}
        if sent["To"].startswith("whatsapp:") != sent["From"].startswith("whatsapp:"):
            return 400, error(21910)
        if len(sent.get("Body", "")) > 1600:
            return 400, error(21617)
        self.accepted.append(sent)
        return 201, {"sid": sent["sid"], "status": "queued"}

    def texts(self, customer):
        return [sent.get("Body") for sent in self.accepted if sent["To"] == customer]


def webhook(form, query="", secret=AUTH_TOKEN):
    url = f"{PUBLIC_URL}/webhooks/twilio" + (f"?{query}" if query else "")
    text = url + "".join(name + form[name] for name in sorted(form))
    signature = base64.b64encode(hmac.digest(secret.encode(), text.encode(), "sha1")).decode()
    return Webhook(urlencode(form).encode(), {"x-twilio-signature": signature}, query, url)


def message(sender, text, secret=AUTH_TOKEN, **fields):
    form = {"MessageSid": f"SM{uuid.uuid4().hex}", "SmsStatus": "received", "ToCity": ""}
    return webhook(form | {"From": sender, "To": NUMBER, "Body": text, **fields}, secret=secret)
