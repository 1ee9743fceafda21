"""Django's users at the gate: their keys, their passwords and their browsers."""

import secrets
from collections.abc import Callable
from functools import cache
from typing import Any

from django.contrib.auth import SESSION_KEY, get_user_model, hashers
from django.contrib.auth.base_user import AbstractBaseUser
from django.db import router, transaction
from django.http import HttpRequest
from django.utils.functional import SimpleLazyObject

from .. import LatchError, checked
from . import conf
from .state import logger, plain_request, state_of


def key_of(user: AbstractBaseUser) -> str:
    """The key comes from the stored row, so every spelling that finds the account lands on one budget."""
    if not conf.keys_on_email():
        return str(user.get_username())
    field = user.get_email_field_name()
    email = getattr(user, field) or ""
    # Django lets two users have one email. Under a shared key, either could clear the other's failures.
    namesakes = get_user_model()._base_manager.filter(**{field: email}).exclude(pk=user.pk)
    if "@" in email and (user._meta.get_field(field).unique or not namesakes.exists()):
        return str(email)
    return f"user:{user.pk}"


def dummy_hash() -> str:
    return _dummy_hash(hashers.get_hasher())


@cache
def _dummy_hash(hasher: hashers.BasePasswordHasher) -> str:
    return str(hashers.make_password(secrets.token_urlsafe(), hasher=hasher))


def check_password(
    request: HttpRequest | None,
    key: str,
    password: str,
    *,
    find: Callable[[], AbstractBaseUser | None],
    may_pass: Callable[[], bool],
    admits: Callable[[AbstractBaseUser], bool] = lambda user: True,
    remember: bool = False,
) -> AbstractBaseUser | None:
    """Return the account if the gate lets the password be compared, and it is right."""
    checked(password)
    state = state_of(request)
    user = None

    def compare() -> bool | None:
        nonlocal user
        user = find()  # After the claim: a hash that was read before it may have been reset since.
        if user is None or not user.password or not user.has_usable_password() or key_of(user) != key:
            return None
        return bool(user.check_password(password) and admits(user))

    def dummy() -> None:
        hashers.check_password(password, dummy_hash())

    state.verdict = conf.gate().check(
        key, state.visit, compare=compare, dummy=dummy, may_pass=may_pass, remember=remember
    )
    if not state.verdict.allowed or user is None:
        return None
    state.proven.add(user.pk)
    return user


def is_signed_in(request: HttpRequest | None, user: AbstractBaseUser | None) -> bool:
    current = getattr(plain_request(request), "user", None)
    return bool(user is not None and current is not None and current.is_authenticated and current.pk == user.pk)


def remember_device(request: HttpRequest, user: AbstractBaseUser) -> None:
    """Make this browser a known device. Call it after a second factor, or a link that you mailed."""
    if conf.enabled():
        conf.gate().remember_device(key_of(user), state_of(request).visit)


def reset_on_new_password(instance: Any, created: bool, using: str, update_fields: Any, **_: Any) -> None:
    """Hear every save. set_password leaves `_password` set until the save ends; a mere stronger hash does not."""
    if created or not isinstance(instance, get_user_model()) or instance._password is None or not conf.enabled():
        return
    if update_fields is not None and "password" not in update_fields:
        return
    key, state = key_of(instance), state_of()
    owners_browser = instance.pk in state.proven or _is_own_change(instance)

    def reset() -> None:
        try:
            conf.gate().reset(key)
            if owners_browser:
                conf.gate().remember_device(key, state.visit)
        except LatchError as error:
            # The password has changed for good, so an error page would mislead.
            logger.error("Latch missed the new password of %r: call latch.reset_login. %r", key, str(error))

    transaction.on_commit(reset, using)


def _is_own_change(user: AbstractBaseUser) -> bool:
    request = plain_request()
    if isinstance(getattr(request, "user", None), SimpleLazyObject):
        # Loading the user now would find the new hash, and end the session before the view can update it.
        return bool(request.session.get(SESSION_KEY) == user._meta.pk.value_to_string(user))
    return is_signed_in(request, user)


def read_again(user: AbstractBaseUser) -> AbstractBaseUser | None:
    model = get_user_model()
    return model._base_manager.using(router.db_for_write(model, instance=user)).filter(pk=user.pk).first()
