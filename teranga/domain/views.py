"""Tickets, orders and conversations as the API, the events and the command line show them."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, Literal, Self

from pydantic import BaseModel, FiniteFloat, ValidationError

from teranga.domain.approvals import Action, Approval, ApprovalStatus, Result
from teranga.domain.basket import Asks, Basket
from teranga.domain.catalogue import Line, Quantity
from teranga.domain.delivery import Status
from teranga.domain.messages import Address, Author, Kind, Message, Outcome, list_in, metadata_in
from teranga.domain.orders import Order, OrderStatus, Payment
from teranga.domain.tickets import Flag, Note, Priority, Reason, Ticket, TicketStatus


class TicketView(BaseModel):
    id: int
    channel: str
    customer: str
    name: str | None
    status: TicketStatus
    reason: Reason
    flag: Flag | None
    agent: str | None
    created_at: datetime
    deadline: datetime
    resolve_by: datetime | None
    team: str | None
    priority: Priority
    # What the customer thought, from 1 to 5.
    rating: int | None
    # What a program last sent with one of the customer's messages.
    metadata: dict[str, Any]

    @classmethod
    def of(cls, ticket: Ticket) -> Self:
        resolve_by = ticket.resolve_by and _moment(ticket.resolve_by)
        shown = {"metadata": ticket.metadata or {}, "resolve_by": resolve_by}
        return cls.model_validate(vars(ticket) | _times(ticket) | shown)


class NoteView(BaseModel):
    kind: str
    agent: str | None
    text: str
    created_at: datetime

    @classmethod
    def of(cls, note: Note) -> Self:
        return cls.model_validate(vars(note) | {"created_at": _moment(note.created_at)})


class FileView(BaseModel):
    id: int
    media_type: str
    name: str | None
    # A path of the API.
    url: str


class LocationView(BaseModel):
    latitude: FiniteFloat
    longitude: FiniteFloat
    name: str | None = None
    address: str | None = None


class ApprovalView(BaseModel):
    id: int
    channel: str
    customer: str
    action: Action
    args: dict[str, Any]
    status: ApprovalStatus
    proposed_by: str | None
    decided_by: str | None
    result: Result | None
    created_at: datetime
    deadline: datetime

    @classmethod
    def of(cls, approval: Approval) -> Self:
        return cls.model_validate(vars(approval) | _times(approval))


class LineView(BaseModel):
    name: str
    # In a basket, None for what is still to be asked.
    quantity: Quantity | None
    unit_price: int | None = None
    amount: int | None = None

    @classmethod
    def of(cls, line: Line) -> Self:
        return cls.model_validate(vars(line) | {"amount": line.amount})


class CartView(BaseModel):
    lines: list[LineView]
    # At the shop's prices. None if a line is not in its files.
    total: int | None


class SubjectView(BaseModel):
    quoted: str | None = None
    # A product's reference, and its name if the shop's files have it.
    product: str | None = None
    product_name: str | None = None
    advert: str | None = None
    link: str | None = None
    ref: str | None = None


class MessageView(BaseModel):
    id: str
    channel: str
    customer: str
    author: Author
    kind: Kind
    text: str | None
    created_at: datetime
    agent: str | None = None
    status: Status | None = None
    error: str | None = None
    # simple, dispute, human, off_topic, or a name that the shop's own graph gave.
    route: str | None = None
    outcome: Outcome | None = None
    sources: list[str] = []
    options: list[str] = []
    # What the bot waits for.
    asks: Asks | None = None
    # The text was heard in a voice note, and may be wrong.
    transcribed: bool = False
    files: list[FileView] = []
    location: LocationView | None = None
    cart: CartView | None = None
    # What it refers to.
    subject: SubjectView | None = None
    # The customer has changed its words, or withdrawn it.
    edited: bool = False
    unsent: bool = False
    metadata: dict[str, Any] = {}

    @classmethod
    def of(cls, message: Message, address: Address, files: Sequence[tuple[int, str]] = ()) -> Self:
        name = message.details.get("filename")
        shown = {
            **vars(address),
            "files": [
                FileView(id=id_, media_type=kind, name=name, url=f"/v1/files/{id_}")
                for id_, kind in files
            ],
            "location": _location(message.details),
            "cart": _cart(message.details),
            "subject": message.details
            if message.details.keys() & SubjectView.model_fields
            else None,
            "edited": "was" in message.details,
            "unsent": "unsent" in message.details,
            "metadata": metadata_in(message.details),
            "created_at": _moment(message.created_at),
            "sources": message.details.get("sources", []),
            "asks": message.details.get("talk", {}).get("asks"),
            "transcribed": "transcript" in message.details,
            "options": [option["title"] for option in message.details.get("options", [])],
        }
        return cls.model_validate(vars(message) | shown)


class BasketView(BaseModel):
    lines: list[LineView]
    place: str | None
    address: str | None
    note: str
    delivery_fee: int | None
    total: int

    @classmethod
    def of(cls, basket: Basket) -> Self:
        priced = {line.variant: LineView.of(line) for line in basket.lines}
        lines = [
            priced.get("+".join(wish.ids)) or LineView(name=wish.name, quantity=wish.quantity)
            for wish in basket.wishes
        ]
        return cls.model_validate(vars(basket) | {"lines": lines, "total": basket.total})


class OrderView(BaseModel):
    id: int
    reference: str
    channel: str
    customer: str
    name: str | None
    phone: str | None
    status: OrderStatus
    payment: Payment
    pay_url: str | None = None
    # Both None for a pick-up.
    place: str | None
    address: str | None
    note: str
    lines: list[LineView]
    delivery_fee: int
    total: int
    currency: str
    agent: str | None
    created_at: datetime

    @classmethod
    def of(cls, order: Order) -> Self:
        shown = {
            "reference": order.reference,
            "address": order.street,
            "lines": [*map(LineView.of, order.lines)],
            "created_at": _moment(order.created_at),
        }
        return cls.model_validate(vars(order) | shown)


class ConversationView(BaseModel):
    channel: str
    customer: str
    owner: Literal["bot", "human"]
    pending: int
    ticket: TicketView | None
    basket: BasketView | None
    messages: list[MessageView]


def _location(details: dict[str, Any]) -> LocationView | None:
    with suppress(ValidationError):
        return LocationView.model_validate(details) if "latitude" in details else None
    return None


def _cart(details: dict[str, Any]) -> CartView | None:
    with suppress(ValidationError):
        if lines := [*map(LineView.model_validate, list_in(details, "cart"))]:
            amounts = [line.amount for line in lines if line.amount is not None]
            return CartView(lines=lines, total=sum(amounts) if len(amounts) == len(lines) else None)
    return None


def _times(row: Ticket | Approval) -> dict[str, datetime]:
    return {"created_at": _moment(row.created_at), "deadline": _moment(row.deadline)}


def _moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(round(seconds, 3), UTC)
