"""Gates `authenticate` as a whole: it counts unknown logins, evens out the time, and covers a directory."""

import base64
import inspect
from collections.abc import Callable
from typing import Any

from asgiref.sync import async_to_sync, sync_to_async
from django import db
from django.contrib import auth
from django.contrib.auth.backends import ModelBackend
from django.contrib.auth.base_user import AbstractBaseUser
from django.contrib.auth.handlers import modwsgi
from django.http import HttpRequest
from django.utils.translation import gettext as _

from ..text import checked_login, fold
from . import accounts
from .attempts import Attempt, current_attempt
from .patching import Function, wrap
from .state import current_request, holding, plain_request, state_of
from .waiting import Waiting

LATCH_BACKEND = "pglatch.django.backend"
# These modules' backends compare only by `check_password`, which makes the claim. Any other might ask a directory.
TRANSPARENT = {LATCH_BACKEND, "django.contrib.auth.backends", "allauth.account.auth_backends"}

AskBackends = Callable[[], AbstractBaseUser | None]


def install() -> None:
    wrap(auth, "authenticate", _authenticate, secret=True)
    if hasattr(auth, "aauthenticate"):
        wrap(auth, "aauthenticate", _aauthenticate, secret=True)
    wrap(modwsgi, "check_password", _check_for_apache, secret=True)


def _authenticate(stock: Function, /, request: HttpRequest | None = None, **credentials: Any) -> Any:
    asked = False

    def ask_backends() -> Any:
        nonlocal asked
        asked = True
        return stock(request, **credentials)

    user = sign_in(request, credentials, ask_backends)
    if not asked:
        auth.user_login_failed.send(auth.__name__, credentials=auth._clean_credentials(credentials), request=request)
    return user


async def _aauthenticate(stock: Function, /, request: HttpRequest | None = None, **credentials: Any) -> Any:
    if credentials.get("password") is None:
        return _without_password(request, await stock(request, **credentials))
    return await sync_to_async(_authenticate)(async_to_sync(stock), request, **credentials)


def _without_password(request: Any, user: AbstractBaseUser | None) -> AbstractBaseUser | None:
    if user is not None and hasattr(request, "META"):
        state_of(request).passwordless.add(user.pk)
    return user


def _check_for_apache(_stock: Function, environ: dict[str, Any], username: str, password: str) -> bool:
    """Apache asks outside any request of Django's. Django's own handler would tell it which logins are unknown."""
    request = HttpRequest()
    request.META = environ
    state_of(request).visit.takes_token = False
    db.reset_queries()
    try:
        return auth.authenticate(request, username=username, password=password) is not None
    finally:
        db.close_old_connections()


def sign_in(request: Any, credentials: dict[str, Any], ask: AskBackends) -> AbstractBaseUser | None:
    """Return the account that the backends accept, if the gate let them compare."""
    password, outer = credentials.get("password"), current_attempt.get()
    if password is None:
        return _without_password(request, ask())
    if outer is not None and outer.password == password:
        return ask()
    if not hasattr(request, "META"):  # A caller may pass no request, or an object of its own.
        request = plain_request()
    state = state_of(request)
    state.verdict = None
    with state.failing_closed(), holding(current_request, plain_request(request)):
        login = checked_login(_login_in(credentials))
        backends = [backend for backend in auth.get_backends() if _takes(backend, credentials)]
        opening = None if "@" in login else _("Invalid username or password.")
        attempt = Attempt(request, password, opening, admits=lambda user: _admitted(backends, user))
        attempt.is_basic = _is_basic(request, password)
        if attempt.is_basic or (request is not plain_request(request) and not state.visit.is_browser):
            state.visit.takes_token = False

        def even_out() -> None:
            waits = state.verdict is not None and state.verdict.retry_after is not None
            while attempt.hashes_spent < _hashes_in_a_refusal(backends, waits):
                attempt.spend_dummy()

        with holding(current_attempt, attempt):
            if attempt.resumed and attempt.resumed.backend:
                user = _resume(attempt, attempt.resumed)
            elif all(backend.authenticate.__module__ in TRANSPARENT for backend in backends):
                user = ask()
                if user is None and not attempt.results:
                    if not login:
                        return None  # Nothing names an account, so there is nothing to count or to hide.
                    attempt.claim(accounts.key_of_unknown(login), None, compare=lambda: None, dummy=even_out)
            else:
                user = _ask_under_claim(attempt, login, ask)
        if user is not None:
            state.confirmation = None  # A namesake with the same password may have been asked.
            return user
        if state.reply is None and state.confirmation is None:
            even_out()
    return None


