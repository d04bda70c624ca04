"""A purchase in the making, and where the conversation about it stands."""

from typing import Literal, Self

from pydantic import BaseModel

from teranga.domain.catalogue import Line
from teranga.domain.orders import Order

MAX_QUANTITY = 2000
MAX_LINES = 30
MAX_NOTE_LENGTH = 300
# An older basket is left for staff to see, and the customer starts a new one.
BASKET_SECONDS = 7 * 24 * 3600
# After this, a yes no longer answers a summary, nor a number a question.
QUESTION_SECONDS = 2 * 3600

Asks = Literal["product", "variant", "quantity", "place", "address", "confirm"]


class Wish(BaseModel):
    """It becomes a line once one variant fits and the quantity is known."""

    ids: list[str]
    quantity: int | None = None
    # For staff, and for when the variant has left the files.
    name: str = ""


class Basket(BaseModel):
    wishes: list[Wish] = []
    place: str | None = None
    address: str | None = None
    picks_up: bool = False
    note: str = ""
    # The order that this basket changes.
    changes: int | None = None
    # As last priced.
    lines: list[Line] = []
    delivery_fee: int | None = None

    @classmethod
    def of(cls, order: Order) -> Self:
        """An order as a basket again, to be changed."""
        return cls(
            wishes=[Wish(ids=[x.variant], quantity=x.quantity, name=x.name) for x in order.lines],
            place=order.place,
            address=order.street,
            picks_up=order.place is None,
            note=order.note,
            changes=order.id,
        )

    @property
    def total(self) -> int:
        return sum(line.amount for line in self.lines) + (self.delivery_fee or 0)


class Talk(BaseModel):
    """Saved with a reply, so that a reply that never left has asked nothing."""

    asks: Asks | None = None
    # The variants, the quantity and the place being talked about, and what was asked of them.
    about: list[str] = []
    quantity: float | None = None
    place: str | None = None
    topic: str = ""
    # The lines of a total that she asked for, which "je prends" then orders.
    lines: list[tuple[str, float]] = []
    # The variants of a numbered list.
    offered: list[str] = []
    # How many messages in a row were not understood.
    failures: int = 0
    # A digest of the summary that was shown.
    shown: str = ""

    def closed(self) -> "Talk":
        """The same subject, with no question left open."""
        return Talk(about=self.about, place=self.place)
