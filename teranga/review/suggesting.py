"""Proposes lessons, inside the caller's transaction. The bot uses none until staff accept it."""

from dataclasses import replace

from sqlalchemy import Connection

from teranga.domain.anonymity import anonymous
from teranga.domain.leftovers import leftovers
from teranga.domain.lessons import MAX_QUESTION_LENGTH, Lesson, LessonKind, Suggestion
from teranga.domain.likeness import stems, telling_words
from teranga.domain.messages import Conversation, Message
from teranga.domain.tickets import Ticket
from teranga.review import alerts
from teranga.review.exchange import Exchange, reusable_exchange
from teranga.store import accounts, approvals, conversations, lessons, transcript

_MESSAGES_READ = 60
_DECISIONS_REMEMBERED = 500


def suggest_entry(connection: Connection, ticket: Ticket, now: float) -> None:
    """From a ticket that is closing. How a dispute or a refund was settled is for nobody else."""
    conversation = conversations.get(connection, ticket.conversation_id)
    said = transcript.latest(connection, conversation.id, _MESSAGES_READ)
    said = [m for m in said if m.seq > conversation.settled_seq and "order" not in m.details]
    settlement = any(
        approval.action in {"refund", "change_order"} and approval.created_at >= said[0].created_at
        for approval in (approvals.of(connection, conversation.id) if said else [])
    )
    if settlement or "dispute" in {ticket.reason, *(message.route for message in said)}:
        return
    exchange = reusable_exchange(said, names_around(connection, conversation))
    if exchange and (lesson_id := _suggest(connection, "faq", conversation, exchange, now)):
        alerts.tell(connection, ticket.agent, "suggestion", ticket, now, lesson_id=lesson_id)


def suggest_phrasing(connection: Connection, conversation: Conversation, now: float) -> None:
    """From a menu's choice that was just answered: the words that led to the menu ask for that."""
    *earlier, chosen = transcript.latest(connection, conversation.id, 8)
    menu = next((message for message in reversed(earlier) if message.author != "customer"), None)
    if menu and menu.details.get("options") and chosen.text:
        question = words_answered_by(connection, conversation, menu)
        if telling_words(question):
            _suggest(connection, "phrasing", conversation, Exchange(question, chosen.text, []), now)


def words_answered_by(connection: Connection, conversation: Conversation, reply: Message) -> str:
    """What the customer wrote just before this reply, with nobody's name or number."""
    turn = transcript.turn_before(connection, reply)
    text = "\n".join(message.text for message in turn if message.text)[:MAX_QUESTION_LENGTH]
    return anonymous(text, names_around(connection, conversation))


def for_review(connection: Connection, suggestion: Suggestion) -> Suggestion:
    """Add what staff must see before they accept it."""
    lesson = lessons.get(connection, suggestion.id)
    if lesson is None:
        return suggestion
    return replace(
        suggestion,
        phrasings=[question for question in suggestion.phrasings if not leftovers(question)],
        cuts=(lesson.details or {}).get("cuts", []),
        leftovers=leftovers(*own_words(lesson)),
    )


def own_words(lesson: Lesson) -> list[str]:
    """Return the texts that came from a conversation. A phrasing's answer is the shop's."""
    return [lesson.question, lesson.answer or ""] if lesson.kind == "faq" else [lesson.question]


def names_around(connection: Connection, conversation: Conversation) -> list[str]:
    return [conversation.name or "", *(account.name for account in accounts.listed(connection))]


def _suggest(
    connection: Connection,
    kind: LessonKind,
    conversation: Conversation,
    exchange: Exchange,
    now: float,
) -> int | None:
    """Staff are not asked again what they have decided."""
    question, answer, cuts = exchange
    decided = [
        *lessons.listed(connection, "rejected", _DECISIONS_REMEMBERED, kind=kind),
        *lessons.listed(connection, "accepted", answer=answer),
    ]
    for lesson in decided:
        if (stems(lesson.question), stems(lesson.answer or "")) == (stems(question), stems(answer)):
            return None
    words = {"question": question, "answer": answer, "details": {"cuts": cuts}}
    return lessons.add(connection, kind, now, conversation_id=conversation.id, **words).id
