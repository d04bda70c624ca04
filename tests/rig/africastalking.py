"""Stands in for Africa's Talking, and writes its callbacks."""

import uuid
from urllib.parse import parse_qsl, urlencode

from teranga.adapters.base import Webhook
from tests.rig.server import StandIn

USERNAME, API_KEY, SECRET, SHORTCODE = "boutique", "at-api-key", "at-path-secret", "21512"


def result(code, message_id="None"):
    recipient = {"statusCode": code, "status": "…", "messageId": message_id}
    return {"SMSMessageData": {"Message": "…", "Recipients": [recipient]}}


def no_recipient(cause):
    return {"SMSMessageData": {"Message": cause, "Recipients": []}}


class AfricasTalking(StandIn):
    def __init__(self):
        super().__init__()
        self.accepted = []

    @property
    def settings(self):
        return {
            "TERANGA_AFRICASTALKING__USERNAME": USERNAME,
            "TERANGA_AFRICASTALKING__API_KEY": API_KEY,
            "TERANGA_AFRICASTALKING__WEBHOOK_SECRET": SECRET,
            "TERANGA_AFRICASTALKING__SHORTCODE": SHORTCODE,
            "TERANGA_AFRICASTALKING__API_URL": self.url,
        }

    def respond(self, request):
        path, _, query = request.path.partition("?")
        username = (dict(parse_qsl(query)) | request.form).get("username")
        if (request.headers.get("apikey"), username) != (API_KEY, USERNAME):
            return 401, b"The supplied authentication is invalid"
        if path == "/version1/user":
            return 200, {"UserData": {"balance": "XOF 5000.0000"}}
        if request.path != "/version1/messaging":
            return 404, b"Not found"
        if request.form.get("from") != SHORTCODE:
            return 201, no_recipient("InvalidSenderId")
        self.accepted.append(request.form)
        return 201, result(101, f"ATXid_{uuid.uuid4().hex}")

    def texts(self, customer):
        return [sent["message"] for sent in self.accepted if sent["to"] == customer]


def webhook(form, secret=SECRET):
    return Webhook(urlencode(form).encode(), secret=secret)


def message(sender, text, secret=SECRET):
    return webhook({"id": str(uuid.uuid4()), "from": sender, "to": SHORTCODE, "text": text}, secret)
