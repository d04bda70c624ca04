"""`/join/{token}`: a one-time link to a new account."""

import secrets
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Form, Request, Response
from fastapi.responses import RedirectResponse

from teranga.console.pages import GUEST_COOKIE, LOGIN_COOKIE, Pages
from teranga.console.refusals import Refusal
from teranga.domain.limits import FieldError


def join_routes(pages: Pages) -> APIRouter:
    router, accounts = APIRouter(prefix="/join"), pages.accounts

    def form(request: Request, token: str, **values: Any) -> Response:
        if not accounts.invited_as(token):
            return pages.render(request, "refusal.html", refusal=Refusal(404, "link_used"))
        guest = request.cookies.get(GUEST_COOKIE) or secrets.token_urlsafe(16)
        values |= {"csrf": pages.csrf(guest), "here": request.url.path}
        response = pages.render(request, "settings/join.html", **values)
        pages.set_cookie(request, response, GUEST_COOKIE, guest)
        return response

    async def own_form(request: Request) -> None:
        await pages.check_form(request, request.cookies.get(GUEST_COOKIE, ""))

    @router.get("/{token}")
    def show(request: Request, token: str) -> Response:
        return form(request, token)

    @router.post("/{token}", dependencies=[Depends(own_form)])
    def join(
        request: Request,
        token: str,
        name: Annotated[str, Form()] = "",
        password: Annotated[str, Form()] = "",
    ) -> Response:
        if not accounts.invited_as(token):
            return form(request, token)
        is_first, name = not accounts.listed(), name.strip()
        try:
            accounts.join(token, name, password)
        except FieldError as error:
            return form(
                request, token, refusal=Refusal.of(error), typed={"form": "join", "name": name}
            )
        request.state.agent = name
        pages.record(request, "joined")
        response = RedirectResponse("/start" if is_first else "/", 303)
        pages.set_cookie(request, response, LOGIN_COOKIE, accounts.log_in(name, password) or "")
        return response

    return router
