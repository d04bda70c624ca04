"""Stands in for Messenger's and Instagram's Send API, and writes their webhooks."""

import json
import time
import uuid

import httpx

from teranga.adapters.base import Webhook
from tests.rig import meta
from tests.rig.server import StandIn

ACCOUNT = "77"
CREDENTIALS = {
    "app_secret": meta.APP_SECRET,
    "verify_token": meta.VERIFY_TOKEN,
    "access_token": meta.ACCESS_TOKEN,
}


class Messenger(StandIn):
    name, object, id_setting = "messenger", "page", "page_id"

    def __init__(self):
        super().__init__()
        self.accepted, self.uploads, self.out_of_window = [], {}, set()
        self.graph = {ACCOUNT: {"id": ACCOUNT}, f"{ACCOUNT}/subscribed_apps": {"data": []}}
        # Given the body of each send's echo, before the send is answered.
        self.on_echo = lambda _: None

    @property
    def settings(self):
        given = CREDENTIALS | {self.id_setting: ACCOUNT, "api_url": self.url}
        return {f"TERANGA_{self.name}__{key}".upper(): value for key, value in given.items()}

    def respond(self, request):
        path = request.path.removeprefix("/v25.0/").partition("?")[0]
        if path.startswith("/files/"):
            return 200, path.encode(), {"content-type": "image/jpeg"}
        if request.headers.get("authorization") != f"Bearer {meta.ACCESS_TOKEN}":
            return 400, meta.error(190)
        if request.method == "GET" and path in self.graph:
            return 200, self.graph[path]
        if (path, self.name) == (f"{ACCOUNT}/message_attachments", "messenger"):
            self.uploads[id_ := uuid.uuid4().hex] = request.parts["filedata"]
            return 200, {"attachment_id": id_}
        if path != f"{ACCOUNT}/messages":
            return 400, meta.error(100)
        return self._send(request.json) if "message" in request.json else (200, {})

    def _send(self, sent):
        to, message = sent["recipient"]["id"], sent["message"]
        titles = [reply["title"] for reply in message.get("quick_replies", [])]
        if not self.takes(message) or titles[13:] or any(title[20:] for title in titles):
            return 400, meta.error(100)
        if to in self.out_of_window and sent.get("tag") != "HUMAN_AGENT":
            return 400, meta.error(10, error_subcode=2018278)
        if payload := message.get("attachment", {}).get("payload"):
            uploaded = self.uploads.get(payload.get("attachment_id"))
            sent["file"] = uploaded or httpx.get(payload["url"]).raise_for_status().content
        self.accepted.append(sent | {"to": to, "id": (mid := f"m_{uuid.uuid4().hex}")})
        echoed = {key: message[key] for key in ("text", "metadata") if key in message}
        self.on_echo(self.echo(to, mid=mid, **echoed))
        return 200, {"recipient_id": to, "message_id": mid}

    def takes(self, message):
        return len(message.get("text", "")) < 2000

    def texts(self, customer):
        return [s["message"].get("text") for s in self.accepted if s["to"] == customer]

    @classmethod
    def envelope(cls, *events, key="messaging", account=ACCOUNT):
        return json.dumps({"object": cls.object, "entry": [{"id": account, key: events}]}).encode()

    @classmethod
    def echo(cls, customer, **message):
        message = {"mid": f"m_{uuid.uuid4().hex}", "is_echo": True, **message}
        return cls.envelope(event(ACCOUNT, message=message, recipient={"id": customer}))


class Instagram(Messenger):
    name = object = "instagram"
    id_setting = "account_id"

    def takes(self, message):
        return len(message.get("text", "").encode()) <= 1000 and "metadata" not in message


def event(sender, **content):
    ends = {"sender": {"id": sender}, "recipient": {"id": ACCOUNT}}
    return {**ends, "timestamp": int(time.time() * 1000), **content}


def said(sender, text=None, mid=None, **fields):
    words = {"text": text} if text else {}
    return event(sender, message={"mid": mid or f"m_{uuid.uuid4().hex}", **words, **fields})


def webhook(body):
    return Webhook(body, meta.signed(body))
