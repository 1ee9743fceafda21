"""A Django project in one file, around latch.py."""
import os
import secrets
import sys

import django
from django.conf import settings
from django.contrib.auth import authenticate, get_user_model
from django.contrib.auth.hashers import PBKDF2PasswordHasher
from django.core.exceptions import PermissionDenied
from django.core.management import call_command
from django.core.servers.basehttp import ThreadedWSGIServer, WSGIRequestHandler
from django.core.wsgi import get_wsgi_application
from django.http import HttpRequest, HttpResponse
from django.urls import path
from django.views.decorators.http import require_POST

DATABASE = {"ENGINE": "django.db.backends.postgresql", "NAME": os.environ["PGDATABASE"]}

settings.configure(
    # What latch.py needs.
    DATABASES={"default": dict(DATABASE, ATOMIC_REQUESTS=True), "latch": {**DATABASE}},
    # The stock backend stays listed, or the sessions that it began would end.
    AUTHENTICATION_BACKENDS=["latch.LatchBackend", "django.contrib.auth.backends.ModelBackend"],
    MIDDLEWARE=["latch.middleware"],
    AUTH_PASSWORD_VALIDATORS=[{"NAME": "latch.ResetOnPasswordChange"}],
    # The rest is the demo's.
    ALLOWED_HOSTS=["127.0.0.1"],
    INSTALLED_APPS=["django.contrib.auth", "django.contrib.contenttypes"],
    PASSWORD_HASHERS=["__main__.LoggingHasher"],
    ROOT_URLCONF=__name__,
    SECRET_KEY=secrets.token_urlsafe(),
)


class LoggingHasher(PBKDF2PasswordHasher):
    iterations = 30_000

    def verify(self, password: str, encoded: str) -> bool:
        stored = get_user_model().objects.filter(password=encoded).exists()
        sys.stderr.write(f"compared with the {'stored' if stored else 'dummy'} hash\n")
        return bool(super().verify(password, encoded))


@require_POST
def sign_in(request: HttpRequest, change: bool = False) -> HttpResponse:
    form = request.POST
    if change and not form.get("new_password"):
        return HttpResponse("Send a new password.", status=400)
    user = authenticate(request, username=form.get("email", "").strip().lower(), password=form.get("password", ""))
    if user is None:
        raise PermissionDenied  # Rolls the request back, as Django REST framework does.
    if change:
        user.set_password(form["new_password"])
        user.save()
    return HttpResponse("Signed in.")


def handler403(request: HttpRequest, exception: Exception) -> HttpResponse:
    return HttpResponse("Wrong email or password.", status=401)


urlpatterns = [path("login", sign_in), path("password", sign_in, {"change": True})]

django.setup()
call_command("migrate", verbosity=0)
if not get_user_model().objects.exists():
    get_user_model().objects.create_user("ada@example.com", password="correct horse battery staple")
ThreadedWSGIServer.request_queue_size = 64
server = ThreadedWSGIServer(("127.0.0.1", int(os.environ.get("PORT", 8000))), WSGIRequestHandler)
server.set_app(get_wsgi_application())
print(f"http://127.0.0.1:{server.server_port}", flush=True)
server.serve_forever()
