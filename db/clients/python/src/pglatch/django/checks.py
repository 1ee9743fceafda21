"""Finds settings under which a secret would go round the gate, or sign-ins would stall."""

from typing import Any

from django.apps import apps
from django.conf import settings
from django.core.checks import CheckMessage, Error, Warning
from django.core.exceptions import ImproperlyConfigured
from django.db import connections
from django.utils.module_loading import import_string

from .. import Unavailable
from . import conf
from .state import logger

APP, MIDDLEWARE = "pglatch.django", "pglatch.django.Middleware"
# Apps that compare a second factor's codes by themselves.
UNGATED_APPS = ("django_mfa", "kagi", "mfa", "multifactor", "trench")


def check_settings(**_: Any) -> list[CheckMessage]:
    return [*_middleware(), *_second_factors(), *_shared_pool()] if conf.enabled() else []


def enforce() -> None:
    """A production server runs no system checks, so the middleware calls this as it starts."""
    require_app()
    for problem in check_settings():
        if problem.is_silenced():
            continue
        if problem.is_serious():
            raise ImproperlyConfigured(str(problem))
        logger.warning("%s", problem)


def require_app() -> None:
    if not apps.is_installed(APP):
        raise ImproperlyConfigured(f'Passwords would be compared without Latch: add "{APP}" to INSTALLED_APPS.')


def _middleware() -> list[CheckMessage]:
    listed = (import_string(path) for path in settings.MIDDLEWARE)
    if any(isinstance(each, type) and issubclass(each, import_string(MIDDLEWARE)) for each in listed):
        return []
    hint = f'Add "{MIDDLEWARE}" to MIDDLEWARE.'
    return [Error("Latch cannot set its cookie or answer 429.", hint, id="pglatch.E002")]


def _second_factors() -> list[CheckMessage]:
    hint = "Compare them within pglatch.django.check_code, set LATCH_REMEMBER_DEVICES = False, and silence this check."
    found = filter(apps.is_installed, UNGATED_APPS)
    return [Error(f"The app {name} compares one-time codes without Latch.", hint, id="pglatch.E003") for name in found]


def _shared_pool() -> list[CheckMessage]:
    """Requests that hold all of a pooler's connections in transactions would each wait for one more, for the claim."""
    if conf.database_url() or not connections["default"].settings_dict["ATOMIC_REQUESTS"]:
        return []
    try:
        pooled = conf.gate().is_pooled()
        conf.gate().close()  # A server may fork next, and its workers should inherit no socket.
    except Unavailable:
        return []  # The middleware reports that as it starts.
    problem = "With ATOMIC_REQUESTS, a burst of sign-ins can take every connection of the pooler that Latch needs too."
    hint = "Set LATCH_DATABASE_URL to a pool of its own, or to PostgreSQL itself."
    return [Warning(problem, hint, id="pglatch.W001")] if pooled else []
