"""What Latch knows of one request, and what it has to add to the response."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cached_property
from typing import Any

from django.core import signing
from django.db import Error as DatabaseError
from django.http import HttpRequest, HttpResponse
from django.urls import get_script_prefix
from django.utils.encoding import escape_uri_path
from django.utils.http import escape_leading_slashes
from django.utils.translation import gettext as _

from .. import BadInput, Gate, Unavailable, Verdict, Visit
from . import conf

logger = logging.getLogger("pglatch")

# How the shipped policies' messages begin. A form or a sign-in by username has a sentence that fits better.
SHIPPED_OPENING = re.compile(r"^Invalid (email or password|code)\.")

# Carries the request to the models, forms and signals, to which Django does not pass it.
current_request: ContextVar[HttpRequest | None] = ContextVar("pglatch_request", default=None)


class State:
    """It is `request.latch`, where a view or template finds `message`, `needs_pass` and `code_url`."""

    def __init__(self, request: HttpRequest) -> None:
        self._request = request
        self.verdict: Verdict | None = None  # Of the last password or code.
        self.untold = False  # No form has shown that verdict yet.
        self._opening: str | None = None
        self.reply: HttpResponse | None = None  # To send in place of the view's response.
        self.confirmation: HttpResponse | None = None  # The same, to ask for a mailed code.
        self.offers_code = False  # A mailed code might get past the last refusal.
        self.in_session = False  # The session is saved after Latch's middleware has seen the response.
        self.stand_in: str | None = None  # What this request's form has in the password's place.

        # What this request has done for which accounts, by primary key.
        self.chose_password: set[Any] = set()  # It set the password.
        self.created: set[Any] = set()  # It signed up.
        self.passwordless: set[Any] = set()  # A backend accepted it without a password, as by a magic link.
        self.proven: set[Any] = set()  # It gave the right password.
        self.owed_device: set[Any] = set()  # It lacks only the second factor to become known.

        self.known_as: set[str] = set()  # The keys under which it gave the right password as a known device.
        self.hashes: dict[str, tuple[Any, Any]] = {}  # The model and primary key of each stored hash that was loaded.
        self.code_claims: dict[tuple[str, str], dict[str, tuple[Verdict, str]]] = {}  # By key and code, then policy.
        self.code_recipient: str | None = None  # Where allauth sent the code that this request may bring.

    def record(self, verdict: Verdict, opening: str | None = None) -> None:
        """Keep a verdict, with a first sentence that fits what was typed."""
        self.verdict, self._opening, self.untold, self.offers_code = verdict, opening, True, False

    @cached_property
    def visit(self) -> Visit:
        return Visit.from_environ(self._request.META, conf.proxies())

    @cached_property
    def policy(self) -> str:
        return conf.policy(self._request if self._request.META else None)

    @property
    def gate(self) -> Gate:
        return conf.gate().under(self.policy)

    @property
    def wants_page(self) -> bool:
        return "text/html" in self._request.META.get("HTTP_ACCEPT", "") and hasattr(self._request, "session")

    @property
    def needs_pass(self) -> bool:
        """Whether to show a CAPTCHA: from the first page to the end of a siege, whatever was typed meanwhile."""
        return (self.verdict is not None and self.verdict.needs_pass) or self._is_besieged

    @cached_property
    def _is_besieged(self) -> bool:
        try:
            return conf.enabled() and self.gate.needs_pass(self.visit)
        except Unavailable as error:
            logger.error("Latch could not say whether there is a siege: %r", str(error))
            return False  # The page can still be shown. A sign-in gets the 503.

    @property
    def code_url(self) -> str:
        """The page that mails a code, and then leads back to this one."""
        origin = signing.dumps({"back": self.back, "policy": self.policy}, salt=self.origin_salt)
        return f"{page_path()}?from={origin}"

    @property
    def origin_salt(self) -> str:
        """One tenant's link must not make another tenant's page mail codes under its policy."""
        return f"pglatch.origin {self._request.META.get('HTTP_HOST')} {self._request.META.get('HTTP_X_FORWARDED_HOST')}"

    @property
    def back(self) -> str:
        """This page's address, with the destination that its form carried."""
        query = self._request.GET.copy()
        if destination := self._request.POST.get("next"):
            query["next"] = destination
        return str(escape_leading_slashes(escape_uri_path(self._request.path))) + (
            f"?{query.urlencode()}" if query else ""
        )

    @property
    def message(self) -> str:
        """What to tell someone who was refused."""
        if self.verdict is None:
            return ""
        if self.verdict.needs_pass and conf.captcha():
            return str(_("Solve the CAPTCHA to sign in from this browser."))
        if self.verdict.needs_pass:
            return str(_("A new browser needs a mailed code to sign in just now."))
        return self.message_opening_with(self._opening)

    def message_opening_with(self, opening: str | None) -> str:
        """Return the policy's words, with this sentence in place of the shipped first one."""
        if self.verdict is None:
            return ""
        words = SHIPPED_OPENING.sub(lambda shipped: opening or shipped[0], self.verdict.message)
        return f"{words} {_('Too many attempts: try again later.')}" if self.verdict.retry_after else words

    def answer(self, status: int, text: str, headers: dict[str, int] | None = None) -> None:
        self.reply = HttpResponse(text, "text/plain; charset=utf-8", status, headers=headers)

    @contextmanager
    def failing_closed(self) -> Iterator[None]:
        """Leave the block at an error, and have the middleware answer 400 or 503."""
        try:
            yield
        except BadInput as error:
            self.answer(400, str(error))
        except (Unavailable, DatabaseError) as error:
            logger.error("Latch is unavailable: %r", str(error))
            self.answer(503, _("Passwords cannot be checked just now. Try again later."))


def page_path() -> str:
    return str(get_script_prefix()) + conf.code_path().lstrip("/")


@contextmanager
def holding(variable: ContextVar[Any], value: object) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)


def plain_request(request: HttpRequest | None = None) -> HttpRequest:
    """Return Django's own request: the one inside REST framework's, or the current one, or an empty one."""
    return getattr(request, "_request", request) or current_request.get() or HttpRequest()


def state_of(request: HttpRequest | None = None) -> State:
    request = plain_request(request)
    state = getattr(request, "latch", None)
    if not isinstance(state, State):
        state = request.latch = State(request)
    return state
