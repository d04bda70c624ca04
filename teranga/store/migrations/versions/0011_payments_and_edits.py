"""Payments, staff's edits of the catalogue, an order's link, and what caused a ticket."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    key = sa.BigInteger().with_variant(sa.Integer, "sqlite")
    op.add_column("tickets", sa.Column("cause_seq", sa.BigInteger))
    op.add_column("tickets", sa.Column("reassured_at", sa.Double))
    op.add_column("orders", sa.Column("pay_url", sa.Text))
    op.add_column("orders", sa.Column("pay_token", sa.Text))
    op.create_index("ix_orders_pay_token", "orders", ["pay_token"])
    op.create_table(
        "transfers",
        sa.Column("id", key, primary_key=True),
        sa.Column("order_id", key, sa.ForeignKey("orders.id"), nullable=False, index=True),
        sa.Column("status", sa.Text, nullable=False),
        sa.Column("amount", sa.BigInteger, nullable=False),
        sa.Column("provider", sa.Text),
        sa.Column("reference", sa.Text),
        sa.Column("provider_id", sa.Text, index=True),
        sa.Column("url", sa.Text),
        sa.Column("proof", sa.Text, index=True),
        sa.Column("message_seq", sa.BigInteger),
        sa.Column("seen_on", sa.BigInteger),
        sa.Column("fault", sa.Text),
        sa.Column("created_at", sa.Double, nullable=False),
        sa.Column("expires_at", sa.Double),
        sa.Column("due_at", sa.Double, index=True),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "edits",
        sa.Column("id", key, primary_key=True),
        sa.Column("key", sa.Text, nullable=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("variant", sa.Text),
        sa.Column("text", sa.Text, nullable=False),
        sa.Column("filed", sa.Text),
        sa.Column("value", sa.BigInteger),
        sa.Column("agent", sa.Text, nullable=False),
        sa.Column("created_at", sa.Double, nullable=False),
        sa.Column("ends_at", sa.Double),
        sa.Column("ended", sa.Text),
        sa.UniqueConstraint("key", name="edited_once"),
        sqlite_autoincrement=True,
    )
