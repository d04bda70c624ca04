"""A shop in one process, for the tests of a tool, a graph or a price list. It needs no Redis."""

import tempfile
import uuid
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.tools import BaseTool

from graphs import build_routing_graph
from graphs.kit import Kit
from graphs.local import Local
from graphs.model import Document, Draft, Heard, Question, Retriever
from graphs.routing import RoutingGraph
from graphs.tools import Toolbox
from teranga.domain.limits import checked_metadata
from teranga.domain.messages import Address, Inbound
from teranga.domain.views import MessageView, OrderView, TicketView
from teranga.knowledge.library import Library
from teranga.knowledge.profile_file import EXAMPLE_SHOP
from teranga.store import orders, threads, tickets, transcript
from teranga.store.database import SqliteDatabase
from teranga.store.migrations import migrate
from worker.commit import Commit
from worker.deciding import Decider, Run
from worker.intake import read_situation
from worker.media import Arrival

__all__ = ["Shop", "call"]

CUSTOMER = "+221770000001"
_MOST = 1000


def call(tool: str, /, **args: Any) -> AIMessage:
    """A step of a script, in which the model calls a tool."""
    return AIMessage("", tool_calls=[{"name": tool, "args": args, "id": uuid.uuid4().hex}])


class ScriptedModel(Local):
    """Plays its script, then repeats a tool's result if it has one, then is the local model."""

    def __init__(self, library: Library, script: Sequence[str | AIMessage]) -> None:
        super().__init__(library)
        self.script = list(script)

    def classify(self, question: Question) -> Heard:
        return Heard("simple") if self.script else super().classify(question)

    def answer(self, question: Question, documents: Sequence[Document]) -> Draft:
        if self.script:
            step = self.script.pop(0)
            return Draft(step) if isinstance(step, str) else Draft(calls=step)
        if question.work and isinstance(result := question.work[-1], ToolMessage):
            return replace(super().answer(question, documents), text=str(result.text))
        return super().answer(question, documents)


class Shop:
    """Runs the workers' own turn on a scratch database. An error in a graph is raised."""

    def __init__(
        self,
        folder: str | Path = EXAMPLE_SHOP,
        *,
        script: Sequence[str | AIMessage] = (),
        tools: Sequence[BaseTool] = (),
        retriever: Retriever | None = None,
        graph: Callable[..., RoutingGraph] = build_routing_graph,
    ) -> None:
        if not Path(folder).is_dir():
            raise FileNotFoundError(folder)
        library = Library(Path(folder))
        for name, cause in library.current().shop.problems.items():
            raise ValueError(f"{name} cannot be read: {cause}")
        self._scratch = tempfile.TemporaryDirectory()
        self._database = SqliteDatabase(Path(self._scratch.name, "shop.db"))
        migrate(self._database)
        kit = Kit(library, ScriptedModel(library, script), Toolbox(library, None, tools), retriever)
        with kit.as_default():
            built = graph(checkpointer=threads.open_checkpointer(self._database))
        self._decider = Decider(self._database, built, {}, library)

    def say(
        self, text: str, customer: str = CUSTOMER, metadata: Mapping[str, Any] | None = None
    ) -> MessageView:
        """Write as a customer of the `api` channel, and return the transcript's last message."""
        database, address = self._database, Address("api", customer)
        details = {"metadata": checked_metadata(metadata)} if metadata else {}
        said = Inbound("api", customer, uuid.uuid4().hex, text=text, details=details)
        new = [Arrival(said, database.now())]
        with database.read() as connection:
            situation = read_situation(connection, address, [], database.now())
        decision = self._decider.decide(situation, new, Run(), flood=False, opted_out=False)
        with database.write() as connection:
            commit = Commit(connection, situation, {}, (), self._decider.profile(), database.now())
            commit.write(new, decision, opted_out=False)
            hers = transcript.with_id(connection, said.id, 1)[0].conversation_id
            return MessageView.of(transcript.latest(connection, hers, 1)[0], address)

    @property
    def orders(self) -> list[OrderView]:
        """Latest first."""
        with self._database.read() as connection:
            return [*map(OrderView.of, orders.listed(connection, _MOST))]

    @property
    def tickets(self) -> list[TicketView]:
        with self._database.read() as connection:
            return [*map(TicketView.of, tickets.listed(connection, None, _MOST))]
