"""The hash that is spent in place of a comparison, so that a refusal takes as long as a wrong password."""

import secrets
from functools import cache

from django.contrib.auth import hashers


def spend_dummy(password: str) -> None:
    hashers.check_password(password, dummy_hash())


def dummy_hash() -> str:
    return _dummy_hash(hashers.get_hasher())


@cache
def _dummy_hash(hasher: hashers.BasePasswordHasher) -> str:
    return str(hashers.make_password(secrets.token_urlsafe(), hasher=hasher))
