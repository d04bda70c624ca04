"""Suggestions and lessons: deciding, correcting, editing, removing and exporting them."""

from collections.abc import Callable
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Form, Query, Request, Response
from fastapi.responses import RedirectResponse

from teranga.console.pages import Pages, attachment, local_path
from teranga.console.refusals import REFUSED, Refusal
from teranga.domain.approvals import Verdict
from teranga.domain.cells import as_text, csv_bytes
from teranga.domain.lessons import Lesson
from teranga.domain.messages import Route
from teranga.domain.text import fold
from teranga.review.learning import Learning, UnclearedError

PAGE = 30
Typed = Annotated[str, Form()]


def lesson_routes(pages: Pages, learning: Learning) -> APIRouter:
    router = APIRouter(prefix="/bot")
    reading, acting = [Depends(pages.agent)], Depends(pages.acting_agent)

    def suggested(request: Request, **values: Any) -> Response:
        found = [*learning.suggestions("faq")[:PAGE], *learning.suggestions("phrasing")[:PAGE]]
        return pages.render(request, "bot/suggestions.html", suggestions=found, **values)

    def learned(request: Request, q: str = "", page: int = 0, **values: Any) -> Response:
        found = [x for x in learning.learned() if fold(q) in fold(f"{x.question} {x.answer or ''}")]
        shown, more = found[page * PAGE :][:PAGE], len(found) > (page + 1) * PAGE
        listing = {"lessons": shown, "q": q, "following": more and page + 1}
        return pages.render(request, "bot/lessons.html", **listing, **values)

    def attempt(
        request: Request, action: Callable[[], object], path: str, **typed: object
    ) -> Response:
        """A refused form comes back with what she typed."""
        try:
            action()
        except REFUSED as error:
            show = suggested if path == "/bot" else learned
            if isinstance(error, UnclearedError):
                page = show(request, typed=typed, here=path, uncleared=error.leftovers)
                page.status_code = Refusal.of(error).status
                return page
            return show(request, refusal=Refusal.of(error), typed=typed, here=path)
        return RedirectResponse(path, 303)

    @router.get("", dependencies=reading)
    def show_suggestions(request: Request) -> Response:
        return suggested(request)

    @router.post("/suggestions/{number}/{verdict}")
    def decide(
        request: Request,
        agent: Annotated[str, acting],
        number: int,
        verdict: Verdict,
        cleared: Annotated[list[str], Form(default_factory=list)],
        question: Typed = "",
        answer: Typed = "",
    ) -> Response:
        words = {"question": question, "answer": answer} if verdict == "edit" else {}
        return attempt(
            request,
            lambda: learning.decide(number, agent, verdict, cleared=cleared, **words),
            "/bot",
            id=number,
            cleared=cleared,
            **words,
        )

    @router.get("/lessons", dependencies=reading)
    def show_lessons(
        request: Request, q: str = "", page: Annotated[int, Query(ge=0)] = 0
    ) -> Response:
        return learned(request, q.strip()[:100], page)

    @router.post("/lessons")
    def teach(
        request: Request, agent: Annotated[str, acting], question: Typed = "", answer: Typed = ""
    ) -> Response:
        return attempt(
            request,
            lambda: learning.teach(agent, question, answer),
            "/bot/lessons",
            id="new",
            question=question,
            answer=answer,
        )

    @router.post("/lessons/{number}/edit")
    def edit(
        request: Request,
        agent: Annotated[str, acting],
        number: int,
        question: Typed = "",
        answer: Typed = "",
    ) -> Response:
        return attempt(
            request,
            lambda: learning.edit(number, agent, question, answer),
            "/bot/lessons",
            id=number,
            question=question,
            answer=answer,
        )

    @router.post("/lessons/{number}/remove", dependencies=[acting])
    def remove(request: Request, number: int) -> Response:
        return attempt(request, lambda: learning.remove(number), "/bot/lessons")

    @router.post("/corrections/{seq}")
    def correct(
        agent: Annotated[str, acting],
        seq: int,
        fault: Annotated[Route | Literal["wrong"], Form()],
        back: Typed = "/",
    ) -> Response:
        learning.correct(seq, agent, None if fault == "wrong" else fault)
        return RedirectResponse(f"{local_path(back)}?corrected={seq}#message-{seq}", 303)

    @router.get("/faq.csv", dependencies=reading)
    def export() -> Response:
        table = csv_bytes([("question", "réponse"), *_faq_rows(learning.learned())], first=True)
        return Response(table, media_type="text/csv", headers=attachment("faq-apprise.csv"))

    return router


def _faq_rows(lessons: list[Lesson]) -> list[tuple[str, str]]:
    """Not the phrasings of the files' own answers: a copy of one would outlive its next edit."""
    answers = {lesson.answer for lesson in lessons if lesson.kind == "faq"}
    return [
        (as_text(lesson.question), as_text(lesson.answer or ""))
        for lesson in reversed(lessons)
        if lesson.kind in {"faq", "phrasing"} and lesson.answer in answers
    ]
