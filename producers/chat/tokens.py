"""A visitor's identity: a random name, signed so that nobody can choose or guess one."""

import hmac
import secrets

from teranga.adapters.base import same_secret
from teranga.domain.messages import Address


class Tokens:
    def __init__(self, secret_key: str) -> None:
        self._key = secret_key.encode()

    def issue(self) -> str:
        # The prefix keeps it from ever being read as a phone number.
        return self._signed(f"web-{secrets.token_hex(12)}")

    def holder(self, token: str) -> Address | None:
        visitor = token.partition(".")[0]
        return Address("web", visitor) if same_secret(token, self._signed(visitor)) else None

    def _signed(self, visitor: str) -> str:
        # The key signs other things too, so the purpose is part of what is signed.
        signature = hmac.digest(self._key, f"web-chat:{visitor}".encode(), "sha256")
        return f"{visitor}.{signature.hex()}"
