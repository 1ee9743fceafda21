"""The gate's own connections, in autocommit, where no rollback of the app's can erase a failure."""

import json
import os
import selectors
import threading
import time
from dataclasses import dataclass, field
from typing import Any

import psycopg
from psycopg import pq
from psycopg.conninfo import conninfo_to_dict
from psycopg.pq.abc import PGconn, PGresult

from .errors import Misconfigured, Unavailable

TIMEOUT = 5  # Seconds: to get a connection, to connect, and for each answer.
POOL_SIZE = 4  # No connection is held while a hash is computed, so a few serve many threads.

TOO_OLD = "Latch's schema is missing or too old in this database: run `latch migrate`"
NO_ROLE = "this database user lacks the role latch_app: run GRANT latch_app TO the user"
FIXES = {"3F000": TOO_OLD, "42883": TOO_OLD, "42501": NO_ROLE}  # By SQLSTATE.


@dataclass
class _Pool:
    idle: list[psycopg.Connection[Any]] = field(default_factory=list)
    room: threading.Semaphore = field(default_factory=lambda: threading.Semaphore(POOL_SIZE))


class Database:
    """It connects when it must, and keeps no session state and no prepared statement, so PgBouncer works."""

    def __init__(self, conninfo: str) -> None:
        try:
            given = conninfo_to_dict(conninfo)
        except psycopg.Error:
            # libpq's own message may quote the password.
            raise Misconfigured("Latch's database must be a PostgreSQL URL or connection string") from None
        self._options: dict[str, Any] = {"connect_timeout": TIMEOUT, **given, "client_encoding": "UTF8"}
        self._pools: dict[int, _Pool] = {}  # By process id: a forked child leaves its parent's sockets alone.

    def value(self, query: str, *arguments: str | None) -> Any:
        """Run a query that returns one JSON value. It is not retried: a claim that was cut off may have counted."""
        pool = self._pool()
        if not pool.room.acquire(timeout=TIMEOUT):
            raise Unavailable(f"no connection was free within {TIMEOUT} seconds")
        try:
            connection = self._take(pool)
            try:
                result = _ask(connection.pgconn, query, arguments)
            except BaseException:
                connection.close()  # An answer that is still on its way must not reach the next caller.
                raise
            pool.idle.append(connection)
        except psycopg.Error as error:
            raise Unavailable(str(error)) from error
        finally:
            pool.room.release()
        return _decode(result)

    def close(self) -> None:
        """Close the idle connections. The next call opens one again."""
        pool = self._pool()
        while connection := _pop(pool):
            connection.close()

    def _pool(self) -> _Pool:
        return self._pools.get(os.getpid()) or self._pools.setdefault(os.getpid(), _Pool())

    def _take(self, pool: _Pool) -> psycopg.Connection[Any]:
        while connection := _pop(pool):
            # An idle connection has something to read only when the server is ending it.
            if not _ready(connection.pgconn, selectors.EVENT_READ, 0):
                return connection
            connection.close()
        return psycopg.connect(autocommit=True, **self._options)


def _pop(pool: _Pool) -> psycopg.Connection[Any] | None:
    try:
        return pool.idle.pop()
    except IndexError:
        return None


def _ready(wire: PGconn, events: int, seconds: float) -> bool:
    with selectors.DefaultSelector() as selector:
        selector.register(wire.socket, events)
        return bool(selector.select(seconds))


def _ask(wire: PGconn, query: str, arguments: tuple[str | None, ...]) -> PGresult:
    """A cursor would wait for ever on a silent server, and statement_timeout is session state, so this uses libpq."""
    deadline = time.monotonic() + TIMEOUT
    wire.send_query_params(query.encode(), [None if text is None else text.encode() for text in arguments])
    results: list[PGresult] = []
    while True:
        # The row arrives before the commit, so only the last result says whether the call took effect.
        while (unsent := wire.flush()) or wire.is_busy():
            events = selectors.EVENT_READ | (selectors.EVENT_WRITE if unsent else 0)
            if not _ready(wire, events, deadline - time.monotonic()):
                raise Unavailable(f"the database gave no answer in {TIMEOUT} seconds")
            wire.consume_input()
        if (result := wire.get_result()) is None:
            return results[-1]
        results.append(result)


def _decode(result: PGresult) -> Any:
    if result.status == pq.ExecStatus.TUPLES_OK:
        return json.loads(result.get_value(0, 0) or b"null")
    state = (result.error_field(pq.DiagnosticField.SQLSTATE) or b"").decode()
    message = (result.error_field(pq.DiagnosticField.MESSAGE_PRIMARY) or result.error_message).decode(errors="replace")
    if state in FIXES:
        raise Misconfigured(f"{FIXES[state]} ({message})")
    raise Unavailable(f"{message} (SQLSTATE {state})")
