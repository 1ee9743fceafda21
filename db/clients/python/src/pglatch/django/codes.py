"""Gates the comparison of a one-time code."""

from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import replace

from django.contrib.auth.base_user import AbstractBaseUser

from . import conf, devices
from .state import current_request, holding, state_of

TOTP, RECOVERY = "totp", "recovery"

# True within a comparison that was granted, which may pass through several wrapped methods.
_comparing: ContextVar[bool] = ContextVar("pglatch_comparing_code", default=False)


def check_code(user: AbstractBaseUser, code: str, compare: Callable[[], bool], policy: str = TOTP) -> bool:
    """Run `compare` if the gate grants it, and say whether the account's second factor is right."""
    right = check(str(user.pk), code, compare, policy)
    if right and (request := current_request.get()):
        with state_of(request).failing_closed():
            devices.after_second_factor(request, user)
    return right


def check(holder: str, code: str, compare: Callable[[], bool], policy: str) -> bool:
    """A library tries one code on each of an account's authenticators, so the code has one claim under each policy."""
    request = current_request.get()
    if request is None or _comparing.get() or not conf.enabled():
        return compare()
    # Every app in the database shares the policies for codes, and each numbers its accounts from 1.
    state = state_of(request)
    key = f"django:{state.policy}:{holder}"
    claims = state.code_claims.setdefault((key, str(code)), {})
    with state.failing_closed():
        if policy not in claims:
            claims[policy] = conf.gate().claim_code(key, state.visit, policy)
        verdict = claims[policy][0]
        with holding(_comparing, True):
            right = verdict.allowed and bool(compare())
        if right:
            # A right recovery code is no failure of the authenticator that was tried first.
            cleared = {name: conf.gate().clear(attempt) for name, (granted, attempt) in claims.items() if granted}
            right = cleared[policy]
            claims.clear()
        state.record(replace(verdict, allowed=right))
        return right
    return False
