"""Answers the questions that staff try: no thread, no ticket, and nothing sent."""

from collections.abc import Callable
from dataclasses import dataclass

from langchain_core.messages import HumanMessage
from redis import Redis

from graphs import marks
from graphs.context import Context
from graphs.results import completed
from graphs.routing import RoutingGraph
from teranga.domain.profile import Profile
from teranga.store import trials, usage
from teranga.store.database import Database
from teranga.store.lease import Lease


@dataclass(frozen=True)
class Trials:
    database: Database
    redis: Redis
    graph: RoutingGraph
    profile: Callable[[], Profile]

    def __call__(self, _lease: Lease) -> None:
        for key, question in trials.asked(self.redis):
            trials.answer(self.redis, key, self._tried(question))

    def _tried(self, question: str) -> trials.Tried:
        context, threadless = Context(), self.graph.copy({"checkpointer": None})
        state = completed(
            threadless.invoke({"messages": [HumanMessage(question)]}, context=context)
        )
        if context.usage.calls:  # the hosted model bills a trial like any turn
            today = self.profile().day_at(self.database.now())
            with self.database.write() as connection:
                usage.add(connection, today, vars(context.usage))
        reply = state["messages"][-1]
        titles = [option["title"] for option in marks.options(reply)]
        return trials.Tried(
            str(reply.text), state["categorie"], state["outcome"], state["sources"], titles
        )
