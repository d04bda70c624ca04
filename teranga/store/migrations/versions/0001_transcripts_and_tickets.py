"""Conversations, their messages, what providers say of sends, and tickets."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

Key = sa.BigInteger().with_variant(sa.Integer, "sqlite")


def upgrade() -> None:
    op.create_table(
        "conversations",
        sa.Column("id", Key, primary_key=True),
        sa.Column("channel", sa.Text, nullable=False),
        sa.Column("customer", sa.Text, nullable=False),
        sa.Column("name", sa.Text),
        sa.Column("language", sa.Text),
        sa.Column("version", sa.Integer, nullable=False),
        sa.Column("checkpoint_id", sa.Text),
        sa.Column("settled_seq", Key, nullable=False),
        sa.Column("created_at", sa.Double, nullable=False),
        sa.UniqueConstraint("channel", "customer", name="one_conversation_an_address"),
    )
    op.create_table(
        "messages",
        sa.Column("seq", Key, primary_key=True),
        sa.Column("conversation_id", Key, sa.ForeignKey("conversations.id"), nullable=False),
        sa.Column("id", sa.Text, nullable=False),
        sa.Column("author", sa.Text, nullable=False),
        sa.Column("agent", sa.Text),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("text", sa.Text),
        sa.Column("details", sa.JSON, nullable=False),
        sa.Column("created_at", sa.Double, nullable=False),
        sa.Column("route", sa.Text),
        sa.Column("outcome", sa.Text),
        sa.Column("status", sa.Text),
        sa.Column("error", sa.Text),
        sa.Column("attempts", sa.Integer, nullable=False),
        sa.Column("parts_sent", sa.Integer, nullable=False),
        sa.Column("due_at", sa.Double),
        sa.UniqueConstraint("id", "conversation_id", "author", name="recorded_once"),
        sa.Index("transcript", "conversation_id", "seq"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "sends",
        sa.Column("channel", sa.Text, primary_key=True),
        sa.Column("provider_id", sa.Text, primary_key=True),
        sa.Column("message_seq", Key, sa.ForeignKey("messages.seq"), index=True),
        sa.Column("status", sa.Text, nullable=False),
        sa.Column("error", sa.Text),
        sa.Column("created_at", sa.Double, nullable=False),
    )
    op.create_table(
        "tickets",
        sa.Column("id", Key, primary_key=True),
        sa.Column(
            "conversation_id", Key, sa.ForeignKey("conversations.id"), nullable=False, index=True
        ),
        sa.Column("status", sa.Text, nullable=False),
        sa.Column("reason", sa.Text, nullable=False),
        sa.Column("agent", sa.Text),
        sa.Column("announced", sa.Boolean, nullable=False),
        sa.Column("unread", sa.Boolean, nullable=False),
        sa.Column("muted", sa.Boolean, nullable=False),
        sa.Column("created_at", sa.Double, nullable=False),
        sa.Column("deadline", sa.Double, nullable=False),
        sa.Column("rank", sa.Double, nullable=False),
        sa.Column("claimed_at", sa.Double),
        sa.Column("first_reply_at", sa.Double),
        sa.Column("closed_at", sa.Double),
        sqlite_autoincrement=True,
    )
    for statement in (
        "INDEX replies_due ON messages (due_at) WHERE due_at IS NOT NULL",
        "INDEX replies_owed ON messages (conversation_id, seq) WHERE due_at IS NOT NULL",
        "UNIQUE INDEX one_unfinished_ticket ON tickets (conversation_id) WHERE closed_at IS NULL",
        "INDEX unfinished_by_urgency ON tickets (rank, id) WHERE closed_at IS NULL",
        "INDEX closed_by_date ON tickets (closed_at, id) WHERE closed_at IS NOT NULL",
    ):
        op.execute(f"CREATE {statement}")
