"""Takes one password to the gate, and acts on the outcome."""

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from contextvars import ContextVar
from typing import Any

from django.contrib.auth.base_user import AbstractBaseUser
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect, JsonResponse
from django.utils.translation import gettext as _

from .. import Unavailable, Verdict
from ..text import checked_password
from . import accounts, conf, devices, hashes, mail, second_factors
from .state import page_path, plain_request, state_of
from .waiting import Waiting


class Attempt:
    """One password that someone sent. A sign-in shows it to each backend, and it counts once for each account."""

    def __init__(
        self,
        request: HttpRequest,
        password: str,
        opening: str | None,
        admits: Callable[[AbstractBaseUser], bool] = lambda user: True,
    ) -> None:
        self.request, self.password = request, checked_password(password)
        self.opening = opening  # The first sentence of a refusal, if the policy's does not fit.
        self.admits = admits  # If not, a right password stays a failure.
        self.is_basic = False
        self.resumed = Waiting.resumed_by(plain_request(request), password)
        self.granted_key: str | None = None  # A claim that the sign-in holds while its backends run.
        self.results: dict[tuple[str, str], bool] = {}  # By key and password.
        self.verdicts: dict[Any, Verdict] = {}  # By the account's primary key.
        self.hashes_spent = 0
        self._breached: bool | None = None

    def claim(
        self, key: str, user: AbstractBaseUser | None, compare: Callable[[], bool | None], dummy: Callable[[], None]
    ) -> Verdict:
        """Run `compare` if the gate grants it. Every password's claim is made and finished here."""
        state = state_of(self.request)
        is_inside = accounts.is_signed_in(self.request, user) or (user is not None and user.pk in state.chose_password)
        if self.resumed:
            state.stand_in = self.password
        else:
            state.gate.redeem_code(key, self._sent_code(), state.visit)
        verdict = state.gate.check(
            key,
            state.visit,
            compare=compare,
            dummy=dummy,
            may_pass=lambda: is_inside or self._may_pass(user),
            can_mail=lambda: accounts.mailbox(user) is not None,
            # Someone who is signed in must be able to give a breached password, in order to replace it.
            breached=lambda: not is_inside and self._is_breached() and user is not None,
            second_step=lambda: second_factors.comes_next(self.request, user),
            remember=lambda: not devices.waits_for_factor(self.request, user),
            signs_in=user is not None and not is_inside,
        )
        state.record(verdict, self.opening)
        state.offers_code = not is_inside
        if verdict.latched:
            mail.tell_of_lock(self.request, user, verdict.latched)
        if user is not None:
            self.verdicts[user.pk] = verdict
            self._obey(verdict, key, user)
        return verdict

    def spend_dummy(self) -> None:
        self.hashes_spent += 1
        hashes.spend_dummy(self.password)

    def _obey(self, verdict: Verdict, key: str, user: AbstractBaseUser) -> None:
        state = state_of(self.request)
        if verdict.allowed:
            state.proven.add(user.pk)
            if self.resumed:
                Waiting.end(plain_request(self.request))
            if verdict.known_device:
                state.known_as.add(key)
            elif verdict.outcome == "second_step" or devices.waits_for_factor(self.request, user):
                devices.owe(self.request, user)
        elif verdict.outcome == "breached":
            mail.send_reset_link(self.request, user)
        elif verdict.outcome == "confirm":
            if verdict.code:
                mail.ask_to_confirm(self.request, user, verdict.code)
            state.confirmation = self._ask_for_code(user)

    def _ask_for_code(self, user: AbstractBaseUser) -> HttpResponse:
        if state_of(self.request).wants_page:
            Waiting.after_password(plain_request(self.request), user, self.password)
            return HttpResponseRedirect(page_path(), status=303)
        message = _("We have mailed you a code. Send this request again with it, as `code` or the header Latch-Code.")
        return JsonResponse({"code": "SECOND_FACTOR_REQUIRED", "methods": ["mail"], "message": message}, status=403)

    def _sent_code(self) -> object:
        if (header := self.request.META.get("HTTP_LATCH_CODE")) or self.is_basic:
            return header
        with suppress(Exception):  # A body that cannot be read holds no code, and is the view's to report.
            if self.request is not plain_request(self.request):
                fields = self.request.data  # REST framework has parsed it.
            elif self.request.content_type == "application/json":
                fields = json.loads(self.request.body)
            else:
                fields = self.request.POST
            return fields.get("code") if isinstance(fields, Mapping) else None
        return None

    def _is_breached(self) -> bool:
        hook = conf.breached()
        if hook and self._breached is None and not self.resumed:
            try:
                self._breached = bool(hook(self.password))
            except Exception as error:
                # Its message may quote the password or a part of its hash.
                raise Unavailable(f"LATCH_BREACHED raised {type(error).__name__}") from None
        return bool(self._breached)

    def _may_pass(self, user: AbstractBaseUser | None) -> bool:
        if devices.is_owed(self.request, user):
            return True
        # A call from outside a request has nothing to show to the hook.
        captcha = conf.captcha()
        return bool(captcha and self.request.method and captcha(self.request))


current_attempt: ContextVar[Attempt | None] = ContextVar("pglatch_attempt", default=None)
