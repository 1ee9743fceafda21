"""A right password from a stranger, and the mailed code."""

import html
import itertools
import re
import time
from contextvars import ContextVar
from unittest import mock

from django.conf import settings
from django.contrib.auth.hashers import make_password
from django.contrib.auth.signals import user_logged_in
from django.db import connection
from django.test import override_settings
from pglatch import DeviceCookie, Gate, Unavailable
from pglatch.django import accounts, devices, new_passwords
from pglatch.django.waiting import STAND_IN_PREFIX

from . import backends
from .support import CHANGED, COOKIE, REFUSAL, RIGHT, WRONG, Case, User, sql

PAGE, LATCH = "/latch/code", "pglatch.django.Backend"


class Confirming(Case):
    def setUp(self):
        super().setUp()
        sql("DELETE FROM latch.waivers", role="OWNER")
        sql("UPDATE latch.policies SET confirm_strangers = true, familiar_for = NULL WHERE name = 'login'")
        self.addCleanup(sql, "UPDATE latch.policies SET confirm_strangers = false, familiar_for = DEFAULT")

    def laptop(self, **more):
        return self.script(HTTP_SEC_FETCH_SITE="same-origin", HTTP_ACCEPT="text/html", **more)

    def code(self):
        (mail,) = self.mails()
        self.assertEqual(mail.to, [self.email])
        return re.search(r"\w{4}-\w{4}-\w{4}", mail.body)[0]

    def asked(self, password=RIGHT, path="/login/", **form):
        """Return a browser that was asked for a code, and the form that it was shown, filled in."""
        client = self.laptop()
        self.assertEqual(self.sign_in(client, password, path, **form)["Location"], PAGE)
        self.assertEqual((self.who(client), COOKIE in client.cookies), ("", False))
        hidden = re.findall(r'type="hidden" name="(.*?)" value="(.*?)"', client.get(PAGE).content.decode())
        return client, {name: html.unescape(value) for name, value in hidden} | {"code": self.code()}

    def enter(self, client, form):
        reply = client.post(PAGE, form)
        return client.post(reply["Location"], form) if reply.status_code == 307 else reply

    def who(self, client):
        return client.get("/whoami/").content.decode()