def _ask_under_claim(attempt: Attempt, login: str, ask: AskBackends) -> AbstractBaseUser | None:
    """Claim before any backend runs. One that compares with another account's hash needs that account's claim too."""
    meant = accounts.find_loosely(login)
    # A login that names no account gets a key that is no account's, since whoever signs in with it clears it.
    key = accounts.key_of(meant) if meant else "typed:" + (fold(login) or str(state_of().visit.address))
    user = None

    def compare() -> bool:
        nonlocal user
        attempt.granted_key = key
        user = ask()
        attempt.granted_key = None
        if meant is None:
            return user is not None or state_of().confirmation is not None
        if user is None or user != meant:
            return False
        meant.refresh_from_db()  # A directory may have just given the account its email.
        meant.backend = getattr(user, "backend", None)
        return True

    verdict = attempt.claim(key, meant, compare, attempt.spend_dummy)
    if user is None or user == meant:
        return user if verdict.allowed else None
    if meant is None and not verdict.allowed:
        return None
    # The backend chose an account that the claim did not name. Only that account's own claim can let it in.
    if user.pk not in attempt.verdicts:
        attempt.claim(accounts.key_of(user), user, lambda: True, attempt.spend_dummy)
    return user if attempt.verdicts[user.pk].allowed else None


def _resume(attempt: Attempt, waiting: Waiting) -> AbstractBaseUser | None:
    """The backend accepted the password before the code. A directory could not be asked again without it."""
    user = auth.load_backend(waiting.backend).get_user(auth.get_user_model()._meta.pk.to_python(waiting.user_id))
    if user is None:
        return None
    user.backend = waiting.backend
    return user if attempt.claim(accounts.key_of(user), user, lambda: waiting.fits(user), attempt.spend_dummy) else None


def _login_in(credentials: dict[str, Any]) -> str:
    names = ["username", auth.get_user_model().USERNAME_FIELD, "email", "phone", "login"]
    return next((str(credentials[name]) for name in names if credentials.get(name)), "")


def _takes(backend: Any, credentials: dict[str, Any]) -> bool:
    try:
        inspect.signature(backend.authenticate).bind(None, **credentials)
    except TypeError:
        return False
    return True


def _admitted(backends: list[Any], user: AbstractBaseUser) -> bool:
    return any(not isinstance(backend, ModelBackend) or backend.user_can_authenticate(user) for backend in backends)


def _hashes_in_a_refusal(backends: list[Any], waits: bool) -> int:
    """Each ModelBackend may spend a hash, so every refusal takes that many. Only Latch's own spends none on a 429."""
    modules = [backend.authenticate.__module__ for backend in backends if isinstance(backend, ModelBackend)]
    return len(modules) - modules.count(LATCH_BACKEND) if waits else max(1, len(modules))


def _is_basic(request: HttpRequest, password: str) -> bool:
    """Say whether this password came in the Authorization header, which may instead hold a proxy's own."""
    scheme, _, encoded = request.META.get("HTTP_AUTHORIZATION", "").strip().partition(" ")
    try:
        sent = base64.b64decode(encoded).partition(b":")[2]
    except ValueError:
        return False
    return scheme.lower() == "basic" and password in (sent.decode(errors="replace"), sent.decode("latin-1"))
