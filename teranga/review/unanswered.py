"""The questions that the bot could not answer, with like ones put together."""

from sqlalchemy import Connection

from teranga.domain.lessons import Lesson
from teranga.domain.likeness import alike, grouped, overlap, swaps_a_name
from teranga.domain.period import Span
from teranga.store import figures, lessons
from teranga.store.figures import Question

# Grouping compares each question with each group, so only the latest are read.
MAX_QUESTIONS = 1000
MAX_LENGTH = 240


def most_asked(connection: Connection, span: Span) -> list[list[Question]]:
    """Less those that staff have since taught. Within a group, the latest is first."""
    taught = [x for x in lessons.listed(connection, "accepted") if x.kind in {"faq", "phrasing"}]
    questions = [
        question
        for question in figures.unanswered(connection, span, MAX_QUESTIONS, MAX_LENGTH)
        if not any(_answers(lesson, question) for lesson in taught)
    ]
    return grouped(questions, lambda one, other: alike(one.text, other.text))


def _answers(lesson: Lesson, question: Question) -> bool:
    """A lesson drawn from this very conversation may have been reworded."""
    if lesson.conversation_id == question.conversation_id:
        return overlap(lesson.question, question.text) >= 1 / 3
    is_alike = alike(lesson.question, question.text)
    return is_alike and not swaps_a_name(question.text, lesson.question)
