"""Limits the mails of a password reset, and hears when one is finished."""

from typing import Any

from django.contrib.auth.forms import PasswordResetForm
from django.contrib.auth.views import PasswordResetConfirmView
from django.http import HttpRequest
from django.utils.translation import gettext as _

from .. import fold
from . import conf, new_passwords
from .patching import Function, wrap
from .state import state_of


def install() -> None:
    wrap(PasswordResetForm, "save", _mail_link)
    wrap(PasswordResetConfirmView, "form_valid", _finish)


def may_mail(request: HttpRequest | None, email: str) -> bool:
    """A request that is held back looks like one that was mailed, whoever has that email."""
    state = state_of(request)
    with state.failing_closed():
        verdict = conf.gate().claim_mail(fold(email), state.visit)
        if verdict.retry_after:
            state.answer(429, _("Too many attempts: try again later."), {"Retry-After": verdict.retry_after})
        return verdict.allowed
    return False


def _mail_link(stock: Function, form: PasswordResetForm, *args: Any, **kwargs: Any) -> Any:
    return stock(form, *args, **kwargs) if may_mail(kwargs.get("request"), form.cleaned_data["email"]) else None


def _finish(stock: Function, view: PasswordResetConfirmView, form: Any) -> Any:
    response = stock(view, form)
    new_passwords.after_reset_link(view.request, view.user)
    return response
