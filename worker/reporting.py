"""Tells the log and the counters what became of a reply."""

import logging
from typing import Literal

from redis import Redis

from teranga.domain.messages import Message, log_name
from teranga.store import counters

log = logging.getLogger(__name__)


def report_send(
    redis: Redis, event: Literal["send", "receipt"], channel: str, reply: Message
) -> None:
    if reply.status and (event == "send" or reply.status == "failed"):
        counters.count_send(redis, channel, reply.status)
    details = {"reply": log_name(reply.id), "traces": reply.details.get("traces", [])}
    log.info(event, extra={**details, "status": reply.status, "error": reply.error})
