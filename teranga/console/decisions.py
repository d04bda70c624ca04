"""The list of approvals, deciding one, and marking one as carried out."""

import json
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Form, Request, Response
from fastapi.responses import RedirectResponse

from teranga.console.conversation import ConversationPage
from teranga.console.pages import Pages
from teranga.console.refusals import REFUSED, Refusal
from teranga.domain.approvals import Approval, Verdict
from teranga.domain.limits import BadInputError
from teranga.domain.money import Currency
from teranga.domain.refunds import with_plain_amount
from teranga.domain.text import as_typed
from teranga.review.approvals import Approvals
from teranga.review.refusals import DecidedError
from teranga.store import approvals as rows

PAGE = 60
# A decided card keeps its place this long, so that no other slides under a finger.
KEPT_SECONDS = 120


def decision_routes(pages: Pages, page: ConversationPage, approvals: Approvals) -> APIRouter:
    router = APIRouter(prefix="/approvals")
    Agent = Annotated[str, Depends(pages.acting_agent)]  # noqa: N806

    def listing(request: Request, **values: Any) -> Response:
        with pages.database.read() as connection:
            waiting = rows.waiting(connection, pages.database.now() - KEPT_SECONDS, PAGE)
            latest, refunds = rows.listed(connection, None, 100), rows.refunds(connection)
        decided = [one for one in latest if one.status != "pending" and one not in waiting]
        values |= {"waiting": waiting, "decided": decided[:10], "refunds": refunds}
        return pages.render(request, "approvals.html", here="/approvals", **values)

    def answer(request: Request, approval: Approval, back: str, **refused: Any) -> Response:
        in_chat, chat = back == "conversation", approval.conversation_id
        if refused:
            return page.render(request, chat, **refused) if in_chat else listing(request, **refused)
        return RedirectResponse(f"/conversations/{chat}" if in_chat else "/approvals", 303)

    @router.get("", dependencies=[Depends(pages.agent)])
    def show(request: Request) -> Response:
        return listing(request)

    @router.post("/{approval_id}/done")
    def mark_done(
        request: Request, agent: Agent, approval_id: int, back: Annotated[str, Form()] = ""
    ) -> Response:
        return answer(request, approvals.mark_done(approval_id, agent), back)

    @router.post("/{approval_id}/{verdict}")
    def decide(
        request: Request,
        agent: Agent,
        approval_id: int,
        verdict: Verdict,
        typed: Annotated[dict[str, str], Depends(_typed_args)],
        back: Annotated[str, Form()] = "",
    ) -> Response:
        """What she has typed counts, whichever button accepts."""
        approval, edits = approvals.approval(approval_id), {}
        try:
            if verdict != "reject":
                edits = _edits(approval, typed, pages.profile().currency)
                verdict = "edit" if edits else "accept"
            approvals.decide(
                approval_id, agent, verdict, edits or None, is_owner=request.state.account.is_owner
            )
        except REFUSED as error:
            if edits or not _repeats(error, agent, verdict):
                again = {"form": approval.id, **typed}
                return answer(request, approval, back, refusal=Refusal.of(error), typed=again)
        return answer(request, approval, back)

    return router


async def _typed_args(request: Request) -> dict[str, str]:
    fields = (await request.form()).items()
    return {name: str(value) for name, value in fields if name.startswith("arg.")}


def _edits(approval: Approval, typed: dict[str, str], currency: Currency) -> dict[str, Any]:
    """What she changed. A number stays a number, since the shop's endpoint expects one."""
    edits: dict[str, Any] = {}
    for name, old in approval.args.items():
        shown = "" if old is None else as_typed(str(old))
        if (text := as_typed(typed.get(f"arg.{name}", shown))) == shown:
            continue
        if approval.action == "refund" and name == "amount":
            text = with_plain_amount({name: text}, currency)[name]
        if not text:
            raise BadInputError("a value cannot be emptied")
        edits[name] = _like(old, text) if isinstance(old, int | float) else text
    return {name: value for name, value in edits.items() if value != approval.args[name]}


def _like(old: float, text: str) -> object:
    # A comma is refused: "5,000" is five in French and five thousand in English.
    try:
        value = json.loads("".join(text.lower().split()))
    except (ValueError, RecursionError):
        value = None
    if not isinstance(value, int | float) or isinstance(value, bool) != isinstance(old, bool):
        raise BadInputError("a value must keep its type")
    return value


def _repeats(error: Exception, agent: str, verdict: Verdict) -> bool:
    """Whether this is her own decision again, from a double tap."""
    return (
        isinstance(error, DecidedError)
        and error.agent == agent
        and (error.status == "rejected") == (verdict == "reject")
    )
