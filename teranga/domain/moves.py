"""What a customer does with a message. The local reader and a hosted model both yield these."""

from dataclasses import dataclass
from typing import Literal

MoveKind = Literal[
    # Questions. `total` with no variant is of the basket, and `list` with none of the whole shop.
    "price", "stock", "list", "cheapest", "total", "details", "delivery", "bargain",
    # A product that the shop does not have. `ids` are those that come nearest.
    "unlisted",
    # `add` with no variant is a wish to order. It sets a line's quantity, where `more` adds to it.
    "add", "more", "set", "remove", "repeat",
    "place", "address", "pick_up", "phone", "note",
    "confirm", "deny", "cancel", "later",
]  # fmt: skip
# Loud: a complaint's word, or many words left over. Faint: a few words left over.
Alarm = Literal["none", "faint", "loud"]
QUESTIONS = frozenset(
    {"price", "stock", "list", "cheapest", "total", "details", "delivery", "bargain", "unlisted"}
)


@dataclass(frozen=True)
class Move:
    kind: MoveKind
    # The variants that fit her words.
    ids: tuple[str, ...] = ()
    quantity: float | None = None
    # A place, an address, a note, or her words for a product.
    text: str = ""


@dataclass(frozen=True)
class Reading:
    moves: tuple[Move, ...] = ()
    # The sentences that the shop's other files must answer.
    rest: str = ""
    # The words that no move explains. A complaint would be among them.
    unexplained: str = ""
    alarm: Alarm = "none"

    @property
    def is_a_plain_step(self) -> bool:
        """Whether it only takes a purchase forward, with no word left over."""
        asks = any(move.kind in QUESTIONS for move in self.moves)
        return bool(self.moves) and not (asks or self.rest or self.unexplained)
