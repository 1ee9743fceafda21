"""The mails that carry a code, and the reset mail for a breached password."""

import copy
import sys
from collections.abc import Callable

from django.conf import settings
from django.contrib.auth import get_user_model
from django.contrib.auth.base_user import AbstractBaseUser
from django.contrib.auth.forms import PasswordResetForm
from django.core.mail import get_connection, send_mail
from django.http import HttpRequest
from django.urls import NoReverseMatch

from .. import BadInput, fold
from . import accounts, conf
from .outbox import EARNED, REQUESTED
from .rendering import render
from .state import State, current_request, holding, logger, plain_request, state_of
from .waiting import Waiting

SEND_TIMEOUT = 30  # Seconds, unless EMAIL_TIMEOUT is set. Django would wait for ever.
# A User-Agent is a stranger's text, so a mail has only these names from it. The first match counts.
BROWSERS = {
    "Edg": "Edge",
    "OPR/": "Opera",
    "Firefox": "Firefox",
    "FxiOS": "Firefox",
    "CriOS": "Chrome",
    "Chrome": "Chrome",
    "Safari": "Safari",
}
SYSTEMS = {
    "Android": "Android",
    "iPhone": "iOS",
    "iPad": "iOS",
    "Windows": "Windows",
    "Mac OS": "macOS",
    "Linux": "Linux",
}


def request_code(request: HttpRequest, login: str) -> bool:
    """Mail a code if the login has an account. It returns at once, and False only if the middleware will answer 400."""
    if not conf.enabled():
        return True
    state = state_of(request)
    with state.failing_closed():
        if not fold(login):
            raise BadInput("The login is empty.")
        gate, visit, asker = state.gate, state.visit, _asker(request)

        def job() -> None:
            user = accounts.find_loosely(login)
            # An unknown login spends the address's quota too, or that quota would tell which logins are real.
            _send(user, "request", gate.request_code(accounts.key_of(user) if user else fold(login), visit), asker)

        REQUESTED.add(job)
        return True
    return False


def send_again(request: HttpRequest, waiting: Waiting) -> None:
    if waiting.login:
        request_code(request, waiting.login)
        return
    gate, visit, asker = state_of(request).gate, state_of(request).visit, _asker(request)

    def job() -> None:
        user = accounts.read_again(get_user_model()(pk=waiting.user_id))
        if user and accounts.key_of(user) == waiting.key:
            _send(user, "confirm", gate.request_code(waiting.key, visit), asker)

    REQUESTED.add(job)


def ask_to_confirm(request: HttpRequest, user: AbstractBaseUser, code: str) -> None:
    asker = _asker(request)
    EARNED.add(lambda: _send(user, "confirm", code, asker))


def tell_of_lock(request: HttpRequest, user: AbstractBaseUser | None, attempt: str) -> None:
    gate, asker = state_of(request).gate, _asker(request)
    REQUESTED.add(lambda: _send(user, "lock", gate.code_for_lock(attempt) if user else None, asker))


def send_reset_link(request: HttpRequest, user: AbstractBaseUser) -> None:
    """The reset forms count the mail. They get a state of their own, so that a limit cannot show in the reply."""
    if not (email := accounts.mailbox(user)):
        return
    apart = copy.copy(plain_request(request))
    apart.latch = State(apart)

    def job() -> None:
        try:
            with holding(current_request, apart):
                reset_mailers[-1](apart, email)
        except NoReverseMatch:
            logger.error("Latch cannot mail a reset link for a breached password: include django.contrib.auth.urls.")

    EARNED.add(job)


def _send_djangos_reset_link(request: HttpRequest, email: str) -> None:
    form = PasswordResetForm({"email": email})
    if form.is_valid():
        form.save(request=request, use_https=request.is_secure())


reset_mailers: list[Callable[[HttpRequest, str], None]] = [_send_djangos_reset_link]  # The last is used.


def _asker(request: HttpRequest) -> dict[str, str | None]:
    agent = request.META.get("HTTP_USER_AGENT", "")
    browser, system = (next((names[mark] for mark in names if mark in agent), None) for names in (BROWSERS, SYSTEMS))
    return {"browser": browser, "system": system, "address": state_of(request).visit.address}


def _send(user: AbstractBaseUser | None, reason: str, code: str | None, asker: dict[str, str | None]) -> None:
    if user is None or not user.is_active or not code or not (mailbox := accounts.mailbox(user)):
        return
    if settings.DEBUG:
        print(f"Latch's code for {mailbox!r} is {code}", file=sys.stderr)
    try:
        text = render("pglatch/mail.txt", {"user": user, "reason": reason, "code": code, **asker})
        subject, _, body = text.strip().partition("\n")
        connection = get_connection(timeout=settings.EMAIL_TIMEOUT or SEND_TIMEOUT)
        send_mail(subject.strip(), body.strip() + "\n", None, [mailbox], connection=connection)
    except Exception as error:
        logger.error(
            "Latch could not mail a code, so a new browser cannot sign in: %s. Check EMAIL_BACKEND, EMAIL_HOST and "
            "DEFAULT_FROM_EMAIL with `manage.py sendtestemail`. latch.waive_confirmation lets one person in.",
            repr(error).replace(code, "[code]"),
        )
