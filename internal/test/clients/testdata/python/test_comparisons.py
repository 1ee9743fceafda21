"""Passwords that the site compares in its own ways."""

from unittest import mock

from django.contrib.auth import authenticate
from django.db import connection
from django.db.models import CharField
from django.test import modify_settings, override_settings

from . import backends, hashers
from .support import RIGHT, WRONG, Case, User, sql

LATCH, STOCK = "pglatch.django.Backend", "django.contrib.auth.backends.ModelBackend"


class Comparisons(Case):
    def expect_five_compared(self, send, refused):
        for password in [WRONG] * 6 + [RIGHT]:
            self.expect(send(password), refused)
        self.assertEqual((self.real_comparisons(), self.failures()), (5, 5))

    def test_own_check_in_a_view(self):
        for how in ["model", "hash", "async"]:
            self.setUp()
            path = f"/confirm/{how}/"
            self.expect(self.sign_in(self.browser(), RIGHT, path), 200)
            hashers.compared.clear()
            self.expect_five_compared(lambda password, path=path: self.sign_in(self.browser(), password, path), 401)

    def test_own_check_in_an_earlier_middleware(self):
        with modify_settings(MIDDLEWARE={"prepend": "shop.backends.password_wall"}):
            self.expect_five_compared(lambda password: self.sign_in(self.browser(), password, "/whoami/"), 401)

    def test_own_check_outside_a_request_is_not_counted(self):
        self.assertFalse(self.user.check_password(WRONG))
        self.assertEqual(self.failures(), 0)

    def test_request_of_the_callers_own_kind(self):
        self.assertIsNone(authenticate(object(), username=self.name, password=WRONG))
        self.assertEqual(self.failures(), 1)
        self.assertEqual(authenticate(object(), username=self.name, password=RIGHT), self.user)

    def test_stock_backend_in_any_place(self):
        for listed in [[LATCH, STOCK], [STOCK, LATCH], [STOCK]]:
            self.setUp()
            with override_settings(AUTHENTICATION_BACKENDS=listed):
                self.expect_five_compared(self.basic, 401)

    def test_every_refusal_costs_as_many_hashes(self):
        hasher, costs = hashers.CountingHasher, set()
        counting = mock.patch.object(hasher, "encode", autospec=True, side_effect=hasher.encode)
        client = self.known_browser()
        client.cookies.clear()
        with override_settings(AUTHENTICATION_BACKENDS=[LATCH, STOCK]), counting as encode:
            for login in [self.name, f"no{self.name}"] * 7:
                encode.reset_mock()
                self.expect(self.sign_in(client, WRONG, username=login), 200)
                costs.add(encode.call_count)
        self.assertEqual(costs, {2})

    @override_settings(AUTHENTICATION_BACKENDS=[LATCH, "shop.backends.Directory"])
    def test_backend_that_compares_elsewhere(self):
        client = self.browser()
        self.expect(self.sign_in(client, backends.DIRECTORY_PASSWORD), 302)
        self.assertEqual(client.session["_auth_user_backend"], "shop.backends.Directory")
        self.expect(self.sign_in(self.browser(), backends.DIRECTORY_PASSWORD, username="first-visit"), 302)
        for login in [self.name, "not-yet-here"]:
            backends.asked.clear()
            for password in [WRONG] * 6 + [backends.DIRECTORY_PASSWORD]:
                self.expect(self.sign_in(self.browser(), password, username=login), 200)
            self.assertEqual(backends.asked, [login] * 5)
        self.assertTrue(self.is_known(client, backends.DIRECTORY_PASSWORD))

    @override_settings(AUTHENTICATION_BACKENDS=["shop.backends.LastName", LATCH])
    def test_backend_that_finds_accounts_its_own_way(self):
        User.objects.filter(pk=self.user.pk).update(last_name="Lovelace")
        for _ in range(6):
            self.expect(self.sign_in(self.browser(), RIGHT, username="Lovelace"), 302)
        hashers.compared.clear()
        self.expect_five_compared(lambda password: self.sign_in(self.browser(), password, username="Lovelace"), 200)

    @override_settings(AUTHENTICATION_BACKENDS=["shop.backends.Rewriting"])
    def test_rewritten_login_counts_once_if_the_manager_finds_it(self):
        def by_natural_key(manager, login):
            return manager.get(username=login.removeprefix("CORP/"))

        with mock.patch.object(type(User.objects), "get_by_natural_key", by_natural_key):
            self.expect(self.sign_in(self.browser(), WRONG, username="CORP/" + self.name), 200)
        claims = "SELECT array_agg(login) FROM latch.attempt_log WHERE client_ip = %s"
        self.assertEqual(sql(claims, self.address, role="OWNER"), [self.name])

    @override_settings(AUTHENTICATION_BACKENDS=["shop.backends.Namesakes"])
    def test_accounts_with_one_username_share_nothing(self):
        alter = connection.cursor().execute
        alter("ALTER TABLE auth_user DROP CONSTRAINT auth_user_username_key")
        self.addCleanup(alter, "ALTER TABLE auth_user ADD CONSTRAINT auth_user_username_key UNIQUE (username)")
        namesake = User.objects.create_user(self.name, password="the namesake's own")
        self.addCleanup(namesake.delete)
        with mock.patch.object(CharField, "unique", property(lambda field: False)):
            self.assertEqual(authenticate(username=self.name, password=RIGHT), self.user)
            for _ in range(2):
                self.assertEqual(authenticate(username=self.name, password="the namesake's own"), namesake)
        self.assertEqual(self.failures(f"user:{self.user.pk}"), 2)

    @override_settings(AUTHENTICATION_BACKENDS=["shop.backends.Trimming"])
    def test_backend_that_rewrites_the_password_does_not_wait_for_itself(self):
        with mock.patch("pglatch.turns.LONGEST_WAIT", 0):
            self.assertEqual(authenticate(username=self.name, password=RIGHT + " "), self.user)
        self.assertEqual(self.failures(), 0)
