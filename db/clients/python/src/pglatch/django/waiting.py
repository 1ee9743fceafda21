"""What a browser's session holds while a code is in the mail.

After the code, the browser sends the app's sign-in form again, so all of the app's own steps run. A random stand-in
takes the password's place in that form. It is worth only what the password was: the gate still wants a known device.
"""

import re
import secrets
import time
from dataclasses import asdict, dataclass, field

from django.contrib.auth.base_user import AbstractBaseUser
from django.http import HttpRequest
from django.utils.crypto import constant_time_compare, salted_hmac
from django.utils.http import escape_leading_slashes

from . import accounts
from .state import state_of

SESSION_KEY = "pglatch_waiting"
LIFETIME = 15 * 60  # Seconds for which the stand-in works.
STAND_IN_PREFIX = "latch-stand-in-"
UNKEPT_FIELDS = re.compile("pass|pwd|secret|^csrfmiddlewaretoken$", re.IGNORECASE)


@dataclass
class Waiting:
    back: str  # The sign-in page.
    policy: str
    login: str = ""  # What was typed to ask for a code. The rest is set only after a right password.
    key: str = ""
    mailbox: str = ""  # Masked.
    user_id: str = ""
    backend: str = ""  # The one that accepted the password. Empty if the gate stopped the sign-in before that.
    account_digest: str = ""
    stand_in: str = ""
    action: str = ""
    fields: list[tuple[str, str]] = field(default_factory=list)
    expires: float = 0
    spent_code_signature: str = ""

    @classmethod
    def after_password(cls, request: HttpRequest, user: AbstractBaseUser, password: str) -> None:
        state, earlier = state_of(request), cls.of(request)
        if earlier and earlier.stand_in == password:
            return  # The stand-in cannot renew itself: that takes the real password.
        waiting = cls(state.back, state.policy, key=accounts.key_of(user), mailbox=_masked(user), user_id=str(user.pk))
        sent = [(name, value) for name, values in request.POST.lists() for value in values]
        secret = {name for name, value in sent if password in (value, value.strip())}
        if secret:
            waiting.stand_in = STAND_IN_PREFIX + secrets.token_hex(16)
            waiting.fields = [(name, waiting.stand_in) for name in secret]
            waiting.fields += [pair for pair in sent if pair[0] not in secret and not UNKEPT_FIELDS.search(pair[0])]
            waiting.backend = getattr(user, "backend", None) or ""
            waiting.account_digest = _digest(accounts.read_again(user) or user)
            waiting.action = escape_leading_slashes(request.get_full_path())
            waiting.expires = time.time() + LIFETIME
            request.session.cycle_key()  # Whoever planted this session must not read the stand-in.
        waiting.save(request)

    @classmethod
    def of(cls, request: HttpRequest) -> "Waiting | None":
        stored = getattr(request, "session", {}).get(SESSION_KEY)
        return cls(**stored) if stored else None

    @classmethod
    def resumed_by(cls, request: HttpRequest, password: str) -> "Waiting | None":
        waiting = cls.of(request) if password.startswith(STAND_IN_PREFIX) else None
        return waiting if waiting and waiting.can_resume and constant_time_compare(password, waiting.stand_in) else None

    @staticmethod
    def end(request: HttpRequest) -> None:
        request.session.pop(SESSION_KEY, None)

    @property
    def can_resume(self) -> bool:
        return time.time() < self.expires

    def fits(self, user: AbstractBaseUser) -> bool:
        """Say whether this is the account, and still has the password that was given."""
        return bool(constant_time_compare(self.account_digest, _digest(user)))

    def save(self, request: HttpRequest) -> None:
        request.session[SESSION_KEY] = asdict(self)


def _masked(user: AbstractBaseUser) -> str:
    name, _, domain = (accounts.mailbox(user) or "").rpartition("@")
    return f"{name[:1]}•••@{domain}"


def _digest(user: AbstractBaseUser) -> str:
    account = f"{user._meta.concrete_model._meta.label} {user.pk} {user.is_active} {user.password}"
    return str(salted_hmac(SESSION_KEY, account, algorithm="sha256").hexdigest())
