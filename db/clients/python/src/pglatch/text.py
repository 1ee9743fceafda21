"""What a person typed."""

import re

from .errors import BadInput

# The gate itself refuses a login over 320 characters like a wrong password. A far longer one is not sent to it.
MAX_LOGIN = 1024
NUL_OR_SURROGATE = re.compile("[\0\ud800-\udfff]")


def checked(value: object) -> str:
    """Return a login or password if it is text that PostgreSQL and every hash accept. JSON can deliver anything."""
    if not isinstance(value, str) or NUL_OR_SURROGATE.search(value):
        raise BadInput("A login or password must be UTF-8 text without NUL.")
    return value


def checked_login(value: object) -> str:
    if isinstance(value, str) and len(value) > MAX_LOGIN:
        raise BadInput("The login is too long.")
    return checked(value)


def fold(login: str) -> str:
    """Return the key under which a login that matches no account is counted."""
    return checked_login(login).strip().lower()
