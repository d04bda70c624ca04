"""The Telegram Bot API, by webhook or by polling."""

import logging
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, Literal
from urllib.parse import quote

import httpx

from teranga.adapters import transport
from teranga.adapters.base import Adapter, Outgoing, Parsed, Webhook, same_secret
from teranga.adapters.downloads import download
from teranga.domain.delivery import (
    AccountError,
    BlockedError,
    InDoubtError,
    RetryLaterError,
    SendError,
)
from teranga.domain.limits import parse_json
from teranga.domain.media import File, MediaError
from teranga.domain.messages import Inbound, Kind

_MAX_CHOICE_BYTES = 64
# In this order, because an animation also sets `document`.
_MEDIA: dict[str, Kind] = {
    "photo": "image",
    "voice": "audio",
    "audio": "audio",
    "video": "video",
    "video_note": "video",
    "animation": "video",
    "sticker": "sticker",
    "document": "document",
}
# Listed, so that a kind of content that Telegram adds later is not met with silence.
_SERVICE_EVENTS = {
    "chat_background_set", "checklist_tasks_added", "checklist_tasks_done", "connected_website",
    "message_auto_delete_timer_changed", "pinned_message", "proximity_alert_triggered",
    "write_access_allowed",
}  # fmt: skip
_NOTICES: dict[str, Literal["opt_out", "opt_in"]] = {"kicked": "opt_out", "member": "opt_in"}
_SHOWN_AS = {
    "image/jpeg": ("sendPhoto", "photo"),
    "image/png": ("sendPhoto", "photo"),
    "audio/ogg": ("sendVoice", "voice"),
    "video/mp4": ("sendVideo", "video"),
}
_TOKEN_IN_URL = re.compile(r"/bot\d+(:|%3A)[^/\s]+")


