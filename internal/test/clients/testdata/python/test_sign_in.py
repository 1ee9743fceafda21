import os
from concurrent.futures import ThreadPoolExecutor
from unittest import mock
from urllib.parse import urlencode

import pglatch.django
from asgiref.sync import async_to_sync
from django.contrib.auth.handlers import modwsgi
from django.contrib.auth.hashers import make_password
from django.core import checks
from django.core.exceptions import ImproperlyConfigured
from django.db import connection
from django.test import AsyncClient, modify_settings, override_settings

from . import hashers
from .support import COOKIE, REFUSAL, RIGHT, WRONG, Case, User, sql


class SignIn(Case):
    def expect_gated(self, send, refused, text=REFUSAL):
        """Five of ten are compared, even the right password is then refused, and the eleventh is a 429."""
        for password in [WRONG] * 9 + [RIGHT]:
            self.expect(send(password), refused, text)
        self.expect(send(RIGHT), 429, text)
        self.assertEqual((self.real_comparisons(), len(hashers.compared), self.failures()), (5, 10, 5))

    def test_login_view(self):
        self.expect_gated(lambda password: self.sign_in(self.browser(), password), 200)

    def test_admin(self):
        self.expect_gated(lambda password: self.sign_in(self.browser(), password, "/admin/login/"), 200)

    def test_token_view(self):
        self.expect_gated(lambda password: self.sign_in(self.script(), password, "/token/"), 400)

    def test_basic(self):
        self.expect_gated(self.basic, 401)

    def test_view_that_passes_no_request(self):
        self.expect_gated(lambda password: self.sign_in(self.script(), password, "/no-request/"), 401, "")

    def test_async_view(self):
        async def send(password):
            return await AsyncClient().get(f"/async/?username={self.name}&password={password.replace(' ', '+')}")

        self.assertIn(COOKIE, self.expect(async_to_sync(send)(RIGHT), 200).cookies)
        hashers.compared.clear()
        self.expect_gated(async_to_sync(send), 401, "")

    def test_view_that_passes_no_request_under_asgi(self):
        async def send():
            form = urlencode({"username": self.name, "password": RIGHT})
            return await AsyncClient().post("/no-request/", form, "application/x-www-form-urlencoded")

        self.assertIn(COOKIE, self.expect(async_to_sync(send)(), 200).cookies)

    def test_handler_for_apache(self):
        passwords = [RIGHT] + [WRONG] * 5 + [RIGHT]
        answers = [modwsgi.check_password({"REMOTE_ADDR": self.address}, self.name, each) for each in passwords]
        self.assertEqual((answers, self.real_comparisons()), ([True] + [False] * 6, 6))

    def test_words_fit_what_was_typed(self):
        self.expect(self.basic(WRONG), 401, "Invalid username or password. After 5")
        self.expect(self.sign_in(self.script(), WRONG, "/token/", username="a@example.com"), 400, "Invalid email or")
        self.expect(self.sign_in(self.browser(), WRONG), 200, "case-sensitive. After 5")

    def test_admin_does_not_confirm_the_password_of_someone_who_is_not_staff(self):
        User.objects.filter(pk=self.user.pk).update(is_staff=False)
        reply = self.expect(self.sign_in(self.browser(), RIGHT, "/admin/login/"), 200, REFUSAL)
        self.assertNotIn(COOKIE, reply.cookies)

    def test_inactive_user_and_unusable_password_cost_one_hash(self):
        for change in [{"is_active": False}, {"is_active": True, "password": make_password(None)}]:
            User.objects.filter(pk=self.user.pk).update(**change)
            self.expect(self.basic(RIGHT), 401, REFUSAL)
        self.assertEqual((len(hashers.compared), self.failures()), (2, 2))

    def test_stronger_hash_is_no_new_password(self):
        client = self.known_browser()
        User.objects.filter(pk=self.user.pk).update(password=make_password(RIGHT, hasher="md5"))
        self.known_browser()
        self.assertTrue(User.objects.get(pk=self.user.pk).password.startswith("pbkdf2"))
        self.assertTrue(self.is_known(client))

    def test_right_passwords_together(self):
        def send(_):
            try:
                return self.basic(RIGHT).status_code
            finally:
                connection.close()

        with ThreadPoolExecutor(12) as pool:
            self.assertEqual(list(pool.map(send, range(12))), [200] * 12)

    def test_bad_input(self):
        self.expect(self.basic("nul\0"), 400, "NUL")
        self.expect(self.sign_in(self.script(), RIGHT, "/token/", username="a" * 2000), 400, "too long")
        self.assertEqual(hashers.compared, [])


