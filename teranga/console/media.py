"""Serves customers' files to staff. A file's type is its sender's word, so few are shown as is."""

import hashlib
import mimetypes
import re
from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Depends, Path, Request, Response

from teranga.console.pages import Pages
from teranga.domain.media import INLINE
from teranga.review.refusals import NotFoundError
from teranga.store import media

_HEADERS = {
    "Accept-Ranges": "bytes",
    # Kept, to spare her data, but never shown again without her login being checked.
    "Cache-Control": "private, no-cache",
    "Content-Security-Policy": "sandbox; default-src 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


@dataclass(frozen=True)
class Attachment:
    """A file, as a page points to it."""

    id: int
    media_type: str

    @property
    def shown_as(self) -> str:
        """`image`, `audio`, `video` or `download`."""
        bare = _bare(self.media_type)
        return bare.partition("/")[0] if bare in INLINE else "download"

    @property
    def name(self) -> str:
        return f"teranga-{self.id}{mimetypes.guess_extension(_bare(self.media_type)) or ''}"


def media_routes(pages: Pages) -> APIRouter:
    router = APIRouter(dependencies=[Depends(pages.agent)])

    @router.get("/media/{media_id}")
    def serve(request: Request, media_id: Annotated[int, Path(ge=0, lt=2**63)]) -> Response:
        with pages.database.read() as connection:
            file = media.get(connection, media_id)
        if file is None:
            raise NotFoundError("there is no such file")
        headers = _HEADERS | {"ETag": f'"{hashlib.sha256(file.data).hexdigest()[:32]}"'}
        if (media_type := _bare(file.media_type)) not in INLINE:
            media_type, headers["Content-Disposition"] = "application/octet-stream", "attachment"
        if request.headers.get("if-none-match") == headers["ETag"]:
            return Response(None, 304, headers)
        size = file.size
        span = _span(request.headers.get("range", ""), size)
        if span is None:
            return Response(file.data, 200, headers, media_type)
        if not span:
            return Response(None, 416, headers | {"Content-Range": f"bytes */{size}"})
        headers["Content-Range"] = f"bytes {span[0]}-{span[-1]}/{size}"
        return Response(file.data[span.start : span.stop], 206, headers, media_type)

    return router


def _bare(media_type: str) -> str:
    return media_type.partition(";")[0].strip().lower()


def _span(wanted: str, size: int) -> range | None:
    """The bytes that a `Range` header asks for, or None if it is not one range."""
    found = re.fullmatch(r"bytes=([0-9]{0,18})-([0-9]{0,18})", wanted)
    if not found or not any(found.groups()):
        return None
    first, last = found.groups()
    if not first:
        return range(max(size - int(last), 0), size)
    return range(int(first), min(int(last) + 1, size) if last else size)
