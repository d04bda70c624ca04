"""What is kept of an erased message, so that a redelivery does not bring it back."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.create_table("erased_ids", sa.Column("digest", sa.Text, primary_key=True))
