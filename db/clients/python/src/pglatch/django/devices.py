"""Decides when a browser becomes a known device: never before the account's second factor."""

from typing import Any

from django.contrib.auth import SESSION_KEY, get_user
from django.contrib.auth.base_user import AbstractBaseUser
from django.http import HttpRequest
from django.utils.functional import SimpleLazyObject

from .. import LatchError
from . import accounts, conf, second_factors
from .state import logger, plain_request, state_of

OWED = "pglatch_owed_device"  # In the session: the account whose second factor will make this browser known.
SEEN = "pglatch_seen"  # In every session that began under Latch, or has had its one chance of a device.


def remember_device(request: HttpRequest, user: AbstractBaseUser) -> None:
    """Make this browser a known device. Call it after a second factor, or a link that you mailed."""
    if conf.enabled():
        state_of(request).gate.remember_device(accounts.key_of(user), state_of(request).visit)


def waits_for_factor(request: HttpRequest, user: AbstractBaseUser) -> bool:
    return not conf.remembers_devices(user) or second_factors.is_due(request, user)


def welcome(request: HttpRequest, user: AbstractBaseUser, *, by_old_session: bool = False) -> None:
    """Make known a browser that came in without a password: by a sign-up, a link or an older session."""
    state = state_of(request)
    if not conf.enabled() or not state.visit.is_browser or state.visit.cookie.changed or user.pk in state.proven:
        return
    try:
        if accounts.has_own_key(user) and not waits_for_factor(request, user):
            remember = state.gate.adopt_session if by_old_session else state.gate.remember_device
            remember(accounts.key_of(user), state.visit)
    except LatchError as error:
        # That costs the person a code some day, which is no reason for an error page.
        logger.error("Latch could not remember a browser: %r", str(error))


def after_login(request: HttpRequest, user: AbstractBaseUser, **_: Any) -> None:
    if conf.enabled():
        _session(request)[SEEN] = True
        if user.pk in state_of(request).passwordless:
            welcome(request, user)


def adopt_session(request: HttpRequest) -> None:
    """Welcome a session from before Latch, once. Django ends one whose password has changed as it loads the user."""
    session = request.session
    if session.accessed and SESSION_KEY in session and SEEN not in session and hasattr(request, "user"):
        user = get_user(request)
        if user.is_authenticated:
            session[SEEN] = True
            welcome(request, user, by_old_session=True)


def after_second_factor(request: HttpRequest, user: AbstractBaseUser) -> None:
    if conf.enabled() and is_owed(request, user):
        state_of(request).owed_device.discard(user.pk)
        _session(request).pop(OWED, None)
        # Anyone can add a factor to an account that they opened with someone else's email.
        if conf.remembers_devices(user) and accounts.has_own_key(user):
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


def after_new_password(request: HttpRequest, user: AbstractBaseUser) -> None:
    if second_factors.is_due(request, user) or not (conf.remembers_devices(user) or has_session(request, user)):
        owe(request, user)
    else:
        remember_device(request, user)


def owe(request: HttpRequest, user: AbstractBaseUser) -> None:
    """Note that this browser becomes known once it shows the account's second factor."""
    if state_of(request).visit.takes_token:
        state_of(request).owed_device.add(user.pk)
        _session(request)[OWED] = _id(user)


def _session(request: HttpRequest) -> Any:
    return getattr(plain_request(request), "session", {})


def _id(user: AbstractBaseUser) -> str:
    return str(user._meta.pk.value_to_string(user))
