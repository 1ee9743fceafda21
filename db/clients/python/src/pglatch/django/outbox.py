"""Runs mail jobs off the request's path, where their time would tell which logins are real."""

import os
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context

from django.db import connections
from django.utils import translation

from .state import logger

CAPACITY = 500


class Outbox:
    def __init__(self) -> None:
        self._start_afresh()
        os.register_at_fork(after_in_child=self._start_afresh)  # The worker's thread is not in the child.

    def _start_afresh(self) -> None:
        self._worker = ThreadPoolExecutor(1, "pglatch-mail")
        self._room = threading.Semaphore(CAPACITY)

    def add(self, job: Callable[[], object]) -> None:
        if self._room.acquire(blocking=False):
            # The job keeps its request's context, from which a database router may read the tenant.
            self._worker.submit(copy_context().run, self._run, job, translation.get_language())
        else:
            logger.error("Latch dropped a mail, since %d are waiting: check that EMAIL_BACKEND keeps up.", CAPACITY)

    def _run(self, job: Callable[[], object], language: str | None) -> None:
        try:
            with translation.override(language):
                job()
        except Exception as error:
            logger.error("Latch could not prepare a mail: %r", error)
        finally:
            self._room.release()
            connections.close_all()


# Anyone can fill the second, which must not hold up the code that a right password has earned.
EARNED, REQUESTED = Outbox(), Outbox()
