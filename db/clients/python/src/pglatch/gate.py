"""The calls that an app makes."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from .database import NO_ROLE, TOO_OLD, Database
from .errors import Misconfigured
from .text import checked_login
from .turns import TURNS
from .visit import Visit

SCHEMA_VERSION = 6
MAIL_POLICY = "mail"


@dataclass(frozen=True)
class Verdict:
    """The outcome of a check. It is true only if `allowed`."""

    allowed: bool
    message: str  # The policy's words for a refusal.
    retry_after: int | None  # If it is set, answer 429 with Retry-After.
    needs_pass: bool  # A siege refused, and a CAPTCHA would get through.
    known_device: bool = False

    def __bool__(self) -> bool:
        return self.allowed


class Gate:
    """Latch in one database, under one policy. Share it between threads; it survives a fork.

    A `key` is the account's stored login, or fold(typed) if no account matches. Any call may raise a LatchError.
    """

    def __init__(self, conninfo: str = "", policy: str = "login") -> None:
        self._database = Database(conninfo)
        self._policy = policy

    def check(
        self,
        key: str,
        visit: Visit,
        *,
        compare: Callable[[], bool | None],
        dummy: Callable[[], object],
        may_pass: Callable[[], bool] = lambda: False,
        remember: bool = True,
    ) -> Verdict:
        """Claim an attempt, compare or spend a dummy hash, clear the attempt, and remember the device.

        `compare` reads the stored hash afresh and says whether the password fits, or returns None if there is no hash.
        `dummy` spends a hash of the same cost. `may_pass` is asked only under siege: is the CAPTCHA solved, or the
        owner signed in? With a second factor, pass `remember=False` and call `remember_device` after it.
        """
        device = visit.cookie.token_for(checked_login(key))

        def attempt(token: str | None) -> tuple[dict[str, Any], bool]:
            # A known device has a budget of its own, so it does not wait behind strangers.
            with TURNS.take((self._policy, key, device)):
                claim = self._claim(key, visit, token, self._policy)
                right = compare() if claim["compare"] else None
                if right is True:
                    return claim, self.clear(claim["attempt"])
                if claim["compare"] and right is None:
                    dummy()  # Within the turn, as a real comparison is, so that a queue tells of no account.
                return claim, False

        claim, allowed = attempt(device)
        if claim["needs_pass"] and not claim["compare"] and may_pass():
            claim, allowed = attempt(self._call("issue_pass", key))
        if not claim["compare"] and not claim["retry_after"]:
            dummy()
        if allowed and remember and not claim["known_device"]:
            self.remember_device(key, visit)
        return _verdict(claim, allowed)

    def remember_device(self, key: str, visit: Visit) -> None:
        """Add a token to the visit's cookie. A client that may drop it gets one that evicts no browser's."""
        if visit.takes_token and (token := self._call("remember_device" if visit.is_browser else "offer_device", key)):
            visit.cookie.add(key, token)

    def reset(self, key: str) -> None:
        """Drop the key's failures, devices and open attempts. Call it once a new password is committed."""
        self._call("reset_login", key)

    def claim_mail(self, email: str, visit: Visit) -> Verdict:
        """Count a request for a reset link. Send one only if it is allowed, and answer alike either way."""
        claim = self._claim(checked_login(email), visit, None, MAIL_POLICY)
        return _verdict(claim, claim["compare"])

    def claim_code(self, key: str, visit: Visit, policy: str = "totp") -> tuple[Verdict, str]:
        """Count a one-time code. Compare it only if that is allowed, and pass the attempt to `clear` if it is right."""
        claim = self._claim(checked_login(key), visit, None, policy)
        return _verdict(claim, claim["compare"]), claim["attempt"]

    def clear(self, attempt: str) -> bool:
        """Report a right secret. If this returns False, do not accept it."""
        return self._database.value("SELECT to_json(latch.clear_login_attempt(%s))", attempt) is True

    def is_pooled(self) -> bool:
        """Say whether a pooler, such as PgBouncer, stands before the database."""
        return self._database.is_pooled()

    def check_installation(self) -> None:
        """Raise Misconfigured, with the fix, unless this user can call a gate that is new enough. Call it at start."""
        try:
            if self._database.value("SELECT to_json(latch.schema_version())") < SCHEMA_VERSION:
                raise Misconfigured(TOO_OLD)
            may_call = "SELECT to_json(has_function_privilege(%s::text, 'EXECUTE'))"
            if not self._database.value(may_call, "latch.offer_device(text, text)"):
                raise Misconfigured(NO_ROLE)
        finally:
            self.close()  # A server may fork next, and its workers should inherit no socket.

    def close(self) -> None:
        """Close the idle connections."""
        self._database.close()

    def _claim(self, key: str, visit: Visit, token: str | None, policy: str) -> dict[str, Any]:
        query = "SELECT to_json(claim) FROM latch.claim_login_attempt(%s, %s, %s, %s) AS claim"
        return dict(self._database.value(query, key, visit.address, token, policy))

    def _call(self, function: str, key: str) -> Any:
        return self._database.value(f"SELECT to_json(latch.{function}(%s, %s))", checked_login(key), self._policy)


def _verdict(claim: dict[str, Any], allowed: bool) -> Verdict:
    # A dry run reports what it would have refused, and lets the comparison go on.
    refused = not claim["compare"]
    retry_after = claim["retry_after"] if refused else None
    return Verdict(allowed, claim["message"], retry_after, refused and claim["needs_pass"], claim["known_device"])
