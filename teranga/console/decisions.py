"""The list of approvals, and deciding one."""

import json
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Form, Request, Response
from fastapi.responses import RedirectResponse

from teranga.console.conversation import ConversationPage
from teranga.console.pages import Pages
from teranga.console.refusals import REFUSED, Refusal
from teranga.domain.approvals import Approval, Verdict
from teranga.domain.limits import BadInputError
from teranga.domain.text import as_typed
from teranga.review.approvals import Approvals
from teranga.review.refusals import DecidedError, NotFoundError
from teranga.store import approvals as rows

PAGE = 30


def decision_routes(pages: Pages, page: ConversationPage, approvals: Approvals) -> APIRouter:
    router = APIRouter(prefix="/approvals")

    def listing(request: Request, refusal: Refusal | None = None) -> Response:
        decided = [one for one in approvals.listed(None, 100) if one.status != "pending"]
        return pages.render(
            request,
            "approvals.html",
            pending=approvals.listed("pending", PAGE),
            decided=decided[:10],
            refusal=refusal,
            here="/approvals",
        )

    def existing(approval_id: int) -> Approval:
        with pages.database.read() as connection:
            if approval := rows.get(connection, approval_id):
                return approval
        raise NotFoundError("there is no such approval")

    @router.get("", dependencies=[Depends(pages.agent)])
    def show(request: Request) -> Response:
        return listing(request)

    @router.post("/{approval_id}/{verdict}")
    def decide(
        request: Request,
        agent: Annotated[str, Depends(pages.acting_agent)],
        approval_id: int,
        verdict: Verdict,
        typed: Annotated[dict[str, str], Depends(_typed_args)],
        back: Annotated[str, Form()] = "",
    ) -> Response:
        approval, in_chat = existing(approval_id), back == "conversation"
        try:
            edits = _edits(approval.args, typed) if verdict == "edit" else None
            verdict = "accept" if verdict == "edit" and not edits else verdict
            approvals.decide(approval_id, agent, verdict, edits or None)
        except REFUSED as error:
            if not _repeats(error, agent, verdict):
                refusal = Refusal.of(error)
                if in_chat:
                    return page.render(request, approval.conversation_id, refusal=refusal)
                return listing(request, refusal)
        path = f"/conversations/{approval.conversation_id}" if in_chat else "/approvals"
        return RedirectResponse(path, 303)

    return router


async def _typed_args(request: Request) -> dict[str, str]:
    fields = (await request.form()).items()
    return {name[4:]: str(value) for name, value in fields if name.startswith("arg.")}


def _edits(args: dict[str, Any], typed: dict[str, str]) -> dict[str, Any]:
    """What she changed. A number stays a number, since the shop's endpoint expects one."""
    edits: dict[str, Any] = {}
    for name in args.keys() & typed.keys():
        old, text = args[name], as_typed(typed[name])
        if text == ("" if old is None else as_typed(str(old))):
            continue
        if not text:
            raise BadInputError("a value cannot be emptied")
        edits[name] = _like(old, text) if isinstance(old, int | float) else text
    return {name: value for name, value in edits.items() if value != args[name]}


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
    same = {"accept": {"accepted", "edited"}, "edit": {"edited"}, "reject": {"rejected"}}
    return (
        isinstance(error, DecidedError) and error.agent == agent and error.status in same[verdict]
    )
