"""A Django project in one file, with the package in db/clients/python."""

import os
import re
import secrets
import sys
import time
from collections.abc import Sequence
from pathlib import Path

import django
from django.conf import settings
from django.contrib.auth import authenticate, get_user_model
from django.contrib.auth.hashers import PBKDF2PasswordHasher
from django.core.mail import EmailMessage
from django.core.mail.backends.base import BaseEmailBackend
from django.core.management import call_command
from django.core.servers.basehttp import ThreadedWSGIServer, WSGIRequestHandler
from django.core.wsgi import get_wsgi_application
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.urls import path

sys.path.append(str(Path(__file__).resolve().parents[3] / "db/clients/python/src"))  # In place of pip install.

settings.configure(
    # What Latch needs.
    INSTALLED_APPS=["django.contrib.auth", "django.contrib.contenttypes", "pglatch.django"],
    MIDDLEWARE=["pglatch.django.Middleware"],
    AUTHENTICATION_BACKENDS=["pglatch.django.Backend"],
    # What it may be given. A real hook asks the CAPTCHA's provider.
    LATCH_CAPTCHA=lambda request: request.POST.get("captcha") == "solved",
    LATCH_TRUSTED_PROXIES=os.environ.get("TRUSTED_PROXIES", "").split(","),
    # The rest is the demo's.
    ALLOWED_HOSTS=["127.0.0.1"],
    DATABASES={
        "default": {
            "ENGINE": "django.db.backends.postgresql",
            "NAME": os.environ["PGDATABASE"],
            "ATOMIC_REQUESTS": True,
        }
    },
    EMAIL_BACKEND="__main__.PrintingMailer",
    PASSWORD_HASHERS=["__main__.LoggingHasher"],
    ROOT_URLCONF=__name__,
    SECRET_KEY=secrets.token_urlsafe(),
)
django.setup()

from django.contrib.auth.forms import PasswordResetForm  # noqa: E402
from pglatch.django import request_code  # noqa: E402
from rest_framework.authentication import BasicAuthentication  # noqa: E402
from rest_framework.decorators import api_view, authentication_classes, permission_classes  # noqa: E402
from rest_framework.permissions import IsAuthenticated  # noqa: E402
from rest_framework.response import Response  # noqa: E402


class LoggingHasher(PBKDF2PasswordHasher):
    iterations = 30_000

    def verify(self, password: str, encoded: str) -> bool:
        stored = get_user_model().objects.filter(password=encoded).exists()
        sys.stderr.write(f"compared with the {'stored' if stored else 'dummy'} hash\n")
        while password == "slow" and os.path.exists(os.environ.get("HOLD_FILE", "")):
            time.sleep(0.05)  # So that a test can see who waits behind a hash.
        return bool(super().verify(password, encoded))


class PrintingMailer(BaseEmailBackend):
    def send_messages(self, messages: Sequence[EmailMessage]) -> int:
        for message in messages:
            for code in re.findall(r"\w{4}-\w{4}-\w{4}", message.body):
                sys.stderr.write(f"mail to {message.to[0]}: your code is {code}\n")
        return len(messages)


class LoggingResetForm(PasswordResetForm):
    def send_mail(self, *args: object, **kwargs: object) -> None:
        sys.stderr.write("mailed a reset link\n")


def sign_in(request: HttpRequest, change: bool = False) -> HttpResponse:
    email, password, new_password = (request.POST.get(name) for name in ("email", "password", "new_password"))
    if not email or not password or (change and not new_password):
        return HttpResponse("A field is missing.", "text/plain", 400)
    user = authenticate(request, username=email.strip().lower(), password=password)
    if user is None:
        transaction.set_rollback(True)  # As REST framework does. The failure stays counted.
        return HttpResponse(request.latch.message, "text/plain", 401)
    if change:
        user.set_password(new_password)
        user.save()
    return HttpResponse("Signed in.", "text/plain")


def code(request: HttpRequest) -> HttpResponse:
    request_code(request, request.POST.get("email", ""))
    return HttpResponse("If that email has an account, a code is on its way.", "text/plain", 202)


def reset(request: HttpRequest) -> HttpResponse:
    form = LoggingResetForm(request.POST)
    if not form.is_valid():
        return HttpResponse("Send an email.", "text/plain", 400)
    form.save(request=request)
    return HttpResponse("If that email has an account, a link is on its way.", "text/plain")


@api_view()
@authentication_classes([BasicAuthentication])
@permission_classes([IsAuthenticated])
def basic(request: HttpRequest) -> Response:
    return Response("Signed in.")


urlpatterns = [
    path("login", sign_in),
    path("password", sign_in, {"change": True}),
    path("code", code),
    path("reset", reset),
    path("basic", basic),
]

call_command("migrate", verbosity=0)
for email in ("ada@example.com", "grace@example.com"):
    if not get_user_model().objects.filter(username=email).exists():
        get_user_model().objects.create_user(email, email, "correct horse battery staple")
ThreadedWSGIServer.request_queue_size = 64
server = ThreadedWSGIServer(("127.0.0.1", int(os.environ.get("PORT", 8000))), WSGIRequestHandler)
server.set_app(get_wsgi_application())
print(f"http://127.0.0.1:{server.server_port}", flush=True)
server.serve_forever()
