"""Tells staff of the shop's files that cannot be read, and keeps the console's banner true."""

from dataclasses import dataclass

from redis import Redis

from teranga.domain.limits import storable
from teranga.knowledge.library import Library
from teranga.staff.wording import Wording
from teranga.store import accounts, changes, staff_messages, switches
from teranga.store.database import Database


@dataclass
class FileFaults:
    database: Database
    redis: Redis
    library: Library
    _reported: dict[str, str] | None = None

    def __call__(self) -> None:
        # Asking is also what makes the library look for edits, and no customer may be asking.
        shop = self.library.current().shop
        if shop.problems == self._reported:
            return
        problems = {storable(name): storable(cause) for name, cause in shop.problems.items()}
        with self.database.write() as connection:
            now, known = self.database.now(), switches.faults(connection, switches.FILE_FAULT)
            for name, _ in known.items() - problems.items():
                switches.turn_off(connection, switches.FILE_FAULT + name)
            for name, cause in problems.items():
                switches.turn_on(connection, switches.FILE_FAULT + name, cause, now)
            for name in problems.keys() - known.keys():
                text = Wording(shop.profile)("file_unreadable", name=name, cause=problems[name])
                for agent in accounts.with_a_phone(connection):
                    staff_messages.add(connection, agent, "notice", now, text=text)
        self._reported = shop.problems
        changes.announce(self.redis, changes.EVERYONE, ticket=True)
