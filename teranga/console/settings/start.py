"""`/start`: the steps from a new account to a first order, as a checklist."""

import io
from typing import Any

import segno
from fastapi import APIRouter, Depends, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import RedirectResponse
from starlette.datastructures import FormData, UploadFile

from teranga.care.uploads import Uploads
from teranga.console.pages import Pages
from teranga.console.refusals import REFUSED, Refusal
from teranga.console.settings.profile import Posted, form_values, save
from teranga.console.settings.team import change_account
from teranga.console.teaching.files import UPLOAD_PATH
from teranga.domain.quoting import Quoting
from teranga.knowledge.example import example_files
from teranga.knowledge.vetting import UploadError
from teranga.knowledge.watched import MAX_FILE_BYTES
from teranga.sales.editing import Editor
from teranga.store import journal, orders

TYPED_LIST = "Liste de prix.txt"
PRODUCTS_SHOWN = 30


def start_routes(pages: Pages, uploads: Uploads, editor: Editor) -> APIRouter:
    router = APIRouter(prefix="/start", dependencies=[Depends(pages.owner)])
    acting = [Depends(pages.acting_agent)]

    def page(request: Request, **values: Any) -> Response:
        values |= form_values(uploads, pages.language(request)) | _progress(
            pages, uploads, editor, request
        )
        return pages.render(request, "settings/start.html", here="/start", **values)

    def save_prices(request: Request, form: FormData) -> Response:
        file, text = form.get("file"), str(form.get("list", ""))
        # A file that ends in mid-line is taken for one still being written, and read later.
        sent = {TYPED_LIST: f"{text.strip()}\n".encode()} if text.strip() else {}
        if isinstance(file, UploadFile) and file.filename:
            sent[file.filename] = file.file.read()
        for name, data in (sent or {TYPED_LIST: b""}).items():
            try:
                upload = uploads.save(name, data, as_orders=False)
            except UploadError as error:
                refusal = Refusal(422, "said", error.said(pages.language(request)), "list")
                return page(request, refusal=refusal, typed={"form": "prices", "list": text})
            if upload.pending_id:
                return RedirectResponse(UPLOAD_PATH, 303)
            pages.record(request, "file_saved", upload.name)
        return RedirectResponse("/start?step=prices", 303)

    @router.get("")
    def show(request: Request, step: str = "") -> Response:
        return page(request, step=step)

    @router.post("/shop", dependencies=acting)
    def name_the_shop(request: Request, typed: Posted) -> Response:
        if refused := save(pages, uploads, request, "shop", typed):
            return page(request, **refused)
        pages.record(request, "opened")
        return RedirectResponse("/start", 303)

    @router.post("/prices")
    async def give_prices(request: Request) -> Response:
        async with pages.form_with_file(request, MAX_FILE_BYTES) as form:
            return await run_in_threadpool(save_prices, request, form)

    @router.post("/alerts", dependencies=acting)
    def give_phone(request: Request, typed: Posted) -> Response:
        try:
            change_account(
                pages, request, request.state.agent, {"whatsapp": typed.get("whatsapp", "")}
            )
        except REFUSED as error:
            return page(request, refusal=Refusal.of(error), typed=typed | {"form": "alerts"})
        return RedirectResponse("/start", 303)

    @router.get("/qr.png")
    def qr_code(request: Request) -> Response:
        image = io.BytesIO()
        segno.make(f"{pages.origin(request)}/chat", error="m").save(image, kind="png", scale=16)
        return Response(image.getvalue(), media_type="image/png")

    return router


def _progress(pages: Pages, uploads: Uploads, editor: Editor, request: Request) -> dict[str, Any]:
    shop, examples = editor.shop(), example_files(uploads.files()).names
    own = [one for one in shop.catalogue.variants if f"knowledge/{one.source}" not in examples]
    hers = request.state.account
    with pages.database.read() as connection:
        placed = orders.listed(connection, 1)
    is_named = shop.profile.hours.root or journal.latest(pages.database, 1, action="opened")
    typed_list = uploads.files().get(f"knowledge/{TYPED_LIST}")
    return {
        "typed_list": typed_list.read_text("utf-8", "replace") if typed_list else "",
        "done": {
            "shop": is_named,
            "prices": own,
            "trial": placed,
            "alerts": hers.whatsapp,
            "share": False,
        },
        "products": own[:PRODUCTS_SHOWN],
        "count": len(own),
        "held_back": [one for one in shop.notices if one.cause.key != "example"][:PRODUCTS_SHOWN],
        "say": Quoting(shop.profile, pages.language(request)),
        "account": hers,
        "has_whatsapp": bool({"whatsapp", "twilio"} & pages.adapters.keys()),
        "chat_url": f"{pages.origin(request)}/chat",
    }
