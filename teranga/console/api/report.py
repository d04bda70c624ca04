"""`/v1/report`."""

from collections.abc import Callable
from datetime import date
from typing import Annotated

from fastapi import APIRouter, Query

from teranga.console.overview.team import TeamReport, team_report
from teranga.domain.budget import Budget
from teranga.domain.profile import Profile
from teranga.store.database import Database


def report_routes(database: Database, profile: Callable[[], Profile], budget: Budget) -> APIRouter:
    router = APIRouter(tags=["report"])

    @router.get("/report")
    def report(
        first: Annotated[date | None, Query(alias="from")] = None,
        last: Annotated[date | None, Query(alias="to")] = None,
    ) -> TeamReport:
        """The shop's and each agent's figures, both days included. Else the last 7 days."""
        return team_report(database, profile(), budget, first, last)

    return router
