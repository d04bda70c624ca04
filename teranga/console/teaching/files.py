"""The shop's files: listing, uploading, downloading, removing and putting them back."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Annotated, Any
from urllib.parse import urlencode

from fastapi import APIRouter, Depends, Form, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import FileResponse, RedirectResponse
from starlette.datastructures import FormData, UploadFile

from teranga.care.uploads import Upload, Uploads
from teranga.console.pages import Pages, TooLargeError, attachment
from teranga.domain.quoting import Quoting
from teranga.knowledge import photos
from teranga.knowledge.example import example_files
from teranga.knowledge.shop import Shop
from teranga.knowledge.versions import worded
from teranga.knowledge.vetting import UploadError
from teranga.knowledge.watched import MAX_FILE_BYTES
from teranga.review.refusals import NotFoundError

UPLOAD_PATH = "/bot/files"


def file_routes(pages: Pages, uploads: Uploads, read: Callable[[], Shop]) -> APIRouter:
    router = APIRouter(prefix=UPLOAD_PATH, dependencies=[Depends(pages.owner)])

    listing = partial(_listing, pages, uploads, read)

    def save(request: Request, form: FormData) -> Response:
        file, as_orders = form.get("file"), form.get("holds") == "orders"
        try:
            if not (isinstance(file, UploadFile) and file.filename):
                raise UploadError("no_file")
            upload = uploads.save(
                file.filename, file.file.read(), as_orders=as_orders, public_phones="phones" in form
            )
        except UploadError as error:
            return listing(request, error)
        return _after(pages, request, upload)

    @router.get("")
    def show(request: Request, saved: str = "", count: int = 0) -> Response:
        saved = saved if saved in uploads.files() else ""
        return listing(request, saved=saved, count=count)

    @router.post("")
    async def upload(request: Request) -> Response:
        try:
            async with pages.form_with_file(request, MAX_FILE_BYTES) as form:
                return await run_in_threadpool(save, request, form)
        except TooLargeError:
            return await run_in_threadpool(listing, request, UploadError("too_large"))

    @router.get("/download")
    def download(name: str) -> Response:
        if (path := uploads.files().get(name)) is None:
            raise NotFoundError("there is no such file")
        return FileResponse(path, 200, attachment(path.name), "application/octet-stream")

    @router.post("/remove", dependencies=[Depends(pages.acting_agent)])
    def remove(request: Request, name: Annotated[str, Form()]) -> Response:
        try:
            uploads.remove(name)
            pages.record(request, "file_removed", name)
        except UploadError as error:
            return listing(request, error)
        return RedirectResponse(UPLOAD_PATH, 303)

    @router.post("/kept", dependencies=[Depends(pages.acting_agent)])
    def decide(
        request: Request,
        use: Annotated[int, Form()] = 0,
        add: Annotated[int, Form()] = 0,
        discard: Annotated[int, Form()] = 0,
        replaces: Annotated[str | None, Form()] = None,
    ) -> Response:
        try:
            if use or add:
                return _after(
                    pages, request, uploads.put_back(use or add, replaces if use else None)
                )
        except UploadError as error:
            return listing(request, error)
        uploads.discard(discard)
        return RedirectResponse(UPLOAD_PATH, 303)

    return router


def _listing(
    pages: Pages,
    uploads: Uploads,
    read: Callable[[], Shop],
    request: Request,
    error: UploadError | None = None,
    **values: Any,
) -> Response:
    paths, kept, pending = uploads.files(), uploads.kept(), []
    for file in kept:
        with suppress(UploadError):
            pending += [uploads.replacement(file.id)] if file.state == "pending" else []
    say = Quoting(pages.profile(), pages.language(request))
    values |= {"pending": pending, "worded": partial(worded, say=say)}
    values |= {
        "files": {
            name: path.stat() for name, path in paths.items() if not name.startswith(photos.FOLDER)
        },
        "error": error,
    }
    values |= {"kept": kept, "examples": example_files(paths), "is_own": uploads.is_own}
    response = pages.render(
        request, "bot/files.html", here=UPLOAD_PATH, notices=read().notices, **values
    )
    if error:
        response.status_code = 413 if error.fault == "too_large" else 422
    return response


def _after(pages: Pages, request: Request, upload: Upload) -> Response:
    """A redirect, so that reloading the page sends nothing again."""
    if not upload.pending_id:
        pages.record(request, "file_saved", upload.name)
    query = "" if upload.pending_id else urlencode({"saved": upload.name, "count": upload.count})
    return RedirectResponse(f"{UPLOAD_PATH}?{query}", 303)
