"""Brings the schema up to date. Any number of processes may do so at once."""

from pathlib import Path

from sqlalchemy import inspect, text

from teranga.store.database import Database

_HERE = Path(__file__).parent
# Read from the file names, so that an ordinary start does not load Alembic.
REVISIONS = sorted(path.name[:4] for path in (_HERE / "versions").glob("[0-9]*.py"))


class NewerDatabaseError(Exception):
    pass


def revision_of(database: Database) -> str | None:
    with database.read() as connection:
        if not inspect(connection).has_table("alembic_version"):
            return None
        revision: str | None = connection.scalar(text("SELECT version_num FROM alembic_version"))
        return revision


def migrate(database: Database, to: str = REVISIONS[-1]) -> None:
    with database.schema_lock():
        revision = revision_of(database)
        if revision == to:
            return
        if revision is not None and revision not in REVISIONS:
            raise NewerDatabaseError(
                f"the database (version {revision}) is from a newer Teranga: upgrade this one"
            )
        from alembic import command
        from alembic.config import Config

        with database.migrating() as connection:
            config = Config(attributes={"connection": connection})
            config.set_main_option("script_location", str(_HERE).replace("%", "%%"))
            command.upgrade(config, to)
