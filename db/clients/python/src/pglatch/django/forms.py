"""Puts the gate into Django's own forms, and its handler for Apache.

They offer no setting for it, so their methods are wrapped in place. That covers the admin's forms and the app's
subclasses too, with no change to any URL.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django import db
from django.contrib.auth import authenticate
from django.contrib.auth.forms import AuthenticationForm, PasswordChangeForm, PasswordResetForm
from django.contrib.auth.handlers import modwsgi
from django.contrib.auth.views import PasswordResetConfirmView
from django.core.exceptions import ValidationError
from django.http import HttpRequest
from django.utils.translation import gettext as _
from django.views.decorators.debug import sensitive_variables

from .. import fold
from . import accounts, conf
from .state import plain_request, state_of

Method = Callable[..., Any]


def install() -> None:
    _wrap(AuthenticationForm, "clean", _sign_in)
    _wrap(PasswordChangeForm, "clean_old_password", _check_old_password)
    _wrap(PasswordResetForm, "save", _mail_reset_link)
    _wrap(PasswordResetConfirmView, "form_valid", _finish_reset)
    _wrap(modwsgi, "check_password", _check_for_apache)


def _wrap(owner: object, name: str, gated: Method) -> None:
    stock = getattr(owner, name)
    if hasattr(stock, "latched"):  # Django runs ready() again when a test changes INSTALLED_APPS.
        return

    @wraps(stock)
    def method(*args: Any, **kwargs: Any) -> Any:
        return gated(stock, *args, **kwargs) if conf.enabled() else stock(*args, **kwargs)

    vars(method)["latched"] = True
    setattr(owner, name, method)


def _sign_in(stock: Method, form: AuthenticationForm) -> Any:
    """Refuse in the policy's words, also when the admin turns down the right password of someone who is not staff."""
    try:
        return stock(form)
    except ValidationError as error:
        state = state_of(form.request)
        state.visit.cookie.changed = False  # A new cookie would tell that the password was right.
        if state.message and getattr(error, "code", None) == "invalid_login":
            raise ValidationError(state.message, code="invalid_login") from None
        raise


@sensitive_variables()
def _check_old_password(_stock: Method, form: PasswordChangeForm) -> Any:
    """Count the current password like a sign-in. Its owner is signed in, so no siege refuses it."""
    password, request = form.cleaned_data["old_password"], plain_request()
    state = state_of(request)
    with state.failing_closed():
        key = accounts.key_of(form.user)
        if accounts.check_password(
            request, key, password, find=lambda: accounts.read_again(form.user), may_pass=lambda: True
        ):
            return password
    raise ValidationError(state.message or form.error_messages["password_incorrect"], code="password_incorrect")


def _mail_reset_link(stock: Method, form: PasswordResetForm, *args: Any, **kwargs: Any) -> Any:
    """A request that is held back looks like one that was mailed, whoever has that email."""
    state, verdict = state_of(kwargs.get("request")), None
    with state.failing_closed():
        verdict = conf.gate().claim_mail(fold(form.cleaned_data["email"]), state.visit)
        if verdict.retry_after:
            state.answer(429, _("Too many attempts: try again later."), {"Retry-After": verdict.retry_after})
    return stock(form, *args, **kwargs) if verdict else None


def _finish_reset(stock: Method, view: PasswordResetConfirmView, form: Any) -> Any:
    """Whoever finishes a reset has read the owner's mail, so their browser becomes a known device."""
    state_of(view.request).proven.add(view.user.pk)
    return stock(view, form)


@sensitive_variables()
def _check_for_apache(_stock: Method, environ: dict[str, Any], username: str, password: str) -> bool:
    """Apache asks outside any request of Django's, and takes only a yes or a no."""
    request = HttpRequest()
    request.META = environ
    state_of(request).visit.takes_token = False
    db.reset_queries()
    try:
        return authenticate(request, username=username, password=password) is not None
    finally:
        db.close_old_connections()
