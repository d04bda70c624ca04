"""`/overview`."""

from collections.abc import Callable
from datetime import date
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Form, Request, Response
from fastapi.responses import RedirectResponse, StreamingResponse

from teranga.console.overview.charts import Chart, bar_chart
from teranga.console.overview.exports import EXPORTS, csv_chunks
from teranga.console.overview.formats import Formats
from teranga.console.overview.report import Report, read_report
from teranga.console.overview.team import team_report
from teranga.console.pages import Pages
from teranga.domain.budget import Budget
from teranga.domain.period import Period
from teranga.domain.profile import Profile
from teranga.domain.wording import Language
from teranga.review.queue import ReviewQueue
from teranga.review.unanswered import most_asked
from teranga.store import switches
from teranga.store.database import Database

Days = Literal["7", "30"]
GROUPS_SHOWN = 15


def overview_routes(
    pages: Pages,
    database: Database,
    queue: ReviewQueue,
    profile: Callable[[], Profile],
    budget: Budget,
) -> APIRouter:
    router = APIRouter(prefix="/overview", include_in_schema=False)

    @router.get("", dependencies=[Depends(pages.agent)])
    def overview(request: Request, days: Days = "7") -> Response:
        now = database.now()
        period = Period.ending(now, int(days), profile().timezone)
        with database.read() as connection:
            report = read_report(connection, period, now, budget)
            groups = most_asked(connection, period.span)
            paused_by = switches.current(connection).get(switches.PAUSED)
        return pages.render(
            request,
            "overview.html",
            days=int(days),
            total=report.total,
            cost=report.cost,
            charts=_charts(report),
            groups=groups[:GROUPS_SHOWN],
            groups_left_out=len(groups[GROUPS_SHOWN:]),
            paused_by=paused_by,
            formats=Formats,
        )

    @router.get("/team", dependencies=[Depends(pages.agent)])
    def team(request: Request, first: date | None = None, last: date | None = None) -> Response:
        report = team_report(database, profile(), budget, first, last)
        return pages.render(request, "team.html", report=report, formats=Formats)

    @router.post("/away")
    def away(
        request: Request,
        _agent: Annotated[str, Depends(pages.acting_agent)],
        away: Annotated[bool, Form()],
    ) -> Response:
        queue.set_away(request.state.account, away)
        return RedirectResponse("/", 303)

    @router.post("/pause")
    def pause(
        agent: Annotated[str, Depends(pages.acting_agent)],
        paused: Annotated[bool, Form()],
        days: Annotated[Days, Form()] = "7",
    ) -> Response:
        """The form names the state that it wants, so a second tap does not undo the first."""
        queue.set_paused(paused, agent)
        return RedirectResponse(f"/overview?days={days}", 303)

    @router.get("/{name}.csv", dependencies=[Depends(pages.owner)])
    def export(
        request: Request,
        name: Literal["orders", "tickets", "messages"],
        days: Days | Literal["365"] = "7",
        language: Language | None = None,
    ) -> Response:
        period = Period.ending(database.now(), int(days), profile().timezone)
        file_name = f"{name}_{period.days[0]}_{period.days[-1]}.csv"
        pages.record(request, "export", file_name)
        return StreamingResponse(
            csv_chunks(database, EXPORTS[name], period.span, period.zone, language),
            media_type="text/csv",
            headers={
                "content-disposition": f'attachment; filename="{file_name}"',
                "cache-control": "no-store",
            },
        )

    return router


def _charts(report: Report) -> list[Chart]:
    days = report.days.items()
    return [
        bar_chart("orders", "number", {day: of.orders for day, of in days}),
        bar_chart("received", "number", {day: of.received for day, of in days}),
        bar_chart("share", "percent", {day: of.share for day, of in days}),
        bar_chart("wait", "duration", {day: of.wait for day, of in days}),
        bar_chart("missed", "number", {day: of.missed for day, of in days}),
    ]
