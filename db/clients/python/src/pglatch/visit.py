"""What the gate needs to know of a request."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from .address import Proxies
from .cookie import DeviceCookie

BROWSER_HEADERS = ("HTTP_COOKIE", "HTTP_ORIGIN", "HTTP_SEC_FETCH_SITE")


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
        return cls(
            address=(proxies or Proxies()).client(peer, forwarded_for),
            cookie=DeviceCookie(environ.get("HTTP_COOKIE", "")),
            is_browser=any(environ.get(header) for header in BROWSER_HEADERS),
            takes_token="REQUEST_METHOD" in environ,
        )
