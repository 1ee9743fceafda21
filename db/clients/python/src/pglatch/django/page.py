"""The page that mails a code and takes one. The middleware routes to it, so the app's URLs need no change."""

import json
from dataclasses import replace

from django.conf import settings
from django.contrib import messages
from django.core import signing
from django.db import transaction
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect, JsonResponse
from django.middleware.csrf import get_token
from django.shortcuts import resolve_url
from django.urls import re_path, set_urlconf
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.clickjacking import xframe_options_deny
from django.views.decorators.csrf import csrf_exempt, csrf_protect
from django.views.decorators.debug import sensitive_post_parameters

from ..text import fold, plain_code
from . import accounts, conf, mail
from .rendering import render
from .state import page_path, state_of
from .waiting import Waiting


def route(request: HttpRequest) -> None:
    """As a view, the page runs inside every middleware, wherever Latch's is listed."""
    if request.path_info.rstrip("/") == conf.code_path().rstrip("/"):
        request.latch_urlconf, request.urlconf = getattr(request, "urlconf", settings.ROOT_URLCONF), __name__


@transaction.non_atomic_requests
@csrf_exempt
@never_cache
@xframe_options_deny
@sensitive_post_parameters()
def serve(request: HttpRequest) -> HttpResponse:
    request.urlconf = request.latch_urlconf  # The app's templates name its own URLs.
    set_urlconf(request.urlconf)
    if request.method == "POST" and request.content_type == "application/json":
        return _request_by_json(request)  # It uses no cookie, so it needs no CSRF token.
    if not hasattr(request, "session"):
        return HttpResponse(_("This page needs Django's sessions."), "text/plain; charset=utf-8", 404)
    waiting = Waiting.of(request)
    if waiting is None and not request.GET and getattr(getattr(request, "user", None), "is_authenticated", False):
        return _show(request, "done")  # After Back or a second click, whose CSRF token the sign-in has outdated.
    with state_of(request).failing_closed():
        return _serve_form(request, waiting)
    return HttpResponse()  # The middleware sends the error in its place.


serve.login_required = False
urlpatterns = [re_path("", serve)]


def _request_by_json(request: HttpRequest) -> HttpResponse:
    try:
        login = json.loads(request.body)["login"]
    except (ValueError, KeyError, TypeError):
        login = ""
    mail.request_code(request, login)
    return JsonResponse({"message": _("If that login has an account, a code is on its way.")}, status=202)


@csrf_protect
def _serve_form(request: HttpRequest, waiting: Waiting | None) -> HttpResponse:
    state = state_of(request)
    if "from" in request.GET or waiting is None:
        waiting = _origin(request)
        if not request.POST.get("login", "").strip():
            return _show(request, "request", waiting)
        state.policy, waiting.login = waiting.policy, request.POST["login"]
        if mail.request_code(request, waiting.login):
            waiting.save(request)
        return HttpResponseRedirect(page_path(), status=303)
    state.policy = waiting.policy
    if request.method != "POST":
        return _show(request, "code", waiting, sent_again="again" in request.GET)
    if "latch_again" in request.POST:
        mail.send_again(request, waiting)
        return HttpResponseRedirect(page_path() + "?again", status=303)
    if not _redeem(request, waiting):
        return _show(request, "code", waiting, wrong=True)
    if waiting.can_resume and waiting.stand_in in request.POST.dict().values():
        return HttpResponseRedirect(waiting.action, status=307)  # The browser sends the same form there.
    messages.success(request, _("This browser is now known. Sign in with your password."), fail_silently=True)
    return HttpResponseRedirect(waiting.back, status=303)


def _origin(request: HttpRequest) -> Waiting:
    try:
        return Waiting(**signing.loads(request.GET.get("from", ""), salt=state_of(request).origin_salt))
    except signing.BadSignature:
        return Waiting(resolve_url(settings.LOGIN_URL), state_of(request).policy)


def _redeem(request: HttpRequest, waiting: Waiting) -> bool:
    state = state_of(request)
    code = plain_code(next(iter(request.POST.getlist("code")), ""))  # The app's form may have a field of that name.
    user = accounts.find_loosely(waiting.login) if waiting.login else None
    key = waiting.key or (accounts.key_of(user) if user else fold(waiting.login))
    # A second click drops the first reply and its cookie, so the session remembers its code for a minute.
    signer = signing.TimestampSigner(salt=f"pglatch.spent {key} {code}")
    if state.gate.redeem_code(key, code, state.visit):
        replace(waiting, spent_code_signature=signer.sign("")).save(request)
        return True
    try:
        signer.unsign(waiting.spent_code_signature, max_age=60)
    except signing.BadSignature:
        return False
    state.gate.remember_device(key, state.visit)
    return True


def _show(request: HttpRequest, step: str, waiting: Waiting | None = None, **facts: bool) -> HttpResponse:
    context: dict[str, object] = {"step": step, "csrf_token": get_token(request), **facts}
    if waiting:
        context |= {"back": waiting.back, "mailbox": waiting.mailbox, "fields": waiting.fields}
    return HttpResponse(render("pglatch/code.html", context, request))
