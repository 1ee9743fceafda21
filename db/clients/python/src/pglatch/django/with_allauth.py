"""Gates allauth's codes and reset mails. Its passwords need nothing here, since they end at `check_password`."""

from contextlib import nullcontext
from typing import Any

import allauth
from allauth.account import app_settings, signals
from allauth.account.forms import LoginForm, ResetPasswordForm
from django.apps import apps
from django.contrib.auth.base_user import AbstractBaseUser
from django.http import HttpRequest

from .. import fold
from . import codes, devices, mail, new_passwords, resets, second_factors
from .patching import Function, wrap
from .state import state_of


def install() -> None:
    wrap(ResetPasswordForm, "save", _mail_reset_link)
    mail.reset_mailers.append(_send_reset_link)
    signals.password_reset.connect(_after_reset)
    signals.user_logged_in.connect(_after_every_stage)
    second_factors.due_tests.add(_is_due)
    second_factors.asked_for_by(LoginForm, _has_second_factor)
    if apps.is_installed("allauth.headless"):
        from allauth.headless.account.inputs import LoginInput

        second_factors.asked_for_by(LoginInput, _has_second_factor)
    if apps.is_installed("allauth.mfa"):
        _install_second_factor()
    if hasattr(app_settings, "LOGIN_BY_CODE_ENABLED"):
        _install_sent_codes()


def _install_second_factor() -> None:
    from allauth.mfa.recovery_codes.internal.auth import RecoveryCodes
    from allauth.mfa.totp.internal.auth import TOTP

    wrap(TOTP, "validate_code", _validate_totp, secret=True)
    wrap(RecoveryCodes, "validate_code", _validate_recovery_code, secret=True)


def _install_sent_codes() -> None:
    from allauth.account.internal.flows.code_verification import AbstractCodeVerificationProcess
    from allauth.core.internal import cryptokit

    wrap(AbstractCodeVerificationProcess, "__init__", _note_recipient)
    wrap(cryptokit, "compare_user_code", _compare_sent_code, secret=True)


def _mail_reset_link(stock: Function, form: Any, request: HttpRequest, **kwargs: Any) -> Any:
    email = form.cleaned_data["email"]
    return stock(form, request, **kwargs) if resets.may_mail(request, email) else email


def _send_reset_link(request: HttpRequest, email: str) -> None:
    context = getattr(getattr(allauth, "core", None), "context", None)  # Newer versions find the request there.
    with context.request_context(request) if context else nullcontext():
        form = ResetPasswordForm({"email": email})
        if form.is_valid():
            form.save(request)


def _after_reset(request: HttpRequest, user: AbstractBaseUser, **_: Any) -> None:
    new_passwords.after_reset_link(request, user)


def _is_due(request: HttpRequest, user: AbstractBaseUser) -> bool:
    return not devices.has_session(request, user) and _has_second_factor(user)


def _has_second_factor(user: AbstractBaseUser) -> bool:
    """A site may have allauth send a code after every password. The setting is a bool, or a set of methods."""
    code_follows: Any = getattr(app_settings, "LOGIN_BY_CODE_REQUIRED", False)
    if code_follows is True or "password" in (code_follows or ()):
        return True
    if not apps.is_installed("allauth.mfa"):
        return False
    from allauth.mfa.utils import is_mfa_enabled

    return bool(is_mfa_enabled(user, ["totp", "webauthn"]))


def _after_every_stage(request: HttpRequest, user: AbstractBaseUser, **_: Any) -> None:
    """allauth's last stage may be passed by a sent code, a security key or a trusted browser."""
    with state_of(request).failing_closed():
        if _has_second_factor(user):
            devices.after_second_factor(request, user)
        else:
            devices.welcome(request, user)


def _validate_totp(stock: Function, totp: Any, code: str) -> bool:
    return codes.check_code(totp.instance.user, code, lambda: stock(totp, code))


def _validate_recovery_code(stock: Function, recovery: Any, code: str) -> bool:
    if not any(len(each) == len(code) for each in recovery.get_unused_codes()):
        return False  # A mistyped code from the app must not use up the tries at a recovery code.
    return codes.check_code(recovery.instance.user, code, lambda: stock(recovery, code), codes.RECOVERY)


def _note_recipient(stock: Function, process: Any, *args: Any, **kwargs: Any) -> None:
    stock(process, *args, **kwargs)
    state_of().code_recipient = process.state.get("email") or process.state.get("phone") or process.state.get("user_id")


def _compare_sent_code(stock: Function, *, actual: str, expected: str) -> Any:
    """Count by recipient, so that a new code buys no new guesses. `totp` would let a stranger block them for good."""
    recipient = state_of().code_recipient
    if not recipient:
        return stock(actual=actual, expected=expected)  # A device's pairing code, which is no account's secret.
    holder = f"sent:{fold(str(recipient))}"
    return codes.check(holder, actual, lambda: stock(actual=actual, expected=expected), codes.RECOVERY)
