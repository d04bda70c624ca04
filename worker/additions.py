"""What a turn adds to the graph's reply, or says in its place."""

from dataclasses import replace

from teranga.domain.edits import announced
from teranga.domain.quoting import Quoting
from teranga.knowledge.photos import asks_to_see, photo_of
from teranga.knowledge.shop import Shop
from worker.commit import Decision
from worker.intake import Situation

MAX_PHOTOS = 3
REASSURE_EVERY_SECONDS = 3600


def with_announcements(
    decision: Decision, text: str, situation: Situation, shop: Shop, now: float
) -> Decision:
    """Say each once in a conversation, and again to whoever asks about days or hours."""
    told = {id_ for past in situation.recent for id_ in past.details.get("announced", [])}
    due = [
        edit
        for edit in shop.announcements
        if (edit.ends_at or 0) > now and (edit.id not in told or edit.bears_on(text))
    ]
    if not (due and decision.reply):
        return decision
    say = Quoting(shop.profile, decision.language)
    lines = [say("announcement", text=announced(edit, shop.profile, now)) for edit in due]
    details = decision.details | {"announced": [edit.id for edit in due]}
    return replace(decision, reply="\n".join([*lines, decision.reply]), details=details)


def with_photos(decision: Decision, text: str, shop: Shop, *, can_send: bool) -> Decision:
    """Add the photos of what the reply is about, if she asked to see it."""
    variants = shop.catalogue.find(decision.details.get("talk", {}).get("about", []))
    if not (variants and decision.reply and decision.outcome == "answered" and asks_to_see(text)):
        return decision
    say = Quoting(shop.profile, decision.language)
    found = {photo_of(variant, shop.photos): variant for variant in reversed(variants)}
    photos = [(path, say.offer(variant, short=True)) for path, variant in found.items() if path]
    if photos and can_send:
        return replace(decision, photos=photos[::-1][:MAX_PHOTOS])
    links = dict.fromkeys(variant.photo for variant in variants if "://" in variant.photo)
    first = "\n".join([*links][:MAX_PHOTOS]) or say("no_photo")
    return replace(decision, reply=f"{first}\n{decision.reply}")


def while_she_waits(decision: Decision, situation: Situation, say: Quoting, now: float) -> Decision:
    """Once promised a person, a customer gets only sure answers, and now and then a word."""
    ticket = situation.ticket
    is_sure = decision.outcome == "answered" or decision.details.get("talk", {}).get("asks")
    if ticket is None or not ticket.announced or is_sure or decision.reason == "urgent":
        return decision
    if now - (ticket.reassured_at or 0) < REASSURE_EVERY_SECONDS:
        return replace(decision, reply=None)
    word = {"reply": say("still_waiting"), "outcome": "escalated", "reassures": True}
    return replace(decision, details={}, **word)  # type: ignore[arg-type]
