"""What the bot understood of one file, and the role of each column, which the owner can change."""

from collections.abc import Callable
from typing import get_args
from urllib.parse import urlencode

from fastapi import APIRouter, Depends, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import RedirectResponse
from tomlkit.exceptions import ParseError

from teranga.care.uploads import Uploads
from teranga.console.pages import Pages
from teranga.domain.limits import BadInputError
from teranga.domain.profile import Role
from teranga.domain.quoting import Quoting
from teranga.knowledge.shop import Shop
from teranga.knowledge.vetting import UploadError
from teranga.review.refusals import NotFoundError

PATH = "/bot/files/understood"
SHOWN = 300


def understood_routes(pages: Pages, uploads: Uploads, read: Callable[[], Shop]) -> APIRouter:
    router = APIRouter(prefix=PATH, dependencies=[Depends(pages.owner)])

    def shop_with(name: str) -> Shop:
        if f"knowledge/{name}" not in uploads.files():
            raise NotFoundError("there is no such file")
        return read()

    @router.get("")
    def show(request: Request, name: str) -> Response:
        shop = shop_with(name)
        say, catalogue = Quoting(shop.profile), shop.catalogue
        lines = [
            *(say.offer(variant) for variant in catalogue.variants if variant.source == name),
            *(say.delivery(z, ", ".join(z.places)) for z in catalogue.zones if z.source == name),
            *(f"{p.question or ''} {p.text}".strip() for p in shop.passages if p.source == name),
        ]
        return pages.render(
            request,
            "bot/understood.html",
            name=name,
            problem=shop.problems.get(f"knowledge/{name}"),
            notices=[notice for notice in shop.notices if notice.source == name],
            columns=_columns(shop, name),
            roles=get_args(Role),
            lines=lines[:SHOWN],
            count=len(lines),
            is_own=uploads.is_own,
        )

    def change(name: str, typed: dict[str, str]) -> None:
        now = _columns(shop_with(name), name)
        # Against what her page showed, so that an old tab does not undo a colleague's choice.
        shown = {column: typed.get(f"was.{column}", role) for column, role in now.items()}
        chosen = {column: typed.get(f"role.{column}", role) for column, role in shown.items()}
        try:
            uploads.set_roles(name, {c: role for c, role in chosen.items() if role != shown[c]})
        except (UploadError, ParseError):
            raise BadInputError("this role cannot be saved") from None

    @router.post("", dependencies=[Depends(pages.acting_agent)])
    async def change_roles(request: Request, name: str) -> Response:
        typed = {field: str(value) for field, value in (await request.form()).items()}
        await run_in_threadpool(change, name, typed)
        await run_in_threadpool(pages.record, request, "columns", name)
        return RedirectResponse(f"{PATH}?{urlencode({'name': name})}", 303)

    return router


def _columns(shop: Shop, name: str) -> dict[str, str]:
    return dict(pair for table in shop.layouts if table.source == name for pair in table.columns)
