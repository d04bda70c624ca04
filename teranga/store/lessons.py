"""Lessons as rows. What may be done to one is in `teranga.review.learning`."""

from collections.abc import Collection
from typing import Any

from sqlalchemy import Connection, delete, insert, select, update

from teranga.domain.lessons import Lesson, LessonKind, LessonStatus
from teranga.store.schema import is_key, lessons


def add(connection: Connection, kind: LessonKind, now: float, **values: Any) -> Lesson:
    row = {"kind": kind, "status": "pending", "created_at": now, **values}
    return Lesson(**connection.execute(insert(lessons).returning(lessons), row).one()._asdict())


def get(connection: Connection, lesson_id: int) -> Lesson | None:
    if not is_key(lesson_id):
        return None
    row = connection.execute(select(lessons).filter_by(id=lesson_id)).first()
    return Lesson(**row._asdict()) if row else None


def listed(
    connection: Connection, status: LessonStatus, limit: int | None = None, **equal: object
) -> list[Lesson]:
    """Latest first."""
    query = select(lessons).filter_by(status=status, **equal).order_by(lessons.c.id.desc())
    return [Lesson(**row._asdict()) for row in connection.execute(query.limit(limit))]


def change(connection: Connection, ids: Collection[int], **values: Any) -> None:
    connection.execute(update(lessons).where(lessons.c.id.in_(ids)).values(values))


def remove(connection: Connection, ids: Collection[int]) -> None:
    connection.execute(delete(lessons).where(lessons.c.id.in_(ids)))


def remove_phrasings_from(connection: Connection, conversation_id: int) -> None:
    """Remove other customers' phrasings of an answer that only this conversation taught."""
    entries = select(lessons.c.answer).filter_by(kind="faq", status="accepted")
    source = lessons.c.conversation_id
    hers = entries.where(source == conversation_id)
    only_hers = hers.except_(entries.where(source.is_distinct_from(conversation_id)))
    answers = connection.scalars(only_hers).all()
    connection.execute(
        delete(lessons).filter_by(kind="phrasing").where(lessons.c.answer.in_(answers))
    )


def make_the_shops(connection: Connection, conversation_id: int) -> None:
    """Cut accepted lessons loose from a conversation, so that they outlive it."""
    accepted = update(lessons).filter_by(conversation_id=conversation_id, status="accepted")
    connection.execute(accepted.values(conversation_id=None))
