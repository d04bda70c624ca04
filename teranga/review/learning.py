"""What staff may teach the bot, and take back. Every worker reads the accepted lessons."""

from collections.abc import Collection
from dataclasses import replace

from sqlalchemy import Connection, null

from teranga.domain.approvals import Verdict
from teranga.domain.leftovers import leftovers, still_left
from teranga.domain.lessons import (
    MAX_ANSWER_LENGTH,
    MAX_QUESTION_LENGTH,
    Lesson,
    LessonKind,
    Suggestion,
)
from teranga.domain.likeness import overlap
from teranga.domain.limits import BadInputError, checked_id, checked_text
from teranga.domain.messages import Route
from teranga.domain.text import as_typed, tokens
from teranga.review.grouping import grouped_with, pending_suggestions, rephrasing
from teranga.review.refusals import ConflictError, EditedError, NotFoundError
from teranga.review.suggesting import for_review, own_words, words_answered_by
from teranga.store import conversations, lessons, transcript
from teranga.store.database import Database


class UnclearedError(BadInputError):
    def __init__(self, left: list[str], uncleared: list[str]) -> None:
        super().__init__(
            "these may be one customer's: edit them out, or list them in `cleared`: "
            + "; ".join(uncleared)
        )
        # All that the words hold, cleared or not.
        self.leftovers = left


class Learning:
    def __init__(self, database: Database) -> None:
        self._database = database

    def suggestions(self, kind: LessonKind = "faq") -> list[Suggestion]:
        """Most asked first."""
        with self._database.read() as connection:
            return [for_review(connection, one) for one in pending_suggestions(connection, kind)]

    def decide(
        self,
        suggestion_id: int,
        agent: str,
        verdict: Verdict,
        question: str | None = None,
        answer: str | None = None,
        *,
        cleared: Collection[str] = (),
    ) -> Lesson:
        """Decide a suggestion. A `question` or an `answer` replaces the suggested one.

        `cleared` lists the leftovers that anyone may be told.
        """
        checked_id(agent, "agent")
        if verdict == "edit" and question is None and answer is None:
            raise BadInputError("the decision edit needs a question or an answer")
        with self._database.write() as connection:
            lesson = _existing(connection, suggestion_id)
            if lesson.status != "pending":
                raise ConflictError(f"this suggestion is already {lesson.status}")
            others = grouped_with(connection, lesson)
            if verdict == "reject":
                ids = [each.id for each in (lesson, *others)]
                lessons.change(connection, ids, status="rejected", decided_by=agent, details=null())
            else:
                words = _words(lesson, question, answer)
                _require_cleared(lesson, words, cleared)
                _accept(connection, lesson, others, agent, words)
            return _existing(connection, lesson.id)

    def learned(self) -> list[Lesson]:
        """Latest first."""
        with self._database.read() as connection:
            return lessons.listed(connection, "accepted")

    def teach(self, agent: str, question: str, answer: str) -> Lesson:
        """Add a FAQ entry in her own words."""
        with self._database.write() as connection:
            words = _checked(question, answer)
            lesson = lessons.add(connection, "faq", self._database.now(), **words)
            _accept(connection, lesson, [], checked_id(agent, "agent"), words)
            return _existing(connection, lesson.id)

    def correct(self, reply_seq: int, agent: str, route: Route | None = None) -> Lesson:
        """This reply of the bot's took the wrong route or, with no `route`, gave a wrong answer."""
        with self._database.write() as connection:
            reply = transcript.find(connection, reply_seq)
            if reply is None or reply.author != "bot":
                raise NotFoundError("there is no such reply")
            conversation = conversations.get(connection, reply.conversation_id)
            if not (question := words_answered_by(connection, conversation, reply)):
                raise BadInputError("the customer's message has no words to learn from")
            kind: LessonKind = "route" if route else "wrong"
            words = {"question": question, "answer": None if route else reply.text}
            same = {"kind": kind, **words} if route else {"kind": kind, "reply_seq": reply_seq}
            earlier = lessons.listed(connection, "accepted", None, **same)
            lessons.remove(connection, [lesson.id for lesson in earlier])
            return lessons.add(
                connection,
                kind,
                self._database.now(),
                conversation_id=conversation.id,
                status="accepted",
                decided_by=checked_id(agent, "agent"),
                route=route,
                reply_seq=reply_seq,
                **words,
            )

    def edit(
        self, lesson_id: int, agent: str, question: str, answer: str | None = None, seen: str = ""
    ) -> None:
        """A FAQ entry's new answer holds for its phrasings too. `seen` is the digest she read."""
        with self._database.write() as connection:
            lesson = _accepted(connection, lesson_id)
            words = _checked(question, answer if lesson.kind == "faq" else None)
            is_news = any(getattr(lesson, name) != text for name, text in words.items())
            if is_news and seen not in {"", lesson.digest}:
                raise EditedError
            if "answer" in words:
                lessons.change(
                    connection, _phrasings_of(connection, lesson), answer=words["answer"]
                )
            source = _source(lesson, words)
            lessons.change(
                connection, [lesson.id], conversation_id=source, decided_by=agent, **words
            )

    def remove(self, lesson_id: int) -> None:
        with self._database.write() as connection:
            lesson = _accepted(connection, lesson_id)
            lessons.remove(connection, [lesson.id, *_phrasings_of(connection, lesson)])