class Devices(Case):
    def test_token_view_remembers_a_browser_and_no_script(self):
        self.assertNotIn(COOKIE, self.expect(self.sign_in(self.script(), RIGHT, "/token/"), 200).cookies)
        client = self.browser()
        self.expect(self.sign_in(client, RIGHT, "/token/"), 200, "token")
        self.assertTrue(self.is_known(client))

    def test_proxys_own_basic_header_costs_no_cookie(self):
        reply = self.sign_in(self.script(HTTP_AUTHORIZATION="Basic c3RhZ2luZzpzZWNyZXQ="), RIGHT)
        self.assertIn(COOKIE, reply.cookies)

    @override_settings(LATCH_REMEMBER_DEVICES=False)
    def test_remembering_after_a_second_factor(self):
        request = self.sign_in(self.browser(), RIGHT).wsgi_request
        self.assertFalse(request.latch.visit.cookie.changed)
        pglatch.django.remember_device(request, self.user)
        client = self.browser()
        client.cookies[COOKIE] = request.latch.visit.cookie.value
        self.assertTrue(self.is_known(client))

    def test_siege(self):
        signed_in = self.browser()
        signed_in.force_login(self.user)
        self.besiege()
        self.expect(self.sign_in(self.browser(), RIGHT), 429, "needs a mailed code")
        self.expect(self.sign_in(signed_in, RIGHT), 302)
        with override_settings(LATCH_CAPTCHA=lambda request: request.POST.get("captcha") == "solved"):
            reply = self.expect(self.sign_in(self.browser(), RIGHT, captcha="no"), 429, "CAPTCHA")
            self.assertTrue(reply.wsgi_request.latch.needs_pass)
            self.expect(self.sign_in(self.browser(), RIGHT, captcha="solved"), 302)


class Settings(Case):
    def test_session_from_before_adoption(self):
        client = self.browser()
        client.cookies["sessionid"] = os.environ["OLD_SESSION"]
        self.expect(client.get("/whoami/"), 200, "veteran")

    def test_login_after_sign_up(self):
        form = {"username": "newcomer", "password1": RIGHT, "password2": RIGHT}
        self.expect(self.browser().post("/sign-up/", form), 200, "newcomer")

    @override_settings(LATCH_KEY_ON_EMAIL=True)
    def test_namesake_cannot_clear_the_failures_of_an_email(self):
        self.basic(WRONG)
        self.assertEqual((self.failures(self.email), self.failures()), (1, 0))
        for name, email in [(self.email, ""), ("namesake", self.email)]:
            User.objects.create_user(name, email, RIGHT)
            self.expect(self.sign_in(self.browser(), RIGHT, username=name), 302)
            self.assertEqual(self.failures(self.email), 1)

    def test_start_names_the_fix(self):
        for role, fix in [("EMPTY", "latch migrate"), ("ADMIN", "GRANT latch_app")]:
            elsewhere = override_settings(LATCH_DATABASE_URL=os.environ[role + "_URL"])
            with elsewhere, self.assertRaisesRegex(ImproperlyConfigured, fix):
                self.browser().get("/whoami/")
        mistyped = override_settings(LATCH_TRUSTED_PROXIES=["10.0.0/8"])
        with mistyped, self.assertRaisesRegex(ImproperlyConfigured, "trusted proxy"):
            self.browser().get("/whoami/")

    def test_old_schema(self):
        version = "CREATE OR REPLACE FUNCTION latch.schema_version() RETURNS integer LANGUAGE sql STABLE RETURN "
        self.addCleanup(sql, version + str(sql("SELECT latch.schema_version()")), role="OWNER")
        sql(version + "3", role="OWNER")
        with self.assertRaisesRegex(ImproperlyConfigured, "latch migrate"):
            self.browser().get("/whoami/")

    def test_unreachable_gate_refuses_only_passwords(self):
        with override_settings(LATCH_DATABASE_URL=f"host={os.getcwd()}"), self.assertLogs("pglatch"):
            self.expect(self.browser().get("/whoami/"), 200)
            self.expect(self.sign_in(self.browser(), RIGHT), 503)
        self.assertEqual(hashers.compared, [])

    def test_checks(self):
        self.assertEqual(checks.run_checks(), [])
        with override_settings(MIDDLEWARE=[]), mock.patch("pglatch.django.checks.UNGATED_APPS", ["rest_framework"]):
            found = [problem.id for problem in checks.run_checks(tags=["security"])]
        self.assertEqual(found, ["pglatch.E002", "pglatch.E003"])

    def test_start_refuses_what_it_cannot_gate(self):
        ungated = mock.patch("pglatch.django.checks.UNGATED_APPS", ["rest_framework"])
        with ungated, self.assertRaisesRegex(ImproperlyConfigured, "rest_framework compares one-time codes"):
            self.browser().get("/whoami/")
        forgotten = modify_settings(INSTALLED_APPS={"remove": "pglatch.django"})
        with forgotten, self.assertRaisesRegex(ImproperlyConfigured, "INSTALLED_APPS"):
            self.browser().get("/whoami/")

    def test_username_that_is_someone_elses_email_shares_nothing(self):
        sql("SELECT latch.claim_login_attempt(%s)", self.email, role="APP")
        User.objects.create_user(self.email, "", RIGHT)
        client = self.browser()
        self.expect(self.sign_in(client, RIGHT, username=self.email), 302)
        self.assertIsNone(pglatch.DeviceCookie(f"{COOKIE}={client.cookies[COOKIE].value}").token_for(self.email))
        User.objects.filter(username=self.email).update(email=self.email)
        for verified, failures in [(False, 1), (True, 0)]:
            with override_settings(LATCH_EMAIL_VERIFIED=mock.Mock(return_value=verified)):
                self.expect(self.sign_in(self.browser(), RIGHT, username=self.email), 302)
            self.assertEqual(self.failures(self.email), failures)
