"""The gate's own connections, in autocommit, where no rollback of the app's can erase a failure."""

import os
import selectors
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

from . import driver
from .errors import Misconfigured, Unavailable

TIMEOUT = 5  # Seconds: to get a connection, to connect, and for each answer.
POOL_SIZE = 4  # No connection is held while a hash is computed, so a few serve many threads.

TOO_OLD = "Latch's schema is missing or too old in this database: run `latch migrate`"
NO_ROLE = "this database user lacks the role latch_app: run GRANT latch_app TO the user"
FIXES = {"3F000": TOO_OLD, "42883": TOO_OLD, "42501": NO_ROLE}  # By SQLSTATE.


@dataclass
class _Pool:
    idle: list[driver.Connection] = field(default_factory=list)
    room: threading.Semaphore = field(default_factory=lambda: threading.Semaphore(POOL_SIZE))


class Database:
    """It connects when it must, and keeps no session state and no prepared statement, so PgBouncer works."""

    def __init__(self, conninfo: str) -> None:
        if (given := driver.parse(conninfo)) is None:
            # libpq's own message may quote the password.
            raise Misconfigured("Latch's database must be a PostgreSQL URL or connection string")
        self._options: dict[str, Any] = {"connect_timeout": TIMEOUT, **given, "client_encoding": "UTF8"}
        self._pools: dict[int, _Pool] = {}  # By process id: a forked child leaves its parent's sockets alone.

    def value(self, query: str, *arguments: str | bool | None) -> Any:
        """Run a query that returns one value. It is not retried: a claim that was cut off may have counted."""
        with self._connection() as connection:
            return _ask(connection, query, arguments)

    def is_pooled(self) -> bool:
        """A pooler greets its clients with a process id that it made up."""
        with self._connection() as connection:
            return bool(_ask(connection, "SELECT pg_backend_pid()", ()) != connection.info.backend_pid)

    def close(self) -> None:
        """Close the idle connections. The next call opens one again."""
        pool = self._pool()
        while connection := _pop(pool):
            connection.close()

    @contextmanager
    def _connection(self) -> Iterator[driver.Connection]:
        pool = self._pool()
        if not pool.room.acquire(timeout=TIMEOUT):
            raise Unavailable(f"no connection was free within {TIMEOUT} seconds")
        try:
            connection = self._take(pool)
            try:
                yield connection
            except BaseException:
                # The fault may last as long as the session, as being read-only does, and the idle ones may share it.
                connection.close()
                self.close()
                raise
            pool.idle.append(connection)
        except driver.Error as error:
            raise _explained(error) from None
        finally:
            pool.room.release()

    def _pool(self) -> _Pool:
        return self._pools.get(os.getpid()) or self._pools.setdefault(os.getpid(), _Pool())

    def _take(self, pool: _Pool) -> driver.Connection:
        while connection := _pop(pool):
            if not _is_ending(connection):
                return connection
            connection.close()
        return driver.connect(self._options)


def _pop(pool: _Pool) -> driver.Connection | None:
    try:
        return pool.idle.pop()
    except IndexError:
        return None


def _is_ending(idle: driver.Connection) -> bool:
    """An idle connection has something to read only when the server is ending it."""
    with selectors.DefaultSelector() as selector:
        selector.register(idle.fileno(), selectors.EVENT_READ)
        return bool(selector.select(0))


def _ask(connection: driver.Connection, query: str, arguments: tuple[str | bool | None, ...]) -> Any:
    with _deadline(connection), connection.cursor() as cursor:
        cursor.execute(query, arguments)
        return cursor.fetchone()[0]


@contextmanager
def _deadline(connection: driver.Connection) -> Iterator[None]:
    """Hang up on a silent server. A driver would wait for ever, and statement_timeout is session state."""
    expired = threading.Event()
    with socket.socket(fileno=os.dup(connection.fileno())) as line:

        def hang_up() -> None:
            expired.set()
            with suppress(OSError):  # The server may have hung up first.
                line.shutdown(socket.SHUT_RDWR)

        timer = threading.Timer(TIMEOUT, hang_up)
        timer.start()
        try:
            yield
        except driver.Error:
            if expired.is_set():
                raise Unavailable(f"the database gave no answer in {TIMEOUT} seconds") from None
            raise
        finally:
            timer.cancel()
            timer.join()


def _explained(error: Any) -> Unavailable:
    """Keep only the server's first line. The rest may quote the query, with a device token in it."""
    state, message = error.diag.sqlstate, error.diag.message_primary
    if state in FIXES:
        return Misconfigured(f"{FIXES[state]} ({message})")
    return Unavailable(f"{message} (SQLSTATE {state})" if state else str(error))
