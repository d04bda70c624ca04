"""The tables. Times are Unix seconds. A change here needs a file in `migrations/versions`.

The full-text indexes differ by database, and are in migration 0010 alone.
"""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    Float,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
    false,
    text,
)

metadata = MetaData()

# SQLite numbers the rows itself only when the key is spelled INTEGER.
Key = BigInteger().with_variant(Integer, "sqlite")


def is_key(number: int) -> bool:
    """Any other number names no row, and a larger one would make the driver fail."""
    return 0 < number < 2**63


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
    Column("wrote_at", Double),
    Column("invited_at", Double),
    Column("opted_out_at", Double),
    Column("user_id", Text, index=True),
    Column("metadata", JSON),
    Column("renamed_by", Text),
    Column("phone", Text),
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
    Index("messages_by_date", "created_at"),
    _partial("staff_replies", "created_at", where="author = 'agent'"),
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
    # Set when this was not the reply, but the template that left in its place.
    Column("invited_at", Double),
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
    # When its agent last did something, and when staff are next to be reminded of it.
    Column("active_at", Double),
    Column("remind_at", Double),
    Column("flag", Text),
    Column("cause_seq", BigInteger),
    Column("reassured_at", Double),
    Column("team", Text),
    Column("priority", Text, nullable=False, server_default="normal"),
    Column("resolve_by", Double),
    Column("first_reply_by", Text),
    Column("left_by", Text),
    Column("rating", Integer),
    Index("tickets_by_date", "created_at"),
    _partial("reminders_due", "remind_at", where="remind_at IS NOT NULL"),
    _partial("one_unfinished_ticket", "conversation_id", where="closed_at IS NULL", unique=True),
    _partial("unfinished_by_urgency", "rank", "id", where="closed_at IS NULL"),
    _partial("closed_by_date", "closed_at", "id", where="closed_at IS NOT NULL"),
    sqlite_autoincrement=True,
)

# For staff only. They are kept apart from messages so that none can reach a customer or a model.
notes = Table(
    "notes",
    metadata,
    Column("id", Text, primary_key=True),
    Column("conversation_id", ForeignKey("conversations.id"), nullable=False, index=True),
    Column("kind", Text, nullable=False),
    Column("agent", Text),
    Column("text", Text, nullable=False),
    Column("created_at", Double, nullable=False),
)

approvals = Table(
    "approvals",
    metadata,
    Column("id", Key, primary_key=True),
    Column("conversation_id", ForeignKey("conversations.id"), nullable=False, index=True),
    Column("key", Text, nullable=False),
    Column("action", Text, nullable=False),
    Column("args", JSON, nullable=False),
    Column("details", JSON, nullable=False),
    Column("status", Text, nullable=False, index=True),
    Column("proposed_by", Text),
    Column("decided_by", Text),
    Column("result", Text),
    Column("attempts", Integer, nullable=False, default=0),
    Column("created_at", Double, nullable=False),
    Column("deadline", Double, nullable=False),
    Column("decided_at", Double),
    Column("due_at", Double),
    UniqueConstraint("key", name="proposed_once"),
    _partial("approvals_due", "due_at", where="due_at IS NOT NULL"),
    sqlite_autoincrement=True,
)

# A purchase in the making. Each change writes the row anew.
baskets = Table(
    "baskets",
    metadata,
    Column("conversation_id", ForeignKey("conversations.id"), primary_key=True),
    Column("content", JSON, nullable=False),
    Column("created_at", Double, nullable=False),
)

orders = Table(
    "orders",
    metadata,
    Column("id", Key, primary_key=True),
    Column("conversation_id", ForeignKey("conversations.id"), nullable=False, index=True),
    Column("status", Text, nullable=False, index=True),
    Column("payment", Text, nullable=False, index=True),
    Column("place", Text),
    Column("street", Text),
    Column("phone", Text),
    Column("note", Text, nullable=False),
    Column("delivery_fee", BigInteger, nullable=False),
    Column("total", BigInteger, nullable=False),
    Column("currency", Text, nullable=False),
    Column("agent", Text),
    Column("created_at", Double, nullable=False, index=True),
    Column("closed_at", Double, index=True),
    Column("pay_url", Text),
    Column("pay_token", Text, index=True),
    sqlite_autoincrement=True,
)

