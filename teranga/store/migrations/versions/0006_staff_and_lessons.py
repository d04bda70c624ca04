"""Staff's own phones, and what the bot learns from them."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

Key = sa.BigInteger().with_variant(sa.Integer, "sqlite")


def upgrade() -> None:
    op.add_column("agents", sa.Column("hours", sa.Text))
    op.create_table(
        "lessons",
        sa.Column("id", Key, primary_key=True),
        sa.Column("conversation_id", Key, sa.ForeignKey("conversations.id"), index=True),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("status", sa.Text, nullable=False, index=True),
        sa.Column("question", sa.Text, nullable=False),
        sa.Column("answer", sa.Text),
        sa.Column("route", sa.Text),
        sa.Column("decided_by", sa.Text),
        sa.Column("created_at", sa.Double, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "staff_messages",
        sa.Column("id", Key, primary_key=True),
        sa.Column(
            "agent", sa.Text, sa.ForeignKey("agents.name", ondelete="CASCADE"), nullable=False
        ),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("key", sa.Text),
        sa.Column("conversation_id", Key, sa.ForeignKey("conversations.id"), index=True),
        sa.Column("ticket_id", Key, sa.ForeignKey("tickets.id"), index=True),
        sa.Column("approval_id", Key, sa.ForeignKey("approvals.id"), index=True),
        sa.Column("message_seq", Key, sa.ForeignKey("messages.seq"), index=True),
        sa.Column("lesson_id", Key),
        sa.Column("text", sa.Text),
        sa.Column("options", sa.JSON, nullable=False),
        sa.Column("channel", sa.Text),
        sa.Column("phone", sa.Text),
        sa.Column("provider_id", sa.Text, index=True),
        sa.Column("error", sa.Text),
        sa.Column("attempts", sa.Integer, nullable=False),
        sa.Column("created_at", sa.Double, nullable=False, index=True),
        sa.Column("sent_at", sa.Double),
        sa.Column("due_at", sa.Double),
        sa.UniqueConstraint("agent", "key", name="staff_message_once"),
        sqlite_autoincrement=True,
    )
    op.create_index("staff_messages_by_kind", "staff_messages", ["agent", "kind", "id"])
    due = sa.text("due_at IS NOT NULL")
    op.create_index(
        "staff_messages_due", "staff_messages", ["due_at"], sqlite_where=due, postgresql_where=due
    )