def _accept(
    connection: Connection, lesson: Lesson, others: list[Lesson], agent: str, words: dict[str, str]
) -> None:
    is_entry = lesson.kind == "faq"
    for earlier in lessons.listed(connection, "accepted", kind="faq") if is_entry else ():
        if tokens(earlier.question) == tokens(words["question"]):  # a new price replaces the old
            lessons.remove(connection, [earlier.id, *_phrasings_of(connection, earlier)])
    accepted = {"status": "accepted", "decided_by": agent, "details": null()}
    # Staff cannot edit a phrasing as they accept, so one with a leftover is not offered.
    kept = [other.id for other in rephrasing(lesson, others) if not leftovers(other.question)]
    lessons.remove(connection, [other.id for other in others if other.id not in kept])
    lessons.change(connection, kept, kind="phrasing", answer=words["answer"], **accepted)
    source = _source(lesson, words)
    lessons.change(connection, [lesson.id], conversation_id=source, **accepted, **words)


def _source(lesson: Lesson, words: dict[str, str]) -> int | None:
    """Return whose erasure withdraws it. An answer that staff rewrote is the shop's own."""
    was = lesson.answer or ""
    is_rewritten = lesson.kind == "faq" and tokens(words.get("answer", was)) != tokens(was)
    return None if is_rewritten else lesson.conversation_id


def _require_cleared(lesson: Lesson, words: dict[str, str], cleared: Collection[str]) -> None:
    edited = replace(lesson, question=words["question"], answer=words["answer"])
    before, texts = leftovers(*own_words(lesson)), own_words(edited)
    left = before if edited == lesson else still_left(before, *texts)
    if uncleared := [each for each in left if each not in cleared]:
        raise UnclearedError(left, uncleared)


def _phrasings_of(connection: Connection, lesson: Lesson) -> list[int]:
    if lesson.kind != "faq":
        return []
    # Several entries may share an answer as plain as "Oui". A phrasing is the nearest one's.
    same = lessons.listed(connection, "accepted", answer=lesson.answer)
    entries = [entry for entry in same if entry.kind == "faq"]
    return [
        phrasing.id
        for phrasing in same
        if phrasing.kind == "phrasing"
        and max(entries, key=lambda entry: overlap(entry.question, phrasing.question)) == lesson
    ]


def _words(lesson: Lesson, question: str | None, answer: str | None) -> dict[str, str]:
    if lesson.kind == "phrasing" and answer is not None:
        if as_typed(answer) != as_typed(lesson.answer or ""):
            raise BadInputError("this answer is the shop's own: change it where it is written")
        answer = None
    edited = _checked(lesson.question if question is None else question, answer)
    return {"answer": lesson.answer or "", **edited}


def _checked(question: str, answer: str | None) -> dict[str, str]:
    words = {"question": as_typed(checked_text(question, "question"))}
    if answer is not None:
        words["answer"] = as_typed(checked_text(answer, "answer"))
    for name, most in (("question", MAX_QUESTION_LENGTH), ("answer", MAX_ANSWER_LENGTH)):
        if len(words.get(name, "")) > most:
            raise BadInputError(f"{name} may hold at most {most} characters")
    return words


def _existing(connection: Connection, lesson_id: int) -> Lesson:
    if lesson := lessons.get(connection, lesson_id):
        return lesson
    raise NotFoundError("there is no such suggestion")


def _accepted(connection: Connection, lesson_id: int) -> Lesson:
    if (lesson := _existing(connection, lesson_id)).status != "accepted":
        raise NotFoundError("there is no such lesson")
    return lesson
