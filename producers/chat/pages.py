"""Serves the chat's page, script and style."""

import gzip
import hashlib
import json
from collections.abc import Callable
from functools import cache
from html import escape
from importlib.resources import files
from typing import get_args

from fastapi import APIRouter, Request, Response

from teranga.domain.limits import MAX_TEXT_LENGTH
from teranga.domain.profile import Profile
from teranga.domain.wording import Language, locale

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "img-src data: blob:; media-src blob:; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
_LANGUAGES = get_args(Language)


def chat_pages(profile: Callable[[], Profile]) -> APIRouter:
    router = APIRouter(prefix="/chat", include_in_schema=False)

    @router.get("")
    def page(request: Request, lang: str = "") -> Response:
        shop = profile()
        language = next((known for known in _LANGUAGES if known == lang), shop.language)
        html = _static("page.html").format(
            language=language,
            shop=escape(shop.name),
            no_script=locale(language, __package__)["no_script"],
        )
        return _served(request, html, "text/html")

    @router.get("/widget.js")
    def script(request: Request) -> Response:
        """With its settings inside, which saves a round trip on a slow line."""
        shop = profile()
        settings = {
            "shop": shop.name,
            "language": shop.language,
            "maxLength": MAX_TEXT_LENGTH,
            "words": {language: locale(language, __package__) for language in _LANGUAGES},
        }
        parts = "".join(_static(name) for name in ("line.js", "widget.js"))
        source = (
            f'(() => {{\n"use strict";\nconst SETTINGS = {json.dumps(settings)};\n{parts}}})();'
        )
        return _served(request, source, "text/javascript")

    @router.get("/widget.css")
    def style(request: Request) -> Response:
        return _served(request, _static("widget.css"), "text/css")

    return router


@cache
def _static(name: str) -> str:
    return files(__package__).joinpath(f"static/{name}").read_text("utf-8")


def _served(request: Request, text: str, kind: str) -> Response:
    body = text.encode()
    headers = {
        "Content-Security-Policy": _POLICY,
        "X-Content-Type-Options": "nosniff",
        "Cache-Control": "max-age=300",
        "ETag": f'W/"{hashlib.sha256(body).hexdigest()[:16]}"',
        "Vary": "Accept-Encoding",
    }
    if request.headers.get("if-none-match") == headers["ETag"]:
        return Response(None, 304, headers)
    if "gzip" in request.headers.get("accept-encoding", ""):
        body, headers["Content-Encoding"] = gzip.compress(body, 5), "gzip"
    return Response(body, 200, headers, kind)
