"""`teranga status`: how the service stands, at a glance."""

import json as json_text
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import typer

from teranga.app.errors import UNAVAILABLE
from teranga.cli.terminal import Json, indented, show

if TYPE_CHECKING:
    from teranga.app.parts import Parts


def status(json: Json = False) -> None:
    """Show the workers, the backlog and the tickets. Exits 3 if Redis or the database is down."""
    from teranga.app.parts import Parts

    found = _read(Parts())
    if json:
        typer.echo(json_text.dumps(found))
    else:
        for label, text, is_fault in _lines(found):
            show(indented(label, text), "red" if is_fault else None)
    if not (found["redis_up"] and found["database_up"]):
        raise typer.Exit(UNAVAILABLE)


def _read(parts: "Parts") -> dict[str, Any]:
    from teranga.app.spending import budget_of
    from teranga.app.web.disks import low_disk_of
    from teranga.store import counters, vitals
    from teranga.store.outages import OUTAGES

    url = re.sub(r"^(\w+://[^:/@]*:).*@", r"\1***@", parts.redis_url)
    url = re.sub(r"(?<=password=)[^&]*", "***", url)
    found: dict[str, Any] = {"redis_url": url, "redis_up": False, "database_up": False}
    found["low_disk"] = asdict(low) if (low := low_disk_of(parts)) else None
    with suppress(*OUTAGES):
        totals = counters.totals(parts.redis)
        routes = {route: 0 for route, _ in sorted(totals.turns)}
        for (route, _), count in totals.turns.items():
            routes[route] += count
        queue = vitals.of_queue(parts.redis)
        found |= asdict(queue) | {
            "stall": queue.stall(parts.settings.burst_seconds),
            "redis_up": True,
            "turns": routes,
            "mean_turn_seconds": round(totals.turn_seconds / (sum(routes.values()) or 1), 3),
            "failed_sends": sum(n for (_, state), n in totals.sends.items() if state == "failed"),
        }
    with suppress(*OUTAGES), parts.database.read() as connection:
        timezone, budget = parts.profile_file.current().timezone, budget_of(parts.settings)
        shop = vitals.of_shop(connection, parts.database.now(), timezone, budget)
        found |= asdict(shop) | {"database_up": True}
    return found


def _lines(found: dict[str, Any]) -> Iterator[tuple[str, str, bool]]:
    """Each line's label and text, and whether it needs attention."""

    def line(label: str, text: str, is_fault: object = False) -> tuple[str, str, bool]:
        return label, text.format(**found), bool(is_fault)

    yield line("Redis", "{redis_url}")
    if found["low_disk"]:
        room = "{low_disk[free_mb]} MB free in {low_disk[folder]}: customers' files are refused."
        yield line("Disk", room, True)
    if not found["redis_up"]:
        yield line("Workers", "No worker can run: Redis does not answer. Is `teranga up` on?", True)
    else:
        alive = "{workers} alive, with {slots} slots"
        nobody = "No worker is alive: messages wait. Start `teranga up` or `teranga worker`."
        yield line("Workers", alive if found["workers"] else nobody, not found["workers"])
        waiting = "{backlog} waiting" + ", the oldest for {oldest_seconds:.0f} s" * bool(
            found["backlog"]
        )
        late = ": the workers do not keep up" * (found["stall"] == "late")
        yield line("Backlog", waiting + late, found["oldest_seconds"] > 60)
        if found["model_fault"]:
            yield line("Model", "It is down ({model_fault}): the local one answers.", True)
        routes = ", ".join(f"{count} {route}" for route, count in found["turns"].items())
        yield line("Turns", routes + "; {mean_turn_seconds:.2f} s each" if routes else "none yet")
        yield line("Sends", "{failed_sends} failed")
    if not found["database_up"]:
        yield line("Database", "It does not answer: run `teranga doctor`.", True)
        return
    tickets = "{open_tickets} open, {claimed_tickets} claimed, {overdue_tickets} overdue"
    yield line("Tickets", tickets, found["overdue_tickets"])
    yield line("Waiting", "{pending_approvals} approvals, {unsent_replies} replies to send")
    yield line(
        "Model",
        "${dollars_today:.2f} today; in all {model[calls]} calls, {model[errors]} errors,"
        " {model[input_tokens]} tokens in, {model[output_tokens]} out",
    )
    if found["over_budget"]:
        yield line("", "Today's cap is reached: the local model answers.", True)
    if found["paused"]:
        yield line("Bot", "Paused: every message goes to staff.", True)
    for channel in found["refused_accounts"]:
        yield line("Channel", f"{channel} refuses the shop's account: replies wait.", True)
