"""The tables. Times are Unix seconds. A change here needs a file in `migrations/versions`."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
    text,
)

metadata = MetaData()

# SQLite numbers the rows itself only when the key is spelled INTEGER.
Key = BigInteger().with_variant(Integer, "sqlite")


def _partial(name: str, *columns: str, where: str, unique: bool = False) -> Index:
    return Index(
        name, *columns, unique=unique, sqlite_where=text(where), postgresql_where=text(where)
    )


conversations = Table(
    "conversations",
    metadata,
    Column("id", Key, primary_key=True),
    Column("channel", Text, nullable=False),
    Column("customer", Text, nullable=False),
    Column("name", Text),
    Column("language", Text),
    Column("version", Integer, nullable=False),
    Column("checkpoint_id", Text),
    Column("settled_seq", Key, nullable=False),
    Column("created_at", Double, nullable=False),
    UniqueConstraint("channel", "customer", name="one_conversation_an_address"),
)

messages = Table(
    "messages",
    metadata,
    Column("seq", Key, primary_key=True),
    Column("conversation_id", ForeignKey("conversations.id"), nullable=False),
    Column("id", Text, nullable=False),
    Column("author", Text, nullable=False),
    Column("agent", Text),
    Column("kind", Text, nullable=False),
    Column("text", Text),
    Column("details", JSON, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("route", Text),
    Column("outcome", Text),
    Column("status", Text),
    Column("error", Text),
    Column("attempts", Integer, nullable=False, default=0),
    Column("parts_sent", Integer, nullable=False, default=0),
    # Set while the outbox owes this reply something: a send, or a verdict on a doubtful one.
    Column("due_at", Double),
    UniqueConstraint("id", "conversation_id", "author", name="recorded_once"),
    Index("transcript", "conversation_id", "seq"),
    _partial("replies_due", "due_at", where="due_at IS NOT NULL"),
    _partial("replies_owed", "conversation_id", "seq", where="due_at IS NOT NULL"),
    sqlite_autoincrement=True,
)

# One row for each id that a provider gave a send. A status that comes before the send's own
# response waits here with no message.
sends = Table(
    "sends",
    metadata,
    Column("channel", Text, primary_key=True),
    Column("provider_id", Text, primary_key=True),
    Column("message_seq", ForeignKey("messages.seq"), index=True),
    Column("status", Text, nullable=False),
    Column("error", Text),
    Column("created_at", Double, nullable=False),
)

tickets = Table(
    "tickets",
    metadata,
    Column("id", Key, primary_key=True),
    Column("conversation_id", ForeignKey("conversations.id"), nullable=False, index=True),
    Column("status", Text, nullable=False),
    Column("reason", Text, nullable=False),
    Column("agent", Text),
    Column("announced", Boolean, nullable=False, default=False),
    Column("unread", Boolean, nullable=False, default=False),
    Column("muted", Boolean, nullable=False, default=False),
    Column("created_at", Double, nullable=False),
    Column("deadline", Double, nullable=False),
    Column("rank", Double, nullable=False),
    Column("claimed_at", Double),
    Column("first_reply_at", Double),
    Column("closed_at", Double),
    _partial("one_unfinished_ticket", "conversation_id", where="closed_at IS NULL", unique=True),
    _partial("unfinished_by_urgency", "rank", "id", where="closed_at IS NULL"),
    _partial("closed_by_date", "closed_at", "id", where="closed_at IS NOT NULL"),
    sqlite_autoincrement=True,
)
