"""The questions that the bot could not answer, with like ones put together."""

from sqlalchemy import Connection

from teranga.domain.likeness import alike, grouped
from teranga.domain.period import Span
from teranga.store import figures
from teranga.store.figures import Question

# Grouping compares each question with each group, so only the latest are read.
MAX_QUESTIONS = 1000
MAX_LENGTH = 240


def most_asked(connection: Connection, span: Span) -> list[list[Question]]:
    """Within a group, the latest is first."""
    questions = figures.unanswered(connection, span, MAX_QUESTIONS, MAX_LENGTH)
    return grouped(questions, lambda one, other: alike(one.text, other.text))
