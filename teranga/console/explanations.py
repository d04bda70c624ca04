"""The page that says how the bot came to a reply."""

from fastapi import APIRouter, Depends, Request, Response

from teranga.console.pages import Pages
from teranga.review.refusals import NotFoundError
from teranga.store import explanations, transcript


def explanation_routes(pages: Pages) -> APIRouter:
    router = APIRouter(dependencies=[Depends(pages.agent)])

    @router.get("/explanations/{seq}")
    def show(request: Request, seq: int) -> Response:
        with pages.database.read() as connection:
            if (message := transcript.find(connection, seq)) is None:
                raise NotFoundError("there is no such message")
            explanation = explanations.of_message(connection, message)
        return pages.render(request, "explanation.html", message=message, explanation=explanation)

    return router
