"""Hears of each new password: it resets the login, and spares whoever chose it a mailed code."""

import itertools
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

from django.contrib.auth import hashers
from django.contrib.auth.base_user import AbstractBaseUser
from django.db import transaction
from django.db.models.signals import post_save
from django.http import HttpRequest

from .. import LatchError
from . import accounts, conf, devices
from .attempts import current_attempt
from .patching import Function, wrap
from .state import current_request, logger, plain_request, state_of

MOST_WAIVERS = 10  # For one process. More new passwords than that are an import.
_waivers = itertools.count(1)
# A new account that has any other hash was imported, and its password may have been stolen long ago.
_last_hash: ContextVar[str | None] = ContextVar("pglatch_last_hash", default=None)


def install() -> None:
    wrap(hashers, "make_password", _note_hash, secret=True)
    post_save.connect(_after_save)  # For every sender, since a proxy model is its own.


def after_reset_link(request: HttpRequest, user: AbstractBaseUser) -> None:
    """Whoever finishes a reset has read the owner's mail, so that browser gets through a siege."""
    if conf.enabled():
        state_of(request).chose_password.add(user.pk)
        _on_commit(user, lambda: devices.after_new_password(request, user))


def _note_hash(stock: Function, *args: Any, **kwargs: Any) -> Any:
    encoded = stock(*args, **kwargs)
    _last_hash.set(encoded)
    return encoded


def _after_save(instance: Any, created: bool, update_fields: Any, **_: Any) -> None:
    if not isinstance(instance, AbstractBaseUser) or not conf.enabled():
        return
    if created:
        # A backend that copies an account from a directory has been given a password, which nobody chose just now.
        if not current_attempt.get():
            _after_creation(instance)
    # set_password leaves `_password` set until the save ends; a mere stronger hash does not.
    elif instance._password is not None and (update_fields is None or "password" in update_fields):
        _after_change(instance)


def _after_creation(user: AbstractBaseUser) -> None:
    request = current_request.get()
    has_fresh_password = user.password == _last_hash.get() and user.has_usable_password()
    if request is None:
        if has_fresh_password:
            _on_commit(user, lambda: _waive(user))
    elif not getattr(getattr(request, "user", None), "is_authenticated", False):  # Otherwise it is made for another.
        state_of(request).created.add(user.pk)
        if has_fresh_password:
            state_of(request).chose_password.add(user.pk)
            _on_commit(user, lambda: devices.welcome(request, user))


def _after_change(user: AbstractBaseUser) -> None:
    request = plain_request()
    state, is_command = state_of(request), current_request.get() is None and not current_attempt.get()
    owners_browser = user.pk in state.proven or devices.has_session(request, user)
    is_sign_up = user.pk in state.created  # Some forms save a new account first, and then its password.
    if owners_browser or is_sign_up:
        state.chose_password.add(user.pk)

    def reset() -> None:
        key = accounts.key_of(user)
        state.gate.reset(key)
        if is_command:
            _waive(user)
        elif key in state.known_as or ((owners_browser or is_sign_up) and accounts.has_own_key(user)):
            devices.after_new_password(request, user)

    _on_commit(user, reset)


def _waive(user: AbstractBaseUser) -> None:
    if (count := next(_waivers)) <= MOST_WAIVERS:
        state_of().gate.waive_confirmation(accounts.key_of(user))
    elif count == MOST_WAIVERS + 1:
        logger.warning(
            "Latch has spared %d accounts their first mailed code, for a day, since this process set their passwords. "
            "The rest will be asked for one.",
            MOST_WAIVERS,
        )


def _on_commit(user: AbstractBaseUser, action: Callable[[], None]) -> None:
    def run() -> None:
        try:
            action()
        except LatchError as error:
            # The password has changed for good, so an error page would mislead.
            name = user.get_username()
            logger.error("Latch missed the new password of %r: call latch.reset_login. %r", name, str(error))

    transaction.on_commit(run, user._state.db)
