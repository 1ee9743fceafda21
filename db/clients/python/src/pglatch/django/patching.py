"""Wraps Django's and its add-ons' functions in place, since they offer no setting that reaches every caller."""

import inspect
import sys
from collections.abc import Callable
from functools import wraps
from typing import Any

from django.views.decorators.debug import sensitive_variables

from . import conf

Function = Callable[..., Any]


def wrap(owner: object, name: str, gated: Function, *, secret: bool = False) -> None:
    """While Latch is enabled, call `gated(stock, ...)` in place of a class's or a module's function.

    If its arguments are `secret`, Django's error reports leave them out.
    """
    stock = getattr(owner, name)
    if hasattr(stock, "latched"):  # Django runs ready() again when a test changes INSTALLED_APPS.
        return

    def call(*args: Any, **kwargs: Any) -> Any:
        return gated(stock, *args, **kwargs) if conf.enabled() else stock(*args, **kwargs)

    async def call_async(*args: Any, **kwargs: Any) -> Any:
        return await call(*args, **kwargs)

    wrapper: Function = call_async if inspect.iscoroutinefunction(stock) else call
    wrapper = wraps(stock)(sensitive_variables()(wrapper) if secret else wrapper)
    vars(wrapper)["latched"] = True
    setattr(owner, name, wrapper)
    if inspect.ismodule(owner):
        _replace_imported(stock, wrapper)


def _replace_imported(stock: Function, wrapper: Function) -> None:
    """A module that has already run `from x import f` holds its own reference to the function."""
    for module in list(sys.modules.values()):
        names = getattr(module, "__dict__", {})
        for name in [name for name, value in list(names.items()) if value is stock]:
            setattr(module, name, wrapper)
