"""Stands in for the Telegram Bot API, and writes its updates."""

import itertools
import json
import threading
import time

from teranga.adapters.base import Webhook
from tests.rig.server import StandIn

TOKEN, SECRET = "4242:telegram-bot-token", "telegram-secret"

_update_ids = itertools.count(1)


def error(code, **parameters):
    return {"ok": False, "error_code": code, "description": "…", "parameters": parameters}


def ok(result):
    return 200, {"ok": True, "result": result}


class Telegram(StandIn):
    def __init__(self):
        super().__init__()
        self.accepted, self.photos, self.webhook_url = [], [], ""
        # The updates that no poll has confirmed yet.
        self.waiting = []
        self._arrival = threading.Condition()

    @property
    def settings(self):
        return {
            "TERANGA_TELEGRAM__BOT_TOKEN": TOKEN,
            "TERANGA_TELEGRAM__WEBHOOK_SECRET": SECRET,
            "TERANGA_TELEGRAM__API_URL": self.url,
        }

    def respond(self, request):
        bot, _, method = request.path.rpartition("/")
        if bot != f"/bot{TOKEN}":
            return 401, error(401)
        match method:
            case "sendMessage" if 0 < len(request.json["text"]) <= 4096:
                self.accepted.append(request.json)
                return ok({"message_id": len(self.texts(request.json["chat_id"]))})
            case "sendPhoto":
                self.photos.append(request.parts)
                return ok({"message_id": 10_000 + len(self.photos)})
            case "sendChatAction" | "answerCallbackQuery":
                return ok(True)
            case "getMe":
                return ok({"id": 4242, "is_bot": True, "username": "boutique_bot"})
            case "getWebhookInfo":
                return ok({"url": self.webhook_url, "pending_update_count": 0})
            case "getFile":
                return ok({"file_path": f"files/{request.json['file_id']}"})
            case "getUpdates":
                return ok(self._updates(request.json.get("offset", 0)))
        return 400, error(400)

    def offer(self, *updates):
        with self._arrival:
            self.waiting += updates
            self._arrival.notify_all()

    def texts(self, customer):
        return [sent["text"] for sent in self.accepted if str(sent["chat_id"]) == str(customer)]

    def _updates(self, offset):
        with self._arrival:
            self.waiting = [update for update in self.waiting if update["update_id"] >= offset]
            self._arrival.wait_for(lambda: self.waiting, 0.1)
            return list(self.waiting)


def update(**content):
    return {"update_id": next(_update_ids), **content}


def said(sender, **content):
    chat = {"id": int(sender), "type": "private"}
    return update(message={"message_id": 1, "date": int(time.time()), "chat": chat, **content})


def webhook(body, secret=SECRET):
    return Webhook(json.dumps(body).encode(), {"x-telegram-bot-api-secret-token": secret})


def message(sender, text, secret=SECRET):
    return webhook(said(sender, text=text), secret)