class Page(Confirming):
    def test_the_apps_own_steps_run_after_the_code(self):
        client, form = self.asked(next='/orders/?a="<b>', other_password="second secret")
        for secret in [RIGHT, "second secret", self.user.password]:
            self.assertNotIn(secret, f"{form} {dict(client.session)}")
        self.assertEqual(self.enter(client, form)["Location"], "/orders/?a=%22%3Cb%3E")
        self.assertEqual(self.who(client), self.name)
        self.expect(client.post(PAGE, form), 200, "You are signed in")

    def test_admin_still_turns_down_someone_who_is_not_staff(self):
        User.objects.filter(pk=self.user.pk).update(is_staff=False)
        client, form = self.asked(path="/admin/login/")
        self.expect(self.enter(client, form), 200, "staff account")
        self.assertEqual(self.who(client), "")

    def test_stand_in_skips_no_code(self):
        client, form = self.asked()
        self.assertEqual(client.post("/login/", form | {"code": ""})["Location"], PAGE)
        self.expect(self.laptop().post("/login/", form), 200, REFUSAL)
        self.assertEqual(self.who(client), "")

    def test_stand_in_fits_no_other_account(self):
        client, form = self.asked()
        other = User.objects.create_user(f"other{self.name}", password=RIGHT)
        self.expect(client.post("/login/", form | {"username": other.username}), 200, REFUSAL)

    def test_planted_session_gets_no_stand_in(self):
        victim, planter = self.laptop(), self.laptop()
        victim.cookies[settings.SESSION_COOKIE_NAME] = planter.session.session_key
        self.sign_in(victim, RIGHT)
        self.expect(victim.get(PAGE), 200, STAND_IN_PREFIX)
        self.assertNotIn(STAND_IN_PREFIX, planter.get(PAGE).content.decode())

    def test_stand_in_is_never_stored(self):
        def hash_again(request, user, **_):
            user.set_password(request.POST["password"])
            user.save()

        user_logged_in.connect(hash_again)
        self.addCleanup(user_logged_in.disconnect, hash_again)
        self.expect(self.enter(*self.asked()), 302)
        self.assertTrue(User.objects.get(pk=self.user.pk).check_password(RIGHT))

    def test_new_hash_or_disabling_ends_it(self):
        for change in [{"password": make_password(RIGHT)}, {"is_active": False}]:
            client, form = self.asked()
            User.objects.filter(pk=self.user.pk).update(**change)
            self.expect(self.enter(client, form), 200, REFUSAL)

    def test_late_code_leads_back_to_the_password(self):
        client, form = self.asked()
        with mock.patch("pglatch.django.waiting.time", mock.Mock(time=lambda: time.time() + 901)):
            self.assertEqual(self.enter(client, form)["Location"], "/login/")
        self.assertEqual(self.who(client), "")
        self.expect(self.sign_in(client, RIGHT), 302)

    def test_second_click_whose_first_reply_was_dropped(self):
        client, form = self.asked()
        self.expect(client.post(PAGE, form), 307)
        del client.cookies[COOKIE]
        self.expect(client.post(PAGE, form | {"code": "K7QM-2XPD-9RTB"}), 200, "That code is wrong")
        self.expect(self.enter(client, form), 302)

    def test_send_again(self):
        client, form = self.asked()
        self.expect(client.post(PAGE, {"latch_again": ""}, follow=True), 200, "a•••@example.com")
        self.expect(self.enter(client, form | {"code": self.code()}), 302)

    def test_page_checks_csrf_and_is_not_cached(self):
        client = self.laptop(enforce_csrf_checks=True)
        self.assertIn("no-store", client.get(PAGE)["Cache-Control"])
        self.expect(client.post(PAGE, {"login": self.name}), 403)

    def test_middleware_may_come_first(self):
        with override_settings(MIDDLEWARE=settings.MIDDLEWARE[-1:] + settings.MIDDLEWARE[:-1]):
            self.expect(self.enter(*self.asked()), 302)

    def test_request_by_json_answers_alike(self):
        def ask(login):
            return self.script().post(PAGE, {"login": login}, "application/json")

        self.assertEqual(self.expect(ask(self.email), 202).content, self.expect(ask("nobody"), 202).content)
        for bad in ["", "a\0", 7, "a" * 1025]:
            self.expect(ask(bad), 400)
        self.expect(self.sign_in(self.script(HTTP_LATCH_CODE=self.code()), RIGHT, "/token/"), 200, "token")

    def test_failure_to_send_is_logged_without_the_code(self):
        def fail(subject, body, *args, **kwargs):
            raise OSError(body)

        with mock.patch("pglatch.django.mail.send_mail", fail), self.assertLogs("pglatch") as logs:
            self.sign_in(self.laptop(), RIGHT)
            self.mails()
        self.assertIn("EMAIL_BACKEND", logs.output[0])
        self.assertNotRegex(logs.output[0], r"\w{4}-\w{4}-\w{4}")


