"""Stands in for the WhatsApp Cloud API, and writes its webhooks."""

import hashlib
import hmac
import json
import time
import uuid

from tests.rig.server import StandIn

APP_SECRET, VERIFY_TOKEN, ACCESS_TOKEN, NUMBER_ID = "app-secret", "verify-me", "access-token", "42"


def error(code, **more):
    return {"error": {"code": code, "message": "…", "type": "OAuthException", **more}}


class Meta(StandIn):
    def __init__(self):
        super().__init__()
        self.accepted, self.typing, self._files = [], [], {}
        self.uploads = {}
        entities = [{"entity_type": "WABA", "id": "7"}, {"entity_type": "APP", "id": "8"}]
        self.graph = {
            NUMBER_ID: {"status": "CONNECTED", "health_status": {"entities": entities}},
            "debug_token": {"data": {"expires_at": 0}},
            "7/subscribed_apps": {"data": [{"whatsapp_business_api_data": {"id": "8"}}]},
            "7/message_templates": {"data": []},
        }

    @property
    def settings(self):
        return {
            "TERANGA_WHATSAPP__APP_SECRET": APP_SECRET,
            "TERANGA_WHATSAPP__VERIFY_TOKEN": VERIFY_TOKEN,
            "TERANGA_WHATSAPP__ACCESS_TOKEN": ACCESS_TOKEN,
            "TERANGA_WHATSAPP__PHONE_NUMBER_ID": NUMBER_ID,
            "TERANGA_WHATSAPP__API_URL": self.url,
        }

    def respond(self, request):
        if request.headers.get("authorization") != f"Bearer {ACCESS_TOKEN}":
            return 401, error(190)
        path, _, query = request.path.removeprefix("/v25.0/").partition("?")
        if request.method == "GET" and path in self.graph:
            proof = hmac.new(APP_SECRET.encode(), ACCESS_TOKEN.encode(), "sha256").hexdigest()
            if "appsecret_proof" in query and proof not in query:
                return 400, error(100, message="Invalid appsecret_proof provided")
            return 200, self.graph[path]
        if request.method == "GET":
            return self._files.get(request.path, (400, error(100, error_subcode=33)))
        if request.path == f"/v25.0/{NUMBER_ID}/media" and request.parts["messaging_product"]:
            self.uploads[media_id := uuid.uuid4().hex] = request.parts["file"]
            return 200, {"id": media_id}
        if request.path != f"/v25.0/{NUMBER_ID}/messages":
            return 400, error(100)
        sent = request.json
        if len(sent.get("text", {}).get("body", "")) > 4096:
            return 400, error(131009)
        sent |= {"id": sent.get("id") or f"wamid.{uuid.uuid4().hex}", "at": time.monotonic()}
        self.accepted.append(sent)
        return 200, {"messaging_product": "whatsapp", "messages": [{"id": sent["id"]}]}

    def host(self, data, media_type, url=None):
        """Keep a customer's file, and return its media id."""
        media_id = uuid.uuid4().hex
        about = {"url": url or f"{self.url}/files/{media_id}", "mime_type": media_type}
        self._files[f"/v25.0/{media_id}"] = 200, about
        self._files[f"/files/{media_id}"] = 200, data, {"content-type": media_type}
        return media_id

    def _serve(self, request):
        if b"typing_indicator" not in request.body:
            return super()._serve(request)
        self.typing.append(request.json["message_id"])
        return 200, {"success": True}

    def sent_to(self, customer):
        return [
            sent for sent in self.accepted if customer in (sent.get("to"), sent.get("recipient"))
        ]

    def texts(self, customer):
        return [text_of(sent) for sent in self.sent_to(customer)]


def text_of(sent):
    content = sent[sent["type"]]
    return content["body"]["text"] if sent["type"] == "interactive" else content.get("body", "")


def message(sender, text=None, id=None, **fields):
    content = fields if text is None else {"type": "text", "text": {"body": text}, **fields}
    now = str(int(time.time()))
    return {"from": sender, "id": id or f"wamid.{uuid.uuid4().hex}", "timestamp": now, **content}


def envelope(*values, field="messages"):
    entries = [{"id": "1", "changes": [{"field": field, "value": value}]} for value in values]
    return json.dumps({"object": "whatsapp_business_account", "entry": entries}).encode()


def signed(body):
    digest = hmac.new(APP_SECRET.encode(), body, hashlib.sha256).hexdigest()
    return {"x-hub-signature-256": f"sha256={digest}", "content-type": "application/json"}
