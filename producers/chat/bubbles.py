"""Turns a message of the transcript into what the web chat draws."""

import re
from typing import Any

from phonenumbers import PhoneNumberFormat, PhoneNumberMatcher, format_number

from teranga.domain.messages import PERSON, Message, Option
from teranga.domain.profile import Profile
from teranga.domain.wording import Language

_LINK = re.compile(r"(?i)\b(?:https?://|www\.|wa\.me/)[^\s<>\"«»]*[^\s<>\"«».,;:!?)]")


def bubble(message: Message, profile: Profile, language: Language | None) -> dict[str, Any]:
    """Field by field: an agent's login, the route, sources and errors are the shop's own."""
    is_hers = message.author == "customer"
    text, options = message.text or "", [] if is_hers else message.details.get("options", [])
    if options:
        text, options = _as_buttons(text, options, profile.say("menu_help", language))
        options.append(Option(id=PERSON, title=profile.say("talk_to_someone", language)))
    return {
        "seq": message.seq,
        "id": message.id if is_hers else None,
        "author": message.author,
        "at": message.created_at,
        "kind": message.kind,
        "text": text,
        "links": {} if is_hers else _links(text, profile.country),
        "options": options,
    }


def _as_buttons(text: str, options: list[Option], help_: str) -> tuple[str, list[Option]]:
    """Move each numbered line, with its price, from the text to its button."""
    lines, buttons = [line for line in text.split("\n") if line != help_], []
    for number, option in enumerate(options, start=1):
        title = option["title"]
        if line := next((x for x in reversed(lines) if x.startswith(f"{number}. ")), None):
            lines.remove(line)
            title = line.partition(" ")[2]
        buttons.append(Option(id=option["id"], title=title))
    return "\n".join(lines), buttons


def _links(text: str, country: str) -> dict[str, str]:
    """Each address or phone number as it is written, and where it leads."""
    links = {
        found: found if "://" in found[:8] else f"https://{found}" for found in _LINK.findall(text)
    }
    for phone in PhoneNumberMatcher(_LINK.sub(" ", text), country):
        links[phone.raw_string] = f"tel:{format_number(phone.number, PhoneNumberFormat.E164)}"
    return links
