"""A client of Latch. The rules are SQL functions in the schema latch, and this package only calls them."""

from .address import Proxies
from .cookie import DeviceCookie
from .errors import BadInput, LatchError, Misconfigured, Unavailable
from .gate import Gate, Verdict
from .text import checked, fold
from .visit import Visit

__all__ = [
    "BadInput",
    "DeviceCookie",
    "Gate",
    "LatchError",
    "Misconfigured",
    "Proxies",
    "Unavailable",
    "Verdict",
    "Visit",
    "checked",
    "fold",
]
