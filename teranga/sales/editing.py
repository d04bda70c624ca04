"""What staff may change in the shop from a phone or the console, and undo. No file is rewritten."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from typing import Any

from redis import Redis

from teranga.domain.catalogue import Variant
from teranga.domain.days import days_in, last_day_in
from teranga.domain.edits import Edit, EditKind, day_named, filed_value
from teranga.domain.limits import BadInputError, checked_text
from teranga.domain.text import one_line
from teranga.knowledge.shop import Shop
from teranga.review.refusals import ConflictError, NotFoundError
from teranga.store import changes, edits
from teranga.store.database import Database
from teranga.store.schema import is_key

MAX_ANNOUNCEMENT_LENGTH = 300
MAX_VALUE = 10**12


@dataclass(frozen=True)
class Editor:
    """Each action has a `key`, and the same key again changes nothing more."""

    database: Database
    redis: Redis
    read: Callable[[], Shop]

    def shop(self) -> Shop:
        """With every edit so far, which a worker's own copy may not have yet."""
        with self.database.read() as connection:
            in_force = edits.in_force(connection)
        return self.read().with_edits(in_force)

    def history(self, limit: int, **equal: object) -> list[Edit]:
        with self.database.read() as connection:
            return edits.listed(connection, limit, **equal)

    def change(
        self, kind: EditKind, variant_id: str, value: int | None, agent: str, key: str
    ) -> Edit:
        """Set a product's price or its stock."""
        shop = self.shop()
        if (variant := shop.catalogue.by_id.get(variant_id)) is None:
            raise NotFoundError("there is no such product")
        filed = filed_value(kind, shop.filed.by_id.get(variant_id))
        return self._add(key, kind, agent, variant.name, value, variant=variant_id, filed=filed)

    def add_product(self, name: str, price: int, agent: str, key: str) -> Edit:
        new = Variant(one_line(checked_text(name, "name"), 120))
        if new.id in self.shop().catalogue.by_id and not self.history(1, key=key):
            raise ConflictError("the shop already has this product")
        return self._add(key, "product", agent, new.name, price, variant=new.id)

    def announce(self, text: str, agent: str, key: str) -> Edit:
        """It ends with the last day that it names, or else today."""
        profile, text = self.read().profile, " ".join(checked_text(text).split())
        if len(text) > MAX_ANNOUNCEMENT_LENGTH:
            raise BadInputError(f"text may hold at most {MAX_ANNOUNCEMENT_LENGTH} characters")
        today = profile.day_at(self.database.now())
        last = last_day_in(text, today)
        for place, day in reversed(days_in(text, today)):
            text = text[: place.start] + day_named(day, profile) + text[place.stop :]
        ends = datetime.combine(last + timedelta(1), time(), profile.timezone)
        return self._add(key, "announcement", agent, text, None, ends_at=ends.timestamp())

    def undo(self, edit_id: int) -> Edit:
        with self.database.write() as connection:
            if not (found := is_key(edit_id) and edits.listed(connection, id=edit_id)):
                raise NotFoundError("there is no such edit")
            edits.end(
                connection, [x.id for x in found if not x.ended], "undone", self.database.now()
            )
        changes.announce(self.redis, changes.EVERYONE, ticket=True)
        return found[0]

    def end_outdated(self) -> None:
        """So that an edit does not come back when its file returns to the old value."""
        shop, now, in_force = self.read(), self.database.now(), self.history(10_000, ended=None)

        def is_overruled(edit: Edit) -> bool:
            variant = shop.filed.by_id.get(edit.variant or "")
            # This host may not have the file that the edit was made over yet.
            is_newer = variant and shop.saved_at.get(variant.source, 0) > edit.created_at
            return bool(is_newer) and edit.filed != filed_value(edit.kind, variant)

        overruled = [edit.id for edit in in_force if is_overruled(edit)]
        expired = [edit.id for edit in in_force if edit.ends_at and edit.ends_at <= now]
        if overruled or expired:
            with self.database.write() as connection:
                edits.end(connection, overruled, "file", now)
                edits.end(connection, expired, "expired", now)

    def _add(
        self, key: str, kind: EditKind, agent: str, text: str, value: int | None, **more: Any
    ) -> Edit:
        least = 1 if kind in {"price", "product"} else 0
        if not least <= (value or 0) < MAX_VALUE:
            raise BadInputError("this price or count is out of range")
        row = {"key": key, "kind": kind, "agent": agent, "text": text, "value": value, **more}
        with self.database.write() as connection:
            [edit] = edits.listed(connection, key=key) or [
                edits.add(connection, self.database.now(), **row)
            ]
        changes.announce(self.redis, changes.EVERYONE, ticket=True)
        return edit
