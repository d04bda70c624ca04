"""`teranga explain`: how the bot came to a reply."""

from collections.abc import Iterator
from json import dumps
from typing import TYPE_CHECKING, Annotated

import typer

from teranga.app.errors import CommandError
from teranga.cli.terminal import Json, indented, show

if TYPE_CHECKING:
    from teranga.domain.explanations import Explanation


def explain(
    message: Annotated[str, typer.Argument(help="The id of a customer's message, or of a reply.")],
    customer: Annotated[str, typer.Option(help="Whose it is, if several have used that id.")] = "",
    json: Json = False,
) -> None:
    """Show a turn's query, route, passages, tool calls, rejected drafts and error."""
    from teranga.app.parts import Parts
    from teranga.domain.limits import checked_id
    from teranga.store import conversations, explanations, transcript

    with Parts().database.read() as connection:
        found = {
            conversations.get(connection, one.conversation_id).address: one
            for one in transcript.with_id(connection, checked_id(message, "MESSAGE"), 1000)
        }
        meant = [one for address, one in found.items() if customer in {"", address.customer}]
        if len(meant) != 1:
            raise CommandError(
                "several customers have used this id: give --customer"
                if meant
                else "no message has this id"
            )
        if (explanation := explanations.of_message(connection, meant[0])) is None:
            raise CommandError("nothing is kept on it: it is too old, or the graph did not run")
    if json:
        typer.echo(
            dumps(explanation.steps.model_dump() | {"error": explanation.error}, ensure_ascii=False)
        )
    else:
        show("\n".join(indented(name, text) for name, text in _lines(explanation) if text))


def _lines(explanation: "Explanation") -> Iterator[tuple[str, str | None]]:
    steps = explanation.steps
    yield from (("route", steps.route), ("outcome", steps.outcome), ("query", steps.query))
    for passage in steps.passages:
        score = "" if passage.score is None else f"{passage.score:.2f}  "
        yield "passage", f"{score}{passage.source}  {passage.text}"
    for tool in steps.tools:
        yield "tool", f"{tool.name} {dumps(tool.args, ensure_ascii=False)} → {tool.result}"
    for draft in steps.rejected:
        yield "rejected", f"{draft.text}\nunsupported: {'; '.join(draft.faults)}"
    yield from (("steps", " → ".join(steps.logs)), ("error", explanation.error))
