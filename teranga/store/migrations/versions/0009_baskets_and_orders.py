"""Baskets, orders and their lines, and the order that an alert is about."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    key = sa.BigInteger().with_variant(sa.Integer, "sqlite")
    op.add_column("staff_messages", sa.Column("order_id", key))
    op.create_table(
        "baskets",
        sa.Column("conversation_id", key, sa.ForeignKey("conversations.id"), primary_key=True),
        sa.Column("content", sa.JSON, nullable=False),
        sa.Column("created_at", sa.Double, nullable=False),
    )
    op.create_table(
        "orders",
        sa.Column("id", key, primary_key=True),
        sa.Column(
            "conversation_id", key, sa.ForeignKey("conversations.id"), nullable=False, index=True
        ),
        sa.Column("status", sa.Text, nullable=False, index=True),
        sa.Column("payment", sa.Text, nullable=False, index=True),
        sa.Column("place", sa.Text),
        sa.Column("street", sa.Text),
        sa.Column("phone", sa.Text),
        sa.Column("note", sa.Text, nullable=False),
        sa.Column("delivery_fee", sa.BigInteger, nullable=False),
        sa.Column("total", sa.BigInteger, nullable=False),
        sa.Column("currency", sa.Text, nullable=False),
        sa.Column("agent", sa.Text),
        sa.Column("created_at", sa.Double, nullable=False, index=True),
        sa.Column("closed_at", sa.Double, index=True),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "order_lines",
        sa.Column("order_id", key, sa.ForeignKey("orders.id"), primary_key=True),
        sa.Column("position", sa.Integer, primary_key=True),
        sa.Column("variant", sa.Text, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("quantity", sa.Float, nullable=False),
        sa.Column("unit_price", sa.BigInteger, nullable=False),
    )