class Telegram(Adapter):
    name = "telegram"
    max_length = 4096

    def __init__(
        self,
        *,
        bot_token: str,
        webhook_secret: str | None = None,
        api_url: str = "https://api.telegram.org",
    ) -> None:
        self._secret = webhook_secret
        self._bot_path = f"/bot{bot_token}"
        self._api_url = api_url.rstrip("/")
        self._http = transport.client(api_url)
        logging.getLogger("httpx").addFilter(_hide_token)

    @property
    def polls(self) -> bool:
        return not self._secret

    def check_account(self) -> bool:
        return isinstance(self._call("getMe", {}), dict)

    def has_webhook(self) -> bool | None:
        """Whether Telegram was told to call an address; None if it does not say."""
        with suppress(SendError):
            match self._call("getWebhookInfo", {}):
                case {"url": str(url)}:
                    return bool(url)
        return None

    def verify(self, webhook: Webhook) -> bool:
        given = webhook.headers.get("x-telegram-bot-api-secret-token", "")
        return same_secret(given, self._secret) if self._secret else False

    def parse(self, webhook: Webhook) -> Parsed:
        return self.read(parse_json(webhook.body))

    def read(self, update: Any) -> Parsed:
        """One update, from a webhook or from `updates`."""
        parsed = Parsed()
        with parsed.item():
            # A `message_id` would not do: it is unique only within its chat.
            update_id = _number(update["update_id"])
            match update:
                case {"message": message} if message["chat"]["type"] == "private":
                    if not _SERVICE_EVENTS & message.keys():
                        parsed.messages.append(self._message(update_id, message))
                case {"edited_message": {"chat": {"type": "private"}} as message}:
                    edit = self._message(update_id, message | {"date": message.get("edit_date")})
                    edit.details["of"], edit.notice = edit.details["alias"], "edit"
                    parsed.notices.append(edit)
                case {"callback_query": {"data": _} as tap}:
                    if not tap.get("message") or tap["message"]["chat"]["type"] == "private":
                        parsed.messages.append(self._tap(update_id, tap))
                case {"my_chat_member": {"chat": {"type": "private"} as chat} as change}:
                    if notice := _NOTICES.get(change["new_chat_member"]["status"]):
                        customer = _number(chat["id"])
                        parsed.notices.append(
                            Inbound(self.name, customer, update_id, notice=notice)
                        )
        return parsed

    def updates(self, offset: int | None, wait: int) -> list[dict[str, Any]]:
        """Wait for updates. Telegram forgets, for good, those below `offset`."""
        payload = {
            "timeout": wait,
            "allowed_updates": ["message", "edited_message", "callback_query", "my_chat_member"],
        } | ({} if offset is None else {"offset": offset})
        match self._call("getUpdates", payload, timeout=httpx.Timeout(wait + 5, connect=3)):
            case list(updates):
                return updates
        raise InDoubtError("no updates")

    def send(self, outgoing: Outgoing) -> str:
        # No `parse_mode`: with one, a stray `_` or `*` has the whole message refused.
        payload: dict[str, Any] = {"chat_id": outgoing.customer, "text": outgoing.text}
        options = outgoing.options
        if options and all(0 < len(o["id"].encode()) <= _MAX_CHOICE_BYTES for o in options):
            rows = [[{"text": o["title"], "callback_data": o["id"]}] for o in options]
            payload["reply_markup"] = {"inline_keyboard": rows}
        return _message_id(outgoing.customer, self._call("sendMessage", payload))

    def send_file(self, customer: str, file: File, caption: str) -> str:
        method, field = _SHOWN_AS.get(file.bare_type, ("sendDocument", "document"))
        form = {"chat_id": customer, "caption": caption}
        sent = self._call(method, None, data=form, files={field: transport.upload(file)})
        return _message_id(customer, sent)

    def show_typing(self, message: Inbound) -> None:
        try:
            # A tapped button spins until its query is answered.
            if query := message.details.get("callback"):
                self._call("answerCallbackQuery", {"callback_query_id": query}, timeout=2)
        finally:
            action = {"chat_id": message.customer, "action": "typing"}
            self._call("sendChatAction", action, timeout=2)

    def files(self, message: Inbound) -> Iterator[File]:
        if "media" not in message.details:
            return
        try:
            found = self._call("getFile", {"file_id": message.details["media"]})
        except SendError as error:
            raise MediaError(str(error)) from None
        if not isinstance(found, dict) or not isinstance(path := found.get("file_path"), str):
            raise MediaError("no file")
        file = download(self._http, f"{self._api_url}/file{self._bot_path}/{quote(path)}")
        # The file server calls nearly everything application/octet-stream.
        file.media_type = message.details.get("media_type", file.media_type)[:100]
        yield file

    def _call(self, method: str, payload: dict[str, Any] | None, **options: Any) -> Any:
        path = f"{self._bot_path}/{method}"
        response, body = transport.post(self._http, path, json=payload, **options)
        match body:
            case {"ok": True, "result": result}:
                return result
            case {"error_code": 429, "parameters": {"retry_after": int(seconds)}}:
                raise RetryLaterError("429", seconds)
            case {"error_code": 403}:
                raise BlockedError("403")
            # A revoked token gives 401, and a misshapen one 404.
            case {"error_code": 401 | 404 as code}:
                raise AccountError(str(code))
        raise transport.error_by_status(response, body.get("error_code"))

    def _message(self, update_id: str, message: dict[str, Any]) -> Inbound:
        kind, text, details = _content(message)
        details["sent_at"] = message.get("date")
        customer, name = _number(message["chat"]["id"]), _name(message.get("from") or {})
        details["alias"] = f"{customer}:{message.get('message_id')}"
        if quoted := (message.get("reply_to_message") or {}).get("message_id"):
            details["quotes"] = f"{customer}:{quoted}"
        if start := re.fullmatch(r"/start(?: ([\w-]+))?", text or ""):
            details |= {"opens": "yes", "ref": start[1]}
        return Inbound(self.name, customer, update_id, kind, text, name, details)

    def _tap(self, update_id: str, tap: dict[str, Any]) -> Inbound:
        rows = ((tap.get("message") or {}).get("reply_markup") or {}).get("inline_keyboard", [])
        titles = {button.get("callback_data"): button["text"] for row in rows for button in row}
        text, sender = titles.get(tap["data"], tap["data"]), tap["from"]
        details = {"choice": tap["data"], "callback": tap["id"]}
        customer = _number(sender["id"])
        return Inbound(self.name, customer, update_id, "text", text, _name(sender), details)


def _message_id(chat: str, sent: object) -> str:
    match sent:
        case {"message_id": int(number)}:
            return f"{chat}:{number}"
    raise InDoubtError("no message id")


def _content(message: dict[str, Any]) -> tuple[Kind, str | None, dict[str, Any]]:
    for key, kind in _MEDIA.items():
        if media := message.get(key):
            if key == "photo":
                largest = max(media, key=lambda size: size.get("width", 0) * size.get("height", 0))
                media = largest | {"mime_type": "image/jpeg"}
            details = {
                "media": media.get("file_id"),
                "media_type": media.get("mime_type"),
                "filename": media.get("file_name"),
            }
            return kind, message.get("caption"), details
    match message:
        case {"text": text}:
            return "text", text, {}
        case {"location": place}:
            venue = message.get("venue") or {}
            named = {"name": venue.get("title"), "address": venue.get("address")}
            return "location", None, named | {k: place.get(k) for k in ("latitude", "longitude")}
        case {"contact": card}:
            return "contact", None, {"summary": f"{_name(card)} {card.get('phone_number', '')}"}
    return "unsupported", None, {}


def _name(person: dict[str, Any]) -> str:
    return " ".join(person[key] for key in ("first_name", "last_name") if person.get(key))


def _number(value: object) -> str:
    if not isinstance(value, int):
        raise TypeError("an id is not a number")
    return str(value)


def _hide_token(record: logging.LogRecord) -> bool:
    """At level INFO httpx logs each request's address, which here holds the token."""
    record.msg, record.args = _TOKEN_IN_URL.sub("/bot***", record.getMessage()), None
    return True
