"""Packs what is owed to one agent into messages: one each, or a list in a rush."""

from datetime import date

from sqlalchemy import Connection

from teranga.domain.staff import ALERTS, StaffMessage
from teranga.staff.cards import Cards
from teranga.staff.pacing import Pace
from teranga.staff.summary import summary
from teranga.staff.wording import Card, Wording

MAX_LINES = 20

# The rows that one message settles, and that message.
Parcel = tuple[list[StaffMessage], Card]


def parcels_of(
    connection: Connection, say: Wording, ready: list[StaffMessage], pace: Pace
) -> tuple[list[Parcel], list[StaffMessage]]:
    """The messages to send, and the rows that time has made moot."""
    cards, parcels, moot = Cards(connection, say), [], []
    for row in ready:
        if row.kind == "summary":
            card = summary(connection, say, date.fromisoformat(row.key or ""))
        else:
            card = cards.of(row)
        if card:
            parcels.append(([row], card))
        else:
            moot.append(row)
    alerts = [rows[0] for rows, _ in parcels if rows[0].kind in ALERTS]
    if len(alerts) > pace.singles_left:
        lines = [card.text for row in alerts[:MAX_LINES] if (card := cards.of(row, short=True))]
        if rest := [_number(row) for row in alerts[MAX_LINES:]]:
            lines.append(say("digest_more", numbers=" ".join(rest)))
        digest = Card("\n".join([say("digest", count=len(alerts)), *lines, say("digest_help")]))
        parcels = [(alerts, digest), *(p for p in parcels if p[0][0].kind not in ALERTS)]
    return parcels, moot


def _number(alert: StaffMessage) -> str:
    if alert.order_id:
        return f"C-{alert.order_id}"
    return f"A{alert.approval_id}" if alert.approval_id else f"#{alert.ticket_id}"
