"""Sends what is owed to staff's phones, at least once: a double alert is better than none."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from teranga.adapters.base import Adapter, Outgoing
from teranga.domain.delivery import AccountError, InDoubtError, RetryLaterError, SendError
from teranga.domain.messages import CHORE_CHANNEL, Address
from teranga.domain.profile import Profile
from teranga.domain.staff import KEPT_SECONDS, StaffMessage
from teranga.staff.pacing import Pace
from teranga.staff.parcels import parcels_of
from teranga.staff.phones import address_of
from teranga.staff.wording import Card, Wording
from teranga.store import accounts, changes, media, staff_messages, switches
from teranga.store.accounts import Account
from teranga.store.database import Database
from teranga.store.lease import Lease
from teranga.store.mailbox import Mailboxes

ALERTING = Address(CHORE_CHANNEL, "alerts")
# With waits that double from a second, about half an hour.
MAX_ATTEMPTS = 12
_ATTEMPTS_IN_DOUBT = 2
_LONGEST_WAIT_SECONDS = 900

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Dispatch:
    database: Database
    mailboxes: Mailboxes
    adapters: Mapping[str, Adapter]
    profile: Callable[[], Profile]

    def __call__(self, lease: Lease) -> None:
        with self.database.read() as connection:
            called = staff_messages.agents_with_work(connection, self.database.now())
            staff = [account for account in accounts.listed(connection) if account.name in called]
        for account in staff:
            self._serve(lease, account)

    def _serve(self, lease: Lease, account: Account) -> None:
        with self.database.read() as connection:
            now = self.database.now()
            owed = staff_messages.owed(connection, account.name, now)
            phone = address_of(connection, account, self.adapters)
            pace = phone and Pace.read(connection, account, phone, self.profile(), now)
        if not (phone and pace):
            self._fail(owed, SendError("channel not set up"))
            return
        ready = self._hold_back(owed, pace)
        with self.database.read() as connection:
            parcels, moot = parcels_of(connection, Wording(self.profile()), ready, pace)
        self._change(moot, due_at=None)
        adapter = self.adapters[phone.channel]
        # With no template, free text is tried all the same: the provider is the judge.
        if adapter.has_window(phone.customer) and adapter.has_template and not pace.window_is_open:
            self._invite(account, phone, [row for rows, _ in parcels for row in rows], pace)
            return
        for number, (rows, card) in enumerate(parcels):
            lease.check()
            if wait := self._send(phone, rows, card):  # what follows keeps its place in line
                later = [row for rows, _ in parcels[number + 1 :] for row in rows]
                self._change(later, due_at=self.database.now() + wait)
                return

    def _hold_back(self, owed: list[StaffMessage], pace: Pace) -> list[StaffMessage]:
        """Return what may leave now."""
        ready = []
        waiting: dict[float, list[StaffMessage]] = {}
        for row in owed:
            if (leaves_at := pace.leaves_at(row.kind)) > pace.now:
                waiting.setdefault(leaves_at, []).append(row)
            else:
                ready.append(row)
        for leaves_at, rows in waiting.items():
            self._change(rows, due_at=leaves_at)
        return ready

    def _invite(
        self, account: Account, phone: Address, rows: list[StaffMessage], pace: Pace
    ) -> None:
        """The rows wait for her to write. A suggestion alone is not worth a template."""
        urgent = [row for row in rows if row.kind != "suggestion"]
        self._change([row for row in rows if row not in urgent], due_at=None)
        if urgent and pace.next_template_at <= pace.now:
            try:
                provider_id = self.adapters[phone.channel].send_template(phone.customer)
            except SendError as error:
                self._fail(urgent, error)
                return
            sent = {"channel": phone.channel, "provider_id": provider_id, "due_at": None}
            with self.database.write() as connection:
                staff_messages.add(connection, account.name, "template", pace.now, **sent)
        self._postpone_until_agent_writes(account, urgent, pace)

    def _postpone_until_agent_writes(
        self, account: Account, rows: list[StaffMessage], pace: Pace
    ) -> None:
        with self.database.write() as connection:
            heard = staff_messages.latest(connection, account.name, kind="heard")
            if not heard or heard.created_at < pace.now - 60:  # else she wrote meanwhile
                ids = [row.id for row in rows]
                staff_messages.change(connection, ids, due_at=pace.now + KEPT_SECONDS, error=None)

    def _send(self, phone: Address, rows: list[StaffMessage], card: Card) -> float:
        """Return how long to wait before the next try, or 0 if there will be none."""
        began = self.database.now()
        try:
            first, *more = self._parts_sent(phone, rows[0], card)
        except SendError as error:
            return self._fail(rows, error)
        except Exception:
            log.exception("the adapter crashed", extra={"channel": phone.channel})
            return self._fail(rows, InDoubtError("adapter crashed"))
        sent = {"channel": phone.channel, "sent_at": began, "due_at": None, "error": None}
        shown = {"message_seq": card.shows} if card.shows else {}
        with self.database.write() as connection:
            ids = [row.id for row in rows]
            staff_messages.change(connection, ids, provider_id=first, text=None, **sent, **shown)
            for provider_id in more if len(rows) == 1 else ():  # she may quote any part
                staff_messages.copy(connection, ids[0], provider_id)
            mended = switches.turn_off(connection, switches.ACCOUNT_FAULT + phone.channel)
        if mended or any(row.error for row in rows):
            changes.announce(self.mailboxes.redis, changes.EVERYONE, ticket=True)
        return 0

    def _parts_sent(self, phone: Address, row: StaffMessage, card: Card) -> Iterator[str]:
        adapter, label = self.adapters[phone.channel], self.profile().say("choose")
        *parts, last = adapter.parts(phone.customer, card.text, from_bot=False)
        for text in parts:
            yield adapter.send(Outgoing(phone.customer, text))
        yield adapter.send(Outgoing(phone.customer, last, None, card.buttons, label))
        if row.kind in {"relay", "order_claimed"} and row.message_seq:
            caption = f"C-{row.order_id}" if row.order_id else f"#{row.ticket_id}"
            yield from self._files_sent(phone, row.message_seq, caption)

    def _files_sent(self, phone: Address, seq: int, caption: str) -> Iterator[str]:
        adapter = self.adapters[phone.channel]
        with self.database.read() as connection:
            found = media.of(connection, [seq]).get(seq, [])
        for media_id, _ in found:
            with self.database.read() as connection:
                file = media.get(connection, media_id)
            with suppress(SendError):
                if file:
                    yield adapter.send_file(phone.customer, file, caption)
                    continue
            text = Wording(self.profile())("file_in_console", ticket=caption)
            yield adapter.send(Outgoing(phone.customer, text))

    def _fail(self, rows: Sequence[StaffMessage], error: SendError) -> float:
        """The console shows it. No ticket opens, since that would only call the same phone."""
        attempts = 1 + max((row.attempts for row in rows), default=0)
        allowed = MAX_ATTEMPTS if isinstance(error, RetryLaterError | AccountError) else 0
        if isinstance(error, InDoubtError) and any(row.kind != "summary" for row in rows):
            allowed = _ATTEMPTS_IN_DOUBT
        asked = error.after if isinstance(error, RetryLaterError) else 0
        wait = min(max(2 ** (attempts - 1), asked), _LONGEST_WAIT_SECONDS) * (attempts < allowed)
        given_up = {"due_at": None, "text": None}
        outcome = {"due_at": self.database.now() + wait} if wait else given_up
        self._change(rows, attempts=attempts, error=str(error), **outcome)
        log.warning("an alert did not leave", extra={"error": str(error), "attempts": attempts})
        changes.announce(self.mailboxes.redis, changes.EVERYONE, ticket=True)
        return float(wait)

    def _change(self, rows: Sequence[StaffMessage], **values: object) -> None:
        if rows:
            with self.database.write() as connection:
                staff_messages.change(connection, [row.id for row in rows], **values)
