"""What a customer changes afterwards: a message's words, the message itself, or her number."""

from sqlalchemy import Connection, delete, update

from teranga.care import erasure
from teranga.domain.messages import Address, Conversation, Inbound, Message
from teranga.store import conversations, schema, threads, transcript

# How many later messages are searched for a quotation of one that is unsent.
_QUOTING = 200


def edit(connection: Connection, message: Message, change: Inbound) -> None:
    """The first words are kept beside the new, as they are what was answered."""
    at, details = change.details.get("sent_at", ""), message.details
    if (
        change.text != message.text
        and at >= details.get("edited_at", "")
        and not details.get("unsent")
    ):
        kept = {"was": message.text or ""} | details | {"edited_at": at}
        transcript.rewrite(connection, message.seq, change.text, kept)


def unsend(connection: Connection, conversation: Conversation, message: Message) -> None:
    """Leave only a sign that there was a message."""
    transcript.rewrite(connection, message.seq, None, {"unsent": "yes"})
    for later in transcript.following(connection, conversation.id, message.seq, _QUOTING):
        if later.details.get("quotes") == message.id:
            transcript.rewrite(connection, later.seq, later.text, later.details | {"quoted": ""})
    connection.execute(delete(schema.media).filter_by(message_seq=message.seq))
    connection.execute(delete(schema.explanations).filter_by(conversation_id=conversation.id))
    _drop_thread(connection, conversation)


def renumber(connection: Connection, conversation: Conversation, to: Address) -> None:
    """Give her conversation the new number, and take in any that she has begun from it."""
    erasure.keep_ids(connection, conversation)
    _drop_thread(connection, conversation)
    changes: dict[str, object] = {"customer": to.customer}
    if begun := conversations.find(connection, to):
        _drop_thread(connection, begun)
        connection.execute(delete(schema.baskets).filter_by(conversation_id=conversation.id))
        for table in schema.metadata.sorted_tables:
            if "conversation_id" in table.c:
                theirs = update(table).filter_by(conversation_id=begun.id)
                connection.execute(theirs.values(conversation_id=conversation.id))
        erasure.anonymise(connection, begun, erasure.EXPIRED)
        changes |= {key: vars(begun)[key] for key in ("wrote_at", "opted_out_at", "user_id")}
    conversations.bump(connection, conversation.id, **changes)
    hers = update(schema.orders).filter_by(conversation_id=conversation.id)
    connection.execute(
        hers.filter_by(phone=f"+{conversation.customer}").values(phone=f"+{to.customer}")
    )


def _drop_thread(connection: Connection, conversation: Conversation) -> None:
    """The next turn rebuilds it from the transcript."""
    threads.erase(connection, [conversation.address.key])
    conversations.bump(connection, conversation.id, checkpoint_id=None)
