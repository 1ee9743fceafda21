"""The cookie that makes a browser a known device."""

import hashlib
import re

ENTRY = re.compile(r"[\w-]{1,128}(~[0-9a-f]{16})?", re.ASCII)
MAX_ENTRIES = 20


class DeviceCookie:
    """A browser's tokens, newest first, as TOKEN~TAG joined by dots.

    The tag says which account a token is for without naming it. Latch's other packages read the same cookie.
    """

    NAME = "__Host-device"
    MAX_AGE = 400 * 24 * 60 * 60  # The longest that browsers allow. The policy decides when a token expires.

    def __init__(self, cookie_header: str = "") -> None:
        # The standard library's parser gives up at the first cookie that it dislikes, which may be another app's.
        pairs = (pair.strip().partition("=") for pair in cookie_header.split(";"))
        value = next((value for name, _, value in pairs if name == self.NAME), "")
        self._entries = [entry for entry in value.split(".") if ENTRY.fullmatch(entry)][:MAX_ENTRIES]
        self.changed = False

    @property
    def value(self) -> str:
        return ".".join(self._entries)

    @property
    def header(self) -> str:
        """The Set-Cookie header to send, if `changed`."""
        return f"{self.NAME}={self.value}; Path=/; Max-Age={self.MAX_AGE}; Secure; HttpOnly; SameSite=Lax"

    def token_for(self, key: str) -> str | None:
        """A token without a tag was set before the app adopted this package, and may be anyone's."""
        tagged = [entry.partition("~")[0] for entry in self._entries if _fits(entry, key)]
        bare = [entry for entry in self._entries if "~" not in entry]
        return next(iter(tagged + bare), None)

    def add(self, key: str, token: str) -> None:
        others = [entry for entry in self._entries if not _fits(entry, key)]
        self._entries = [_entry(token, key), *others][:MAX_ENTRIES]
        self.changed = True


def _entry(token: str, key: str) -> str:
    digest = hashlib.sha256(f"{token}~{key}".encode()).hexdigest()
    return f"{token}~{digest[:16]}"


def _fits(entry: str, key: str) -> bool:
    return entry == _entry(entry.partition("~")[0], key)
