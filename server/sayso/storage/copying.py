"""Copying every row from one database to another of the same schema, whatever their kinds."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import (
    Connection,
    Engine,
    LargeBinary,
    MetaData,
    Table,
    delete,
    func,
    insert,
    select,
)

from sayso.storage.postgres import is_postgres

# These describe the moment, not the home. A login that was ended must not come back.
PASSING = ("presence", "rings", "guesses", "passes", "waiting_devices")
ROWS_AT_ONCE = 1000


def has_data(engine: Engine) -> bool:
    with engine.connect() as db:
        return any(db.scalar(select(1).select_from(t).limit(1)) for t in _lasting(_tables(db)))


def copy_rows(source: Engine, target: Engine) -> None:
    """Make the target what the source was at one moment, or else leave it as it is."""
    with _snapshot(source) as reader, target.begin() as writer:
        targets = _tables(writer)
        for table in reversed(targets.values()):
            writer.execute(delete(table))
        for table in _lasting(_tables(reader)):
            has_files = any(isinstance(column.type, LargeBinary) for column in table.c)
            query = select(table).execution_options(yield_per=1 if has_files else ROWS_AT_ONCE)
            for rows in reader.execute(query).mappings().partitions():
                writer.execute(insert(targets[table.name]), [dict(row) for row in rows])
            _count_on(writer, targets[table.name])


@contextmanager
def _snapshot(engine: Engine) -> Iterator[Connection]:
    with engine.connect() as db:
        if is_postgres(db):
            db.execution_options(isolation_level="REPEATABLE READ")
        else:
            db.exec_driver_sql("BEGIN")  # sqlite3 begins none for reading
        yield db


def _tables(db: Connection) -> dict[str, Table]:
    """Parents first. Read from the database, so that no store's table can be forgotten."""
    found = MetaData()
    found.reflect(db, only=lambda name, _: name != "alembic_version")
    return {table.name: table for table in found.sorted_tables}


def _lasting(tables: dict[str, Table]) -> list[Table]:
    return [table for name, table in tables.items() if name not in PASSING]


def _count_on(db: Connection, table: Table) -> None:
    """PostgreSQL's sequences do not notice ids that were given."""
    if is_postgres(db) and (column := table.autoincrement_column) is not None:
        sequence = func.pg_get_serial_sequence(table.name, column.name)
        db.execute(select(func.setval(sequence, func.max(column))))
