"""A database of the run's own, on the server that the standard PG* environment variables name."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager


def why_unreachable() -> str:
    """Empty if the server answers."""
    try:
        import psycopg
    except ImportError:
        return "psycopg is not installed."
    try:
        execute("SELECT 1")
    except psycopg.OperationalError as error:
        return str(error).splitlines()[0]
    return ""


@contextmanager
def scratch_database() -> Iterator[str]:
    name = f"kijkook_bench_{secrets.token_hex(4)}"
    execute(f"CREATE DATABASE {name} TEMPLATE template0 ENCODING 'UTF8'")
    try:
        yield name
    finally:
        execute(f"DROP DATABASE {name} WITH (FORCE)")


def execute(statement: str, database: str = "") -> None:
    import psycopg

    name = database or os.environ.get("PGDATABASE", "postgres")
    with psycopg.connect(dbname=name, autocommit=True, connect_timeout=5) as connection:
        connection.execute(statement)
