"""Gathers like pending lessons into the suggestions that staff decide."""

from sqlalchemy import Connection

from teranga.domain.lessons import Lesson, LessonKind, Suggestion
from teranga.domain.likeness import alike, figures, grouped, stems, swaps_a_name
from teranga.store import lessons

# Grouping compares each with each, so only the latest of a kind are offered.
MAX_PENDING = 500
# A shorter answer, such as "Oui, bien sûr", fits questions that have nothing in common.
_SPECIFIC_ANSWER_WORDS = 4


def pending_suggestions(connection: Connection, kind: LessonKind) -> list[Suggestion]:
    pending = lessons.listed(connection, "pending", MAX_PENDING, kind=kind)
    return [_suggestion(first, others) for first, *others in grouped(pending, _together)]


def suggestion_at(connection: Connection, lesson_id: int) -> Suggestion | None:
    lesson = lessons.get(connection, lesson_id)
    if lesson is None or lesson.status != "pending":
        return None
    return _suggestion(lesson, grouped_with(connection, lesson))


def _suggestion(lesson: Lesson, others: list[Lesson]) -> Suggestion:
    phrasings = [other.question for other in rephrasing(lesson, others)]
    return Suggestion(
        lesson.id, lesson.kind, lesson.question, lesson.answer or "", 1 + len(others), phrasings
    )


def _together(one: Lesson, other: Lesson) -> bool:
    answer = stems(one.answer or "")
    same_answer = answer == stems(other.answer or "")
    if same_answer and len(answer) >= _SPECIFIC_ANSWER_WORDS:
        return True
    if not alike(one.question, other.question):
        return False
    return same_answer or (one.kind == "faq" and not _about_another_thing(one, other))


def _about_another_thing(one: Lesson, other: Lesson) -> bool:
    """Another town or product, with its own answer, must not be decided unseen."""
    ours, theirs = stems(one.question), stems(other.question)
    swapped = bool(ours - theirs and theirs - ours)
    other_price = figures(one.answer or "") != figures(other.answer or "")
    return (swapped and other_price) or swaps_a_name(other.question, one.question)


def grouped_with(connection: Connection, lesson: Lesson) -> list[Lesson]:
    """Only earlier ones: what came since was not before her when she decided."""
    pending = lessons.listed(connection, "pending", MAX_PENDING, kind=lesson.kind)
    return [other for other in pending if other.id < lesson.id and _together(lesson, other)]


def rephrasing(lesson: Lesson, others: list[Lesson]) -> list[Lesson]:
    """A like question that was answered otherwise may be about another town or product."""
    answer = stems(lesson.answer or "")
    found = {stems(x.question): x for x in others if stems(x.answer or "") == answer}
    return [other for words, other in found.items() if words != stems(lesson.question)]
