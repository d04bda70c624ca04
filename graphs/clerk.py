"""Applies a customer's moves to her basket, and answers her questions on the way."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from graphs.answers import Answer, Answers, is_possible
from graphs.context import Context
from graphs.stock import Stock
from teranga.domain.basket import MAX_LINES, MAX_NOTE_LENGTH, MAX_QUANTITY, Basket, Talk, Wish
from teranga.domain.catalogue import Variant, as_quantity
from teranga.domain.moves import QUESTIONS, Move
from teranga.domain.orders import Order
from teranga.domain.phones import phone_in
from teranga.domain.quoting import Quoting
from teranga.domain.text import one_line
from teranga.knowledge.shop import Shop


@dataclass
class Clerk:
    """One turn's work. `basket` is changed in place, and `talk` is that of the coming reply."""

    shop: Shop
    say: Quoting
    context: Context
    basket: Basket
    before: Talk
    said: list[str] = field(default_factory=list)
    sources: list[str] = field(default_factory=list)
    # The variants that were put in the basket this turn.
    added: list[str] = field(default_factory=list)
    # The last answer to a question, which may invite her to buy.
    answer: Answer | None = None
    needs_a_person: bool = False

    def __post_init__(self) -> None:
        self.catalogue, before = self.shop.catalogue, self.before
        self.talk = Talk(about=before.about, place=before.place, quantity=before.quantity)
        changed = self.order(self.basket.changes) if self.basket.changes else None
        own = {line.variant: line.quantity for line in changed.lines} if changed else {}
        self.stock = Stock(self.shop, self.context.held, own)
        self.answers = Answers(self.catalogue, self.say, self.stock.current)

    def order(self, order_id: int | None) -> Order | None:
        return next((order for order in self.context.orders() if order.id == order_id), None)

    def apply(self, moves: Sequence[Move]) -> None:
        totals = [move for move in moves if move.kind == "total" and move.ids]
        for move in moves:
            if move.kind in {"add", "more", "set"} and move.ids:
                self._add(move, again=any(i in self.added for i in move.ids))
            elif move.kind == "remove":
                self._remove(move)
            elif move.kind in {"place", "address", "pick_up", "phone", "note"}:
                self._arrange(move)
            elif move.kind == "repeat":
                self._repeat()
            elif (
                move.kind in QUESTIONS
                and move.kind != "total"
                and not (totals and move.kind == "delivery")
            ):
                self._tell(self.answers.to(move), move)
        if totals:
            asked = next(
                (move.text for move in moves if move.kind == "delivery" and move.text), None
            )
            self._tell(self.answers.total(totals, asked), totals[-1])
            self.talk.place = asked or self.talk.place
            self.talk.lines = [(list(move.ids), move.quantity or 1) for move in totals]

    def _tell(self, answer: Answer, move: Move) -> None:
        is_withheld = any(map(self.shop.is_withheld, answer.sources))
        self.needs_a_person |= is_withheld or not answer.text
        if is_withheld or not answer.text or answer.text in self.said:
            return
        self.said.append(answer.text)
        self.sources += answer.sources
        self.talk.topic = move.kind
        if move.kind == "delivery":
            self.talk.place, self.talk.lines = move.text or None, self.before.lines
        else:
            earlier = self.talk.about if self.answer else []
            about = [variant.id for variant in answer.about] or move.ids
            # After two lists, a number would not say which.
            self.answer = (
                Answer(answer.text, asks=answer.asks and "variant") if self.answer else answer
            )
            self.talk.about, self.talk.lines = list(dict.fromkeys([*earlier, *about])), []
            self.talk.quantity = move.quantity if move.kind == "total" else None

    def _add(self, move: Move, *, again: bool) -> None:
        variants = [self.stock.current(variant) for variant in self.catalogue.find(move.ids)]
        wish, quantity = self._wish_meant(move, variants), move.quantity
        self.talk.about, self.talk.quantity = list(move.ids), None
        if quantity == 0 and wish:
            self._remove(move)
            return
        if quantity is not None and not is_possible(quantity, variants):
            self.said.append(self.say("bad_quantity", most=MAX_QUANTITY))
            quantity = None
        if wish and len(wish.ids) > 1:
            variants = [variant for variant in variants if variant.id in wish.ids] or variants
        if not any(variant.available for variant in variants):
            self._tell(self.answers.several(variants) if variants else Answer(), move)
            self.talk.quantity = quantity or (wish.quantity if wish else None)
            self.basket.wishes = [w for w in self.basket.wishes if w is not wish or len(w.ids) == 1]
            return
        if wish is None:
            self.needs_a_person |= len(self.basket.wishes) >= MAX_LINES
            wish = Wish(ids=[])
            self.basket.wishes += [wish] if len(self.basket.wishes) < MAX_LINES else []
        elif wish.quantity and wish.ids == list(move.ids) and (again or move.kind == "more"):
            quantity = min(wish.quantity + (quantity or (move.kind == "more")), MAX_QUANTITY)
        if not (len(wish.ids) == 1 and wish.ids[0] in move.ids):
            wish.ids = [variant.id for variant in variants]
            wish.name = (
                variants[0].name
                if len(variants) == 1
                else " / ".join(dict.fromkeys(v.product for v in variants[:6]))
            )
        wish.quantity = as_quantity(quantity) if quantity else wish.quantity
        self.added += wish.ids
        self._fold(wish)

    def _wish_meant(self, move: Move, variants: list[Variant]) -> Wish | None:
        """The line that the move completes, repeats or replaces, if any."""
        wishes, ids = self.basket.wishes, set(move.ids)
        products = {variant.product_id for variant in variants}
        older = [wish for wish in wishes if not set(wish.ids) & set(self.added)]
        waiting = [wish for wish in older if len(wish.ids) > 1 or not wish.quantity]
        kin = [w for w in older if products & {v.product_id for v in self.catalogue.find(w.ids)}]
        candidates = [
            *(wish for wish in waiting if ids & set(wish.ids)),
            *(wish for wish in wishes if wish.ids == list(move.ids) and len(ids) == 1),
            *(wish for wish in older if ids & set(wish.ids) and move.kind != "more"),
            *(
                wish
                for wish in kin
                if move.kind == "set" or (wish in waiting and move.kind == "add")
            ),
        ]
        is_a_swap = move.kind == "set" and move.text == "instead"
        return next(iter(candidates), older[-1] if older and is_a_swap else None)

    def _fold(self, wish: Wish) -> None:
        """Keep one line for a variant."""
        for other in [w for w in self.basket.wishes if w is not wish and w.ids == wish.ids]:
            if len(wish.ids) == 1:
                wish.quantity = (
                    min((wish.quantity or 0) + (other.quantity or 0), MAX_QUANTITY) or None
                )
                self.basket.wishes = [w for w in self.basket.wishes if w is not other]

    def _remove(self, move: Move) -> None:
        meant = [w for w in self.basket.wishes if set(w.ids) & set(move.ids)]
        older = [wish for wish in meant if not set(wish.ids) & set(self.added)]
        for wish in older if self.added else meant:
            if move.quantity and wish.quantity and move.quantity < wish.quantity:
                wish.quantity = as_quantity(wish.quantity - move.quantity)
                continue
            self.basket.wishes = [other for other in self.basket.wishes if other is not wish]
            self.said.append(self.say("removed", name=wish.name))
            for new in self.basket.wishes:  # "du fanta à la place du coca" keeps the quantity
                if set(new.ids) & set(self.added):
                    new.quantity = new.quantity or wish.quantity

    def _arrange(self, move: Move) -> None:
        basket = self.basket
        if move.kind == "note" and move.text not in basket.note:
            basket.note = one_line(f"{basket.note} ; {move.text}".strip(" ;"), MAX_NOTE_LENGTH)
        elif move.kind == "address":
            basket.address, basket.picks_up = one_line(move.text, MAX_NOTE_LENGTH), False
        elif move.kind == "phone":
            basket.phone = phone_in(move.text, self.shop.profile.country) or basket.phone
        elif move.kind == "pick_up":
            basket.picks_up, basket.place, basket.address = True, None, None
        elif move.kind == "place":
            self._set_place(move.text)

    def _set_place(self, place: str) -> None:
        basket, zone = self.basket, self.catalogue.by_place.get(place)
        if not self.catalogue.zones or (zone and zone.served and zone.fee is None):
            self.needs_a_person = True  # no fee is known
        elif zone is None:
            served = ", ".join(
                p for zone in self.catalogue.zones if zone.served for p in zone.places
            )
            self.said.append(self.say("unknown_place", places=one_line(served, 600)))
        elif not zone.served:
            self.said.append(self.say.delivery(zone, place))
            basket.place = self.talk.place = None
        elif place != basket.place:
            basket.address = basket.address if basket.place is None else None
            basket.place, basket.picks_up, self.talk.place = place, False, place

    def _repeat(self) -> None:
        last = next((order for order in self.context.orders() if order.status != "cancelled"), None)
        if last is None:
            self.said.append(self.say("no_last_order"))
        elif self.before.asks in {"place", "address"}:
            self.use_address_of(last)
        else:
            for line in last.lines:
                self.basket.wishes.append(
                    Wish(ids=[line.variant], quantity=line.quantity, name=line.name)
                )
                self._fold(self.basket.wishes[-1])
            self.use_address_of(last)

    def use_address_of(self, order: Order) -> None:
        is_served = order.place in self.catalogue.by_place
        self.basket.place, self.basket.address = (
            (order.place, order.street) if is_served else (None, None)
        )
        self.basket.picks_up = order.place is None
