"""The stated limits on input, and the checks that hold it to them."""

import json
import re
from typing import Any

MAX_BODY_BYTES = 4 * 1024 * 1024  # WhatsApp's batches reach 3 MB.
MAX_NESTING = 32
MAX_ID_LENGTH = 256
MAX_TEXT_LENGTH = 10_000
MAX_METADATA_LENGTH = 4000
# Refusing a provider's webhook would hold up the rest of its batch, so it gets more room.
MAX_WEBHOOK_TEXT_LENGTH = 65_536

# PostgreSQL cannot store NUL, and UTF-8 cannot encode half of a surrogate pair.
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


class BadInputError(ValueError):
    """Input that is refused. The message names the cause and never quotes the input."""


class FieldError(BadInputError):
    """One value is refused. A form shows that beside its field."""

    def __init__(self, field: str, message: str = "") -> None:
        super().__init__(message or f"{field} is wrong")
        self.field = field


def storable(text: str) -> str:
    return _UNSTORABLE.sub("\ufffd", text)


def checked_id(value: object, name: str = "an id") -> str:
    """Refuse rather than repair: two repaired ids could become the same customer."""
    if not isinstance(value, str) or not value.strip() or len(value) > MAX_ID_LENGTH:
        raise BadInputError(f"{name} must be text of 1 to {MAX_ID_LENGTH} characters")
    if _UNSTORABLE.search(value):
        raise BadInputError(f"{name} must not hold NUL or a lone surrogate")
    return value


def checked_text(value: object, name: str = "text") -> str:
    if not isinstance(value, str) or not value.strip() or len(value) > MAX_TEXT_LENGTH:
        raise BadInputError(f"{name} must hold 1 to {MAX_TEXT_LENGTH} characters")
    return storable(value)


def checked_metadata(value: object) -> str:
    """Return it as JSON."""
    try:
        text = json.dumps(value, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    except (TypeError, ValueError, RecursionError):
        text = ""
    if not text.startswith("{") or len(text) > MAX_METADATA_LENGTH:
        raise BadInputError(
            f"metadata must be a JSON object of at most {MAX_METADATA_LENGTH} characters"
        )
    if _UNSTORABLE.search(text) or "\\u0000" in text:
        raise BadInputError("metadata must not hold NUL or a lone surrogate")
    parse_json(text.encode())
    return text


def parse_json(body: bytes) -> Any:
    too_deep = BadInputError(f"the body is nested more than {MAX_NESTING} levels deep")
    try:
        parsed = json.loads(body)
    except RecursionError:
        raise too_deep from None
    except ValueError:
        raise BadInputError("the body is not valid JSON") from None
    level = [parsed]
    for _ in range(MAX_NESTING):
        level = [
            child
            for node in level
            if isinstance(node, dict | list)
            for child in (node.values() if isinstance(node, dict) else node)
        ]
    if any(isinstance(node, dict | list) for node in level):
        raise too_deep
    return parsed
