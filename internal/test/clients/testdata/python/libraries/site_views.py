"""The libraries' own views, and under /test/ what the test asks of the site."""

import os

import counting
import site_accounts
from django.conf import settings
from django.contrib.auth.views import LoginView
from django.core import mail
from django.http import HttpResponse
from django.urls import include, path
from pglatch import turns
from pglatch.django import outbox

LIBRARIES = os.environ["LIBRARIES"].split()
mail.outbox = []
turns.LONGEST_WAIT = 60  # A busy machine must not time out a burst. The conformance suite tests the real wait.


def without_csrf(get_response):
    def middleware(request):
        request._dont_enforce_csrf_checks = True
        return get_response(request)

    return middleware


def waiting_for_mail(get_response):
    """Holds each reply until its mail is sent, so that no mail or claim of one check lands in the next."""

    def middleware(request):
        response = get_response(request)
        for box in (outbox.EARNED, outbox.REQUESTED):
            box._worker.submit(int).result()
        return response

    return middleware


def sign_in_by(request, methods):
    if "allauth.mfa" in LIBRARIES:
        settings.ACCOUNT_LOGIN_METHODS = set(methods.split("_"))
    else:
        settings.ACCOUNT_AUTHENTICATION_METHOD = methods
    return HttpResponse()


def require_code(request, answer):
    settings.ACCOUNT_LOGIN_BY_CODE_REQUIRED = answer == "yes"
    return HttpResponse()


def breach(request, answer):
    settings.LATCH_BREACHED = lambda password: answer == "yes"
    return HttpResponse()


urlpatterns = [
    path("test/breach/<answer>", breach),
    path("test/links", lambda request: HttpResponse(sum("/reset/key/" in each.body for each in mail.outbox))),
    path("test/whoami", lambda request: HttpResponse(request.user.get_username())),
    path("test/compared/<kind>", lambda request, kind: HttpResponse(len(counting.compared[kind]))),
    path("test/code/<kind>", lambda request, kind: HttpResponse(site_accounts.codes[kind]())),
    path("test/mails", lambda request: HttpResponse(len(mail.outbox))),
    path("test/last-mail", lambda request: HttpResponse(mail.outbox[-1].body)),
    path("test/sign-in-by/<methods>", sign_in_by),
    path("test/require-code/<answer>", require_code),
    path("login", LoginView.as_view(template_name="login.html")),
]
if "allauth" in LIBRARIES:
    urlpatterns.append(path("accounts/", include("allauth.urls")))
if "allauth.headless" in LIBRARIES:
    urlpatterns.append(path("headless/", include("allauth.headless.urls")))
if "django_otp" in LIBRARIES:
    from django_otp.admin import OTPAdminAuthenticationForm
    from django_otp.forms import OTPAuthenticationForm

    for route, form in [("otp", OTPAuthenticationForm), ("otp-admin", OTPAdminAuthenticationForm)]:
        urlpatterns.append(path(route, LoginView.as_view(template_name="login.html", form_class=form)))
if "rest_framework" in LIBRARIES:
    from rest_framework.authtoken.serializers import AuthTokenSerializer
    from rest_framework.decorators import api_view
    from rest_framework.response import Response

    @api_view(["POST"])
    def token(request):
        AuthTokenSerializer(data=request.data, context={"request": request}).is_valid(raise_exception=True)
        return Response({"access": "granted"})

    urlpatterns.append(path("token", token))
if "rest_framework_simplejwt" in LIBRARIES:
    from rest_framework_simplejwt.views import TokenObtainPairView

    urlpatterns.append(path("jwt", TokenObtainPairView.as_view()))
