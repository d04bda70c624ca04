"""Wires the settings to a worker process."""

from graphs.approval import build_approval_graph
from teranga.adapters.outgoing_webhook import OutgoingWebhook
from teranga.app.assistant import build_graph, open_library
from teranga.app.parts import Parts
from teranga.app.speech import build_transcriber
from teranga.store.threads import open_checkpointer
from worker.process import Worker

# Teranga's own graph bounds each of its calls. A shop's own code is bounded as a whole.
OWN_CODE_SECONDS = 40


def build_worker(parts: Parts) -> Worker:
    settings, library = parts.settings, open_library(parts)
    checkpointer = open_checkpointer(parts.database)
    webhook = None
    if settings.webhook_url and settings.webhook_secret:
        webhook = OutgoingWebhook(
            settings.webhook_url, settings.webhook_secret, settings.webhook_kinds
        )
    return Worker(
        redis_url=parts.redis_url,
        database=parts.database,
        library=library,
        graph=build_graph(parts, library, checkpointer),
        graph_seconds=OWN_CODE_SECONDS if settings.graph or settings.retriever else None,
        adapters=parts.adapters,
        quiet_seconds=settings.burst_seconds,
        messages_per_minute=settings.customer_messages_per_minute,
        approve=settings.approve.replace(",", " ").split(),
        approval_graph=build_approval_graph(checkpointer),
        shop_api=parts.shop_api,
        transcriber=build_transcriber(settings),
        webhook=webhook,
        checkouts=parts.checkouts,
        uploads=parts.uploads,
        retention_days=settings.retention_days,
    )
