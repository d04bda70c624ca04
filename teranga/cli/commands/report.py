"""`teranga report`."""

from datetime import datetime
from typing import Annotated

import typer

from teranga.cli.terminal import Json, show

_DAY = ["%Y-%m-%d", "%d/%m/%Y"]


def report(
    first: Annotated[
        datetime | None, typer.Option("--from", formats=_DAY, metavar="DAY", help="Else a week.")
    ] = None,
    last: Annotated[
        datetime | None, typer.Option("--to", formats=_DAY, metavar="DAY", help="Else today.")
    ] = None,
    json: Json = False,
) -> None:
    """Show the shop's and each agent's figures, both days included."""
    from teranga.app.parts import Parts
    from teranga.app.spending import budget_of
    from teranga.console.overview.team import team_report

    parts, days = Parts(), (day.date() if day else None for day in (first, last))
    profile, budget = parts.profile_file.current(), budget_of(parts.settings)
    found = team_report(parts.database, profile, budget, *days)
    if json:
        typer.echo(found.model_dump_json())
        return
    show("\n".join(_figures(found.model_dump(exclude={"agents"}))))
    for agent in found.agents:
        show(f"{agent.name}: {', '.join(_figures(agent.model_dump(exclude={'name'})))}")


def _figures(named: dict[str, object]) -> list[str]:
    return [
        f"{name.replace('_', ' ')} {round(value, 2) if isinstance(value, float) else value}"
        for name, value in named.items()
        if value is not None and value is not False
    ]
