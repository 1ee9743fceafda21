"""Sends what a backend cannot: a status of its own, the page for a code, and the device cookie."""

from collections.abc import Callable
from typing import Any

from django.core.exceptions import ImproperlyConfigured
from django.http import HttpRequest, HttpResponse
from django.utils.deprecation import MiddlewareMixin

from .. import Misconfigured, Unavailable
from . import checks, conf, devices, hashes, page
from .state import State, logger, state_of


class Middleware(MiddlewareMixin):
    def __init__(self, get_response: Callable[[HttpRequest], Any]) -> None:
        super().__init__(get_response)
        if conf.enabled():
            _start()

    def process_request(self, request: HttpRequest) -> None:
        state_of(request).in_session = hasattr(request, "session")
        if conf.enabled():
            page.route(request)

    def process_template_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        """Put the policy's words into REST framework's refusal, before it is rendered."""
        state, data = state_of(request), getattr(response, "data", None)
        if _refused(state) and getattr(response, "exception", False) and isinstance(data, dict):
            if "detail" in data:
                data["detail"] = state.message
            if "non_field_errors" in data:
                data["non_field_errors"] = [state.message]
        return response

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        state = state_of(request)
        if state.reply is not None:
            response = state.reply
        elif state.confirmation is not None:
            state.confirmation.cookies = response.cookies  # The session's may be among them.
            response = state.confirmation
        # A view that redirects after a refusal shows it on the next page.
        elif state.verdict is not None and state.verdict.retry_after and not response.has_header("Location"):
            response.status_code = 429
            response["Retry-After"] = state.verdict.retry_after
        elif state.in_session and conf.enabled() and response.status_code < 400:
            devices.adopt_session(request)
        # Most requests check no password, and their cookie is never parsed.
        if "visit" in vars(state) and (cookie := state.visit.cookie).changed:
            response.set_cookie(cookie.NAME, cookie.value, cookie.MAX_AGE, secure=True, httponly=True, samesite="Lax")
        return response


def _refused(state: State) -> bool:
    return state.verdict is not None and not state.verdict.allowed


def _start() -> None:
    """Stop a server that could sign nobody in. Commands such as migrate load no middleware, so they still run."""
    checks.enforce()
    try:
        # Read each setting now, so that a mistyped one stops the start and not a sign-in.
        conf.proxies()
        conf.captcha()
        conf.breached()
        conf.email_verified()
        conf.second_step()
        conf.gate().check_installation()
    except Misconfigured as error:
        raise ImproperlyConfigured(f"{error}. In tests, set LATCH_ENABLED = False.") from None
    except Unavailable as error:
        # The database may come back, and until then every sign-in is refused.
        logger.error("Latch could not check its schema: %r", str(error))
    hashes.dummy_hash()  # Made now, so that the first refusal takes no longer than the rest.
