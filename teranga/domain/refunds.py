"""A refund's amount, and what staff should know before they accept one."""

from collections.abc import Iterable
from typing import Any

from teranga.domain.approvals import Approval
from teranga.domain.limits import BadInputError
from teranga.domain.money import Currency
from teranga.domain.text import tokens


class AmountError(BadInputError):
    def __init__(self) -> None:
        super().__init__("amount must be one amount above zero, in the shop's currency")


def amount_of(args: dict[str, Any], currency: Currency) -> int | None:
    """In the currency's smallest unit. None if there is none, or it is no amount."""
    return currency.parse(str(args.get("amount"))) or None


def with_plain_amount(args: dict[str, Any], currency: Currency) -> dict[str, Any]:
    """Write a typed amount as the shop's endpoint can read it: "20 000 F" as "20000"."""
    if args.get("amount") is None:
        return args
    if (amount := amount_of(args, currency)) is None:
        raise AmountError
    is_typed = isinstance(args["amount"], str)
    return args | {"amount": currency.plain(amount)} if is_typed else args


def order_named(args: dict[str, Any]) -> str:
    return str(args.get("order") or args.get("reference") or "")


def is_same_order(one: str, other: str) -> bool:
    """However it was typed: "CA-07" is "ca 7"."""
    ours, theirs = ([token.lstrip("0") for token in tokens(text)] for text in (one, other))
    return bool(ours) and ours == theirs


def twins(refund: Approval, refunds: Iterable[Approval]) -> list[Approval]:
    """Find the other refunds of the same order."""
    order = order_named(refund.args)
    return [
        other
        for other in refunds
        if other.id != refund.id and is_same_order(order, order_named(other.args))
    ]


def shown_args(approval: Approval, currency: Currency, language: str) -> dict[str, str]:
    """Its values as a person reads them: a refund's amount has its currency."""
    shown = {name: str(value) for name, value in approval.args.items() if value not in {None, ""}}
    if approval.action == "refund" and (amount := amount_of(approval.args, currency)):
        shown["amount"] = currency.show(amount, language)
    return shown
