"""`/v1/suggestions`."""

from typing import Literal

from fastapi import APIRouter
from pydantic import BaseModel, Field

from teranga.console.api.tickets import ByAgent
from teranga.domain.approvals import Verdict
from teranga.domain.lessons import LessonStatus
from teranga.review.learning import Learning


class SuggestionView(BaseModel):
    id: int
    question: str
    answer: str
    asked: int
    phrasings: list[str]
    cuts: list[str]
    leftovers: list[str]


class SuggestionList(BaseModel):
    suggestions: list[SuggestionView]


class SuggestionDecision(ByAgent):
    decision: Verdict
    question: str | None = None
    answer: str | None = None
    cleared: list[str] = Field(default_factory=list)


class DecidedSuggestion(BaseModel):
    id: int
    question: str
    answer: str
    status: LessonStatus


def suggestion_routes(learning: Learning) -> APIRouter:
    router = APIRouter(prefix="/suggestions", tags=["suggestions"])

    @router.get("")
    def list_suggestions(kind: Literal["faq", "phrasing"] = "faq") -> SuggestionList:
        """FAQ entries from agents' answers, or phrasings from menu choices. Most asked first."""
        found = learning.suggestions(kind)
        return SuggestionList(suggestions=[SuggestionView(**vars(one)) for one in found])

    @router.post("/{suggestion_id}")
    def decide_suggestion(suggestion_id: int, sent: SuggestionDecision) -> DecidedSuggestion:
        """Accept, edit or reject. 422 while a leftover is not `cleared`, 409 once it is decided."""
        lesson = learning.decide(
            suggestion_id,
            sent.agent,
            sent.decision,
            sent.question,
            sent.answer,
            cleared=sent.cleared,
        )
        return DecidedSuggestion(
            id=lesson.id,
            question=lesson.question,
            answer=lesson.answer or "",
            status=lesson.status,
        )

    return router
