"""Decides when a browser becomes a known device: never before the account's second factor."""

from collections.abc import Callable
from typing import Any

from django.contrib.auth import SESSION_KEY
from django.contrib.auth.base_user import AbstractBaseUser
from django.db import transaction
from django.http import HttpRequest
from django.utils.functional import SimpleLazyObject

from .. import LatchError
from . import accounts, conf
from .state import logger, plain_request, state_of

OWED = "pglatch_owed_device"  # In the session: the account whose second factor will make this browser known.

# Each library's test of whether a request has yet to show an account's second factor.
second_factor_tests: set[Callable[[HttpRequest, AbstractBaseUser], bool]] = set()


def remember_device(request: HttpRequest, user: AbstractBaseUser) -> None:
    """Make this browser a known device. Call it after a second factor, or a link that you mailed."""
    if conf.enabled():
        conf.gate().remember_device(accounts.key_of(user), state_of(request).visit)


def after_password(request: HttpRequest, user: AbstractBaseUser) -> None:
    if conf.remembers_devices():
        _remember_or_owe(request, user)


def after_second_factor(request: HttpRequest, user: AbstractBaseUser) -> None:
    if conf.enabled() and is_owed(request, user):
        state_of(request).owed_device.discard(user.pk)
        _session(request).pop(OWED, None)
        if conf.remembers_devices():
            remember_device(request, user)


def is_owed(request: HttpRequest, user: AbstractBaseUser | None) -> bool:
    """Say whether this browser has shown the password or a reset link, and lacks only the second factor."""
    return user is not None and (user.pk in state_of(request).owed_device or _session(request).get(OWED) == _id(user))


def has_session(request: HttpRequest, user: AbstractBaseUser) -> bool:
    request = plain_request(request)
    if isinstance(getattr(request, "user", None), SimpleLazyObject):
        # Loading the user now might find a new hash, and end the session before the view can update it.
        return bool(request.session.get(SESSION_KEY) == _id(user))
    return accounts.is_signed_in(request, user)


def after_reset_link(request: HttpRequest, user: AbstractBaseUser) -> None:
    """Whoever finishes a reset has read the owner's mail, so that browser gets through a siege."""
    if conf.enabled():
        _on_commit(user, user._state.db, lambda: _after_new_password(request, user))


def reset_on_new_password(instance: Any, created: bool, using: str, update_fields: Any, **_: Any) -> None:
    """Hear every save. set_password leaves `_password` set until the save ends; a mere stronger hash does not."""
    if created or not isinstance(instance, AbstractBaseUser) or instance._password is None or not conf.enabled():
        return
    if update_fields is not None and "password" not in update_fields:
        return
    request, key = plain_request(), accounts.key_of(instance)
    owners_browser = instance.pk in state_of(request).proven or has_session(request, instance)

    def reset() -> None:
        conf.gate().reset(key)
        if owners_browser:
            _after_new_password(request, instance)

    _on_commit(instance, using, reset)


def _after_new_password(request: HttpRequest, user: AbstractBaseUser) -> None:
    if conf.remembers_devices() or has_session(request, user):
        _remember_or_owe(request, user)
    else:
        _owe(request, user)  # The app has a second factor of its own.


def _on_commit(user: AbstractBaseUser, using: str, action: Callable[[], None]) -> None:
    def run() -> None:
        try:
            action()
        except LatchError as error:
            # The password has changed for good, so an error page would mislead.
            key = accounts.key_of(user)
            logger.error("Latch missed the new password of %r: call latch.reset_login. %r", key, str(error))

    transaction.on_commit(run, using)


def _remember_or_owe(request: HttpRequest, user: AbstractBaseUser) -> None:
    if not state_of(request).visit.takes_token:
        return
    if any(is_due(plain_request(request), user) for is_due in second_factor_tests):
        _owe(request, user)
    else:
        remember_device(request, user)


def _owe(request: HttpRequest, user: AbstractBaseUser) -> None:
    state_of(request).owed_device.add(user.pk)
    _session(request)[OWED] = _id(user)


def _session(request: HttpRequest) -> Any:
    return getattr(plain_request(request), "session", {})


def _id(user: AbstractBaseUser) -> str:
    return str(user._meta.pk.value_to_string(user))
