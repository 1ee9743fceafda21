"""A Django sign-in under gunicorn, guarded by django-axes or Latch as DEFENCE says.

Each comparison with the account's hash adds a byte to the file at COMPARISONS.
PEOPLE adds that many accounts, and makes the hash cheap.
"""
import os
import secrets
from importlib.metadata import version
from typing import Any

import django
from django.conf import settings
from django.contrib.auth import authenticate, get_user_model
from django.contrib.auth.hashers import PBKDF2PasswordHasher
from django.core.management import call_command
from django.core.wsgi import get_wsgi_application
from django.db import connections
from django.http import HttpRequest, HttpResponse
from django.urls import path

DEFENCE = os.environ["DEFENCE"]
PEOPLE = int(os.environ.get("PEOPLE", 0))
DATABASE = {
    "ENGINE": "django.db.backends.postgresql",
    "NAME": os.environ["PGDATABASE"],
    "CONN_MAX_AGE": None if PEOPLE else 0,
}
APPS = ["django.contrib.auth", "django.contrib.contenttypes"]
STOCK_BACKEND = "django.contrib.auth.backends.ModelBackend"
DEFENCES: dict[str, dict[str, Any]] = {
    "django-axes": {
        "INSTALLED_APPS": [*APPS, "axes"],
        "AUTHENTICATION_BACKENDS": ["axes.backends.AxesBackend", STOCK_BACKEND],
        "MIDDLEWARE": ["axes.middleware.AxesMiddleware"],
        "AXES_FAILURE_LIMIT": 5,
        "AXES_META_PRECEDENCE_ORDER": ["HTTP_X_FORWARDED_FOR"],
    },
    "latch": {
        "INSTALLED_APPS": [*APPS, "pglatch.django"],
        "AUTHENTICATION_BACKENDS": ["pglatch.django.Backend"],
        "MIDDLEWARE": ["pglatch.django.Middleware"],
        "LATCH_TRUSTED_PROXIES": ["127.0.0.1"],
    },
}

settings.configure(
    ALLOWED_HOSTS=["127.0.0.1"],
    DATABASES={"default": DATABASE},
    EMAIL_BACKEND="django.core.mail.backends.dummy.EmailBackend",
    PASSWORD_HASHERS=[f"{__name__}.CountingHasher"],
    ROOT_URLCONF=__name__,
    SECRET_KEY=secrets.token_urlsafe(),
    **DEFENCES[DEFENCE],
)


class CountingHasher(PBKDF2PasswordHasher):
    iterations = 1 if PEOPLE else PBKDF2PasswordHasher.iterations

    def verify(self, password: str, encoded: str) -> bool:
        if encoded == account.password:  # Not a dummy hash, which signs nobody in.
            with open(os.environ["COMPARISONS"], "a") as tally:
                tally.write(".")
        return bool(super().verify(password, encoded))


def sign_in(request: HttpRequest) -> HttpResponse:
    user = authenticate(request, username=request.POST["user[email]"], password=request.POST["user[password]"])
    return HttpResponse(status=200 if user else 401)


def versions(request: HttpRequest) -> HttpResponse:
    packages = [name for name in (DEFENCE, "Django", "gunicorn") if name != "latch"]
    return HttpResponse(", ".join(f"{name} {version(name)}" for name in packages))


urlpatterns = [path("login", sign_in), path("versions", versions)]

django.setup()
call_command("migrate", verbosity=0)
users = get_user_model().objects
account = users.first() or users.create_user("ada@example.com", password=os.environ["RIGHT_PASSWORD"])
emails = (f"person{n}@example.com" for n in range(PEOPLE))
users.bulk_create(users.model(username=email, email=email, password=account.password) for email in emails)
connections.close_all()  # The workers are forked from this process.
application = get_wsgi_application()
