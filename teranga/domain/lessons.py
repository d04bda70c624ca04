"""A lesson: something that staff have taught the bot, or are asked whether to."""

import hashlib
from dataclasses import dataclass, field
from typing import Literal

from teranga.domain.messages import Route

# faq: a question and its answer. phrasing: another way to ask for an answer that the shop already
# has. route: where such a message should go. wrong: an answer that is not for this question.
LessonKind = Literal["faq", "phrasing", "route", "wrong"]
LessonStatus = Literal["pending", "accepted", "rejected"]

MAX_QUESTION_LENGTH = 500
MAX_ANSWER_LENGTH = 3000


@dataclass(frozen=True)
class Lesson:
    id: int
    conversation_id: int | None
    kind: LessonKind
    status: LessonStatus
    question: str
    answer: str | None
    route: Route | None
    decided_by: str | None
    created_at: float
    # Its `cuts` while it is pending. They hold names and numbers, so they go with the decision.
    details: dict[str, list[str]] | None = field(default=None, compare=False)
    # The bot's reply that it corrects.
    reply_seq: int | None = None

    @property
    def digest(self) -> str:
        return hashlib.sha256(f"{self.question}\n{self.answer}".encode()).hexdigest()[:12]


@dataclass(frozen=True)
class Suggestion:
    """Like lessons that wait for one decision. It bears the id and the words of the latest."""

    id: int
    kind: LessonKind
    question: str
    answer: str
    asked: int
    # The other ways in which this same answer was asked for. They are accepted with it.
    phrasings: list[str]
    # What was taken out of the agent's answer.
    cuts: list[str] = field(default_factory=list)
    # The names, numbers and debts that staff must clear, or edit out, to accept it.
    leftovers: list[str] = field(default_factory=list)
