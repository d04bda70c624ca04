"""Limits password guesses, so that a stranger's wrong ones do not keep an agent out."""

import hashlib
import hmac
import secrets
from dataclasses import dataclass

from fastapi import Request
from redis import Redis

from teranga.adapters.base import same_secret
from teranga.staff.accounts import folded
from teranga.store import accounts
from teranga.store.database import Database
from teranga.store.rates import Rate, subscriber

WINDOW_SECONDS = 15 * 60
# For a name, from one address or one known device.
BY_GUESSER = 8
# A whole shop may share one address, so it gets more. The last is for a name from everywhere.
BY_ADDRESS, BY_NAME = 40, 400
DEVICE_SECONDS = 365 * 24 * 3600


@dataclass(frozen=True)
class Guess:
    """One try at a password."""

    # Each limit that it falls under, and the subject that is counted there.
    counts: list[tuple[Rate, tuple[str, ...]]]
    # The name and value of the cookie that marks this device as known, if the password is right.
    cookie: tuple[str, str]

    def allow(self) -> bool:
        """Count before the password is checked, so that parallel guesses cannot slip by."""
        return not any(rate.take(*subject) for rate, subject in self.counts)

    def forgive(self) -> None:
        """Take back a right password. It does not wipe others' guesses."""
        for rate, subject in self.counts:
            (rate.clear if rate.limit == BY_GUESSER else rate.give_back)(*subject)


class Guesses:
    def __init__(self, redis: Redis, database: Database, secret_key: str) -> None:
        self._database = database
        self._secret = secret_key.encode()
        self._by_guesser = Rate(redis, "guesses:guesser", BY_GUESSER, WINDOW_SECONDS)
        self._by_address = Rate(redis, "guesses:address", BY_ADDRESS, WINDOW_SECONDS)
        self._by_name = Rate(redis, "guesses:name", BY_NAME, WINDOW_SECONDS)

    def of(self, request: Request, typed_name: str) -> Guess:
        """Find a try's counts. They are keyed on password hashes, so a reset starts them anew."""
        with self._database.read() as connection:
            hashes = {
                folded(account.name): accounts.password_hash(connection, account.name) or ""
                for account in accounts.listed(connection)
            }
        name = folded(typed_name)
        login = f"{name}:{hashes.get(name, '')}"
        # One cookie for each name, as agents may share a computer.
        cookie = f"teranga_device_{hashlib.sha256(name.encode(errors='replace')).hexdigest()[:8]}"
        device = request.cookies.get(cookie, "")
        if same_secret(device, self._signed(device.partition(".")[0], login)):
            return Guess([(self._by_guesser, (login, device))], (cookie, device))
        address = subscriber(request.client.host if request.client else "")
        # In this order, a guesser who is already refused uses up no more of the name's tries.
        counts = [
            (self._by_address, (address, *sorted(hashes.values()))),
            (self._by_guesser, (login, address)),
            (self._by_name, (login,)),
        ]
        return Guess(counts, (cookie, self._signed(secrets.token_hex(12), login)))

    def _signed(self, device: str, login: str) -> str:
        signed = f"device:{device}:{login}".encode(errors="replace")
        return f"{device}.{hmac.new(self._secret, signed, 'sha256').hexdigest()}"
