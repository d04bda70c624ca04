"""What a model may look up. No tool takes the customer's identity as an argument."""

import logging
from collections.abc import Callable, Sequence
from contextvars import copy_context
from datetime import datetime
from typing import Any, Literal

from langchain_core.messages import ToolMessage
from langchain_core.tools import BaseTool, StructuredTool
from langgraph.prebuilt import ToolNode, ToolRuntime
from langgraph.prebuilt.tool_node import ToolCallRequest

from graphs.context import Context
from teranga.domain.approvals import Action
from teranga.domain.quoting import Quoting
from teranga.domain.records import Record, own
from teranga.domain.time_limit import within
from teranga.knowledge.library import Library

TOOL_SECONDS = 8
MAX_RECORDS = 3
# The same whether the record is someone else's or does not exist.
NOTHING = "Nothing was found for this customer."

RecordKind = Literal["orders", "payments"]
# Asks the shop's endpoint: the kind, the URL, the phone, the shop's country.
LookUp = Callable[[RecordKind, str, str, str], list[Record]]

log = logging.getLogger(__name__)


class Toolbox:
    """The built-in lookups return sentences that are fit to send as they are."""

    def __init__(
        self, library: Library, look_up: LookUp | None = None, extra: Sequence[BaseTool] = ()
    ) -> None:
        self._library = library
        self._look_up = look_up
        built_in: tuple[Callable[..., str], ...] = (
            self.order_status,
            self.payment_status,
            self.earlier_tickets,
            self.request_refund,
            self.request_order_change,
        )
        self.tools = [*map(StructuredTool.from_function, built_in), *extra]
        self.node = ToolNode(self.tools, messages_key="work", wrap_tool_call=_always_a_result)

    def available(self, *, has_orders: bool = False) -> list[BaseTool]:
        """`has_orders` says that this customer has placed one in the conversation."""
        shop = self._library.current().shop
        endpoints = shop.profile.endpoints
        orders = has_orders or shop.orders is not None or bool(endpoints.orders and self._look_up)
        usable = dict.fromkeys(("order_status", "request_refund", "request_order_change"), orders)
        usable["payment_status"] = bool(endpoints.payments and self._look_up)
        return [tool for tool in self.tools if usable.get(tool.name, True)]

    def order_status(self, runtime: ToolRuntime[Any, Any], reference: str | None = None) -> str:
        """The status of this customer's latest orders, or of the one with this reference."""
        return self._described("orders", runtime, reference)

    def payment_status(self, runtime: ToolRuntime[Any, Any], reference: str | None = None) -> str:
        """Whether the shop received this customer's mobile-money payments, or the one named."""
        return self._described("payments", runtime, reference)

    def earlier_tickets(self, runtime: ToolRuntime[Any, Any]) -> str:
        """Where this customer's earlier requests to the staff stand."""
        profile = self._library.current().shop.profile
        lines = [
            profile.say(
                f"ticket_{ticket.status}",
                runtime.state.get("language"),
                number=ticket.id,
                date=f"{datetime.fromtimestamp(ticket.created_at, profile.timezone):%d/%m/%Y}",
            )
            for ticket in (runtime.context or Context()).tickets()[:MAX_RECORDS]
        ]
        return "\n".join(lines) or NOTHING

    def request_refund(
        self, runtime: ToolRuntime[Any, Any], reason: str, reference: str | None = None
    ) -> str:
        """Ask the staff to refund one of this customer's orders. They decide."""
        return self._proposed("refund", runtime, reference, reason=reason)

    def request_order_change(
        self, runtime: ToolRuntime[Any, Any], change: str, reference: str | None = None
    ) -> str:
        """Ask the staff to change or cancel one of this customer's orders. They decide."""
        return self._proposed("change_order", runtime, reference, change=change)

    def _proposed(
        self, action: Action, runtime: ToolRuntime[Any, Any], reference: str | None, **said: str
    ) -> str:
        orders = self._records("orders", runtime, reference)
        if len(orders) != 1:
            return "Ask the customer which order is meant." if orders else NOTHING
        # The amount is the order's own: a model does not get to choose one.
        amount = {"amount": orders[0].amount} if action == "refund" and orders[0].amount else {}
        args = {"order": orders[0].reference, **amount, **{k: v[:500] for k, v in said.items()}}
        runtime.context.proposals.append((action, args))
        return "Proposed."

    def _records(
        self, kind: RecordKind, runtime: ToolRuntime[Any, Any], reference: str | None
    ) -> list[Record]:
        shop, context = self._library.current().shop, runtime.context or Context()
        say = Quoting(shop.profile, runtime.state.get("language"))
        placed = [say.record(order) for order in context.orders()] if kind == "orders" else []
        placed = [record for record in placed if not reference or record.is_called(reference)]
        if placed or (phone := context.phone) is None:
            return placed[:MAX_RECORDS][::-1]
        records = (shop.orders or []) if kind == "orders" else []
        if (url := getattr(shop.profile.endpoints, kind)) and self._look_up:
            records = self._look_up(kind, url, phone, shop.profile.country)
        return own(records, phone, reference)[-MAX_RECORDS:]

    def _described(
        self, kind: RecordKind, runtime: ToolRuntime[Any, Any], reference: str | None
    ) -> str:
        profile, language = self._library.current().shop.profile, runtime.state.get("language")

        def described(record: Record) -> str:
            line = profile.say(
                kind[:-1], language, reference=record.reference, status=record.status
            )
            details = [
                profile.say(f"record_{name}", language, **{name: value})
                for name in ("amount", "date")
                if (value := getattr(record, name))
            ]
            return f"{line} ({', '.join(details)})." if details else f"{line}."

        return "\n".join(map(described, self._records(kind, runtime, reference))) or NOTHING


def _always_a_result(request: ToolCallRequest, execute: Callable[[ToolCallRequest], Any]) -> Any:
    """A tool that hangs or raises becomes an error result, which sends the turn to a person."""
    call, variables = request.tool_call, copy_context()
    try:
        return within(TOOL_SECONDS, lambda: variables.run(execute, request))
    except Exception:
        log.exception("a tool failed", extra={"tool": request.tool.name if request.tool else None})
        return ToolMessage(
            "The tool failed.", tool_call_id=call["id"], name=call["name"], status="error"
        )
