"""Tells staff of the shop's files that cannot be read, and keeps the console's banner true."""

import json
from dataclasses import dataclass

from redis import Redis

from teranga.domain.limits import storable
from teranga.knowledge.causes import Cause
from teranga.knowledge.library import Library
from teranga.staff.wording import Wording
from teranga.store import accounts, changes, staff_messages, switches
from teranga.store.database import Database


@dataclass
class FileFaults:
    database: Database
    redis: Redis
    library: Library
    _reported: dict[str, Cause] | None = None

    def __call__(self) -> None:
        # Asking is also what makes the library look for edits, and no customer may be asking.
        shop = self.library.current().shop
        if shop.problems == self._reported:
            return
        # As JSON, so that each agent's console words it in her language.
        problems = {
            storable(name): json.dumps(vars(cause)) for name, cause in shop.problems.items()
        }
        with self.database.write() as connection:
            now, known = self.database.now(), switches.faults(connection, switches.FILE_FAULT)
            for name, _ in known.items() - problems.items():
                switches.turn_off(connection, switches.FILE_FAULT + name)
            for name, cause in problems.items():
                switches.turn_on(connection, switches.FILE_FAULT + name, cause, now)
            for name, fault in shop.problems.items():
                said = fault.said(shop.profile.language)
                text = storable(Wording(shop.profile)("file_unreadable", name=name, cause=said))
                for agent in () if storable(name) in known else accounts.with_a_phone(connection):
                    staff_messages.add(connection, agent, "notice", now, text=text)
        self._reported = shop.problems
        changes.announce(self.redis, changes.EVERYONE, ticket=True)
