"""Takes the messages that agents send from their phones, in place of a customer's turn."""

import logging
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass

from teranga.adapters.base import Adapter
from teranga.care.uploads import Uploads
from teranga.domain.messages import Inbound, Option, log_name
from teranga.domain.profile import Profile
from teranga.review.approvals import Approvals
from teranga.review.learning import Learning
from teranga.review.queue import ReviewQueue
from teranga.sales.book import OrderBook
from teranga.sales.editing import Editor
from teranga.staff import phones
from teranga.staff.handlers import obey
from teranga.staff.outgoing import ALERTING
from teranga.staff.request import Request, key_of
from teranga.staff.wording import Card, Wording
from teranga.store import staff_messages
from teranga.store.accounts import Account
from teranga.store.database import Database
from teranga.store.lease import MAX_TRIES, Lease
from teranga.store.mailbox import Letter, Mailboxes

# She can quote a message before the worker that sent it has recorded its id.
_QUOTE_WAIT_SECONDS, _QUOTE_RETRY_SECONDS = 2, 0.2

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Desk:
    database: Database
    mailboxes: Mailboxes
    adapters: Mapping[str, Adapter]
    profile: Callable[[], Profile]
    editor: Editor
    uploads: Uploads

    def serve(self, lease: Lease) -> float | None:
        """None if no letter is an agent's; else how long to wait before the rest."""
        letters = [letter for letter in lease.letters if letter.body.get("signed")]
        if not letters or lease.address.channel not in phones.CHANNELS:
            return None
        for number, letter in enumerate(letters):
            with self.database.read() as connection:  # each time: she may have just been removed
                account = phones.owner_of(connection, lease.address)
            if account is None:
                return 0 if number else None
            lease.check()
            if not self._hear(lease, account, letter):
                return _QUOTE_RETRY_SECONDS
            self.mailboxes.remove(lease.address, [letter])
        return 0

    def _hear(self, lease: Lease, account: Account, letter: Letter) -> bool:
        """Return whether the letter is dealt with. Each action is safe to repeat after a crash."""
        message, age = Inbound(**letter.body), lease.taken_at - letter.arrived_at
        agent, quotes = account.name, message.details.get("quotes")
        with self.database.read() as connection:
            if message.notice or staff_messages.latest(connection, agent, key=key_of(message)):
                return True
            quoted = staff_messages.quoted(connection, agent, quotes) if quotes else []
        if quotes and not quoted and age < _QUOTE_WAIT_SECONDS:
            return False
        if "callback" in message.details:  # Telegram's button spins until then
            with suppress(Exception):
                self.adapters[message.channel].show_typing(message)
        request = Request(
            account,
            message,
            self.database.now() - age,
            quoted[0] if len(quoted) == 1 else None,
            self.database,
            ReviewQueue(self.database, self.mailboxes, self.profile, self.adapters),
            Approvals(self.database, self.mailboxes, self.profile),
            OrderBook(self.database, self.mailboxes, self.profile, self.adapters),
            Learning(self.database),
            self.adapters,
            Wording(self.profile()),
            self.editor,
            self.uploads,
        )
        crashes = lease.tries > MAX_TRIES
        self._record(request, [Card(request.say("crashed"))] if crashes else obey(request))
        log.info("staff", extra={"channel": message.channel, "trace": log_name(message.id)})
        self.mailboxes.wake(ALERTING)
        return True

    def _record(self, request: Request, answers: list[Card]) -> None:
        agent, message = request.agent, request.message
        heard: dict[str, object] = {
            "key": key_of(message),
            "channel": message.channel,
            "phone": message.customer,
            "text": next((card.holds for card in answers if card.holds is not None), None),
        }
        if heard["text"] is not None and "media" in message.details:
            heard["options"] = [Option(id=message.details["media"], title=message.kind)]
        with self.database.write() as connection:
            now = self.database.now()
            if phones.owner_of(connection, message.address):
                staff_messages.add(connection, agent, "heard", now, due_at=None, **heard)
                for card in answers:
                    staff_messages.add(connection, agent, "answer", now, **_columns(card))
                staff_messages.hasten(connection, agent, now)


def _columns(card: Card) -> dict[str, object]:
    about = card.ticket or card.approval or card.order
    return {
        "text": card.text,
        "options": list(card.buttons),
        "conversation_id": about and about.conversation_id,
        "ticket_id": card.ticket and card.ticket.id,
        "approval_id": card.approval and card.approval.id,
        "order_id": card.order and card.order.id,
        "lesson_id": card.lesson_id,
        "message_seq": card.shows,
    }
