"""Fails unless both sessions are still signed in without the package."""

import os
import sys

from django.test import Client

for session in ("OLD_SESSION", "NEW_SESSION"):
    client = Client()
    client.cookies["sessionid"] = os.environ[session]
    assert client.get("/whoami/").content == b"veteran", session
assert "pglatch" not in sys.modules
