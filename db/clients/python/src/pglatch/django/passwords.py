"""Gates the comparison of a password with an account's hash, where every form, backend and view ends up."""

from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

from asgiref.sync import async_to_sync, sync_to_async
from django.apps import apps
from django.contrib.auth import hashers
from django.contrib.auth.base_user import AbstractBaseUser
from django.db.models.signals import post_init
from django.utils.translation import gettext as _

from . import accounts
from .attempts import Attempt, current_attempt
from .patching import Function, wrap
from .state import current_request, holding, plain_request, state_of

Fits = Callable[[AbstractBaseUser], bool]

# True within a comparison that was granted, which may pass through several wrapped functions.
_comparing: ContextVar[bool] = ContextVar("pglatch_comparing", default=False)


def install() -> None:
    for model in apps.get_models():
        if issubclass(model, AbstractBaseUser):
            wrap(model, "check_password", _check_user, secret=True)
            wrap(model, "set_password", _set_password, secret=True)
            if hasattr(model, "acheck_password"):
                wrap(model, "acheck_password", _from_async(_check_user), secret=True)
            post_init.connect(_note_hash, model)
    wrap(hashers, "check_password", _check_hash, secret=True)
    if hasattr(hashers, "acheck_password"):
        wrap(hashers, "acheck_password", _from_async(_check_hash), secret=True)


def _from_async(gated: Function) -> Function:
    return lambda stock, *args, **kwargs: sync_to_async(gated)(async_to_sync(stock), *args, **kwargs)


def _is_guess(password: str | None) -> bool:
    """Outside a request, as in a command or a shell, the caller can read the hash anyway."""
    return password is not None and current_request.get() is not None and not _comparing.get()


def _check_user(stock: Function, user: AbstractBaseUser, raw_password: str) -> Any:
    # A password that this code has only just set is no stored secret.
    if not _is_guess(raw_password) or user._state.adding or user._password is not None:
        return stock(user, raw_password)
    return _check(user, raw_password, lambda row: stock(row, raw_password))


def _note_hash(instance: AbstractBaseUser, **_: Any) -> None:
    request, encoded = current_request.get(), vars(instance).get("password")  # A deferred field stays unread.
    if request is not None and encoded and instance.pk is not None:
        state_of(request).hashes[encoded] = (type(instance), instance.pk)


def _check_hash(stock: Function, password: str, encoded: str, *args: Any, **kwargs: Any) -> Any:
    """Gate `check_password(password, user.password)`. Any other hash, such as an API key's, is not an account's."""
    if not _is_guess(password) or encoded not in state_of().hashes:
        return stock(password, encoded, *args, **kwargs)
    model, pk = state_of().hashes[encoded]
    user = accounts.read_again(model(pk=pk))
    return user is not None and _check(user, password, lambda row: stock(password, row.password, *args, **kwargs))


def _set_password(stock: Function, user: AbstractBaseUser, *args: Any, **kwargs: Any) -> Any:
    stand_in = state_of().stand_in
    if stand_in and stand_in in (*args, *kwargs.values()):
        return None  # An app that hashes the password again at each sign-in would replace it with the stand-in.
    # A backend that finds no account hashes the password for a blank user, to take as long as a comparison.
    if (attempt := current_attempt.get()) and not _comparing.get():
        attempt.hashes_spent += 1
    return stock(user, *args, **kwargs)


def _check(user: AbstractBaseUser, password: str, fits: Fits) -> bool:
    with state_of().failing_closed():
        key, attempt = accounts.key_of(user), current_attempt.get()
        if attempt is not None and key == attempt.granted_key:
            # The sign-in holds this account's claim, and finishes it. A backend may have rewritten the password.
            if (key, password) not in attempt.results:
                attempt.results[key, password] = bool(_compare(attempt, user, fits))
            return attempt.results[key, password]
        if attempt is None or attempt.password != password:
            attempt = Attempt(plain_request(), password, _("Incorrect password."))
        if (key, password) not in attempt.results:
            attempt.results[key, password] = False  # It stays so if the gate fails.
            attempt.results[key, password] = _claim_and_compare(attempt, key, user, fits)
        return attempt.results[key, password]
    return False


def _claim_and_compare(attempt: Attempt, key: str, user: AbstractBaseUser, fits: Fits) -> bool:
    right: bool | None = None

    def compare() -> bool | None:
        nonlocal right
        right = _compare(attempt, user, fits)
        return right and attempt.admits(user)

    verdict = attempt.claim(key, user, compare, attempt.spend_dummy)
    # A backend turns an inactive account away itself, in its own words.
    return verdict.allowed or bool(right and not attempt.admits(user))


def _compare(attempt: Attempt, user: AbstractBaseUser, fits: Fits) -> bool | None:
    stored = accounts.read_again(user)  # After the claim: a hash that was read before it may have been reset since.
    if stored is None or not stored.password or not stored.has_usable_password():
        return None
    if attempt.resumed:
        return attempt.resumed.fits(stored)
    attempt.hashes_spent += 1
    with holding(_comparing, True):
        # The caller's own row is preferred, so that it sees a hash that the comparison strengthens.
        return bool(fits(user if user.password == stored.password else stored))
