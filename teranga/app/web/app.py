"""Assembles the web app. It imports neither LangGraph nor a model."""

import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import APIRouter, Depends, FastAPI, HTTPException
from fastapi.security import HTTPBearer
from sqlalchemy import text
from starlette.middleware.gzip import GZipMiddleware

from producers import Producer
from producers.api import message_routes
from producers.chat.feed import Feed
from producers.chat.limits import Limits
from producers.chat.origins import OpenChat
from producers.chat.pages import chat_pages
from producers.chat.routes import chat_routes
from producers.chat.tokens import Tokens
from producers.files import sent_file_routes
from producers.paying.routes import payment_routes
from producers.webhooks import webhook_routes
from teranga.app.parts import Parts
from teranga.app.spending import budget_of
from teranga.app.web.disks import low_disk_of, watch_disks
from teranga.app.web.draining import Drain
from teranga.app.web.guards import Guards
from teranga.app.web.operations import Install
from teranga.app.web.refusals import documented, explain_errors
from teranga.console.actions import action_routes
from teranga.console.api.approvals import approval_routes
from teranga.console.api.conversations import conversation_routes
from teranga.console.api.orders import order_routes
from teranga.console.api.queries import known_query
from teranga.console.api.report import report_routes
from teranga.console.api.suggestions import suggestion_routes
from teranga.console.api.tickets import ticket_routes
from teranga.console.assets import Assets
from teranga.console.banners import Banners
from teranga.console.catalogue import catalogue_routes
from teranga.console.conversation import ConversationPage
from teranga.console.decisions import decision_routes
from teranga.console.events import event_routes
from teranga.console.explanations import explanation_routes
from teranga.console.guesses import Guesses
from teranga.console.inbox import inbox_routes
from teranga.console.live import Live
from teranga.console.login import login_routes
from teranga.console.metrics import Metrics, metrics_routes
from teranga.console.orders import order_pages
from teranga.console.overview import overview_routes
from teranga.console.pages import STATIC, Pages
from teranga.console.records import Records
from teranga.console.refusals import EXPLAINED, as_page, unknown_address
from teranga.console.scripted import ScriptedForms
from teranga.console.settings.install import install_routes
from teranga.console.settings.joining import join_routes
from teranga.console.settings.profile import profile_routes
from teranga.console.settings.start import start_routes
from teranga.console.settings.team import team_routes
from teranga.console.teaching.files import file_routes
from teranga.console.teaching.lessons import lesson_routes
from teranga.console.teaching.trying import trial_routes
from teranga.console.teaching.understood import understood_routes
from teranga.review.outreach import Outreach
from teranga.store import vitals

_STALLS = {"no_worker": "no worker is alive", "late": "a message has waited two minutes"}


