"""Serves a reply's file to a provider that takes no upload."""

from fastapi import APIRouter, HTTPException, Path, Response

from teranga.adapters.base import same_secret
from teranga.domain.media import path_of
from teranga.store import media, transcript
from teranga.store.database import Database

_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Disposition": "attachment",
    "Content-Security-Policy": "sandbox; default-src 'none'",
    "X-Content-Type-Options": "nosniff",
}
_FETCHABLE = {"sending", "unknown", "sent"}


def sent_file_routes(database: Database) -> APIRouter:
    router = APIRouter(include_in_schema=False)

    @router.get("/files/{reply_id}/{digest}")
    def serve(digest: str, reply_id: str = Path(pattern=r"^[0-9a-f-]{1,64}$")) -> Response:
        with database.read() as connection:
            found = transcript.with_id(connection, reply_id, 1)
            is_leaving = found and found[0].status in _FETCHABLE
            file = media.first_of(connection, found[0].seq) if is_leaving else None
        if not (file and same_secret(f"/files/{reply_id}/{digest}", path_of(reply_id, file))):
            raise HTTPException(404, "there is no such file")
        return Response(file.data, 200, _HEADERS, file.bare_type)

    return router
