"""A site with the libraries in LIBRARIES, whose own limits are off. It counts the real comparisons that they make."""

import os
import secrets
import sys
from pathlib import Path

LIBRARIES = os.environ["LIBRARIES"].split()
if "psycopg2" in LIBRARIES:
    sys.modules["psycopg"] = None  # As in a project that never installed it.

import django  # noqa: E402
import site_accounts  # noqa: E402
from django.conf import settings  # noqa: E402
from django.core.management import call_command  # noqa: E402
from django.core.servers.basehttp import ThreadedWSGIServer, WSGIRequestHandler  # noqa: E402
from django.core.wsgi import get_wsgi_application  # noqa: E402

sys.path.append(str(Path(__file__).resolve().parents[6] / "db/clients/python/src"))

APPS = {
    "allauth": ["allauth", "allauth.account", "allauth.socialaccount"]
    if django.VERSION < (4,)
    else ["allauth.account"],
    "allauth.mfa": ["allauth", "allauth.mfa"],
    "allauth.headless": ["allauth.headless"],
    "django_otp": ["django_otp", "django_otp.plugins.otp_static", "django_otp.plugins.otp_totp"],
}
FORM_PAGES = ["account/login", "account/password_change", "account/confirm_login_code", "mfa/authenticate", "login"]
LOADERS = [
    ("django.template.loaders.locmem.Loader", {f"{page}.html": "{{ form.errors.as_text }}" for page in FORM_PAGES}),
    "django.template.loaders.app_directories.Loader",
]

settings.configure(
    ALLOWED_HOSTS=["127.0.0.1"],
    AUTHENTICATION_BACKENDS=["pglatch.django.Backend"]
    + ["allauth.account.auth_backends.AuthenticationBackend"] * ("allauth" in LIBRARIES),
    DATABASES={
        "default": {
            "ENGINE": "django.db.backends.postgresql",
            "NAME": os.environ["PGDATABASE"],
            "ATOMIC_REQUESTS": True,
            "DISABLE_SERVER_SIDE_CURSORS": True,
        }
    },
    DEFAULT_AUTO_FIELD="django.db.models.AutoField",
    EMAIL_BACKEND="django.core.mail.backends.locmem.EmailBackend",
    INSTALLED_APPS=[f"django.contrib.{app}" for app in ("auth", "contenttypes", "sessions", "sites", "messages")]
    + [app for library in LIBRARIES for app in APPS.get(library, [])]
    + ["pglatch.django"],
    LATCH_DATABASE_URL=os.environ.get("LATCH_DATABASE_URL"),
    LOGGING={
        "version": 1,
        "disable_existing_loggers": False,
        "handlers": {"stderr": {"class": "logging.StreamHandler", "level": "WARNING"}},
        "root": {"handlers": ["stderr"]},
    },
    MIDDLEWARE=[
        "site_views.waiting_for_mail",
        "site_views.without_csrf",
        "django.contrib.sessions.middleware.SessionMiddleware",
        "django.contrib.auth.middleware.AuthenticationMiddleware",
        "django.contrib.messages.middleware.MessageMiddleware",
        *["allauth.account.middleware.AccountMiddleware"] * ("allauth.mfa" in LIBRARIES),
        "pglatch.django.Middleware",
    ],
    PASSWORD_HASHERS=["counting.Hasher"],
    ROOT_URLCONF="site_views",
    SECRET_KEY=secrets.token_urlsafe(),
    SITE_ID=1,
    TEMPLATES=[
        {
            "BACKEND": "django.template.backends.django.DjangoTemplates",
            "OPTIONS": {"loaders": LOADERS, "context_processors": ["django.template.context_processors.request"]},
        }
    ],
    ACCOUNT_EMAIL_VERIFICATION="none",
    ACCOUNT_LOGIN_BY_CODE_ENABLED=True,
    ACCOUNT_LOGIN_BY_CODE_MAX_ATTEMPTS=100,
    **(
        {"ACCOUNT_RATE_LIMITS": False}
        if "allauth.mfa" in LIBRARIES
        else {"ACCOUNT_RATE_LIMITS": {}, "ACCOUNT_LOGIN_ATTEMPTS_LIMIT": None}
    ),
    OTP_STATIC_THROTTLE_FACTOR=0,
    OTP_TOTP_THROTTLE_FACTOR=0,
)
application = get_wsgi_application()
call_command("migrate", verbosity=0)
site_accounts.create(LIBRARIES)
django.db.connection.close()
ThreadedWSGIServer.request_queue_size = 64
server = ThreadedWSGIServer(("127.0.0.1", 0), WSGIRequestHandler)
server.set_app(application)
print(f"http://127.0.0.1:{server.server_port}", flush=True)
server.serve_forever()
