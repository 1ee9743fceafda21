"""The calls that an app makes."""

import copy
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from .database import NO_ROLE, TOO_OLD, Database
from .errors import Misconfigured
from .text import checked_login, plain_code
from .turns import TURNS
from .visit import Visit

SCHEMA_VERSION = 8
MAIL_POLICY = "mail"


@dataclass(frozen=True)
class Verdict:
    """The outcome of a check. It is true only if `allowed`."""

    allowed: bool
    message: str  # The policy's words for a refusal.
    retry_after: int | None  # If it is set, answer 429 with Retry-After.
    needs_pass: bool  # A siege refused, and a CAPTCHA would get through.
    known_device: bool = False
    # What came of a right password: signed_in, second_step, confirm or breached. Otherwise it is refused.
    outcome: str = "refused"
    code: str | None = field(default=None, repr=False)  # To mail on confirm. None if enough were mailed.
    latched: str | None = None  # The attempt, if it failed and began a pause. Pass it to `code_for_lock`.

    def __bool__(self) -> bool:
        return self.allowed


class Gate:
    """Latch in one database, under one policy. Share it between threads; it survives a fork.

    A `key` is the account's stored login, or fold(typed) if no account matches. Any call may raise a LatchError.
    """

    def __init__(self, conninfo: str = "", policy: str = "login") -> None:
        self._database = Database(conninfo)
        self._policy = policy

    def under(self, policy: str) -> "Gate":
        """Return a gate with the same connections and another policy."""
        gate = copy.copy(self)
        gate._policy = policy
        return gate

    def check(
        self,
        key: str,
        visit: Visit,
        *,
        compare: Callable[[], bool | None],
        dummy: Callable[[], object],
        may_pass: Callable[[], bool] = lambda: False,
        can_mail: Callable[[], bool] = lambda: True,
        breached: Callable[[], bool] = lambda: False,
        second_step: Callable[[], bool] = lambda: False,
        remember: bool | Callable[[], bool] = True,
        signs_in: bool = True,
    ) -> Verdict:
        """Claim an attempt, compare or spend a dummy hash, and finish the attempt if the password is right.

        `compare` reads the stored hash afresh and says whether the password fits, or returns None if there is no hash.
        `dummy` spends a hash of the same cost. `may_pass` is asked only under siege: is the CAPTCHA solved, or the
        owner signed in? `breached` is asked before every hash, and `can_mail` only after a right password.
        `second_step` is true if you will now ask for the account's own second factor, so no code need be mailed.
        Then, or if `remember` is false, the browser gets no token: call `remember_device` after that factor.
        `signs_in` is false for someone who is signed in to the account already, and is never asked for a code.
        """
        device = visit.cookie.token_for(checked_login(key))

        def attempt(token: str | None) -> Verdict:
            # A known device has a budget of its own, so it does not wait behind strangers. A dummy hash is spent
            # within the turn, as a real one is, so that a queue tells of no account and no lock.
            with TURNS.take((self._policy, key, device)):
                claim = self._claim(key, visit, token, self._policy)
                refusal = _verdict(claim, allowed=False)
                if refusal.retry_after:
                    return refusal
                is_breached = breached()
                right = compare() if claim["compare"] else None
                if right is None:
                    dummy()
                if right is not True:
                    return replace(refusal, latched=claim["attempt"] if claim["latched"] else None)
                if is_breached:
                    self._database.value("SELECT latch.mark_breached(%s)", claim["attempt"])
                    return replace(refusal, outcome="breached")
                if not signs_in:
                    return _verdict(claim, self.clear(claim["attempt"]))
                gets_token = visit.takes_token and (remember() if callable(remember) else remember)
                return self._finish(key, visit, claim, can_mail(), second_step(), gets_token)

        verdict = attempt(device)
        return attempt(self._call("issue_pass", key)) if verdict.needs_pass and may_pass() else verdict

    def request_code(self, key: str, visit: Visit) -> str | None:
        """Return a code to mail to someone who is locked or besieged, unless a limit holds it back."""
        return self._text("request_code(%s, %s, %s)", checked_login(key), visit.address, self._policy)

    def code_for_lock(self, attempt: str) -> str | None:
        """Return a code to mail with the news of a lock, if the owner is due one."""
        return self._text("code_for_lock(%s)", attempt)

    def redeem_code(self, key: str, code: object, visit: Visit) -> bool:
        """Spend a mailed code, and add a token to the visit's cookie if it was right. Call it before `check`."""
        if not (plain := plain_code(code)):
            return False
        token = self._text("redeem_code(%s, %s, %s, %s)", checked_login(key), plain, visit.own_address, self._policy)
        if token:
            visit.cookie.add(key, token)
        return bool(token)

    def waive_confirmation(self, key: str) -> None:
        """Spare the next right password its code, if it comes within a day."""
        self._database.value("SELECT latch.waive_confirmation(%s, '1 day', %s)", checked_login(key), self._policy)

    def key_for_email(self, email: str, account_key: str, just_chosen: bool = False) -> str:
        """Return an unverified email, or `account_key` if it was chosen while another app might count under it."""
        return str(self._database.value("SELECT latch.key_for_email(%s, %s, %s)", email, account_key, just_chosen))

    def needs_pass(self, visit: Visit) -> bool:
        """Say whether a siege would refuse a new browser now. It counts nothing."""
        return self._database.value("SELECT latch.needs_pass(%s, %s)", visit.address, self._policy) is True

    def remember_device(self, key: str, visit: Visit) -> None:
        """Add a token to the visit's cookie. A client that may drop it gets one that evicts no browser's."""
        if visit.takes_token and (token := self._call("remember_device" if visit.is_browser else "offer_device", key)):
            visit.cookie.add(key, token)

    def adopt_session(self, key: str, visit: Visit) -> None:
        """Remember a browser whose session began before Latch, unless devices have been revoked. Call it once."""
        if token := self._call("adopt_session", key):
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
        return self._database.value("SELECT latch.clear_login_attempt(%s)", attempt) is True

    def is_pooled(self) -> bool:
        """Say whether a pooler, such as PgBouncer, stands before the database."""
        return self._database.is_pooled()

    def check_installation(self) -> None:
        """Raise Misconfigured, with the fix, unless this user can call a gate that is new enough. Call it at start."""
        try:
            if self._database.value("SELECT latch.schema_version()") < SCHEMA_VERSION:
                raise Misconfigured(TOO_OLD)
            may_call = "SELECT has_function_privilege('latch.offer_device(text, text)', 'EXECUTE')"
            if not self._database.value(may_call):
                raise Misconfigured(NO_ROLE)
        finally:
            self.close()  # A server may fork next, and its workers should inherit no socket.

    def close(self) -> None:
        """Close the idle connections."""
        self._database.close()

    def _claim(self, key: str, visit: Visit, token: str | None, policy: str) -> dict[str, Any]:
        query = "SELECT to_json(claim) FROM latch.claim_login_attempt(%s, %s, %s, %s) AS claim"
        return dict(self._database.value(query, key, visit.address, token, policy))

    def _finish(
        self, key: str, visit: Visit, claim: dict[str, Any], can_mail: bool, second_step: bool, gets_token: bool
    ) -> Verdict:
        query = "SELECT to_json(finish) FROM latch.finish_login_attempt(%s, %s, %s, %s, %s) AS finish"
        keeps_cookies = gets_token and visit.is_browser
        finish = self._database.value(query, claim["attempt"], visit.own_address, can_mail, second_step, keeps_cookies)
        if finish["device_token"] and gets_token:
            visit.cookie.add(key, finish["device_token"])
        verdict = _verdict(claim, allowed=finish["outcome"] in ("signed_in", "second_step"))
        return replace(verdict, outcome=finish["outcome"], code=finish["code"])

    def _text(self, call: str, *arguments: str | None) -> str | None:
        text: str | None = self._database.value(f"SELECT latch.{call}", *arguments)
        return text

    def _call(self, function: str, key: str) -> str | None:
        return self._text(f"{function}(%s, %s)", checked_login(key), self._policy)


def _verdict(claim: dict[str, Any], allowed: bool) -> Verdict:
    # A dry run reports what it would have refused, and lets the comparison go on.
    refused = not claim["compare"]
    retry_after = claim["retry_after"] if refused else None
    needs_pass = refused and claim["needs_pass"]
    outcome = "signed_in" if allowed else "refused"
    return Verdict(allowed, claim["message"], retry_after, needs_pass, claim["known_device"], outcome)
