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
    # The address may be that of a proxy, which all its visitors share.
    behind_unknown_proxy: bool = False

    @property
    def own_address(self) -> str | None:
        """The address, if it may become familiar to a login."""
        return None if self.behind_unknown_proxy else self.address

    @classmethod
    def from_environ(cls, environ: Mapping[str, Any], proxies: Proxies | None = None) -> "Visit":
        """Read a WSGI environment, or Django's request.META."""
        peer, forwarded_for = environ.get("REMOTE_ADDR") or "", environ.get("HTTP_X_FORWARDED_FOR", "")
        proxies = proxies or Proxies()
        address = proxies.client(peer, forwarded_for)
        is_forwarded = any(environ.get(header) for header in FORWARDING_HEADERS)
        is_ignored = is_forwarded and not (forwarded_for and proxies.trusts(peer))
        if is_ignored:
            _warn_of_proxy(peer)
        return cls(
            address=address,
            behind_unknown_proxy=is_ignored or (is_forwarded and proxies.trusts(address or "")),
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
