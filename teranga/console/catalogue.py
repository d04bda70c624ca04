"""The Catalogue page: prices, stock, new products, photos and announcements, and their undoing."""

import hashlib
from collections.abc import Callable
from functools import partial
from typing import Annotated, Any
from urllib.parse import urlencode

from fastapi import APIRouter, Depends, Form, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import FileResponse, RedirectResponse
from pydantic import BaseModel
from starlette.datastructures import UploadFile

from teranga.care.uploads import Uploads
from teranga.console.pages import Pages
from teranga.console.refusals import REFUSED, Refusal
from teranga.domain.catalogue import Variant
from teranga.domain.edits import announced
from teranga.domain.limits import FieldError
from teranga.domain.quoting import Quoting
from teranga.domain.refunds import AmountError
from teranga.knowledge.naming import variants_named
from teranga.knowledge.photos import MAX_PHOTO_BYTES, photo_of
from teranga.knowledge.vetting import UploadError
from teranga.review.refusals import NotFoundError
from teranga.sales.editing import Editor

PAGE = 40
EDITS_SHOWN = 15


class Typed(BaseModel):
    key: str = ""
    q: str = ""
    variant: str = ""
    text: str = ""
    price: str = ""
    # "in", "out" or "count".
    stock: str = ""
    count: str = ""
    # What her page showed, so that only what she changed is changed.
    was_price: str = ""
    was_stock: str = ""
    edit: int = 0

    def once(self, what: str) -> str:
        return hashlib.sha256(f"{what}{self!r}".encode(errors="replace")).hexdigest()[:32]


def catalogue_routes(pages: Pages, editor: Editor, uploads: Uploads) -> APIRouter:
    router = APIRouter(prefix="/catalogue", dependencies=[Depends(pages.agent)])
    changing = APIRouter(dependencies=[Depends(pages.owner)])
    Agent = Annotated[str, Depends(pages.acting_agent)]  # noqa: N806
    Posted = Annotated[Typed, Form()]  # noqa: N806
    attempt, price_in = partial(_attempt, pages, editor), partial(_price_in, pages)

    @router.get("")
    def show(request: Request, q: str = "") -> Response:
        return _listing(pages, editor, request, q)

    @changing.post("/change")
    def change(request: Request, agent: Agent, form: Posted) -> Response:
        def both() -> None:
            stock = _stock_in(form)
            if form.price.strip() != form.was_price:
                editor.change("price", form.variant, price_in(form), agent, form.once("price"))
            if f"{form.stock} {form.count}".strip() != form.was_stock:
                editor.change("stock", form.variant, stock, agent, form.once("stock"))

        return attempt(request, form, form.variant, both)

    @changing.post("/add")
    def add(request: Request, agent: Agent, form: Posted) -> Response:
        once = form.once("add")
        return attempt(
            request, form, "add", lambda: editor.add_product(form.text, price_in(form), agent, once)
        )

    @changing.post("/announce")
    def announce(request: Request, agent: Agent, form: Posted) -> Response:
        once = form.once("announce")
        return attempt(request, form, "announce", lambda: editor.announce(form.text, agent, once))

    @changing.post("/undo", dependencies=[Depends(pages.acting_agent)])
    def undo(request: Request, form: Posted) -> Response:
        return attempt(request, form, "undo", lambda: editor.undo(form.edit))

    @router.get("/photo")
    def photo(variant: str) -> Response:
        if path := photo_of(_variant(editor, variant), editor.read().photos):
            return FileResponse(path, headers={"Cache-Control": "private, no-cache"})
        raise NotFoundError("there is no such photo")

    @changing.post("/photo")
    async def set_photo(request: Request) -> Response:
        async with pages.form_with_file(request, MAX_PHOTO_BYTES) as fields:
            form, sent = (
                Typed(q=str(fields.get("q", "")), variant=str(fields.get("variant"))),
                fields.get("file"),
            )
            data = await sent.read() if isinstance(sent, UploadFile) else b""

        def save() -> None:
            uploads.save_photo(name := _variant(editor, form.variant).name, data)
            pages.record(request, "photo", name)

        return await run_in_threadpool(attempt, request, form, "photo", save)

    router.include_router(changing)
    return router


def _listing(pages: Pages, editor: Editor, request: Request, q: str, **values: Any) -> Response:
    shop, q, now = editor.shop(), q.strip()[:100], pages.database.now()
    found = variants_named(q, shop.catalogue, loosely=True) if q else shop.catalogue.variants
    return pages.render(
        request,
        "catalogue.html",
        here=f"/catalogue?{urlencode({'q': q})}",
        q=q,
        variants=found[:PAGE],
        left_out=len(found[PAGE:]),
        edits=editor.history(EDITS_SHOWN),
        say=Quoting(shop.profile, pages.language(request)),
        has_photo=lambda variant: photo_of(variant, shop.photos),
        announced=lambda edit: announced(edit, shop.profile, now),
        **values,
    )


def _attempt(
    pages: Pages,
    editor: Editor,
    request: Request,
    form: Typed,
    name: str,
    act: Callable[[], object],
) -> Response:
    """A refused form comes back with what she typed."""
    try:
        act()
    except UploadError as error:
        refusal = Refusal(422, "said", error.said(pages.language(request)))
    except REFUSED as error:
        refusal = Refusal.of(error)
    else:
        return RedirectResponse(f"/catalogue?{urlencode({'q': form.q})}", 303)
    return _listing(
        pages, editor, request, form.q, refusal=refusal, typed={"form": name, **vars(form)}
    )


def _price_in(pages: Pages, form: Typed) -> int:
    if price := pages.profile().currency.parse(form.price):
        return price
    raise AmountError


def _variant(editor: Editor, variant_id: str) -> Variant:
    if variant := editor.shop().catalogue.by_id.get(variant_id):
        return variant
    raise NotFoundError("there is no such product")


def _stock_in(form: Typed) -> int | None:
    count = "".join(form.count.split())[:12]
    if count and not count.isdecimal():
        raise FieldError("count", "a count is a whole number")
    return 0 if form.stock == "out" else int(count) if count else None
