"""Latch for Django: an app, a middleware and an authentication backend."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .backend import Backend
    from .codes import check_code
    from .devices import remember_device
    from .mail import request_code
    from .middleware import Middleware

__all__ = ["Backend", "Middleware", "check_code", "remember_device", "request_code"]

_MODULES = {
    "Backend": ".backend",
    "Middleware": ".middleware",
    "check_code": ".codes",
    "remember_device": ".devices",
    "request_code": ".mail",
}


def __getattr__(name: str) -> Any:
    # Django imports this module before it has loaded the models, which the backend needs.
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULES[name], __name__), name)