class Entrances(Confirming):
    def test_no_entrance_skips_the_code(self):
        for path in ["/token/", "/no-request/", "/confirm/model/", "/confirm/hash/", "/confirm/async/"]:
            reply = self.expect(self.sign_in(self.browser(), RIGHT, path), 403, "SECOND_FACTOR_REQUIRED")
            self.assertNotIn(COOKIE, reply.cookies)
        self.expect(self.basic(RIGHT), 403, "SECOND_FACTOR_REQUIRED")

    def test_no_backend_skips_the_code(self):
        for backend, prefix, password in [
            ("Directory", "", backends.DIRECTORY_PASSWORD),
            ("Aliases", "CORP/", backends.DIRECTORY_PASSWORD),
            ("Rewriting", "CORP/", RIGHT),
            ("Trimming", "", RIGHT),
        ]:
            self.setUp()
            listed = [LATCH, f"shop.backends.{backend}"]
            with self.subTest(backend), override_settings(AUTHENTICATION_BACKENDS=listed):
                client, form = self.asked(password, username=prefix + self.name)
                self.expect(self.enter(client, form), 302)
                self.assertEqual((self.who(client), self.failures()), (self.name, 0))

    @override_settings(AUTHENTICATION_BACKENDS=["shop.backends.Aliases"])
    def test_account_without_email_is_no_way_into_another(self):
        User.objects.create_user("CORP/" + self.name)
        self.asked(backends.DIRECTORY_PASSWORD, username="CORP/" + self.name)

    def test_who_is_not_asked(self):
        client = self.browser()
        client.force_login(self.user)
        self.expect(self.sign_in(client, RIGHT, "/confirm/model/"), 200)
        User.objects.filter(pk=self.user.pk).update(email="")
        self.expect(self.sign_in(self.browser(), RIGHT), 302)
        self.assertEqual(self.mails(), [])

    @override_settings(LATCH_REMEMBER_DEVICES=False, LATCH_SECOND_STEP=lambda request, user: request.path == "/login/")
    def test_own_factor_spares_the_code_only_where_it_is_asked_for(self):
        self.assertNotIn(COOKIE, self.expect(self.sign_in(self.browser(), RIGHT), 302).cookies)
        self.assertEqual(self.mails(), [])
        self.expect(self.enter(*self.asked(path="/admin/login/")), 302)
        self.expect(self.sign_in(self.script(), RIGHT, "/token/"), 403)
        self.expect(self.basic(RIGHT), 403)

    def test_policy_of_each_request(self):
        sql("INSERT INTO latch.policies (name, confirm_strangers) VALUES ('api', false)")
        with override_settings(LATCH_POLICY=lambda request: "api" if request.path == "/token/" else "login"):
            self.expect(self.sign_in(self.script(), RIGHT, "/token/"), 200)
            self.expect(self.sign_in(self.script(), RIGHT), 403)

    @override_settings(ALLOWED_HOSTS=["*"], LATCH_POLICY=lambda request: "login" if request.GET.get("a") else "totp")
    def test_link_to_the_page_carries_its_policy_to_no_other_host(self):
        link = self.laptop(HTTP_HOST="a.example").get("/login/?a=1").wsgi_request.latch.code_url
        for host, policy in [("a.example", "login"), ("b.example", "totp")]:
            client = self.laptop(HTTP_HOST=host)
            client.post(link, {"login": self.name})
            self.assertEqual(client.session["pglatch_waiting"]["policy"], policy)

    def test_mail_looks_for_the_account_in_its_requests_context(self):
        tenant, seen = ContextVar("tenant", default=None), []
        tenant.set("a")
        with mock.patch("pglatch.django.accounts.find_loosely", lambda login: seen.append(tenant.get())):
            self.script().post(PAGE, {"login": self.name}, "application/json")
            self.mails()
        self.assertEqual(seen, ["a"])

    @override_settings(LATCH_CAPTCHA=lambda request: True)
    def test_captcha_shows_from_the_first_page_and_after_a_typo(self):
        self.assertFalse(self.laptop().get("/login/").wsgi_request.latch.needs_pass)
        self.besiege()
        for reply in [self.laptop().get("/login/"), self.sign_in(self.laptop(), WRONG)]:
            self.assertTrue(self.expect(reply, 200).wsgi_request.latch.needs_pass)


