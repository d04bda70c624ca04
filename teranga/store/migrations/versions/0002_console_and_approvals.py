"""Accounts, notes, approvals, reminders, outgoing events and the model's usage."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

Key = sa.BigInteger().with_variant(sa.Integer, "sqlite")


def _conversation() -> sa.Column[int]:
    key = sa.ForeignKey("conversations.id")
    return sa.Column("conversation_id", Key, key, nullable=False, index=True)


def upgrade() -> None:
    op.add_column("tickets", sa.Column("active_at", sa.Double))
    op.add_column("tickets", sa.Column("remind_at", sa.Double))
    op.add_column("tickets", sa.Column("flag", sa.Text))
    op.execute("UPDATE tickets SET active_at = claimed_at, remind_at = 0 WHERE closed_at IS NULL")
    op.create_table(
        "notes",
        sa.Column("id", sa.Text, primary_key=True),
        _conversation(),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("agent", sa.Text),
        sa.Column("text", sa.Text, nullable=False),
        sa.Column("created_at", sa.Double, nullable=False),
    )
    op.create_table(
        "approvals",
        sa.Column("id", Key, primary_key=True),
        _conversation(),
        sa.Column("key", sa.Text, nullable=False),
        sa.Column("action", sa.Text, nullable=False),
        sa.Column("args", sa.JSON, nullable=False),
        sa.Column("details", sa.JSON, nullable=False),
        sa.Column("status", sa.Text, nullable=False, index=True),
        sa.Column("proposed_by", sa.Text),
        sa.Column("decided_by", sa.Text),
        sa.Column("result", sa.Text),
        sa.Column("attempts", sa.Integer, nullable=False),
        sa.Column("created_at", sa.Double, nullable=False),
        sa.Column("deadline", sa.Double, nullable=False),
        sa.Column("decided_at", sa.Double),
        sa.Column("due_at", sa.Double),
        sa.UniqueConstraint("key", name="proposed_once"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "events",
        sa.Column("id", Key, primary_key=True),
        sa.Column("key", sa.Text, nullable=False),
        _conversation(),
        sa.Column("type", sa.Text, nullable=False),
        sa.Column("data", sa.JSON, nullable=False),
        sa.Column("attempts", sa.Integer, nullable=False),
        sa.Column("created_at", sa.Double, nullable=False),
        sa.Column("due_at", sa.Double, nullable=False, index=True),
    )
    op.create_table(
        "switches",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("value", sa.Text, nullable=False),
        sa.Column("since", sa.Double, nullable=False),
    )
    counts = ("calls", "errors", "input_tokens", "output_tokens")
    op.create_table(
        "model_usage",
        sa.Column("day", sa.Text, primary_key=True),
        *(sa.Column(name, sa.BigInteger, nullable=False) for name in counts),
    )
    op.create_table(
        "agents",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("password_hash", sa.Text, nullable=False),
        sa.Column("whatsapp", sa.Text),
        sa.Column("telegram", sa.Text),
        sa.Column("created_at", sa.Double, nullable=False),
    )
    owner = sa.ForeignKey("agents.name", ondelete="CASCADE")
    op.create_table(
        "logins",
        sa.Column("token_hash", sa.Text, primary_key=True),
        sa.Column("agent", sa.Text, owner, nullable=False, index=True),
        sa.Column("expires_at", sa.Double, nullable=False),
    )
    for statement in (
        "tickets_by_date ON tickets (created_at)",
        "messages_by_date ON messages (created_at)",
        "reminders_due ON tickets (remind_at) WHERE remind_at IS NOT NULL",
        "approvals_due ON approvals (due_at) WHERE due_at IS NOT NULL",
    ):
        op.execute(f"CREATE INDEX {statement}")
