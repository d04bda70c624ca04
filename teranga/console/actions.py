"""What an agent does from a conversation's page. The rules are in `teranga.review`."""

import hashlib
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Form, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import RedirectResponse
from pydantic import BaseModel, BeforeValidator, ValidationError
from starlette.datastructures import UploadFile

from teranga.console.conversation import ConversationPage
from teranga.console.inbox import RowId
from teranga.console.pages import Pages
from teranga.console.refusals import REFUSED, Refusal
from teranga.domain.limits import BadInputError, checked_id, checked_text
from teranga.domain.media import MAX_FILE_BYTES, File
from teranga.domain.profile import Triage
from teranga.domain.text import as_typed
from teranga.domain.tickets import Priority
from teranga.review.approvals import Approvals
from teranga.review.queue import ReviewQueue
from teranga.review.refusals import ConflictError, FileRefusedError
from teranga.store.accounts import Account

Act = Literal[
    "claim", "reply", "note", "resend", "hand", "take_over", "release", "close", "refund",
    "change_order", "canned", "rename", "retry", "sort",
]  # fmt: skip


class Posted(BaseModel):
    key: str = ""
    # The ticket that her page showed: a later one must not be closed in its place.
    ticket: Annotated[int | None, BeforeValidator(lambda typed: typed or None)] = None
    text: str = ""
    seen: str = ""
    message: str = ""
    colleague: str = ""
    team: str = ""
    priority: Priority = "normal"
    title: str = ""
    order: str = ""
    amount: str = ""
    # The name of a file that she chose, in a form that cannot carry it.
    file: str = ""

    @property
    def words(self) -> str:
        return checked_text(as_typed(self.text))

    @property
    def once(self) -> str:
        """The same form sent twice acts once. Changed after "back", it is a new one."""
        content = repr((checked_id(self.key, "key"), self.text, self.order, self.amount))
        return hashlib.sha256(content.encode()).hexdigest()[:32]


def action_routes(
    pages: Pages, page: ConversationPage, queue: ReviewQueue, approvals: Approvals
) -> APIRouter:
    router = APIRouter(prefix="/conversations/{conversation_id}")

    carry_out = Actions(pages, page, queue, approvals).carry_out

    @router.get("", dependencies=[Depends(pages.agent)])
    def show(request: Request, conversation_id: int, before: RowId = None) -> Response:
        return page.render(request, conversation_id, before)

    @router.post("/send")
    async def send(request: Request, conversation_id: int) -> Response:
        """A reply that may have a file."""
        async with pages.form_with_file(request, MAX_FILE_BYTES) as fields:
            file = None
            if isinstance(sent := fields.get("file"), UploadFile) and sent.filename:
                file = File(sent.content_type or "", await sent.read())
            form = _posted({name: value for name, value in fields.items() if name != "file"})
            return await run_in_threadpool(carry_out, request, conversation_id, "reply", form, file)

    @router.post("/{act}", dependencies=[Depends(pages.acting_agent)])
    def do(
        request: Request, conversation_id: int, act: Act, form: Annotated[Posted, Form()]
    ) -> Response:
        return carry_out(request, conversation_id, act, form)

    return router


@dataclass(frozen=True)
class Actions:
    pages: Pages
    page: ConversationPage
    queue: ReviewQueue
    approvals: Approvals

    def carry_out(
        self,
        request: Request,
        conversation_id: int,
        act: Act,
        form: Posted,
        file: File | None = None,
    ) -> Response:
        agent, pages, page, queue = request.state.agent, self.pages, self.page, self.queue
        conversation, history = page.find(conversation_id)
        if act == "canned":  # only with no script
            draft = f"{form.text}\n{pages.profile().canned.get(form.title, '')}".strip()
            return page.render(request, conversation_id, draft=draft)
        try:
            if form.ticket and queue.ticket(form.ticket).conversation_id != conversation_id:
                raise BadInputError("the ticket belongs to another conversation")
            if form.file:
                raise FileRefusedError
            if act == "reply" and not form.ticket:
                # Before stepping in, so that a reply that cannot leave does not silence the bot.
                page.check_reachable(conversation)
            if act == "refund" or act == "change_order":
                self.approvals.propose(
                    conversation.address, agent, act, _args(act, form), form.once
                )
            elif act == "rename":
                queue.rename(conversation_id, agent, form.text)
            elif act == "note":
                if not history:
                    raise ConflictError("a note needs a ticket")
                queue.note(history[0].id, agent, form.words, form.once)
            elif act in {"claim", "reply", "resend"}:
                _take(queue, conversation_id, agent, act, form, file)
            else:
                _pass_on(queue, pages, request.state.account, act, form)
        except REFUSED as error:
            draft = form.text if act in {"reply", "note", "hand"} else ""
            again = {"draft": draft, "typed": {"form": act, **vars(form)}}
            return page.render(request, conversation_id, None, Refusal.of(error), **again)
        is_left = act in {"close", "release", "hand"}
        return RedirectResponse("/" if is_left else f"/conversations/{conversation_id}", 303)


def _posted(fields: dict[str, Any]) -> Posted:
    try:
        return Posted.model_validate(fields)
    except ValidationError:
        raise BadInputError("a field is wrong") from None


def _take(
    queue: ReviewQueue, conversation_id: int, agent: str, act: Act, form: Posted, file: File | None
) -> None:
    """The actions that step in when there is no ticket."""
    # Checked first, so that an empty reply opens no ticket.
    reply = (as_typed(form.text) if file else form.words, form.once) if act == "reply" else None
    ticket = form.ticket or queue.step_in(conversation_id, agent).id
    if reply:
        queue.reply(ticket, agent, *reply, file)
    elif act == "resend":
        queue.resend(ticket, agent, form.message)
    else:
        queue.claim(ticket, agent)


def _pass_on(queue: ReviewQueue, pages: Pages, account: Account, act: Act, form: Posted) -> None:
    agent = account.name
    if form.ticket is None:
        raise BadInputError("ticket is needed")
    if act == "close":
        queue.close(form.ticket, agent, form.seen or None)
    elif act == "retry":
        queue.retry(form.ticket, agent)
    elif act == "release":
        queue.release(form.ticket, agent)
    elif act == "sort":
        queue.sort(form.ticket, Triage.typed(form.team, form.priority))
    elif act == "take_over":
        queue.take_over(form.ticket, agent, form.colleague)
    elif form.colleague in {one.name for one in pages.accounts.listed()}:
        note = as_typed(form.text)
        queue.hand_to(form.ticket, agent, form.colleague, note, anyones=account.is_owner)
    else:
        raise BadInputError("there is no such colleague")


def _args(act: Act, form: Posted) -> dict[str, str]:
    order = checked_id(form.order.strip(), "order")
    if act == "change_order":
        return {"order": order, "change": form.words}
    return {"order": order, "amount": form.amount, **({"reason": form.words} if form.text else {})}
