"""The authentication backend that takes ModelBackend's place."""

from typing import Any

from asgiref.sync import sync_to_async
from django.conf import settings
from django.contrib.auth import BACKEND_SESSION_KEY, get_user_model
from django.contrib.auth.backends import ModelBackend
from django.contrib.auth.base_user import AbstractBaseUser
from django.http import HttpRequest
from django.views.decorators.debug import sensitive_variables

from . import accounts, checks, conf
from .sign_in import sign_in

BACKEND = "pglatch.django.Backend"
STOCK_BACKEND = "django.contrib.auth.backends.ModelBackend"


class Backend(ModelBackend):
    """ModelBackend, except that it finds the account where writes go, and spends no hash before the gate is asked."""

    @sensitive_variables()
    def authenticate(
        self, request: HttpRequest | None, username: Any = None, password: str | None = None, **fields: Any
    ) -> AbstractBaseUser | None:
        if not conf.enabled():
            return super().authenticate(request, username, password, **fields)
        checks.require_app()
        if username is None:
            username = fields.get(get_user_model().USERNAME_FIELD)
        if username is None or password is None:
            return None  # Credentials for some other backend.

        def compare() -> AbstractBaseUser | None:
            user = accounts.find(str(username))
            return user if user and user.check_password(password) and self.user_can_authenticate(user) else None

        return sign_in(request, {"username": username, "password": password}, compare)

    @sensitive_variables()
    async def aauthenticate(
        self, request: HttpRequest | None, username: Any = None, password: str | None = None, **fields: Any
    ) -> AbstractBaseUser | None:
        return await sync_to_async(self.authenticate)(request, username, password, **fields)


class KeepsStockSessions(list[str]):
    """A session ends unless the backend that began it is `in` this list, so the stock backend is said to be.

    It is still no item: no password reaches it, and login() finds the single backend that it needs.
    """

    def __contains__(self, path: object) -> bool:
        return super().__contains__(path) or (path == STOCK_BACKEND and super().__contains__(BACKEND))


def name_stock_backend(request: HttpRequest, **_: Any) -> None:
    """Have a new session name the stock backend, so that it outlives this package's removal."""
    session = getattr(request, "session", {})
    if session.get(BACKEND_SESSION_KEY) == BACKEND and STOCK_BACKEND in settings.AUTHENTICATION_BACKENDS:
        session[BACKEND_SESSION_KEY] = STOCK_BACKEND
