"""The PostgreSQL driver that the app already has. Like Django, this prefers psycopg to psycopg2."""

from importlib import import_module
from typing import Any

try:
    _driver = import_module("psycopg")
    _parse = import_module("psycopg.conninfo").conninfo_to_dict
    _OPTIONS = {"prepare_threshold": None}  # A prepared statement is session state, which PgBouncer may lose.
except ImportError:
    try:
        _driver = import_module("psycopg2")
    except ImportError:
        raise ImportError("pglatch needs a PostgreSQL driver: install psycopg or psycopg2") from None
    _parse = _driver.extensions.parse_dsn
    _OPTIONS = {}

Connection = Any
Error: type[Exception] = _driver.Error


def parse(conninfo: str) -> dict[str, Any] | None:
    """Return the keywords of a URL or connection string, or None if libpq does not understand it."""
    try:
        return dict(_parse(conninfo))
    except Error:
        return None


def connect(keywords: dict[str, Any]) -> Connection:
    connection = _driver.connect(**keywords, **_OPTIONS)
    connection.autocommit = True
    return connection
