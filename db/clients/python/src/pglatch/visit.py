"""What the gate needs to know of a request."""

import logging
import threading
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from .address import Proxies
from .cookie import DeviceCookie

BROWSER_HEADERS = ("HTTP_COOKIE", "HTTP_ORIGIN", "HTTP_SEC_FETCH_SITE")
FORWARDING_HEADERS = ("HTTP_X_FORWARDED_FOR", "HTTP_FORWARDED", "HTTP_X_REAL_IP")

_warned = threading.Lock()  # Whoever takes it logs the warning, and never gives it back.


@dataclass
class Visit:
    """One request. The defaults suit a call from outside any request: no address, and nowhere to keep a token."""

    address: str | None = None
    cookie: DeviceCookie = field(default_factory=DeviceCookie)
    is_browser: bool = False
    # Set it to False for a sign-in by Authorization header, since such a client would keep no token.
    takes_token: bool = False

    @classmethod
    def from_environ(cls, environ: Mapping[str, Any], proxies: Proxies | None = None) -> "Visit":
        """Read a WSGI environment, or Django's request.META."""
        peer, forwarded_for = environ.get("REMOTE_ADDR") or "", environ.get("HTTP_X_FORWARDED_FOR", "")
        proxies = proxies or Proxies()
        if any(environ.get(header) for header in FORWARDING_HEADERS) and not (forwarded_for and proxies.trusts(peer)):
            _warn_of_proxy(peer)
        return cls(
            address=proxies.client(peer, forwarded_for),
            cookie=DeviceCookie(environ.get("HTTP_COOKIE", "")),
            is_browser=any(environ.get(header) for header in BROWSER_HEADERS),
            takes_token="REQUEST_METHOD" in environ,
        )


def _warn_of_proxy(peer: str) -> None:
    if _warned.acquire(blocking=False):
        logging.getLogger("pglatch").warning(
            "Latch ignored a forwarding header from %s. If that is your proxy, all its visitors share one address's "
            "quota and will get 429: have it send X-Forwarded-For, and list it in LATCH_TRUSTED_PROXIES "
            "(without Django, in Proxies).",
            peer or "a Unix socket",
        )
