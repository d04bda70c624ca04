"""What every page shares: who is asking, the CSRF check, and rendering."""

import hashlib
import hmac
import re
import secrets
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

from fastapi import HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import HTMLResponse
from jinja2 import Environment, FileSystemLoader
from starlette.datastructures import FormData

from teranga.adapters.base import Adapter, phone_of, same_secret
from teranga.console.banners import Banners
from teranga.console.wording import Wording
from teranga.domain.profile import Profile
from teranga.domain.refunds import shown_args, twins
from teranga.domain.views import BasketView
from teranga.domain.wording import Language
from teranga.review.refusals import OwnersOnlyError
from teranga.staff.accounts import LOGIN_SECONDS, Accounts
from teranga.store import accounts, inbox, journal, switches
from teranga.store.database import Database

LOGIN_COOKIE, GUEST_COOKIE, LANGUAGE_COOKIE = "teranga_login", "teranga_guest", "teranga_language"
STATIC = Path(__file__).parent / "static"

# The addresses that take a file. The guards leave their bodies to `form_with_file`.
UPLOADS = re.compile(r"/bot/files|/conversations/\d+/send|/catalogue/photo|/start/prices")
_FIELDS_BYTES = 64 * 1024
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "media-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; "
        "frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class StaleFormError(Exception):
    """The form was not made for this login."""


class TooLargeError(Exception):
    """A form's file is over its limit."""


class Pages:
    def __init__(
        self,
        database: Database,
        profile: Callable[[], Profile],
        adapters: Mapping[str, Adapter],
        banners: Banners,
        secret_key: str,
        public_url: str | None = None,
    ) -> None:
        self.accounts = Accounts(database)
        self.database = database
        self.profile = profile
        self.adapters = adapters
        self._banners = banners
        self._secret = secret_key.encode()
        self._public_url = public_url or ""
        self._templates = Environment(
            loader=FileSystemLoader(Path(__file__).parent / "templates"),
            autoescape=True,
            auto_reload=False,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        assets = b"".join(path.read_bytes() for path in sorted(STATIC.glob("*.*")))
        self._templates.globals["version"] = hashlib.sha256(assets).hexdigest()[:8]

    def agent(self, request: Request) -> str:
        """A dependency: who is logged in. Anyone else is sent to the login page."""
        if account := self.accounts.logged_in(request.cookies.get(LOGIN_COOKIE, "")):
            request.state.agent, request.state.account = account.name, account
            return account.name
        wanted = _here(request)
        query = "" if wanted == "/" else "?" + urlencode({"next": wanted})
        raise HTTPException(303, headers={"Location": f"/login{query}"})

    def owner(self, request: Request) -> str:
        """A dependency for the shop's settings, prices, files, accounts and exports."""
        name = self.agent(request)
        if not request.state.account.is_owner:
            raise OwnersOnlyError
        return name

    def record(self, request: Request, action: str, subject: str = "") -> None:
        journal.record(self.database, request.state.agent, action, subject)

    def origin(self, request: Request) -> str:
        """Where others reach this shop."""
        return (self._public_url or str(request.base_url)).rstrip("/")

    async def acting_agent(self, request: Request) -> str:
        """A dependency for whatever changes something."""
        agent = await run_in_threadpool(self.agent, request)
        await self.check_form(request, request.cookies[LOGIN_COOKIE])
        return agent

    @asynccontextmanager
    async def form_with_file(self, request: Request, most_bytes: int) -> AsyncIterator[FormData]:
        """For a route that declares no field: the body is read once the login and the size pass."""
        await run_in_threadpool(self.agent, request)
        limit = most_bytes + _FIELDS_BYTES
        if int(request.headers.get("content-length", limit + 1)) > limit:
            raise TooLargeError
        async with request.form(max_files=1, max_fields=12) as form:
            await self.acting_agent(request)
            yield form

    async def check_form(self, request: Request, cookie: str) -> None:
        given = str((await request.form()).get("csrf", ""))
        if not cookie or not same_secret(given, self.csrf(cookie, given.partition(".")[0])):
            raise StaleFormError

    def csrf(self, cookie: str, salt: str | None = None) -> str:
        """Salted afresh for each page, so that a compressed page's size does not betray it."""
        salt = salt or secrets.token_hex(8)
        signed = f"csrf:{salt}:{cookie}".encode(errors="replace")
        return f"{salt}.{hmac.new(self._secret, signed, 'sha256').hexdigest()[:32]}"

    def set_cookie(
        self,
        request: Request,
        response: Response,
        name: str,
        value: str,
        seconds: int = LOGIN_SECONDS,
    ) -> None:
        # A proxy that ends TLS may not be one whose forwarded headers are trusted.
        secure = (
            request.url.scheme == "https"
            or request.headers.get("x-forwarded-proto") == "https"
            or self._public_url.rstrip("/") == f"https://{request.url.netloc}"
        )
        response.set_cookie(name, value, seconds, httponly=True, secure=secure)

    def language(self, request: Request) -> Language:
        return "en" if request.cookies.get(LANGUAGE_COOKIE) == "en" else "fr"

    def render(self, request: Request, template: str, /, **values: Any) -> HTMLResponse:
        """A page that shows a `refusal` has its status."""
        language, profile = self.language(request), self.profile()
        wording = Wording(language, profile, self.database.now())
        shared: dict[str, Any] = {
            "t": wording.say,
            "moment": wording.moment,
            "since": wording.since,
            "until": wording.until,
            "money": wording.money,
            "phone_of": lambda order: (
                order.phone or phone_of(order.address, self.adapters, profile.country)
            ),
            "basket_view": BasketView.of,
            "shown_args": lambda approval: shown_args(approval, profile.currency, language),
            "twins": twins,
            "typed": {},
            "now": wording.now,
            "language": language,
            "shop": profile.name,
            "in_turn": profile.assign == "in_turn",
            "agent": getattr(request.state, "agent", None),
            "is_owner": hasattr(request.state, "account") and request.state.account.is_owner,
            "csrf": self.csrf(request.cookies.get(LOGIN_COOKIE, "")),
            "key": secrets.token_hex(12),
            "here": _here(request),
        }
        if shared["agent"]:
            shared["is_away"] = request.state.account.away
            with self.database.read() as connection:
                shared["has_team"] = len(accounts.listed(connection)) > 1
                shared["nav_counts"] = inbox.counts(connection, request.state.agent)
                shared["bot_paused_by"] = switches.current(connection).get(switches.PAUSED)
            shared["faults"] = list(self._banners.faults(wording))
        page = self._templates.get_template(template).render(shared | values)
        refusal = values.get("refusal")
        return HTMLResponse(page, refusal.status if refusal else 200, _HEADERS)


def attachment(filename: str) -> dict[str, str]:
    """The headers of a file that the browser saves, and neither shows nor keeps."""
    name = quote(filename, errors="replace")
    return {**_HEADERS, "Content-Disposition": f"attachment; filename*=utf-8''{name}"}


def local_path(wanted: str) -> str:
    """Somewhere to send a browser back to, which is never another site."""
    ours = wanted.startswith("/") and not wanted.startswith("//") and "\\" not in wanted
    return wanted if ours and wanted.isprintable() else "/"


def _here(request: Request) -> str:
    if request.method != "GET":
        return "/"
    return request.url.path + (f"?{request.url.query}" if request.url.query else "")
