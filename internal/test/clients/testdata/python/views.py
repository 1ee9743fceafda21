"""The views of an ordinary site. Only one knows of Latch."""

from asgiref.sync import async_to_sync, sync_to_async
from django.contrib import admin, auth
from django.contrib.auth.forms import UserCreationForm
from django.contrib.auth.hashers import check_password
from django.contrib.auth.models import User
from django.contrib.auth.views import LoginView
from django.db import transaction
from django.http import HttpResponse
from django.urls import include, path
from rest_framework.authentication import BasicAuthentication
from rest_framework.authtoken.views import obtain_auth_token
from rest_framework.decorators import api_view, authentication_classes, permission_classes
from rest_framework.permissions import IsAuthenticated
from rest_framework.response import Response


def sign_up(request):
    form = UserCreationForm(request.POST, instance=User(email=request.POST.get("email", "")))
    auth.login(request, form.save())
    return whoami(request)


def follow_link(request, name):
    auth.login(request, auth.authenticate(request, link=name))
    return whoami(request)


def whoami(request):
    return HttpResponse(request.user.get_username())


@api_view()
@authentication_classes([BasicAuthentication])
@permission_classes([IsAuthenticated])
def basic(request):
    return Response(request.user.get_username())


@transaction.non_atomic_requests
async def sign_in_async(request):
    authenticate = getattr(auth, "aauthenticate", sync_to_async(auth.authenticate))  # Django 5 added it.
    user = await authenticate(request, username=request.GET["username"], password=request.GET["password"])
    return HttpResponse(status=200 if user else 401)


def sign_in_without_request(request):
    user = auth.authenticate(username=request.POST["username"], password=request.POST["password"])
    return HttpResponse(status=200 if user else 401)


def confirm(request, how):
    """Asks for a password again, as before a payment."""
    user, password = User.objects.get(username=request.POST["username"]), request.POST["password"]
    checks = {
        "model": lambda: user.check_password(password),
        "hash": lambda: check_password(password, user.password),
        "async": lambda: async_to_sync(getattr(user, "acheck_password", sync_to_async(user.check_password)))(password),
    }
    return HttpResponse(status=200 if checks[how]() else 401)


def save_profile(request):
    """Sets the username, the email and the password at once."""
    user = auth.authenticate(request, username=request.POST["username"], password=request.POST["password"])
    user.username, user.email = request.POST.get("new_username", user.username), request.POST["email"]
    user.set_password(request.POST["password"])
    user.save()
    return HttpResponse()


def sign_in_with_factor(request):
    from pglatch.django import check_code  # The other views are also served without the package.

    user = auth.authenticate(request, username=request.POST["username"], password=request.POST["password"])
    code = request.POST["factor"]
    return HttpResponse(status=200 if check_code(user, code, lambda: code == "right") else 401)


urlpatterns = [
    path("profile/", save_profile),
    path("with-factor/", sign_in_with_factor),
    path("confirm/<how>/", confirm),
    path("admin/", admin.site.urls),
    path("login/", LoginView.as_view(template_name="admin/login.html")),
    path("accounts/", include("django.contrib.auth.urls")),
    path("sign-up/", sign_up),
    path("link/<name>/", follow_link),
    path("whoami/", whoami),
    path("token/", obtain_auth_token),
    path("basic/", basic),
    path("async/", sign_in_async),
    path("no-request/", sign_in_without_request),
]
