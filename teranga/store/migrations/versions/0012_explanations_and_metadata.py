"""How each turn came to its reply, and what a program has said of a conversation."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    key = sa.BigInteger().with_variant(sa.Integer, "sqlite")
    op.add_column("conversations", sa.Column("metadata", sa.JSON))
    op.create_table(
        "explanations",
        sa.Column("conversation_id", key, sa.ForeignKey("conversations.id"), primary_key=True),
        sa.Column("first_seq", sa.BigInteger, primary_key=True),
        sa.Column("last_seq", sa.BigInteger, nullable=False),
        sa.Column("reply_seq", sa.BigInteger),
        sa.Column("steps", sa.JSON, nullable=False),
        sa.Column("error", sa.Text),
        sa.Column("created_at", sa.Double, nullable=False, index=True),
    )
