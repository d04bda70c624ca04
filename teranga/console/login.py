"""Logging in and out, and choosing a language."""

import secrets
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Form, Query, Request, Response
from fastapi.responses import RedirectResponse

from teranga.console.guesses import DEVICE_SECONDS, Guesses
from teranga.console.pages import GUEST_COOKIE, LANGUAGE_COOKIE, LOGIN_COOKIE, Pages, local_path
from teranga.console.refusals import Refusal

Next = Annotated[str, Query(alias="next")]


def login_routes(pages: Pages, guesses: Guesses) -> APIRouter:
    router = APIRouter()

    def form(request: Request, wanted: str, refusal: Refusal | None, name: str = "") -> Response:
        guest = request.cookies.get(GUEST_COOKIE) or secrets.token_urlsafe(16)
        response = pages.render(
            request,
            "login.html",
            csrf=pages.csrf(guest),
            wanted=local_path(wanted),
            name=name,
            refusal=refusal,
            no_account=not pages.accounts.listed(),
            here="/login",
        )
        pages.set_cookie(request, response, GUEST_COOKIE, guest)
        return response

    async def own_form(request: Request) -> None:
        await pages.check_form(request, request.cookies.get(GUEST_COOKIE, ""))

    @router.get("/login")
    def login_page(request: Request, wanted: Next = "/") -> Response:
        return form(request, wanted, None)

    @router.post("/login", dependencies=[Depends(own_form)])
    def log_in(
        request: Request,
        name: Annotated[str, Form()] = "",
        password: Annotated[str, Form()] = "",
        wanted: Annotated[str, Form()] = "/",
    ) -> Response:
        guess = guesses.of(request, name)
        if not guess.allow():
            return form(request, wanted, Refusal(429, "too_many"), name)
        if (token := pages.accounts.log_in(name, password)) is None:
            return form(request, wanted, Refusal(401, "wrong_login"), name)
        guess.forgive()
        response = RedirectResponse(local_path(wanted), 303)
        pages.set_cookie(request, response, LOGIN_COOKIE, token)
        pages.set_cookie(request, response, *guess.cookie, DEVICE_SECONDS)
        return response

    @router.post("/logout", dependencies=[Depends(pages.acting_agent)])
    def log_out(request: Request) -> Response:
        pages.accounts.log_out(request.cookies[LOGIN_COOKIE])
        response = RedirectResponse("/login", 303)
        response.delete_cookie(LOGIN_COOKIE)
        return response

    @router.get("/language/{code}")
    def choose(request: Request, code: Literal["fr", "en"], wanted: Next = "/") -> Response:
        response = RedirectResponse(local_path(wanted), 303)
        pages.set_cookie(request, response, LANGUAGE_COOKIE, code)
        return response

    return router
