"""`/settings`: all that `shop.toml` holds. The file stays the truth, and keeps its comments."""

from functools import cache, partial
from typing import Annotated, Any

from babel import Locale
from fastapi import APIRouter, Depends, Request, Response
from fastapi.responses import RedirectResponse
from phonenumbers import SUPPORTED_REGIONS
from pydantic import ValidationError
from tomlkit import TOMLDocument
from tomlkit.exceptions import TOMLKitError

from teranga.care.uploads import Uploads
from teranga.console.pages import Pages
from teranga.console.refusals import Refusal
from teranga.console.settings import fields
from teranga.domain.limits import FieldError
from teranga.domain.profile import Profile
from teranga.domain.text import fold
from teranga.domain.wording import locale
from teranga.knowledge.reading import UnreadableError
from teranga.knowledge.vetting import UploadError
from teranga.review.refusals import ConflictError, NotFoundError


async def posted(request: Request) -> dict[str, str]:
    return {name: str(value) for name, value in (await request.form()).items()}


Posted = Annotated[dict[str, str], Depends(posted)]


def profile_routes(pages: Pages, uploads: Uploads) -> APIRouter:
    router = APIRouter(prefix="/settings", dependencies=[Depends(pages.owner)])

    def page(request: Request, **values: Any) -> Response:
        values |= form_values(uploads, pages.language(request))
        return pages.render(
            request, "settings/profile.html", here="/settings", sentences=locale("fr"), **values
        )

    @router.get("")
    def show(request: Request, saved: str = "") -> Response:
        return page(request, saved=saved)

    @router.post("/profile/{section}", dependencies=[Depends(pages.acting_agent)])
    def change(request: Request, section: str, typed: Posted) -> Response:
        if refused := save(pages, uploads, request, section, typed):
            return page(request, **refused)
        return RedirectResponse(f"/settings?saved={section}#{section}", 303)

    return router


def form_values(uploads: Uploads, language: str) -> dict[str, Any]:
    """From the file as it is now: a running process takes up an edit only once it has settled."""
    profile = _read(uploads)[1]
    return {
        "fields": fields,
        "shown": partial(fields.shown, profile),
        "countries": _countries(language),
        "endpoints": profile.endpoints.model_dump(exclude_none=True),
    }


def save(
    pages: Pages, uploads: Uploads, request: Request, section: str, typed: dict[str, str]
) -> dict[str, Any]:
    """Return what the page must show if the form is refused, and else nothing."""
    if section not in {*fields.SECTIONS, *fields.TABLES}:
        raise NotFoundError("there is no such form")
    document, again = _read(uploads)[0], {"typed": typed | {"form": section}}
    try:
        if changed := fields.apply(document, section, typed):
            uploads.save_settings(document)
            pages.record(request, "settings", " ; ".join(changed))
    except FieldError as error:
        return {"refusal": Refusal.of(error), **again}
    except UploadError as error:
        return {"refusal": Refusal(422, "said", error.said(pages.language(request))), **again}
    return {}


def _read(uploads: Uploads) -> tuple[TOMLDocument, Profile]:
    try:
        document = uploads.settings()
        return document, Profile.model_validate(document.unwrap())
    except (TOMLKitError, ValidationError, UnreadableError):
        raise ConflictError("shop.toml cannot be read") from None


@cache
def _countries(language: str) -> dict[str, str]:
    names = Locale(language).territories
    codes = sorted(SUPPORTED_REGIONS, key=lambda code: fold(names.get(code, code)))
    return {code: names.get(code, code) for code in codes}
