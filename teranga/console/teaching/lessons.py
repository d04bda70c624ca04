"""Suggestions and lessons: deciding, correcting, editing, removing and exporting them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Form, Query, Request, Response
from fastapi.responses import RedirectResponse

from teranga.console.pages import Pages, attachment, local_path
from teranga.console.refusals import REFUSED, Refusal
from teranga.domain.approvals import Verdict
from teranga.domain.cells import as_text, csv_bytes
from teranga.domain.lessons import Lesson, LessonKind
from teranga.domain.messages import Route
from teranga.domain.text import fold
from teranga.review.learning import Learning, UnclearedError
from teranga.review.refusals import NotFoundError

PAGE = 30
_SUGGESTED: tuple[LessonKind, ...] = ("faq", "phrasing")
Typed = Annotated[str, Form()]


@dataclass(frozen=True)
class LessonPages:
    pages: Pages
    learning: Learning

    def suggested(self, request: Request, **values: Any) -> Response:
        found = [x for kind in _SUGGESTED for x in self.learning.suggestions(kind)[:PAGE]]
        return self.pages.render(request, "bot/suggestions.html", suggestions=found, **values)

    def learned(self, request: Request, q: str = "", page: int = 0, **values: Any) -> Response:
        found = [
            x for x in self.learning.learned() if fold(q) in fold(f"{x.question} {x.answer or ''}")
        ]
        found.sort(key=lambda lesson: lesson.id != values.get("typed", {}).get("id"))
        shown, more = found[page * PAGE :][:PAGE], len(found) > (page + 1) * PAGE
        listing = {"lessons": shown, "q": q, "following": more and page + 1}
        return self.pages.render(request, "bot/lessons.html", **listing, **values)

    def attempt(
        self, request: Request, action: Callable[[], object], path: str, **typed: object
    ) -> Response:
        """A refused form comes back with what she typed."""
        try:
            action()
        except UnclearedError as error:
            page = self.suggested(request, typed=typed, here=path, uncleared=error.leftovers)
            page.status_code = Refusal.of(error).status
            return page
        except (NotFoundError, *REFUSED) as error:
            refusal = Refusal.of(error)
            if refusal.key in {"not_found", "conflict"} and typed.get("answer"):
                refusal, typed = Refusal(refusal.status, "gone"), typed | {"id": "new"}
            elif path == "/bot":
                return self.suggested(request, refusal=refusal, typed=typed, here=path)
            return self.learned(request, refusal=refusal, typed=typed, here="/bot/lessons")
        return RedirectResponse(path, 303)


def lesson_routes(pages: Pages, learning: Learning) -> APIRouter:
    router, lists = APIRouter(prefix="/bot"), LessonPages(pages, learning)
    reading, acting = [Depends(pages.agent)], Depends(pages.acting_agent)
    attempt = lists.attempt

    @router.get("", dependencies=reading)
    def show_suggestions(request: Request) -> Response:
        return lists.suggested(request)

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
        """What she has typed counts, whichever button accepts."""
        words = {"question": question, "answer": answer} if question and verdict != "reject" else {}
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
        request: Request, q: str = "", page: Annotated[int, Query(ge=0)] = 0, question: str = ""
    ) -> Response:
        typed = {"id": "new", "question": question[:500], "answer": ""} if question else {}
        return lists.learned(request, q.strip()[:100], page, typed=typed)

    @router.post("/lessons")
    def teach(
        request: Request,
        agent: Annotated[str, acting],
        question: Typed = "",
        answer: Typed = "",
        back: Typed = "/bot/lessons",
    ) -> Response:
        return attempt(
            request,
            lambda: learning.teach(agent, question, answer),
            local_path(back),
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
        seen: Typed = "",
    ) -> Response:
        return attempt(
            request,
            lambda: learning.edit(number, agent, question, answer, seen),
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
        return RedirectResponse(f"{local_path(back)}#message-{seq}", 303)

    @router.get("/faq.csv", dependencies=[Depends(pages.owner)])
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
