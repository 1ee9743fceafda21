import re

from django.db import transaction

from .support import CHANGED, REFUSAL, RIGHT, WRONG, Case, sql

FORMS = ["/accounts/password_change/", "/admin/password_change/"]


class Change(Case):
    def change(self, client, path, old, new=CHANGED):
        return client.post(path, {"old_password": old, "new_password1": new, "new_password2": new})

    def test_current_password_is_counted(self):
        client = self.browser()
        client.force_login(self.user)
        for attempt, password in enumerate([WRONG] * 9 + [RIGHT]):
            self.expect(self.change(client, FORMS[attempt % 2], password), 200, REFUSAL)
        for path in FORMS:
            self.expect(self.change(client, path, RIGHT), 429, REFUSAL)
        self.assertEqual((self.real_comparisons(), self.failures()), (5, 5))

    def test_words_fit_the_form(self):
        self.expect(self.change(self.known_browser(), FORMS[0], WRONG), 200, "Please enter it again. After 5")

    def test_only_the_changing_browser_stays_known(self):
        client, other = self.known_browser(), self.known_browser()
        self.expect(self.change(client, FORMS[1], RIGHT), 302)
        self.expect(client.get("/whoami/"), 200, self.name)
        self.assertTrue(self.is_known(client, CHANGED))
        self.assertFalse(self.is_known(other, CHANGED))

    def test_no_siege_refuses_it(self):
        client = self.browser()
        client.force_login(self.user)
        self.besiege()
        self.expect(self.change(client, FORMS[0], RIGHT), 302)

    def test_admin_who_sets_a_password_lifts_the_lock_and_gets_no_token(self):
        admin = self.browser()
        admin.force_login(type(self.user).objects.create_superuser("admin"))
        self.basic(WRONG)
        form = {"password1": CHANGED, "password2": CHANGED, "usable_password": "true"}
        reply = self.expect(admin.post(f"/admin/auth/user/{self.user.pk}/password/", form), 302)
        self.assertEqual((self.failures(), "__Host-device" in reply.cookies), (0, False))

    def test_admin_who_sets_their_own_password_stays_known(self):
        client = self.known_browser()
        form = {"password1": CHANGED, "password2": CHANGED, "usable_password": "true"}
        self.expect(client.post(f"/admin/auth/user/{self.user.pk}/password/", form), 302)
        self.assertTrue(self.is_known(client, CHANGED))

    def test_reset_waits_for_the_commit(self):
        self.basic(WRONG)
        for rolled_back, left in [(True, 1), (False, 0)]:
            with transaction.atomic():
                self.user.set_password(CHANGED)
                self.user.save()
                self.assertEqual(self.failures(), 1)
                transaction.set_rollback(rolled_back)
            self.assertEqual(self.failures(), left)


class Reset(Case):
    def ask(self, email):
        return self.browser().post("/accounts/password_reset/", {"email": email})

    def test_requests_are_limited(self):
        for email in [self.email, self.email.upper(), "nobody@example.com"] * 4:
            self.assertEqual(self.expect(self.ask(email), 302)["Location"], "/accounts/password_reset/done/")
        self.assertEqual(len(self.mails()), 3)

    def test_dry_run_refuses_nobody(self):
        sql("UPDATE latch.policies SET enforced = false")
        self.addCleanup(sql, "UPDATE latch.policies SET enforced = true")
        for _ in range(12):
            self.expect(self.ask(self.email), 302)
            self.expect(self.basic(WRONG), 401)
        self.besiege()
        self.expect(self.basic(RIGHT), 200)
        self.assertEqual(sum("/accounts/reset/" in mail.body for mail in self.mails()), 12)

    def test_banned_network_is_told_to_wait(self):
        sql("SELECT latch.ban_network(%s, '1 hour', 'a test')", self.address)
        for email in [self.email, "nobody@example.com"]:
            self.expect(self.ask(email), 429)
        self.assertEqual(self.mails(), [])

    def test_finished_reset_passes_a_siege(self):
        self.basic(WRONG)
        self.besiege()
        self.ask(self.email)
        client = self.browser()
        form = client.get(re.search(r"/accounts/reset/\S+", self.mails()[0].body)[0])["Location"]
        self.expect(client.post(form, {"new_password1": CHANGED, "new_password2": CHANGED}), 302)
        self.assertEqual(self.failures(), 0)
        self.expect(self.sign_in(client, CHANGED), 302)
        self.expect(self.sign_in(self.browser(), CHANGED), 429)
