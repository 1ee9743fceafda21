"""Attempts at one login take turns within a process.

An attempt counts as a failure until it is cleared, so a sixth right password that is sent together with five others
would meet a lock. Turns are a courtesy: the database holds the limit, with or without them.
"""

import os
import threading
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from weakref import WeakValueDictionary

from .errors import Unavailable

LONGEST_WAIT = 10  # Seconds, after which an attempt is given up, uncounted.

# A comparison may make a second attempt at its own login, which must not wait for the first to end.
_taken: ContextVar[frozenset[Hashable]] = ContextVar("pglatch_turns", default=frozenset())


class Turns:
    def __init__(self) -> None:
        self._start_afresh()
        os.register_at_fork(after_in_child=self._start_afresh)  # The threads that held turns are not in the child.

    def _start_afresh(self) -> None:
        self._guard = threading.Lock()
        # An entry lasts only while an attempt holds it or waits for it.
        self._turns: WeakValueDictionary[Hashable, threading.Semaphore] = WeakValueDictionary()

    @contextmanager
    def take(self, name: Hashable) -> Iterator[None]:
        with self._guard:
            turn = self._turns.setdefault(name, threading.Semaphore())
        held = name not in _taken.get()
        if held and not turn.acquire(timeout=LONGEST_WAIT):
            raise Unavailable(f"other attempts at this login took over {LONGEST_WAIT} seconds")
        before = _taken.set(_taken.get() | {name})
        try:
            yield
        finally:
            _taken.reset(before)
            if held:
                turn.release()


TURNS = Turns()
