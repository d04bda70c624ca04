"""One JSON object a line on stderr, with no message text, phone number or secret."""

import logging
import sys
import traceback
import warnings
from pathlib import Path

import structlog
from structlog.typing import EventDict

_OURS = ("graphs", "producers", "teranga", "worker")


def _exception_without_its_message(_logger: object, _method: str, event: EventDict) -> EventDict:
    """An exception's message often quotes the input. Its type and its place never do."""
    kind, _, trace = event.pop("exc_info", None) or (None, None, None)
    if kind:
        frames = traceback.extract_tb(trace)[-12:]
        event["exception"] = kind.__name__
        event["at"] = [
            f"{Path(frame.filename).name}:{frame.lineno} {frame.name}" for frame in frames
        ]
    return event


def set_up_logs(level: str = "INFO") -> None:
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(
            foreign_pre_chain=[
                structlog.contextvars.merge_contextvars,
                structlog.stdlib.add_log_level,
                structlog.stdlib.ExtraAdder(),
                structlog.processors.TimeStamper("iso"),
                _exception_without_its_message,
            ],
            processor=structlog.processors.JSONRenderer(ensure_ascii=False),
        )
    )
    # Below WARNING, libraries log URLs, and URLs hold phone numbers and tokens.
    least = max(logging.WARNING, logging.getLevelNamesMapping()[level])
    logging.basicConfig(handlers=[handler], level=least, force=True)
    # It quotes the value, such as a customer's words, when a shop's tool leaves a type unsaid.
    warnings.filterwarnings("ignore", "Pydantic serializer warnings")
    for name in _OURS:
        logging.getLogger(name).setLevel(level)
