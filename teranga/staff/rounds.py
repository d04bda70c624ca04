"""Every 30 s: tidies what is kept for a time, gives out tickets, and queues the evening summary."""

from collections.abc import Callable
from dataclasses import dataclass

from teranga.domain.messages import CHORE_CHANNEL, Address
from teranga.domain.profile import Profile
from teranga.review.assignment import give_out
from teranga.sales.editing import Editor
from teranga.staff.summary import evening_begun, queue_summaries
from teranga.store import explanations, kept_files, staff_messages
from teranga.store.database import Database
from teranga.store.lease import Lease

ROUNDS = Address(CHORE_CHANNEL, "rounds")
EVERY_SECONDS = 30


@dataclass(frozen=True)
class Rounds:
    database: Database
    profile: Callable[[], Profile]
    editor: Editor

    def __call__(self, _lease: Lease) -> None:
        self.editor.end_outdated()
        with self.database.write() as connection:
            now = self.database.now()
            staff_messages.tidy(connection, now)
            kept_files.tidy(connection, now)
            explanations.tidy(connection, now)
            give_out(connection, self.profile(), now)  # to one who is back, or whose hours begin
            if evening := evening_begun(self.profile(), now):
                queue_summaries(connection, evening, now)
