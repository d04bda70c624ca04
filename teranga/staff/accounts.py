"""Who may use the console. It needs SQL only, so accounts can be made before anything runs."""

import hashlib
import re
import secrets
import threading
import unicodedata
from dataclasses import replace
from typing import Any

from argon2 import PasswordHasher
from argon2.exceptions import InvalidHashError, VerificationError
from sqlalchemy import Connection

from teranga.domain.hours import OpeningHours
from teranga.domain.limits import FieldError, storable
from teranga.domain.phones import canonical_phone
from teranga.review import ownership
from teranga.review.refusals import NotFoundError
from teranga.store import accounts, tickets
from teranga.store.accounts import Account, Role
from teranga.store.database import Database

LOGIN_SECONDS = 30 * 24 * 3600
INVITATION_SECONDS = 7 * 24 * 3600
MIN_PASSWORD_LENGTH = 8

# 19 MiB a hash and two at a time: a rush of logins cannot exhaust a small server.
_HASHER = PasswordHasher(time_cost=2, memory_cost=19 * 1024, parallelism=1)
_HASHING = threading.Semaphore(2)


def folded(name: str) -> str:
    """Phones capitalise the first letter and add a space after a word."""
    return unicodedata.normalize("NFC", name).strip().casefold()


class Accounts:
    def __init__(self, database: Database) -> None:
        self._database = database

    def listed(self) -> list[Account]:
        with self._database.read() as connection:
            return accounts.listed(connection)

    def add(
        self,
        name: str,
        password: str,
        whatsapp: str | None = None,
        telegram: str | None = None,
        hours: str | None = None,
        role: Role | None = None,
    ) -> None:
        """With no `role`, the first account is an owner's and a later one an agent's."""
        hashed = _hashed(password)
        with self._database.write() as connection:
            role = role or ("agent" if accounts.listed(connection) else "owner")
            self._add(connection, Account(name, whatsapp, telegram, hours, role), hashed)

    def invite(self, role: Role, by: str | None) -> str:
        """Return a one-time token. One from nobody is for a first owner, and voids the last."""
        token, until = secrets.token_urlsafe(18), self._database.now() + INVITATION_SECONDS
        with self._database.write() as connection:
            accounts.withdraw_invitations(connection, invited_by=None)
            accounts.invite(connection, _digest(token), role, by, until)
        return token

    def withdraw_invitations(self) -> None:
        with self._database.write() as connection:
            accounts.withdraw_invitations(connection)

    def invited_as(self, token: str) -> Role | None:
        with self._database.read() as connection:
            return accounts.invited_as(connection, _digest(token), self._database.now())

    def join(self, token: str, name: str, password: str) -> None:
        """Make the account that an invitation is for, and use the invitation up."""
        hashed = _hashed(password)
        with self._database.write() as connection:
            if not (role := accounts.invited_as(connection, _digest(token), self._database.now())):
                raise NotFoundError("there is no such invitation")
            self._add(connection, Account(name, None, None, None, role), hashed)
            accounts.withdraw_invitations(connection, token_hash=_digest(token))

    def _add(self, connection: Connection, typed: Account, hashed: str) -> None:
        if not re.fullmatch(r"\w([\w .'@-]{0,38}\w)?", typed.name):
            raise FieldError(
                "name", "a name is 1 to 40 letters or digits, with . - ' @ or spaces inside"
            )
        if _named(connection, typed.name):
            raise FieldError("name", "there is already an agent of that name")
        accounts.add(connection, _checked(connection, typed), hashed, self._database.now())
        if typed.is_owner:
            accounts.withdraw_invitations(connection, invited_by=None)

    def change(self, name: str, password: str = "", **given: Any) -> None:
        """Set her `whatsapp`, `telegram`, `hours`, `role` or `away`. An empty one is cleared."""
        hashed = password and _hashed(password)
        with self._database.write() as connection:
            name = _existing(connection, name)
            account = next(found for found in accounts.listed(connection) if found.name == name)
            accounts.change(connection, account := _checked(connection, replace(account, **given)))
            if hashed:
                accounts.set_password(connection, name, hashed)
            if not account.is_owner:
                accounts.withdraw_invitations(connection, invited_by=name)

    def set_password(self, name: str, password: str) -> None:
        hashed = _hashed(password)
        with self._database.write() as connection:
            accounts.set_password(connection, _existing(connection, name), hashed)

    def remove(self, name: str) -> None:
        """Her tickets go back to the queue, or their customers would wait for her."""
        with self._database.write() as connection:
            accounts.remove(connection, name := _existing(connection, name))
            accounts.withdraw_invitations(connection, invited_by=name)
            for ticket in tickets.listed(connection, "claimed", 100_000):
                if ticket.agent == name:
                    ownership.release(connection, ticket, self._database.now())

    def log_in(self, typed_name: str, password: str) -> str | None:
        """The new login's token, or None."""
        with self._database.read() as connection:
            name = _named(connection, typed_name) or ""
            hashed = accounts.password_hash(connection, name)
        if not _matches(hashed, password):
            return None
        token, now = secrets.token_urlsafe(32), self._database.now()
        with self._database.write() as connection:
            # The password may have been changed while it was being checked.
            if accounts.password_hash(connection, name) != hashed:
                return None
            accounts.log_in(connection, name, _digest(token), now, now + LOGIN_SECONDS)
        return token

    def log_out(self, token: str) -> None:
        with self._database.write() as connection:
            accounts.log_out(connection, _digest(token))

    def logged_in(self, token: str) -> Account | None:
        with self._database.read() as connection:
            return accounts.logged_in(connection, _digest(token), self._database.now())


def _checked(connection: Connection, typed: Account) -> Account:
    phone = canonical_phone(typed.whatsapp) if typed.whatsapp else None
    if typed.whatsapp and not phone:
        raise FieldError(
            "whatsapp", "--whatsapp must be an international number, such as +221770000101"
        )
    chat = (typed.telegram or "").strip() or None
    if chat and not re.fullmatch(r"[0-9]{1,20}", chat):
        raise FieldError(
            "telegram", "--telegram must be the number of her private chat with the bot"
        )
    if typed.hours:
        OpeningHours.typed(typed.hours)
    for other in accounts.listed(connection):
        shared = (phone and other.whatsapp == phone) or (chat and other.telegram == chat)
        if shared and other.name != typed.name:
            raise FieldError(
                "whatsapp" if phone and other.whatsapp == phone else "telegram",
                f"this phone is already {other.name}'s",
            )
    return replace(typed, whatsapp=phone, telegram=chat, hours=typed.hours or None)


def _named(connection: Connection, typed: str) -> str | None:
    names = (account.name for account in accounts.listed(connection))
    return next((name for name in names if folded(name) == folded(typed)), None)


def _existing(connection: Connection, typed: str) -> str:
    if name := _named(connection, typed):
        return name
    raise NotFoundError("there is no such agent")


def _hashed(password: str) -> str:
    if len(password) < MIN_PASSWORD_LENGTH:
        raise FieldError("password", f"a password needs at least {MIN_PASSWORD_LENGTH} characters")
    with _HASHING:
        return _HASHER.hash(storable(password))


def _matches(hashed: str | None, password: str) -> bool:
    with _HASHING:
        if hashed is None:
            _HASHER.hash("")  # so that the delay does not tell which names exist
            return False
        try:
            return _HASHER.verify(hashed, storable(password))
        except (VerificationError, InvalidHashError):
            return False


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
