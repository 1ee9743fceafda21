"""Tests with Latch on. They commit, in a database that has the gate, so each has a user and an address of its own."""

import base64
import itertools
import os
import unittest

import psycopg
from django.contrib.auth.models import User
from django.core import mail
from django.test import Client
from pglatch import turns
from pglatch.django import outbox

from . import hashers

RIGHT, WRONG, CHANGED = "correct horse battery staple", "a wrong guess", "another long passphrase"
COOKIE, REFUSAL = "__Host-device", "sign-in is paused"
numbers = itertools.count(1)
turns.LONGEST_WAIT = 60  # A busy machine must not time out a burst. The conformance suite tests the real wait.


def sql(query, *arguments, role="ADMIN"):
    with psycopg.connect(os.environ[role + "_URL"], autocommit=True) as connection:
        cursor = connection.execute(query, arguments or None)
        return cursor.fetchone()[0] if cursor.description else None


class Case(unittest.TestCase):
    def setUp(self):
        number = next(numbers)
        self.name, self.email, self.address = f"Ada{number}", f"ada{number}@example.com", f"192.0.2.{number}"
        self.user = User.objects.create_superuser(self.name, self.email, RIGHT)
        hashers.compared.clear()
        self.mails()

    def tearDown(self):
        self.mails()  # Before the cleanups, so that no mail job outlives its test's policy.

    def mails(self):
        """Wait for the mail that is queued, and take all that was sent."""
        for box in (outbox.EARNED, outbox.REQUESTED):
            box._worker.submit(int).result()
        sent, mail.outbox = mail.outbox, []
        return sent

    def script(self, **headers):
        return Client(REMOTE_ADDR=self.address, **headers)

    def browser(self):
        return self.script(HTTP_SEC_FETCH_SITE="same-origin")

    def sign_in(self, client, password, path="/login/", **form):
        return client.post(path, {"username": self.name, "password": password, **form})

    def basic(self, password):
        credentials = base64.b64encode(f"{self.name}:{password}".encode()).decode()
        return self.browser().get("/basic/", HTTP_AUTHORIZATION="Basic " + credentials)

    def known_browser(self):
        client = self.browser()
        self.assertEqual(self.sign_in(client, RIGHT).status_code, 302)
        return client

    def is_known(self, client, password=RIGHT):
        """Lock strangers out, and see whether the client's device cookie alone still signs in."""
        sql("SELECT latch.claim_login_attempt(%s) FROM generate_series(1, 5)", self.name, role="APP")
        fresh = self.browser()
        fresh.cookies[COOKIE] = client.cookies[COOKIE].value
        return self.sign_in(fresh, password).status_code == 302

    def failures(self, key=None):
        return sql("SELECT failures FROM latch.login_status(%s)", key or self.name)

    def real_comparisons(self):
        return hashers.compared.count(self.user.password)

    def besiege(self):
        sql("SELECT latch.begin_siege('10 minutes')")
        self.addCleanup(sql, "SELECT latch.end_siege()")

    def expect(self, reply, status, text=""):
        self.assertEqual(reply.status_code, status)
        self.assertIn(text, reply.content.decode())
        self.assertEqual(reply.has_header("Retry-After"), status == 429)
        return reply
