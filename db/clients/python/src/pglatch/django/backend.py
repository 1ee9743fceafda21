"""The authentication backend, which every stock sign-in goes through."""

import base64
from typing import Any

from asgiref.sync import sync_to_async
from django.contrib.auth import get_user_model
from django.contrib.auth.backends import ModelBackend
from django.contrib.auth.base_user import AbstractBaseUser
from django.core.exceptions import PermissionDenied
from django.db import router
from django.http import HttpRequest
from django.views.decorators.debug import sensitive_variables

from ..text import checked, checked_login, fold
from . import accounts, conf
from .state import plain_request, state_of


class Backend(ModelBackend):
    """ModelBackend behind the gate. It raises at every refusal, or a later backend could pass the lock."""

    @sensitive_variables()
    def authenticate(
        self, request: HttpRequest | None, username: Any = None, password: str | None = None, **fields: Any
    ) -> AbstractBaseUser | None:
        if not conf.enabled():
            return super().authenticate(request, username, password, **fields)
        if username is None:
            username = fields.get(get_user_model().USERNAME_FIELD)
        if username is None or password is None:
            return None  # Credentials for some other backend.
        request = request or plain_request()
        state = state_of(request)
        state.verdict = None
        with state.failing_closed():
            if user := self._sign_in(request, checked_login(str(username)), checked(password)):
                return user
        raise PermissionDenied

    @sensitive_variables()
    async def aauthenticate(
        self, request: HttpRequest | None, username: Any = None, password: str | None = None, **fields: Any
    ) -> AbstractBaseUser | None:
        # ModelBackend's own would compare without the gate.
        return await sync_to_async(self.authenticate)(request, username, password, **fields)

    def _sign_in(self, request: HttpRequest, login: str, password: str) -> AbstractBaseUser | None:
        user = _find(login)
        visit, captcha = state_of(request).visit, conf.captcha()
        is_api = request is not plain_request(request)
        if _is_basic(request, password) or (is_api and not visit.is_browser):
            visit.takes_token = False

        def may_pass() -> bool:
            # A call from outside a request has nothing to show to the hook.
            return accounts.is_signed_in(request, user) or bool(captcha and request.method and captcha(request))

        return accounts.check_password(
            request,
            accounts.key_of(user) if user else fold(login),
            password,
            find=lambda: _find(login),
            may_pass=may_pass,
            admits=self.user_can_authenticate,
            remember=conf.remembers_devices(),
        )


def _find(login: str) -> AbstractBaseUser | None:
    """Read where writes go, since a replica may still hold a hash that has been reset."""
    model = get_user_model()
    try:
        return model._default_manager.db_manager(router.db_for_write(model)).get_by_natural_key(login)
    except model.DoesNotExist:
        return None


def _is_basic(request: HttpRequest, password: str) -> bool:
    """Say whether this password came in the Authorization header, which may instead hold a proxy's own."""
    scheme, _, encoded = request.META.get("HTTP_AUTHORIZATION", "").strip().partition(" ")
    try:
        sent = base64.b64decode(encoded).partition(b":")[2]
    except ValueError:
        return False
    return scheme.lower() == "basic" and password in (sent.decode(errors="replace"), sent.decode("latin-1"))
