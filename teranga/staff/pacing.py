"""When a message may leave for an agent's phone: her hours, a rush, and WhatsApp's window."""

from dataclasses import dataclass
from typing import Self

from sqlalchemy import Connection

from teranga.domain.delivery import WINDOW_SECONDS
from teranga.domain.hours import OpeningHours
from teranga.domain.messages import Address
from teranga.domain.profile import Profile
from teranga.domain.staff import ALERTS, StaffKind
from teranga.store import staff_messages
from teranga.store.accounts import Account

# She is at work this long after writing, whatever her hours.
AT_WORK_SECONDS = 30 * 60
# After this many messages of alerts in `RUSH_SECONDS`, each pause is twice the last.
SINGLE_ALERTS = 3
RUSH_SECONDS = 600
FIRST_PAUSE_SECONDS, LONGEST_PAUSE_SECONDS = 15, 300
# A template is billed, so one that she has not answered is repeated no more often than this.
TEMPLATE_EVERY_SECONDS = 3 * 3600


@dataclass(frozen=True)
class Pace:
    now: float
    available_at: float
    alerted_at: list[float]
    window_is_open: bool
    next_template_at: float

    @classmethod
    def read(
        cls, connection: Connection, account: Account, phone: Address, profile: Profile, now: float
    ) -> Self:
        heard, template = (
            staff_messages.latest(connection, account.name, kind=kind, channel=phone.channel)
            for kind in ("heard", "template")
        )
        heard_at = heard.created_at if heard and heard.phone == phone.customer else 0
        available_at = now
        if account.hours and now - heard_at > AT_WORK_SECONDS:
            available_at = OpeningHours.typed(account.hours).next_open(now, profile.timezone)
        return cls(
            now,
            available_at,
            staff_messages.alerted_at(connection, account.name, now - RUSH_SECONDS),
            now - heard_at < WINDOW_SECONDS,
            template.created_at + TEMPLATE_EVERY_SECONDS if template else now,
        )

    @property
    def singles_left(self) -> int:
        return max(SINGLE_ALERTS - len(self.alerted_at), 1)

    def leaves_at(self, kind: StaffKind) -> float:
        if kind in {"answer", "summary", "urgent"}:
            return self.now
        beyond = len(self.alerted_at) - SINGLE_ALERTS
        if kind in ALERTS and beyond >= 0:
            pause = min(FIRST_PAUSE_SECONDS << beyond, LONGEST_PAUSE_SECONDS)
            return max(self.available_at, self.alerted_at[-1] + pause)
        return self.available_at
