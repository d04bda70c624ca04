"""Assembles the web app. It imports neither LangGraph nor a model."""

from fastapi import APIRouter, Depends, FastAPI
from fastapi.security import HTTPBearer
from sqlalchemy import text
from starlette.middleware.gzip import GZipMiddleware

from cli.parts import Parts
from cli.web.guards import Guards
from cli.web.refusals import explain_errors
from console.actions import action_routes
from console.api.approvals import approval_routes
from console.api.conversations import conversation_routes
from console.api.tickets import ticket_routes
from console.assets import Assets
from console.conversation import ConversationPage
from console.decisions import decision_routes
from console.events import event_routes
from console.guesses import Guesses
from console.inbox import inbox_routes
from console.live import Live
from console.login import login_routes
from console.orders import Orders
from console.overview import overview_routes
from console.pages import STATIC, Pages
from console.refusals import EXPLAINED, as_page
from producers import Producer
from producers.api import message_routes
from producers.webhooks import webhook_routes


def build_app(parts: Parts) -> FastAPI:
    producer, live = Producer(parts.mailboxes), Live(parts.redis)
    # The interactive docs would load their scripts from another host.
    app = FastAPI(
        title="Teranga", version="1", docs_url=None, redoc_url=None, lifespan=live.listening
    )
    app.add_middleware(Guards, token=parts.api_token)
    explain_errors(app)
    app.include_router(webhook_routes(producer, parts.adapters, parts.settings.public_url))

    # `Guards` checks the token. This only says so in the OpenAPI document.
    api = APIRouter(prefix="/v1", dependencies=[Depends(HTTPBearer(auto_error=False))])
    api.include_router(message_routes(producer))
    api.include_router(conversation_routes(parts.database, parts.mailboxes))
    api.include_router(ticket_routes(parts.queue, live))
    api.include_router(approval_routes(parts.approvals))
    app.include_router(api)

    @app.get("/healthz", tags=["health"])
    def health() -> dict[str, str]:
        """200 when Redis and the database answer, else 503."""
        parts.redis.ping()
        with parts.database.read() as connection:
            connection.execute(text("SELECT 1 FROM alembic_version"))
        return {"status": "ok"}

    # As the fallback and not a mount, which would turn the API's 405s into the console's 404s.
    app.router.default = _console(parts, live)
    return app


def _console(parts: Parts, live: Live) -> FastAPI:
    """An app of its own: its errors are pages, and it stays out of the OpenAPI document."""
    settings, profile = parts.settings, parts.profile_file.current
    pages = Pages(parts.database, profile, parts.secret_key, settings.public_url)
    page = ConversationPage(pages, Orders(parts.shop_dir, parts.shop_api, parts.adapters, profile))
    prices = (settings.input_price, settings.output_price)
    console = FastAPI(openapi_url=None)
    console.add_middleware(GZipMiddleware, compresslevel=5)
    for kind in EXPLAINED:
        console.add_exception_handler(kind, as_page(pages))
    for router in (
        login_routes(pages, Guesses(parts.redis)),
        inbox_routes(pages),
        action_routes(pages, page, parts.queue, parts.approvals),
        decision_routes(pages, page, parts.approvals),
        event_routes(pages, page, live),
        overview_routes(pages, parts.database, parts.queue, profile, prices),
    ):
        console.include_router(router)
    console.mount("/static", Assets(directory=STATIC))
    return console
