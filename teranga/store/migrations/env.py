"""Alembic's entry point: runs inside the transaction that `migrate` opened."""

from alembic import context

if config := getattr(context, "config", None):  # there is none on a plain import
    context.configure(connection=config.attributes["connection"], transactional_ddl=True)
    context.run_migrations()