class BecomingKnown(Confirming):
    def test_sign_up_unless_the_key_is_an_unverified_email(self):
        for name, on_email in [(f"new{self.name}", False), (f"other{self.name}", True)]:
            form = {"username": name, "email": f"{name}@example.com", "password1": RIGHT, "password2": RIGHT}
            with override_settings(LATCH_KEY_ON_EMAIL=on_email):
                reply = self.expect(self.browser().post("/sign-up/", form), 200, name)
            self.assertEqual(COOKIE in reply.cookies, not on_email)

    def test_email_that_a_request_chose_shares_nothing_with_another_app(self):
        def sign_up(client, email):
            client.post("/sign-up/", {"username": email, "email": email, "password1": RIGHT, "password2": RIGHT})

        def rename(client, email):
            client.force_login(self.user)
            self.sign_in(client, RIGHT, "/profile/", email=email, new_username=email)

        for choose in [sign_up, rename]:
            client, email = self.browser(), choose.__name__ + self.email
            sql("SELECT latch.claim_login_attempt(%s)", email, role="APP")
            choose(client, email)
            del client.cookies[settings.SESSION_COOKIE_NAME]
            self.expect(self.sign_in(client, RIGHT, username=email), 302)
            self.assertEqual(self.failures(email), 1)
            self.assertIsNone(DeviceCookie(f"{COOKIE}={client.cookies[COOKIE].value}").token_for(email))

    def test_sign_up_shares_nothing_with_its_number_in_another_django_app(self):
        client, email = self.browser(), f"new{self.email}"
        client.post("/sign-up/", {"username": email, "email": email, "password1": RIGHT, "password2": RIGHT})
        cookie, user = DeviceCookie(f"{COOKIE}={client.cookies[COOKIE].value}"), User.objects.get(username=email)
        with override_settings(LATCH_EMAIL_VERIFIED=lambda user: False):
            self.assertIsNone(cookie.token_for(accounts.key_of(User(pk=user.pk, username=self.email))))
        self.assertIsNotNone(cookie.token_for(f"user:{user.pk}:{email}"))

    def test_sign_up_that_the_gate_missed_leaves_no_account(self):
        email = f"new{self.email}"
        form = {"username": email, "email": email, "password1": RIGHT, "password2": RIGHT}
        down = mock.patch.object(Gate, "key_for_email", side_effect=Unavailable("down"))
        without_transaction = mock.patch.dict(connection.settings_dict, ATOMIC_REQUESTS=False)
        with down, without_transaction, self.assertRaises(Unavailable), self.assertLogs("django.request"):
            self.browser().post("/sign-up/", form)
        self.assertFalse(User.objects.filter(username=email).exists())

    def test_unknown_email_asks_the_gate_for_its_key_as_a_real_one_does(self):
        User.objects.filter(pk=self.user.pk).update(username=self.email)
        for email in [self.email, f"nobody{self.email}"]:
            with mock.patch.object(Gate, "key_for_email", autospec=True, side_effect=Gate.key_for_email) as asked:
                self.expect(self.sign_in(self.browser(), WRONG, username=email), 200)
            self.assertEqual((asked.call_count, self.failures(email)), (1, 1))

    def test_new_password_under_an_unverified_email_keeps_only_a_known_browser(self):
        User.objects.filter(pk=self.user.pk).update(username=self.email)
        self.name = self.email
        form = {"old_password": RIGHT, "new_password1": RIGHT, "new_password2": RIGHT}
        squatter = self.browser()
        squatter.force_login(self.user)
        self.assertNotIn(COOKIE, self.expect(squatter.post("/accounts/password_change/", form), 302).cookies)
        owner, entry = self.asked()
        self.enter(owner, entry)
        self.expect(owner.post("/accounts/password_change/", form), 302)
        self.assertTrue(self.is_known(owner))

    @override_settings(LATCH_KEY_ON_EMAIL=True)
    def test_known_browser_gets_no_device_for_an_email_that_it_only_typed(self):
        client, form = self.asked()
        self.enter(client, form)
        other = f"other{self.email}"
        self.expect(self.sign_in(client, RIGHT, "/profile/", email=other), 200)
        self.assertIsNone(DeviceCookie(f"{COOKIE}={client.cookies[COOKIE].value}").token_for(other))

    @override_settings(LATCH_KEY_ON_EMAIL=True, LATCH_SECOND_STEP=lambda request, user: True)
    def test_second_factor_proves_no_email(self):
        for hook, known in [(None, False), (lambda user: True, True)]:
            with override_settings(LATCH_EMAIL_VERIFIED=hook):
                reply = self.expect(self.sign_in(self.browser(), RIGHT, "/with-factor/", factor="right"), 200)
            self.assertEqual(COOKIE in reply.cookies, known)

    @override_settings(LATCH_EMAIL_VERIFIED=lambda user: True)
    def test_code_fits_no_email_but_the_one_it_went_to(self):
        other = f"other{self.email}"
        User.objects.filter(pk=self.user.pk).update(username=other)
        _, form = self.asked(username=other)
        self.assertIsNone(sql("SELECT latch.redeem_code(%s, %s, NULL)", other, form["code"], role="APP"))

    @override_settings(AUTHENTICATION_BACKENDS=[LATCH, "shop.backends.Link"])
    def test_magic_link(self):
        client = self.browser()
        client.get(f"/link/{self.name}/")
        self.assertTrue(self.is_known(client))

    def older_session(self):
        client = self.browser()
        client.force_login(self.user)
        self.assertNotIn(COOKIE, client.get("/whoami/").cookies)
        session = client.session
        del session[devices.SEEN]
        session.save()
        return client

    def test_older_session_once(self):
        client = self.older_session()
        self.assertIn(COOKIE, client.get("/whoami/").cookies)
        self.assertNotIn(COOKIE, client.get("/whoami/").cookies)
        self.assertTrue(self.is_known(client))

    def test_older_session_not_after_a_revocation(self):
        client = self.older_session()
        sql("SELECT latch.revoke_all_devices()")
        self.addCleanup(sql, "DELETE FROM latch.device_revocations", role="OWNER")
        self.assertNotIn(COOKIE, self.expect(client.get("/whoami/"), 200, self.name).cookies)

    def test_command_waives_a_few_and_no_import(self):
        stored = self.user.password
        with mock.patch.object(new_passwords, "_waivers", itertools.count(1)), self.assertLogs("pglatch"):
            self.user.set_password(CHANGED)
            self.user.save()
            User.objects.create(username=f"imported{self.name}", password=stored)
            self.assertEqual(sql("SELECT count(*) FROM latch.waivers", role="OWNER"), 1)
            for number in range(12):
                User.objects.create_user(f"seed{number}", password=RIGHT)
        self.assertEqual(sql("SELECT count(*) FROM latch.waivers", role="OWNER"), 10)
        self.expect(self.sign_in(self.browser(), CHANGED), 302)


