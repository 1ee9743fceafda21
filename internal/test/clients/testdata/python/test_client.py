"""The plain client."""

import os
from unittest import mock

import pglatch
import psycopg

from .support import Case, sql

# Another run of these tests may share the server, and use the same names in its own database.
OWN_CONNECTIONS = "pg_stat_activity WHERE datname = current_database() AND application_name = %s"


class Client(Case):
    def setUp(self):
        super().setUp()
        self.gate = pglatch.Gate(psycopg.conninfo.make_conninfo(os.environ["APP_URL"], application_name=self.name))
        self.addCleanup(self.gate.close)

    def check(self, right):
        return self.gate.check(self.name, pglatch.Visit(), compare=lambda: right, dummy=lambda: None)

    def test_only_true_is_a_right_password(self):
        self.assertEqual([bool(self.check(right)) for right in (False, None, "yes", True)], [False] * 3 + [True])

    def test_reset_during_the_comparison_withdraws_it(self):
        def compare():
            self.gate.reset(self.name)
            return True

        self.assertFalse(self.gate.check(self.name, pglatch.Visit(), compare=compare, dummy=self.fail))

    def test_reconnects(self):
        self.check(True)
        end = "SELECT pg_terminate_backend(pid, 30000) FROM " + OWN_CONNECTIONS
        self.assertTrue(sql(end, self.name, role="APP"))
        self.assertTrue(self.check(True))

    def test_forked_child_has_its_own_connection(self):
        self.check(True)
        if (child := os.fork()) == 0:
            try:
                self.check(False)
                os._exit(sql("SELECT count(*) FROM " + OWN_CONNECTIONS, self.name))
            finally:
                os._exit(99)
        self.assertEqual(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), 2)
        self.assertEqual(self.failures(), 1)
        self.assertTrue(self.check(True))

    def test_gives_up_on_a_silent_database(self):
        self.check(True)
        with psycopg.connect(os.environ["APP_URL"]) as holder:
            holder.execute("SELECT pg_advisory_xact_lock(1)")
            with mock.patch("pglatch.database.TIMEOUT", 0.1), self.assertRaisesRegex(pglatch.Unavailable, "no answer"):
                self.gate._database.value("SELECT pg_advisory_xact_lock(1)")
        self.assertTrue(self.check(True))

    def test_recovers_after_the_database_was_read_only(self):
        database = os.environ["PGDATABASE"]
        sql(f'ALTER ROLE CURRENT_USER IN DATABASE "{database}" SET default_transaction_read_only = on', role="APP")
        with psycopg.connect(os.environ["APP_URL"], autocommit=True) as connection:
            try:
                with self.assertRaisesRegex(pglatch.Unavailable, "read-only"):
                    self.check(True)
            finally:
                connection.execute("SET default_transaction_read_only = off")
                connection.execute(f'ALTER ROLE CURRENT_USER IN DATABASE "{database}" RESET ALL')
        self.assertTrue(self.check(True))

    def test_bad_url_is_not_quoted(self):
        with self.assertRaises(pglatch.Misconfigured) as caught:
            pglatch.Gate("postgres//ada:hunter2")
        self.assertNotIn("hunter2", str(caught.exception))

    def test_proxy_on_a_unix_socket(self):
        self.assertIsNone(pglatch.Proxies().client("", "192.0.2.1"))
        self.assertEqual(pglatch.Proxies(["unix"]).client("", "198.51.100.9, 192.0.2.1"), "192.0.2.1")

    def test_cookie_keeps_the_newest_twenty(self):
        cookie = pglatch.DeviceCookie()
        for number in range(25):
            cookie.add(f"key{number}", f"token{number}")
        cookie = pglatch.DeviceCookie('broken="{; ' + cookie.header.split(";")[0])
        self.assertEqual([cookie.token_for(f"key{number}") for number in (4, 5, 24)], [None, "token5", "token24"])
