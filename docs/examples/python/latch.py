"""Latch for Django: a backend, a middleware and a password hook.

demo.py has the four settings that they need.
"""
import logging
import re
import secrets
from collections.abc import Callable
from typing import Any, NoReturn

from asgiref.sync import sync_to_async
from django.contrib.auth import get_user_model
from django.contrib.auth.backends import ModelBackend
from django.contrib.auth.base_user import AbstractBaseUser
from django.contrib.auth.hashers import check_password, make_password
from django.core.exceptions import PermissionDenied
from django.db import DatabaseError, connections, transaction
from django.http import HttpRequest, HttpResponse

COOKIE = "__Host-device"
DUMMY_HASH = make_password(secrets.token_urlsafe())


def call(sql: str, *arguments: object) -> Any:
    # An alias of its own: ATOMIC_REQUESTS would roll a failure back.
    with connections["latch"].cursor() as cursor:
        cursor.execute(sql, arguments)
        return cursor.fetchone()


def find_user(username: str) -> AbstractBaseUser | None:
    model = get_user_model()
    try:
        return model._default_manager.get_by_natural_key(username)
    except model.DoesNotExist:
        return None


def refuse(request: HttpRequest, status: int, text: str, headers: dict[str, int] | None = None) -> NoReturn:
    request.latch_reply = HttpResponse(text, "text/plain", status, headers=headers)
    raise PermissionDenied


class LatchBackend(ModelBackend):
    """List it first. It raises on every refusal, or the next backend would pass the lock."""

    def authenticate(
        self, request: HttpRequest | None, username: str | None = None, password: str | None = None, **fields: str
    ) -> AbstractBaseUser | None:
        if username is None:
            username = fields.get(get_user_model().USERNAME_FIELD)
        if username is None or password is None:
            return None  # Credentials for some other backend.
        request = request or HttpRequest()
        if not username or not password or "\0" in username + password:
            refuse(request, 400, "Send a login and a password, without NUL.")
        try:
            return self.sign_in(request, username, password)
        except DatabaseError:
            logging.getLogger(__name__).exception("sign-in failed")
            refuse(request, 503, "Try again later.")

    async def aauthenticate(self, request: HttpRequest | None, **credentials: str) -> AbstractBaseUser | None:
        # Newer ModelBackends have an async twin, which would skip the gate.
        return await sync_to_async(self.authenticate)(request, **credentials)

    def sign_in(self, request: HttpRequest, username: str, password: str) -> AbstractBaseUser:
        user = find_user(username)
        login = user.get_username() if user else username
        # Only a call from outside a request skips the quotas: an empty address is an error. inet takes no IPv6 zone.
        address = request.META["REMOTE_ADDR"].partition("%")[0] if request.META else None
        device = request.COOKIES.get(COOKIE, "")

        compare, attempt, retry_after, known_device = call(
            "SELECT compare, attempt, retry_after, known_device FROM latch.claim_login_attempt(%s, %s, %s)",
            login, address, device if re.fullmatch("[!-~]+", device) else None,
        )
        if retry_after:
            refuse(request, 429, "Too many attempts.", {"Retry-After": retry_after})
        user = find_user(login)  # Read again: a hash from before the claim may have been reset since.
        if not (compare and user and user.has_usable_password()):
            check_password(password, DUMMY_HASH)
            raise PermissionDenied
        if not (user.check_password(password) and self.user_can_authenticate(user)):
            raise PermissionDenied
        if not call("SELECT latch.clear_login_attempt(%s)", attempt)[0]:
            raise PermissionDenied
        if not known_device:  # With a second factor, do this after it.
            request.latch_device = call("SELECT latch.remember_device(%s)", login)[0]
        return user


def middleware(view: Callable[[HttpRequest], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    """Send what a backend cannot: a status of its own, and the device cookie."""

    def respond(request: HttpRequest) -> HttpResponse:
        response = view(request)
        if token := getattr(request, "latch_device", None):
            response.set_cookie(COOKIE, token, max_age=180 * 86400, secure=True, httponly=True, samesite="Lax")
        return getattr(request, "latch_reply", response)

    return respond


class ResetOnPasswordChange:
    """A password validator, since Django tells those of every change."""

    def password_changed(self, password: str, user: AbstractBaseUser) -> None:
        transaction.on_commit(lambda: call("SELECT latch.reset_login(%s)", user.get_username()))

    def validate(self, password: str, user: AbstractBaseUser | None = None) -> None:
        """Any password will do here."""

    def get_help_text(self) -> str:
        return ""
