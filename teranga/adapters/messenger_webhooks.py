"""Reads the webhooks of Messenger and of Instagram."""

from dataclasses import dataclass, replace
from typing import Any

from teranga.adapters.base import Parsed
from teranga.domain.delivery import Receipt
from teranga.domain.limits import parse_json
from teranga.domain.messages import Inbound, Kind, Notice

# Begins the `metadata` of each of Teranga's sends. The reply's reference follows.
OURS = "teranga:"
_FILES: dict[str, Kind] = {"image": "image", "audio": "audio", "video": "video", "file": "document"}
_POSTS = {"post", "ig_post", "reel", "ig_reel"}
_GET_STARTED = {"get_started", "get started", "démarrer"}

Content = tuple[Kind, str | None, dict[str, Any]]


def parse(body: bytes, channel: str, object_: str, account_id: str) -> Parsed:
    """Read what concerns this Page or account: one address gets the events of all the app's."""
    envelope, parsed = parse_json(body), Parsed()
    with parsed.item():
        for entry in envelope["entry"] if envelope["object"] == object_ else ():
            for key in ("messaging", "standby"):
                with parsed.item():
                    for event in entry.get(key, []) if str(entry["id"]) == account_id else ():
                        with parsed.item():
                            _Event(channel, event, parsed, key == "standby").read()
    return parsed


@dataclass(frozen=True)
class _Event:
    channel: str
    body: dict[str, Any]
    parsed: Parsed
    is_standby: bool

    def read(self) -> None:
        parsed, channel, at = self.parsed, self.channel, self.body.get("timestamp")
        match self.body:
            # Before any other, as it has the id of the message that it removes.
            case {"message": {"is_deleted": True, "mid": mid}}:
                self._notice(self._inbound(f"unsent:{at}", of=mid), "unsent")
            case {"message": {"is_echo": True, "metadata": str(sign), "mid": mid}} if (
                sign.startswith(OURS)
            ):
                if reference := sign.removeprefix(OURS):
                    parsed.receipts.append(Receipt(channel, mid, "sent", reference))
            case {"message": {"is_echo": True} as echo}:
                kind, text, _ = _content(echo)
                self._notice(self._inbound(echo["mid"], kind, text), "echo")
            case {"message": message}:
                kind, text, details = _content(message)
                details = _referral(message) | details
                parsed.messages.append(self._inbound(message["mid"], kind, text, **details))
            case {"postback": tap}:
                opens = {str(tap.get(key)).lower() for key in ("payload", "title")} & _GET_STARTED
                details = {"choice": tap.get("payload"), "opens": "yes" if opens else None}
                id_, text = tap.get("mid") or f"postback:{at}", tap.get("title") or tap["payload"]
                parsed.messages.append(self._inbound(id_, "text", text, **details | _referral(tap)))
            case {"referral": _}:
                details = _referral(self.body)
                parsed.messages.append(self._inbound(f"referral:{at}", opens="yes", **details))
            case {"message_edit": {"mid": mid, "text": text}}:
                self._notice(self._inbound(f"edit:{at}", "text", text, of=mid), "edit")
            case {"delivery": {"mids": list(mids)}}:
                parsed.receipts += [Receipt(channel, mid, "delivered") for mid in mids]
            case {"read": {"mid": mid}}:
                parsed.receipts.append(Receipt(channel, mid, "read"))
            case {"read": {"watermark": until}}:
                self._notice(self._inbound(f"read:{until}", until=until), "read")
            case dict():
                pass
            case _:
                raise TypeError("an event is not an object")

    def _notice(self, about: Inbound, notice: Notice) -> None:
        self.parsed.notices.append(replace(about, notice=notice))

    def _inbound(
        self, id_: str, kind: Kind = "text", text: str | None = None, **details: Any
    ) -> Inbound:
        is_echo = self.body.get("message", {}).get("is_echo")
        customer = self.body["recipient" if is_echo else "sender"]["id"]
        details["sent_at"] = str(self.body.get("timestamp", ""))[:-3]
        details["standby"] = "yes" if self.is_standby else None
        customer = str(customer) if isinstance(customer, int) else customer
        return Inbound(self.channel, customer, id_, kind, text, None, details)


def _content(message: dict[str, Any]) -> Content:
    text, replied = message.get("text"), message.get("reply_to") or {}
    details = {
        "choice": (message.get("quick_reply") or {}).get("payload"),
        "quotes": replied.get("mid"),
        "link": (replied.get("story") or {}).get("url"),
    }
    kinds: list[Kind] = []
    for attachment in message.get("attachments") or []:
        type_, payload = attachment.get("type"), attachment.get("payload") or {}
        if type_ == "sticker" or "sticker_id" in payload:
            kinds.append("sticker")
        elif type_ in _FILES:
            details[f"media{len(kinds)}" if "media" in details else "media"] = payload["url"]
            kinds.insert(0, _FILES[type_])
        else:
            # A shared post or link is a subject. So is a story, whose media may not be stored.
            details |= {"link": payload.get("url"), "advert": payload.get("title")}
            if not text and type_ in _POSTS and payload.get("title"):
                kinds.append("text")
                details["opens"] = "yes"
            elif not text:
                kinds.append("sticker" if type_ == "story_mention" else "unsupported")
    return next(iter(kinds), "text" if text else "unsupported"), text, _given(details)


def _referral(holder: dict[str, Any]) -> dict[str, Any]:
    referral = holder.get("referral") or {}
    advert = referral.get("ads_context_data") or {}
    return _given(
        {
            "advert": advert.get("ad_title"),
            "link": advert.get("photo_url") or advert.get("video_url"),
            "product": advert.get("product_id") or (referral.get("product") or {}).get("id"),
            "ref": referral.get("ref"),
        }
    )


def _given(details: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in details.items() if value}