class Breaches(Confirming):
    def test_right_but_breached(self):
        hook = mock.Mock(return_value=3)
        with override_settings(LATCH_BREACHED=hook):
            tries = [(self.name, RIGHT), (self.name, WRONG), ("nobody" + self.name, RIGHT)]
            replies = [self.sign_in(self.browser(), password, "/token/", username=name) for name, password in tries]
            self.assertEqual(len({self.expect(reply, 400).content for reply in replies}), 1)
            self.assertEqual((hook.call_count, self.failures()), (3, 2))
            self.assertEqual(sql("SELECT count(*) FROM latch.attempt_log WHERE breached", role="OWNER"), 1)
            self.assertIn("/accounts/reset/", "".join(mail.body for mail in self.mails()))

            client = self.browser()
            client.force_login(self.user)
            form = {"old_password": RIGHT, "new_password1": CHANGED, "new_password2": CHANGED}
            self.expect(client.post("/accounts/password_change/", form), 302)

    def test_hook_that_fails(self):
        with (
            override_settings(LATCH_BREACHED=mock.Mock(side_effect=OSError(RIGHT))),
            self.assertLogs("pglatch") as logs,
        ):
            for password in [RIGHT, WRONG]:
                self.expect(self.sign_in(self.browser(), password), 503)
        self.assertNotIn(RIGHT, str(logs.output))
