"""Says whether an account has a second factor of its own, and whether this request will ask for it.

The two differ: the admin's sign-in or a token view takes a password alone, whatever factors the account has.
"""

from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

from django.contrib.auth.base_user import AbstractBaseUser
from django.forms import BaseForm
from django.http import HttpRequest

from . import conf
from .patching import Function, wrap
from .state import holding, plain_request

HasFactor = Callable[[AbstractBaseUser], bool]

# Each library's test of whether a request has yet to show an account's second factor.
due_tests: set[Callable[[HttpRequest, AbstractBaseUser], bool]] = set()
# While a library's sign-in form is being checked: its test of whether it asks an account for a factor.
_form_asks: ContextVar[HasFactor | None] = ContextVar("pglatch_form_asks", default=None)


def asked_for_by(form_class: type[BaseForm], has_factor: HasFactor) -> None:
    """Note that whoever signs in with this form must also give their factor, if they have one."""

    def clean(stock: Function, form: BaseForm) -> Any:
        with holding(_form_asks, has_factor):
            return stock(form)

    wrap(form_class, "clean", clean)


def comes_next(request: HttpRequest, user: AbstractBaseUser) -> bool:
    """Say whether this sign-in is known to ask for the account's factor. Only then is a mailed code needless."""
    if (form_asks := _form_asks.get()) and form_asks(user):
        return True
    hook = conf.second_step()
    return bool(hook and request.method and hook(plain_request(request), user))  # A command's request has no method.


def is_due(request: HttpRequest, user: AbstractBaseUser) -> bool:
    """Say whether the account has a library's factor that this browser has not shown."""
    return any(test(plain_request(request), user) for test in due_tests)
