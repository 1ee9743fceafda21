"""Wires Latch in when Django starts."""

from importlib import import_module
from typing import Any

from django.apps import AppConfig, apps
from django.conf import settings
from django.contrib.auth.signals import user_logged_in
from django.core.checks import Tags, register
from django.core.exceptions import ImproperlyConfigured
from django.core.handlers.base import BaseHandler
from django.http import HttpRequest

from .patching import Function, wrap
from .state import current_request, holding

ADD_ONS = {"allauth.account": ".with_allauth", "django_otp": ".with_otp"}


class LatchConfig(AppConfig):
    name = "pglatch.django"
    label = "pglatch"
    verbose_name = "Latch"

    def ready(self) -> None:
        from . import backend, checks, devices, forms, new_passwords, new_usernames, passwords, resets, sign_in

        # Around every middleware, since one that is listed before Latch's may check a password too.
        wrap(BaseHandler, "get_response", _respond)
        wrap(BaseHandler, "get_response_async", _respond_async)
        passwords.install()
        sign_in.install()
        resets.install()
        forms.install()
        for app in filter(apps.is_installed, ADD_ONS):
            _install_add_on(app)
        new_usernames.install()  # First, since it decides the key that a sign-up's device is for.
        new_passwords.install()
        user_logged_in.connect(devices.after_login)
        user_logged_in.connect(backend.name_stock_backend)
        settings.AUTHENTICATION_BACKENDS = backend.KeepsStockSessions(settings.AUTHENTICATION_BACKENDS)
        register(checks.check_settings, Tags.security)


def _install_add_on(app: str) -> None:
    try:
        import_module(ADD_ONS[app], __package__).install()
    except (ImportError, AttributeError) as error:
        raise ImproperlyConfigured(f"Latch cannot find where this version of {app} compares codes: {error}") from error


def _respond(stock: Function, handler: BaseHandler, request: HttpRequest) -> Any:
    with holding(current_request, request):
        return stock(handler, request)


async def _respond_async(stock: Function, handler: BaseHandler, request: HttpRequest) -> Any:
    with holding(current_request, request):
        return await stock(handler, request)
