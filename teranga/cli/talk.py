"""A customer at the terminal, whose messages go through the real queue."""

import os
import secrets
import socket
import sys
import tempfile
import threading
import time
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from redis import Redis, RedisError

from config.settings import Settings
from producers import Producer
from teranga.app.errors import CommandError
from teranga.app.parts import Parts
from teranga.app.processes.stack import Stack, running
from teranga.app.processes.supervisor import spawn, teranga_command
from teranga.cli.terminal import indented, show
from teranga.domain.limits import BadInputError
from teranga.domain.messages import Address
from teranga.domain.views import ConversationView, MessageView
from teranga.domain.wording import locale
from teranga.knowledge.local.encoder_files import EncoderFiles
from teranga.review.conversation import view_conversation
from teranga.staff.accounts import Accounts
from teranga.store import changes, heartbeats

_PATIENCE_SECONDS = 120


def cut_off(environment: Mapping[str, str]) -> dict[str, str]:
    """Blanks what reaches the real shop: a copy that polled Telegram would take its mail."""
    outward = ("TERANGA_WEBHOOK_", "TERANGA_CHANNELS")
    return {
        name: ""
        for name in environment
        if name.upper().startswith(outward)
        or (name.upper().startswith("TERANGA_") and "__" in name)
    }


@contextmanager
def scratch_stack(
    settings: Settings, commands: list[str], overrides: Mapping[str, str]
) -> Iterator[tuple[Parts, Stack]]:
    """A Redis, a database and the given processes of their own, all gone afterwards."""
    with tempfile.TemporaryDirectory(prefix="teranga-") as folder:
        own = {"data_dir": Path(folder), "redis_url": None, "database_url": None}
        parts = Parts(settings.model_copy(update=own))
        environment = {
            **cut_off(os.environ),
            "TERANGA_DATA_DIR": folder,
            "DATABASE_URL": "",
            "TERANGA_BURST_SECONDS": "0",
            "TERANGA_LOG_LEVEL": "CRITICAL",
        }
        if settings.encoder == "auto" and not EncoderFiles.cached().ready:
            show("Answers match on spelling alone until `teranga encoder` is run.", "bright_black")
            environment["TERANGA_ENCODER"] = "off"
        environment |= {"REDIS_URL": parts.redis_url, **overrides}
        starts = {
            name: partial(spawn, teranga_command(name, *options), {**os.environ, **environment})
            for name, *options in map(str.split, commands)
        }
        with running(parts, starts) as stack:
            yield parts, stack


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def one_off_login(parts: Parts) -> tuple[str, str]:
    """A name and its password, for a scratch stack."""
    password = secrets.token_hex(6)
    Accounts(parts.database).add("demo", password)
    return "demo", password


@dataclass
class Customer:
    parts: Parts
    stack: Stack
    name: str = ""
    _shown: int = 0

    def __post_init__(self) -> None:
        self.name = self.name or f"terminal-{uuid.uuid4().hex[:8]}"

    def say(self, text: str) -> ConversationView:
        """Send a message, wait for its turn, and print what came back."""
        deadline = time.monotonic() + _PATIENCE_SECONDS
        address = Address("api", self.name)
        mailboxes = self.parts.mailboxes
        with _showing_steps(self.parts.redis, address):
            Producer(mailboxes).enqueue("api", self.name, text)
            self.stack.watch(
                until=lambda: not mailboxes.pending(address) or time.monotonic() > deadline
            )
        conversation = self.read()
        if conversation.pending:
            raise CommandError("no worker answered: is one running?")
        if cause := heartbeats.model_fault(self.parts.redis):
            show(indented("", f"the hosted model is down ({cause})"), "yellow")
        if conversation.ticket and conversation.messages[-1].author == "customer":
            show(indented("", f"added to ticket #{conversation.ticket.id}"), "bright_black")
        return conversation

    def read(self) -> ConversationView:
        """Print the replies that have not been printed yet."""
        address = Address("api", self.name)
        conversation = view_conversation(
            self.parts.database, self.parts.mailboxes, address, 100_000
        )
        for message in conversation.messages[self._shown :]:
            if message.author != "customer":
                show(indented(message.agent or "teranga", message.text or ""), "green")
                show(indented("", _route(message, conversation)), "bright_black")
        self._shown = len(conversation.messages)
        return conversation

    def chat(self) -> None:
        with suppress(EOFError, KeyboardInterrupt):
            while True:
                if text := input(indented("you", "") if sys.stdin.isatty() else "").strip():
                    try:
                        self.say(text)
                    except BadInputError as error:
                        show(indented("", str(error)), "red")


@contextmanager
def _showing_steps(redis: Redis, address: Address) -> Iterator[None]:
    """Print each of the graph's steps as it begins. Piped output keeps to the replies."""
    if not sys.stdout.isatty():
        yield
        return
    subscribed, over, printing = threading.Event(), threading.Event(), threading.Lock()
    labels = locale("en", "producers.chat")

    def follow() -> None:
        with suppress(RedisError):
            for change in changes.listen(redis):
                subscribed.set()
                with printing:
                    if over.is_set():
                        return
                    if change and change.step and change.conversation == address.key:
                        label = labels.get(f"steps.{change.step}", change.step)
                        show(indented("", label), "bright_black")

    threading.Thread(target=follow, daemon=True).start()
    subscribed.wait(2)
    try:
        yield
    finally:
        with printing:
            over.set()


def _route(message: MessageView, conversation: ConversationView) -> str:
    if message.outcome is None:
        return f"an agent's reply, {message.status}"
    steps = f"route {message.route}, {message.outcome}"
    steps += f", asks: {message.asks}" if message.asks else ""
    if message.outcome == "escalated" and conversation.ticket:
        return f"{steps}, ticket #{conversation.ticket.id}"
    return f"{steps}, from {', '.join(message.sources)}" if message.sources else steps
