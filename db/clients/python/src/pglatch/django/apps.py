"""Wires Latch in when Django starts."""

from typing import Any

from django.apps import AppConfig
from django.conf import settings
from django.core import checks
from django.db.models.signals import post_save
from django.utils.module_loading import import_string

from . import conf

BACKEND = "pglatch.django.Backend"
MIDDLEWARE = "pglatch.django.Middleware"
STOCK_BACKEND = "django.contrib.auth.backends.ModelBackend"


class LatchConfig(AppConfig):
    name = "pglatch.django"
    label = "pglatch"
    verbose_name = "Latch"

    def ready(self) -> None:
        from . import accounts, forms

        forms.install()
        post_save.connect(accounts.reset_on_new_password)  # For every sender, since a proxy model is its own.
        settings.AUTHENTICATION_BACKENDS = _KeepsStockSessions(settings.AUTHENTICATION_BACKENDS)
        checks.register(check_settings, checks.Tags.security)


class _KeepsStockSessions(list[str]):
    """A session ends unless the backend that began it is `in` this list, so the stock backend is said to be.

    It is still no item: no password reaches it, and login() finds the single backend that it needs.
    """

    def __contains__(self, path: object) -> bool:
        return super().__contains__(path) or (path == STOCK_BACKEND and super().__contains__(BACKEND))


def check_settings(**_: Any) -> list[checks.CheckMessage]:
    """Report settings under which a password would go round the gate, or a refusal would lose its status."""
    if not conf.enabled():
        return []
    from django.contrib.auth.backends import ModelBackend, RemoteUserBackend

    from .backend import Backend
    from .middleware import Middleware

    problems = []
    comparers = [
        path
        for path in settings.AUTHENTICATION_BACKENDS
        if _extends(path, ModelBackend) and not _extends(path, RemoteUserBackend)
    ]
    if not comparers or not _extends(comparers[0], Backend):
        hint = f'Put "{BACKEND}" before any kind of ModelBackend in AUTHENTICATION_BACKENDS.'
        problems.append(checks.Error("Passwords are compared without Latch.", hint, id="pglatch.E001"))
    if not any(_extends(path, Middleware) for path in settings.MIDDLEWARE):
        hint = f'Add "{MIDDLEWARE}" to MIDDLEWARE.'
        problems.append(checks.Error("Latch cannot set its cookie or answer 429.", hint, id="pglatch.E002"))
    return problems


def _extends(path: str, base: type) -> bool:
    named = import_string(path)
    return isinstance(named, type) and issubclass(named, base)
