"""Finds what is wrong with the whole shop, for the top of every page."""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass

from redis import Redis, RedisError

from teranga.console.wording import Wording
from teranga.domain.disk import LowDisk
from teranga.domain.limits import storable
from teranga.knowledge.causes import Cause
from teranga.store import staff_messages, switches, vitals
from teranga.store.database import Database

_TICKETS_NAMED = 10


@dataclass(frozen=True)
class Banners:
    database: Database
    redis: Redis
    quiet_seconds: float
    low_disk: Callable[[], LowDisk | None]

    def faults(self, wording: Wording) -> Iterator[str]:
        say = wording.say
        if low := self.low_disk():
            yield say("banner.disk", folder=low.folder, free=low.free_mb)
        with suppress(RedisError):
            queue = vitals.of_queue(self.redis)
            if stall := queue.stall(self.quiet_seconds):
                yield say(f"banner.{stall}", count=queue.backlog)
            if queue.model_fault:
                yield say("banner.model", cause=queue.model_fault)
        with self.database.read() as connection:
            refused = switches.faults(connection, switches.ACCOUNT_FAULT)
            unreadable = switches.faults(connection, switches.FILE_FAULT)
            missed = staff_messages.failures(connection, self.database.now())
        for name, cause in unreadable.items():
            said = Cause(**json.loads(cause)).said(wording.language)
            yield say("banner.file", name=name, cause=storable(said))
        for channel, code in refused.items():
            yield say("banner.account", channel=say(f"channel.{channel}"), code=code)
        for agent, cause in {agent: cause for agent, _, cause in missed}.items():
            tickets = sorted({ticket for who, ticket, _ in missed if who == agent and ticket})
            numbers = [f"#{ticket}" for ticket in tickets[:_TICKETS_NAMED]]
            more = ["…"] if tickets[_TICKETS_NAMED:] else []
            yield " ".join([say("banner.missed_alert", name=agent, cause=cause), *numbers, *more])
