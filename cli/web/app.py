"""Assembles the web app. It imports neither LangGraph nor a model."""

from fastapi import APIRouter, Depends, FastAPI
from fastapi.security import HTTPBearer
from sqlalchemy import text

from cli.parts import Parts
from cli.web.guards import Guards
from cli.web.refusals import explain_errors
from console.api.conversations import conversation_routes
from console.api.tickets import ticket_routes
from console.live import Live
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
    app.include_router(webhook_routes(producer, parts.adapters))

    # `Guards` checks the token. This only says so in the OpenAPI document.
    api = APIRouter(prefix="/v1", dependencies=[Depends(HTTPBearer(auto_error=False))])
    api.include_router(message_routes(producer))
    api.include_router(conversation_routes(parts.database, parts.mailboxes))
    api.include_router(ticket_routes(parts.queue, live))
    app.include_router(api)

    @app.get("/healthz", tags=["health"])
    def health() -> dict[str, str]:
        """200 when Redis and the database answer, else 503."""
        parts.redis.ping()
        with parts.database.read() as connection:
            connection.execute(text("SELECT 1 FROM alembic_version"))
        return {"status": "ok"}

    return app
