# What the test adds to a generated project's settings before the project adopts Latch.
import os

from .generated import *  # noqa: F403

INSTALLED_APPS += ["rest_framework", "rest_framework.authtoken"]  # noqa: F405
DATABASES = {
    "default": {"ENGINE": "django.db.backends.postgresql", "NAME": os.environ["PGDATABASE"], "ATOMIC_REQUESTS": True}
}
ALLOWED_HOSTS = ["testserver"]
EMAIL_BACKEND = "django.core.mail.backends.locmem.EmailBackend"
PASSWORD_HASHERS = ["shop.hashers.CountingHasher", "django.contrib.auth.hashers.MD5PasswordHasher"]
ROOT_URLCONF = "shop.views"
