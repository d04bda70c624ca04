"""Customers' files, opt-outs, and WhatsApp's 24-hour window."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

Key = sa.BigInteger().with_variant(sa.Integer, "sqlite")


def upgrade() -> None:
    for name in ("wrote_at", "invited_at", "opted_out_at"):
        op.add_column("conversations", sa.Column(name, sa.Double))
    op.execute(
        "UPDATE conversations SET wrote_at = (SELECT max(created_at) FROM messages"
        " WHERE conversation_id = conversations.id AND author = 'customer')"
    )
    op.create_table(
        "media",
        sa.Column("id", Key, primary_key=True),
        sa.Column("message_seq", Key, sa.ForeignKey("messages.seq"), nullable=False, index=True),
        sa.Column("media_type", sa.Text, nullable=False),
        sa.Column("data", sa.LargeBinary, nullable=False),
        sqlite_autoincrement=True,
    )
