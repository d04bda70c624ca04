"""Trying a question on the bot."""

from typing import Annotated

from fastapi import APIRouter, Depends, Form, Request, Response

from teranga.console.pages import Pages
from teranga.domain.lessons import MAX_QUESTION_LENGTH
from teranga.domain.limits import storable
from teranga.store import trials
from teranga.store.mailbox import Mailboxes


def trial_routes(pages: Pages, mailboxes: Mailboxes) -> APIRouter:
    router = APIRouter(prefix="/bot/try")

    @router.get("", dependencies=[Depends(pages.agent)])
    def show(request: Request) -> Response:
        return pages.render(request, "bot/try.html", question="")

    @router.post("", dependencies=[Depends(pages.acting_agent)])
    def ask(
        request: Request, question: Annotated[str, Form(max_length=MAX_QUESTION_LENGTH)] = ""
    ) -> Response:
        question = storable(question.strip())
        tried = trials.ask(mailboxes, question) if question else None
        return pages.render(
            request, "bot/try.html", question=question, tried=tried, here="/bot/try"
        )

    return router
