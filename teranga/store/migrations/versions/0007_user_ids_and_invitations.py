"""A customer's second id, and the sends that are invitations."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column("conversations", sa.Column("user_id", sa.Text))
    op.create_index("ix_conversations_user_id", "conversations", ["user_id"])
    op.add_column("sends", sa.Column("invited_at", sa.Double))
    conversations = sa.table("conversations", sa.column("id"), sa.column("user_id"))
    messages = sa.table(
        "messages", sa.column("seq"), sa.column("conversation_id"), sa.column("details", sa.JSON)
    )
    given = messages.c.details["user_id"].as_string()
    latest = sa.select(given).where(messages.c.conversation_id == conversations.c.id)
    latest = latest.where(given.is_not(None)).order_by(messages.c.seq.desc()).limit(1)
    op.execute(conversations.update().values(user_id=latest.scalar_subquery()))