def build_app(parts: Parts) -> FastAPI:
    producer, live = Producer(parts.mailboxes), Live(parts.redis)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        stopped = threading.Event()
        _start_polling(parts, producer, stopped)
        threading.Thread(target=watch_disks, args=(parts, stopped), daemon=True).start()
        try:
            async with live.listening(app):
                yield
        finally:
            stopped.set()

    # The interactive docs would load their scripts from another host.
    app = FastAPI(title="Teranga", version="1", docs_url=None, redoc_url=None, lifespan=lifespan)
    app.add_middleware(Guards, token=parts.api_token)
    # Outside the guards, so that the shop's site can read their refusals too.
    app.add_middleware(OpenChat)
    explain_errors(app)
    checkouts, public_url = parts.checkouts, parts.settings.public_url
    app.include_router(payment_routes(checkouts))
    app.include_router(webhook_routes(producer, parts.adapters, public_url, checkouts.note_origin))

    if "instagram" in parts.adapters:
        app.include_router(sent_file_routes(parts.database))

    feed = Feed(parts.database, parts.mailboxes, live, parts.profile_file.current)
    limits = Limits(parts.redis, parts.settings.chat_messages_per_minute)
    app.include_router(chat_routes(producer, feed, Tokens(parts.secret_key), limits))
    app.include_router(chat_pages(parts.profile_file.current))

    # `Guards` checks the token. This only says so in the OpenAPI document.
    bearer = Depends(HTTPBearer(auto_error=False))
    api = APIRouter(prefix="/v1", dependencies=[bearer, Depends(known_query)])
    api.include_router(message_routes(producer))
    api.include_router(
        conversation_routes(Outreach(parts.database, parts.mailboxes, parts.adapters))
    )
    api.include_router(ticket_routes(parts.queue, live))
    api.include_router(approval_routes(parts.approvals))
    api.include_router(order_routes(parts.order_book))
    api.include_router(suggestion_routes(parts.learning))
    budget, profile = budget_of(parts.settings), parts.profile_file.current
    api.include_router(report_routes(parts.database, profile, budget))
    app.include_router(api, responses=documented())

    metrics = Metrics(parts.redis, parts.database, profile, budget, list(parts.adapters))
    app.include_router(metrics_routes(metrics), responses=documented(401))

    @app.get("/healthz", tags=["health"], responses=documented(503))
    def health() -> dict[str, str]:
        """200 when Redis and the database answer, else 503."""
        parts.redis.ping()
        with parts.database.read() as connection:
            connection.execute(text("SELECT 1 FROM alembic_version"))
        return {"status": "ok"}

    @app.get("/healthz/workers", tags=["health"], responses=documented(503))
    def workers_health() -> dict[str, str]:
        """200 when a worker lives and no due message has waited two minutes, else 503."""
        if stall := vitals.of_queue(parts.redis).stall(parts.settings.burst_seconds):
            raise HTTPException(503, _STALLS[stall])
        return {"status": "ok"}

    app.state.drain = Drain()
    app.include_router(app.state.drain.routes())

    # As the fallback and not a mount, which would turn the API's 405s into the console's 404s.
    app.router.default = _console(parts, live)
    return app


def _start_polling(parts: Parts, producer: Producer, stopped: threading.Event) -> None:
    """Fetch Telegram's updates, for a shop with no public address."""
    if not parts.settings.telegram:
        return
    from producers.polling import poll_telegram
    from teranga.adapters.telegram import Telegram

    adapter = parts.adapters.get("telegram")
    if isinstance(adapter, Telegram) and adapter.polls:
        arguments = (adapter, producer, parts.redis, stopped)
        threading.Thread(target=poll_telegram, args=arguments, daemon=True).start()


def _console(parts: Parts, live: Live) -> FastAPI:
    """An app of its own: its errors are pages, and it stays out of the OpenAPI document."""
    settings, profile = parts.settings, parts.profile_file.current
    banners = Banners(
        parts.database, parts.redis, settings.burst_seconds, lambda: low_disk_of(parts)
    )
    pages = Pages(
        parts.database, profile, parts.adapters, banners, parts.secret_key, settings.public_url
    )
    page = ConversationPage(pages, Records(parts.shop_dir, parts.shop_api, parts.adapters, profile))
    console = FastAPI(openapi_url=None)
    console.add_middleware(GZipMiddleware, compresslevel=5)
    console.add_middleware(ScriptedForms)
    for status in (404, 405):
        console.add_exception_handler(status, unknown_address(pages))
    for kind in EXPLAINED:
        console.add_exception_handler(kind, as_page(pages))
    for router in (
        login_routes(pages, Guesses(parts.redis, parts.database, parts.secret_key)),
        inbox_routes(pages),
        action_routes(pages, page, parts.queue, parts.approvals),
        decision_routes(pages, page, parts.approvals),
        catalogue_routes(pages, parts.editor, parts.uploads),
        explanation_routes(pages),
        join_routes(pages),
        start_routes(pages, parts.uploads, parts.editor),
        profile_routes(pages, parts.uploads),
        team_routes(pages),
        install_routes(pages, Install(parts), parts.data_dir),
        order_pages(pages, parts.order_book),
        event_routes(pages, page, live),
        lesson_routes(pages, parts.learning),
        file_routes(pages, parts.uploads, parts.shop_folder.read),
        understood_routes(pages, parts.uploads, parts.shop_folder.read),
        trial_routes(pages, parts.mailboxes),
        overview_routes(pages, parts.database, parts.queue, profile, budget_of(settings)),
    ):
        console.include_router(router)
    console.mount("/static", Assets(directory=STATIC))
    return console
