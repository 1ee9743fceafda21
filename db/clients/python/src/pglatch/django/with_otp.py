"""Gates django-otp, and what is built on its devices."""

from typing import Any

from django.apps import apps
from django.contrib.auth.base_user import AbstractBaseUser
from django.http import HttpRequest
from django_otp import DEVICE_ID_SESSION_KEY, user_has_device
from django_otp.admin import OTPAdminAuthenticationForm
from django_otp.forms import OTPAuthenticationForm
from django_otp.models import Device

from . import codes, devices, second_factors
from .patching import Function, wrap


def install() -> None:
    for model in apps.get_models():
        if issubclass(model, Device):
            wrap(model, "verify_token", _verify_token, secret=True)
    second_factors.due_tests.add(_is_due)
    for form in (OTPAuthenticationForm, OTPAdminAuthenticationForm):
        second_factors.asked_for_by(form, user_has_device)


def _is_due(request: HttpRequest, user: AbstractBaseUser) -> bool:
    verified = devices.has_session(request, user) and DEVICE_ID_SESSION_KEY in getattr(request, "session", {})
    return not verified and bool(user_has_device(user))


def _verify_token(stock: Function, device: Any, token: Any) -> bool:
    if not device.verify_is_allowed()[0]:
        return False  # django-otp's own throttle refuses, so nothing is compared or counted.
    policy = codes.TOTP
    if any(model._meta.label == "otp_static.StaticDevice" for model in [type(device), *device._meta.get_parent_list()]):
        policy = codes.RECOVERY
        if not any(len(each.token) == len(str(token)) for each in device.token_set.all()):
            return False  # A mistyped code from the app must not use up the tries at a recovery code.
    if not device.confirmed:
        # Whoever sets up a device knows its codes, and must not clear the failures of the account's real ones.
        return codes.check(f"{device.user_id}:new", token, lambda: stock(device, token), policy)
    return codes.check_code(device.user, token, lambda: stock(device, token), policy)
