"""Teams, priorities, ratings, who first replied, and who is away."""

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    for column in (
        sa.Column("team", sa.Text),
        sa.Column("priority", sa.Text, nullable=False, server_default="normal"),
        sa.Column("resolve_by", sa.Double),
        sa.Column("first_reply_by", sa.Text),
        sa.Column("left_by", sa.Text),
        sa.Column("rating", sa.Integer),
    ):
        op.add_column("tickets", column)
    op.add_column(
        "agents", sa.Column("away", sa.Boolean, nullable=False, server_default=sa.false())
    )
    op.add_column("agents", sa.Column("given_at", sa.Double))
    by_staff = sa.text("author = 'agent'")
    op.create_index(
        "staff_replies",
        "messages",
        ["created_at"],
        sqlite_where=by_staff,
        postgresql_where=by_staff,
    )
    op.execute(
        "UPDATE tickets SET first_reply_by = (SELECT agent FROM messages"
        " WHERE conversation_id = tickets.conversation_id AND author = 'agent'"
        " AND messages.created_at >= tickets.first_reply_at ORDER BY seq LIMIT 1)"
        " WHERE first_reply_at IS NOT NULL"
    )
