"""What a person typed."""

import re

from .errors import BadInput

# The gate itself refuses a login over 320 characters like a wrong password. A far longer one is not sent to it.
MAX_LOGIN = 1024
MAX_PASSWORD_BYTES = 4096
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


def checked_password(value: object) -> str:
    password = checked(value)
    if len(password.encode()) > MAX_PASSWORD_BYTES:
        raise BadInput("The password is too long.")
    return password


def plain_code(value: object) -> str | None:
    """Return a mailed code without its spaces and hyphens, or None if this cannot be one."""
    code = re.sub(r"[\s-]", "", value).upper() if isinstance(value, str) else ""
    return code if re.fullmatch("[0-9A-Z]{12}", code) else None


def fold(login: str) -> str:
    """Return the key under which a login that matches no account is counted."""
    return checked_login(login).strip().lower()
