"""Latch's settings. They are read at each use, so override_settings works."""

from collections.abc import Callable
from functools import cache
from typing import Any

from django.conf import settings
from django.db import connections
from django.utils.module_loading import import_string

from .. import Gate, Misconfigured, Proxies, driver

DJANGO_NAMES = {"dbname": "NAME", "user": "USER", "password": "PASSWORD", "host": "HOST", "port": "PORT"}


def enabled() -> bool:
    return bool(getattr(settings, "LATCH_ENABLED", True))


def keys_on_email() -> bool:
    return bool(getattr(settings, "LATCH_KEY_ON_EMAIL", False))


def remembers_devices(user: Any) -> bool:
    """False for an account with a second factor of the app's own."""
    setting = getattr(settings, "LATCH_REMEMBER_DEVICES", True)
    return bool(setting(user) if callable(setting) else setting)


def code_path() -> str:
    return str(getattr(settings, "LATCH_CODE_PATH", "/latch/code"))


def proxies() -> Proxies:
    return Proxies(getattr(settings, "LATCH_TRUSTED_PROXIES", ()))


def policy(request: Any) -> str:
    setting = getattr(settings, "LATCH_POLICY", "login")
    return str(setting(request) if callable(setting) else setting)


def breached() -> Callable[[str], bool] | None:
    return _hook("LATCH_BREACHED")


def captcha() -> Callable[[Any], bool] | None:
    return _hook("LATCH_CAPTCHA")


def email_verified() -> Callable[[Any], bool] | None:
    return _hook("LATCH_EMAIL_VERIFIED")


def second_step() -> Callable[[Any, Any], bool] | None:
    return _hook("LATCH_SECOND_STEP")


def _hook(setting: str) -> Callable[..., bool] | None:
    hook = getattr(settings, setting, None)
    return import_string(hook) if isinstance(hook, str) else hook


def database_url() -> str | None:
    return getattr(settings, "LATCH_DATABASE_URL", None)


def gate() -> Gate:
    """The process's connections. `request.latch.gate` has them under the request's policy."""
    return _shared_gate(database_url() or _default_database())


_shared_gate = cache(Gate)


def _default_database() -> str:
    connection = connections["default"]
    if connection.vendor != "postgresql":
        raise Misconfigured("the default database is not PostgreSQL: set LATCH_DATABASE_URL")
    database = connection.settings_dict
    # Django's OPTIONS mix libpq's keywords with its own, such as "pool".
    options = {name: value for name, value in database["OPTIONS"].items() if driver.parse(f"{name}=x")}
    named = {keyword: database[name] for keyword, name in DJANGO_NAMES.items() if database[name]}
    return " ".join(f"{name}={_quoted(value)}" for name, value in (options | named).items() if value is not None)


def _quoted(value: object) -> str:
    return "'" + str(value).replace("\\", "\\\\").replace("'", "\\'") + "'"