order_lines = Table(
    "order_lines",
    metadata,
    Column("order_id", ForeignKey("orders.id"), primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("variant", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("quantity", Float, nullable=False),
    Column("unit_price", BigInteger, nullable=False),
)

transfers = Table(
    "transfers",
    metadata,
    Column("id", Key, primary_key=True),
    Column("order_id", ForeignKey("orders.id"), nullable=False, index=True),
    Column("status", Text, nullable=False),
    Column("amount", BigInteger, nullable=False),
    Column("provider", Text),
    Column("reference", Text),
    Column("provider_id", Text, index=True),
    Column("url", Text),
    Column("proof", Text, index=True),
    Column("message_seq", BigInteger),
    Column("seen_on", BigInteger),
    Column("fault", Text),
    Column("created_at", Double, nullable=False),
    Column("expires_at", Double),
    Column("due_at", Double, index=True),
    sqlite_autoincrement=True,
)

edits = Table(
    "edits",
    metadata,
    Column("id", Key, primary_key=True),
    Column("key", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("variant", Text),
    Column("text", Text, nullable=False),
    Column("filed", Text),
    Column("value", BigInteger),
    Column("agent", Text, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("ends_at", Double),
    Column("ended", Text),
    UniqueConstraint("key", name="edited_once"),
    sqlite_autoincrement=True,
)

explanations = Table(
    "explanations",
    metadata,
    Column("conversation_id", ForeignKey("conversations.id"), primary_key=True),
    Column("first_seq", BigInteger, primary_key=True),
    Column("last_seq", BigInteger, nullable=False),
    Column("reply_seq", BigInteger),
    Column("steps", JSON, nullable=False),
    Column("error", Text),
    Column("created_at", Double, nullable=False, index=True),
)

# What other systems are yet to be told. A row goes once it is delivered.
events = Table(
    "events",
    metadata,
    Column("id", Key, primary_key=True),
    Column("key", Text, nullable=False),
    Column("conversation_id", ForeignKey("conversations.id"), nullable=False, index=True),
    Column("type", Text, nullable=False),
    Column("data", JSON, nullable=False),
    Column("attempts", Integer, nullable=False, default=0),
    Column("created_at", Double, nullable=False),
    Column("due_at", Double, nullable=False, index=True),
)

# States of the whole shop, such as "the bot is paused". A row's presence is the state.
switches = Table(
    "switches",
    metadata,
    Column("name", Text, primary_key=True),
    Column("value", Text, nullable=False),
    Column("since", Double, nullable=False),
)

model_usage = Table(
    "model_usage",
    metadata,
    Column("day", Text, primary_key=True),
    Column("calls", BigInteger, nullable=False),
    Column("errors", BigInteger, nullable=False),
    Column("input_tokens", BigInteger, nullable=False),
    Column("output_tokens", BigInteger, nullable=False),
)

agents = Table(
    "agents",
    metadata,
    Column("name", Text, primary_key=True),
    Column("password_hash", Text, nullable=False),
    Column("whatsapp", Text),
    Column("telegram", Text),
    Column("created_at", Double, nullable=False),
    # When she takes alerts, as she typed it. None for always.
    Column("hours", Text),
    Column("role", Text, nullable=False, server_default="owner"),
    Column("away", Boolean, nullable=False, server_default=false()),
    # When it was last her turn for a ticket.
    Column("given_at", Double),
)

# One-time links to a new account. One that nobody gave is for the very first.
invitations = Table(
    "invitations",
    metadata,
    Column("token_hash", Text, primary_key=True),
    Column("role", Text, nullable=False),
    Column("invited_by", Text),
    Column("expires_at", Double, nullable=False),
)

# Who changed the shop's settings, files or accounts, or took its data away.
journal = Table(
    "journal",
    metadata,
    Column("id", Key, primary_key=True),
    Column("agent", Text, nullable=False),
    Column("action", Text, nullable=False),
    Column("subject", Text, nullable=False),
    Column("created_at", Double, nullable=False),
    sqlite_autoincrement=True,
)

logins = Table(
    "logins",
    metadata,
    Column("token_hash", Text, primary_key=True),
    Column("agent", ForeignKey("agents.name", ondelete="CASCADE"), nullable=False, index=True),
    Column("expires_at", Double, nullable=False),
)

media = Table(
    "media",
    metadata,
    Column("id", Key, primary_key=True),
    Column("message_seq", ForeignKey("messages.seq"), nullable=False, index=True),
    Column("media_type", Text, nullable=False),
    Column("data", LargeBinary, nullable=False),
    sqlite_autoincrement=True,
)

# Filled only on PostgreSQL. `name` is the path inside the shop's folder.
shop_files = Table(
    "shop_files",
    metadata,
    Column("name", Text, primary_key=True),
    Column("digest", Text, nullable=False),
    Column("data", LargeBinary, nullable=False),
)

# A shop's file that staff replaced or deleted, or an upload that waits for their confirmation.
kept_files = Table(
    "kept_files",
    metadata,
    Column("id", Key, primary_key=True),
    Column("name", Text, nullable=False),
    Column("state", Text, nullable=False),
    Column("data", LargeBinary, nullable=False),
    Column("created_at", Double, nullable=False),
    sqlite_autoincrement=True,
)

# At most one row. The Redis that serves this database holds the same token.
binding = Table("binding", metadata, Column("token", Text, primary_key=True))

# All that is left of an erased message: a hash of its conversation's address and its id.
erased_ids = Table("erased_ids", metadata, Column("digest", Text, primary_key=True))

# What the bot has learned, or may if staff agree. `conversation_id` is set for as long as
# forgetting that customer should erase the row.
lessons = Table(
    "lessons",
    metadata,
    Column("id", Key, primary_key=True),
    Column("conversation_id", ForeignKey("conversations.id"), index=True),
    Column("kind", Text, nullable=False),
    Column("status", Text, nullable=False, index=True),
    Column("question", Text, nullable=False),
    Column("answer", Text),
    Column("route", Text),
    Column("decided_by", Text),
    Column("created_at", Double, nullable=False),
    Column("details", JSON),
    # No foreign key: a correction outlives the reply that it is about.
    Column("reply_seq", BigInteger, index=True),
    sqlite_autoincrement=True,
)

# What passes between Teranga and an agent's own phone. An alert holds no text: it is worded as
# it leaves, from the rows that it points to.
staff_messages = Table(
    "staff_messages",
    metadata,
    Column("id", Key, primary_key=True),
    Column("agent", ForeignKey("agents.name", ondelete="CASCADE"), nullable=False),
    Column("kind", Text, nullable=False),
    Column("key", Text),
    Column("conversation_id", ForeignKey("conversations.id"), index=True),
    Column("ticket_id", ForeignKey("tickets.id"), index=True),
    Column("approval_id", ForeignKey("approvals.id"), index=True),
    Column("message_seq", ForeignKey("messages.seq"), index=True),
    Column("lesson_id", Key),
    Column("order_id", Key),
    Column("text", Text),
    Column("options", JSON, nullable=False),
    Column("channel", Text),
    Column("phone", Text),
    Column("provider_id", Text, index=True),
    Column("error", Text),
    Column("attempts", Integer, nullable=False, default=0),
    Column("created_at", Double, nullable=False, index=True),
    Column("sent_at", Double),
    Column("due_at", Double),
    UniqueConstraint("agent", "key", name="staff_message_once"),
    Index("staff_messages_by_kind", "agent", "kind", "id"),
    _partial("staff_messages_due", "due_at", where="due_at IS NOT NULL"),
    sqlite_autoincrement=True,
)
