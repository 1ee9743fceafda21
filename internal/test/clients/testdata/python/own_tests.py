"""The site's own tests, which know nothing of Latch. Their database lacks its schema."""

from django.contrib.auth.models import User
from django.core import mail
from django.test import TestCase

RIGHT, CHANGED = "correct horse battery staple", "another long passphrase"


class Accounts(TestCase):
    def setUp(self):
        self.user = User.objects.create_user("ada", "ada@example.com", RIGHT)

    def test_sign_up_signs_in(self):
        reply = self.client.post("/sign-up/", {"username": "grace", "password1": RIGHT, "password2": RIGHT})
        self.assertEqual(reply.content, b"grace")

    def test_sign_in_after_many_typos(self):
        for _ in range(7):
            self.assertContains(self.client.post("/login/", {"username": "ada", "password": "typo"}), "correct")
        self.assertTrue(self.client.login(username="ada", password=RIGHT))

    def test_change(self):
        self.client.force_login(self.user)
        form = {"old_password": RIGHT, "new_password1": CHANGED, "new_password2": CHANGED}
        with self.captureOnCommitCallbacks(execute=True):
            self.client.post("/accounts/password_change/", form)
        self.assertTrue(self.client.login(username="ada", password=CHANGED))

    def test_reset(self):
        self.client.post("/accounts/password_reset/", {"email": "ada@example.com"})
        self.assertEqual(len(mail.outbox), 1)
