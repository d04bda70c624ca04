"""The full-text index, a customer's given name and phone, and the reply that a lesson corrects."""

# ruff: noqa: S608 - the names are this file's own

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"

_TOKENS = "tokenize='unicode61 remove_diacritics 2'"
_WORDS = r"""
CREATE FUNCTION words(said text) RETURNS tsvector LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT to_tsvector('simple', regexp_replace(
    regexp_replace(normalize(said, NFD), '[\u0300-\u036f]', '', 'g'),
    '[[:punct:]\u00a0-\u00bf\u2000-\u2bff\U0001f000-\U0001faff]', ' ', 'g'))
$$"""


def upgrade() -> None:
    op.add_column("conversations", sa.Column("renamed_by", sa.Text))
    op.add_column("conversations", sa.Column("phone", sa.Text))
    op.add_column("lessons", sa.Column("reply_seq", sa.BigInteger))
    op.create_index("ix_lessons_reply_seq", "lessons", ["reply_seq"])
    op.execute(
        "UPDATE conversations SET name = 'Visiteur ' || id WHERE channel = 'web' AND name IS NULL"
    )
    op.execute("DELETE FROM switches WHERE name LIKE 'file:%'")  # a worker words them anew
    if op.get_bind().dialect.name == "postgresql":
        op.execute(sa.DDL(_WORDS))  # type: ignore[no-untyped-call]
        for table, column in (("messages", "text"), ("notes", "text"), ("conversations", "name")):
            op.execute(f"CREATE INDEX {table}_words ON {table} USING gin (words({column}))")
    else:
        _index_in_sqlite("messages", "seq", "text")
        _index_in_sqlite("conversations", "id", "name")
        _index_notes_in_sqlite()


def _index_notes_in_sqlite() -> None:
    """With a copy of the text: a note has no number that a VACUUM is sure to keep."""
    for statement in (
        f"CREATE VIRTUAL TABLE notes_words USING fts5(id UNINDEXED, text, {_TOKENS})",
        "INSERT INTO notes_words SELECT id, text FROM notes",
        "CREATE TRIGGER notes_words_added AFTER INSERT ON notes"
        " BEGIN INSERT INTO notes_words VALUES (new.id, new.text); END",
        "CREATE TRIGGER notes_words_deleted AFTER DELETE ON notes"
        " BEGIN DELETE FROM notes_words WHERE id = old.id; END",
    ):
        op.execute(statement)


def _index_in_sqlite(table: str, key: str, column: str) -> None:
    index = f"{table}_words"
    add = f"INSERT INTO {index} (rowid, {column}) VALUES (new.{key}, new.{column});"
    old = f"old.{key}, old.{column}"
    drop = f"INSERT INTO {index} ({index}, rowid, {column}) VALUES ('delete', {old});"
    for statement in (
        f"CREATE VIRTUAL TABLE {index} USING fts5({column}, content={table}, content_rowid={key},"
        f" columnsize=0, {_TOKENS})",
        f"INSERT INTO {index} ({index}) VALUES ('rebuild')",
        f"CREATE TRIGGER {index}_added AFTER INSERT ON {table} BEGIN {add} END",
        f"CREATE TRIGGER {index}_deleted AFTER DELETE ON {table} BEGIN {drop} END",
        f"CREATE TRIGGER {index}_changed AFTER UPDATE OF {column} ON {table}"
        f" WHEN old.{column} IS NOT new.{column} BEGIN {drop} {add} END",
    ):
        op.execute(statement)
