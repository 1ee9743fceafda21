"""Latch's settings. They are read at each use, so override_settings works."""

from collections.abc import Callable
from functools import cache
from typing import Any

from django.conf import settings
from django.db import connections
from django.utils.module_loading import import_string
from psycopg import pq
from psycopg.conninfo import make_conninfo

from .. import Gate, Misconfigured, Proxies

# Django's OPTIONS mix libpq's keywords with its own, such as "pool".
LIBPQ_KEYWORDS = {option.keyword.decode() for option in pq.Conninfo.get_defaults()}
DJANGO_NAMES = {"dbname": "NAME", "user": "USER", "password": "PASSWORD", "host": "HOST", "port": "PORT"}


def enabled() -> bool:
    return bool(getattr(settings, "LATCH_ENABLED", True))


def keys_on_email() -> bool:
    return bool(getattr(settings, "LATCH_KEY_ON_EMAIL", False))


def remembers_devices() -> bool:
    return bool(getattr(settings, "LATCH_REMEMBER_DEVICES", True))


def proxies() -> Proxies:
    return Proxies(getattr(settings, "LATCH_TRUSTED_PROXIES", ()))


def captcha() -> Callable[[Any], bool] | None:
    hook = getattr(settings, "LATCH_CAPTCHA", None)
    return import_string(hook) if isinstance(hook, str) else hook


def gate() -> Gate:
    conninfo = getattr(settings, "LATCH_DATABASE_URL", None) or _default_database()
    return _shared_gate(conninfo, getattr(settings, "LATCH_POLICY", "login"))


_shared_gate = cache(Gate)


def _default_database() -> str:
    connection = connections["default"]
    if connection.vendor != "postgresql":
        raise Misconfigured("the default database is not PostgreSQL: set LATCH_DATABASE_URL")
    database = connection.settings_dict
    options = {name: value for name, value in database["OPTIONS"].items() if name in LIBPQ_KEYWORDS}
    named = {keyword: database[name] for keyword, name in DJANGO_NAMES.items() if database[name]}
    return make_conninfo(**(options | named))
