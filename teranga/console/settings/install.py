"""The pages on the install itself: its channels and providers, its backup, and its journal."""

import tempfile
from pathlib import Path
from typing import Annotated, Any, Protocol

from fastapi import APIRouter, Depends, Form, Request, Response
from fastapi.responses import StreamingResponse

from teranga.care.archive import DRAFT
from teranga.care.errors import CareError
from teranga.console.pages import Pages, attachment
from teranga.console.refusals import REFUSED, Refusal
from teranga.store import journal

JOURNAL_LINES = 100
_CHUNK_BYTES = 256 * 1024


class Install(Protocol):
    def connections(self) -> dict[str, bool]:
        """Each channel and payment provider, and whether it is on."""

    def advice(self) -> list[dict[str, str]]:
        """The findings of `teranga doctor`."""

    def back_up(self, path: Path, passphrase: str) -> None: ...


def install_routes(pages: Pages, install: Install, data_dir: Path) -> APIRouter:
    router = APIRouter(prefix="/settings", dependencies=[Depends(pages.owner)])
    acting = [Depends(pages.acting_agent)]

    def page(request: Request, name: str, **values: Any) -> Response:
        return pages.render(request, f"settings/{name}.html", here=f"/settings/{name}", **values)

    @router.get("/channels")
    @router.post("/channels", dependencies=acting)
    def channels(request: Request) -> Response:
        """The check calls the providers, so it waits to be asked for."""
        advice = install.advice() if request.method == "POST" else None
        on, origin = install.connections(), pages.origin(request)
        return page(request, "channels", connections=on, origin=origin, advice=advice)

    @router.get("/journal")
    def show_journal(request: Request) -> Response:
        return page(request, "journal", entries=journal.latest(pages.database, JOURNAL_LINES))

    @router.get("/backup")
    def show_backup(request: Request) -> Response:
        return page(request, "backup")

    @router.post("/backup", dependencies=acting)
    def back_up(request: Request, passphrase: Annotated[str, Form()] = "") -> Response:
        # Open but no longer named, the file goes even if her line drops.
        with tempfile.TemporaryDirectory(dir=data_dir, prefix=DRAFT) as scratch:
            try:
                install.back_up(path := Path(scratch, "backup"), passphrase)
            except CareError as error:
                return page(request, "backup", failure=str(error))
            except REFUSED as error:
                return page(request, "backup", refusal=Refusal.of(error), typed={"form": "backup"})
            file, size = path.open("rb"), path.stat().st_size
        day = pages.profile().day_at(pages.database.now())
        pages.record(request, "backup", name := f"teranga-{day}.zip{'.age' if passphrase else ''}")
        headers = attachment(name) | {"Content-Length": str(size)}
        chunks = iter(lambda: file.read(_CHUNK_BYTES), b"")
        return StreamingResponse(chunks, 200, headers, "application/octet-stream")

    return router
