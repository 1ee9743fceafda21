"""Backends and a middleware of a site's own, which know nothing of Latch."""

from django.contrib.auth.backends import ModelBackend
from django.contrib.auth.models import User
from django.http import HttpResponse

DIRECTORY_PASSWORD = "kept in the directory"
asked = []


class Directory(ModelBackend):
    """Compares somewhere else, as an LDAP backend does."""

    def authenticate(self, request, username=None, password=None):
        asked.append(username)
        return User.objects.get_or_create(username=username)[0] if password == DIRECTORY_PASSWORD else None


class LastName(ModelBackend):
    """Finds the account by a field that Latch cannot guess."""

    def authenticate(self, request, username=None, password=None):
        users = User.objects.filter(last_name=username)
        return next((user for user in users if user.check_password(password)), None)


class Namesakes(ModelBackend):
    """Serves a site whose usernames are not unique. It compares with every account that has the name."""

    def authenticate(self, request, username=None, password=None):
        fitting = [user for user in User.objects.filter(username=username) if user.check_password(password)]
        return fitting[0] if len(fitting) == 1 else None


class Trimming(ModelBackend):
    """Compares something other than what was typed."""

    def authenticate(self, request, username=None, password=None):
        return super().authenticate(request, username, password.strip())


class Aliases(ModelBackend):
    """A directory in which the account's login is not its username."""

    def authenticate(self, request, username=None, password=None):
        return User.objects.get(username=username.removeprefix("CORP/")) if password == DIRECTORY_PASSWORD else None


class Rewriting(ModelBackend):
    def authenticate(self, request, username=None, password=None):
        return super().authenticate(request, username.removeprefix("CORP/"), password)


class Link(ModelBackend):
    def authenticate(self, request, link=None):
        return User.objects.get(username=link)


def password_wall(get_response):
    def middleware(request):
        user = User.objects.get(username=request.POST["username"])
        return get_response(request) if user.check_password(request.POST["password"]) else HttpResponse(status=401)

    return middleware
