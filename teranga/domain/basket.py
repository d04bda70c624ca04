"""A purchase in the making, and where the conversation about it stands."""

from collections.abc import Mapping
from typing import Literal, Self

from pydantic import BaseModel

from teranga.domain.catalogue import Line, Quantity
from teranga.domain.orders import Order

MAX_QUANTITY = 2000
MAX_LINES = 30
MAX_NOTE_LENGTH = 300
# An older basket is left for staff to see, and the customer starts a new one.
BASKET_SECONDS = 7 * 24 * 3600
# After this, a yes no longer answers a summary, nor a number a question.
QUESTION_SECONDS = 2 * 3600

Asks = Literal["product", "variant", "quantity", "place", "address", "phone", "confirm"]


class Wish(BaseModel):
    """It becomes a line once one variant fits and the quantity is known."""

    ids: list[str]
    quantity: Quantity | None = None
    # For staff, and for when the variant has left the files.
    name: str = ""


class Basket(BaseModel):
    wishes: list[Wish] = []
    place: str | None = None
    address: str | None = None
    picks_up: bool = False
    phone: str | None = None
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
            phone=order.phone,
            note=order.note,
            changes=order.id,
        )

    @property
    def total(self) -> int:
        return sum(line.amount for line in self.lines) + (self.delivery_fee or 0)


class Limit(BaseModel):
    """A stock count, and the variants that draw on it."""

    stock: int
    # Orders delivered before this moment are already out of the count.
    since: float
    # How much of the stock one of each variant takes.
    shares: dict[str, float]

    def allows(self, counts: Mapping[str, float]) -> bool:
        taken = sum(share * counts.get(id_, 0) for id_, share in self.shares.items())
        return round(taken, 6) <= self.stock


class Sale(BaseModel):
    """What a turn's commit must do to an order."""

    # The basket that she has confirmed. With none, she cancels `order`.
    basket: Basket | None = None
    order: int | None = None
    # The commit checks these again, as another customer may have been quicker.
    limits: list[Limit] = []
    # Set when staff must approve it: the change, in words.
    proposal: str = ""


class Talk(BaseModel):
    """Saved with a reply, so that a reply that never left has asked nothing."""

    asks: Asks | None = None
    # The variants, the quantity and the place being talked about, and what was asked of them.
    about: list[str] = []
    quantity: float | None = None
    place: str | None = None
    topic: str = ""
    # The lines of a total that she asked for, which "je prends" then orders.
    lines: list[tuple[list[str], float]] = []
    # The variants of a numbered list.
    offered: list[str] = []
    # How many messages in a row were not understood.
    failures: int = 0
    # A digest of the summary that was shown.
    shown: str = ""

    def closed(self) -> "Talk":
        """The same subject, with no question left open."""
        return Talk(about=self.about, place=self.place)
