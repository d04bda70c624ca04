"""A file that an agent sends for the shop itself: a new price list, or a product's photo."""

import re
from pathlib import PurePosixPath

from teranga.domain.media import MediaError
from teranga.domain.quoting import Quoting
from teranga.domain.text import one_line
from teranga.knowledge.versions import worded
from teranga.knowledge.vetting import UploadError
from teranga.staff import on_catalogue
from teranga.staff.request import Request
from teranga.staff.wording import Card
from teranga.store import journal

_READ = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods", ".docx", ".pdf", ".txt", ".md")
_DECISION = re.compile(r"(?i)(appliquer|apply|abandonner|drop)(?: ?l ?([0-9]{1,15}))?\W*")
_PHOTO = re.compile(r"(?is)\s*photo[\s:]+(.+)")
_CHANGES_SHOWN = 8


def receive(request: Request) -> list[Card] | None:
    """None if the file is not for the shop."""
    message, say = request.message, request.say
    name = message.details.get("filename", "")
    product = _PHOTO.fullmatch(message.text or "") if message.kind == "image" else None
    try:
        if product:
            request.require_owner()
            return [_keep_photo(request, product[1])]
        if message.kind == "document" and name.lower().endswith(_READ):
            request.require_owner()
            data = request.fetch(message).data
            upload = request.uploads.save(name, data, as_orders=False, ask=True)
            return [_what_changes(request, upload.pending_id or 0)]
    except MediaError:
        return [Card(say("file_not_fetched"))]
    except UploadError as error:
        return [Card(error.said(say.profile.language))]
    return None


def decide(request: Request, typed: str) -> list[Card] | None:
    """None unless the text applies or drops a list that waits."""
    if not (found := _DECISION.fullmatch(typed.strip())):
        return None
    request.require_owner()
    say, uploads = request.say, request.uploads
    waiting = [kept.id for kept in uploads.kept() if kept.state == "pending"]
    meant = [id_ for id_ in waiting if not found[2] or id_ == int(found[2])]
    try:
        if len(meant) != 1:
            return [_what_changes(request, id_) for id_ in meant[:3]] or [Card(say("no_list"))]
        if found[1].lower() in {"abandonner", "drop"}:
            uploads.discard(meant[0])
            return [Card(say("list_dropped"))]
        upload = uploads.put_back(meant[0], uploads.replacement(meant[0]).replaces)
    except UploadError as error:
        return [Card(error.said(say.profile.language))]
    journal.record(request.database, request.agent, "file_saved", upload.name)
    return [Card(say("list_applied", name=PurePosixPath(upload.name).name, count=upload.count))]


def _keep_photo(request: Request, words: str) -> Card:
    if isinstance(variant := on_catalogue.meant(request, words, "{}"), Card):
        return Card(f"{variant.text}\n{request.say('photo_again')}")
    request.uploads.save_photo(variant.name, request.fetch(request.message).data)
    journal.record(request.database, request.agent, "photo", variant.name)
    return Card(request.say("photo_kept", name=variant.name))


def _what_changes(request: Request, kept_id: int) -> Card:
    say, new, name = request.say, request.uploads.replacement(kept_id), f"L{kept_id}"
    files = {"new": PurePosixPath(new.name).name, "old": PurePosixPath(new.replaces or "").name}
    changes = [one_line(worded(one, Quoting(say.profile)), 70) for one in new.differences]
    changed = {one.name for one in new.differences}
    edits = request.editor.history(_CHANGES_SHOWN, kind="price", ended=None)
    kept = ", ".join(f"M{edit.id} {edit.text}" for edit in edits if edit.text not in changed)
    lines = [
        say("list_replaces" if new.replaces else "list_is_new", count=len(changes), **files),
        *([say("list_loses", count=new.count, before=new.count_before)] if new.loses_most else []),
        *changes[:_CHANGES_SHOWN],
        *["…"] * (len(changes) > _CHANGES_SHOWN),
        *([say("edits_stay", edits=one_line(kept, 150))] if kept else []),
        say("how_to_apply", name=name),
    ]
    return Card("\n".join(lines), say.buttons(name, "apply", "drop"))
