"""Paused timers, and what a ring leaves behind."""

import sqlalchemy as sa
from alembic import op

revision = "6"
down_revision = "5"


def upgrade() -> None:
    op.add_column("timers", sa.Column("paused_s", sa.Integer))
    owner = sa.ForeignKey("devices.mac", ondelete="CASCADE")
    op.create_table(
        "rings",
        sa.Column("mac", sa.String(17), owner, primary_key=True),
        sa.Column("timer", sa.Text),
        sa.Column("ended_at", sa.DateTime(timezone=True)),
        sa.Column("volume", sa.Integer),
    )
