package flows

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/pglatch/pglatch/internal/server"
	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

const wrongCode = "K7QM-2XPD-9RTB"

// confirmingSite has the policy that Latch ships with.
func confirmingSite(t *testing.T, options ...func(*server.Config)) *site {
	t.Helper()
	s := newSite(t, options...)
	s.ConfirmStrangers()
	return s
}

// asked gives a right password that must earn only a code, and returns the pending token.
func (s *site) asked(browser *servertest.Browser, email string) string {
	s.T.Helper()
	reply := browser.Login(email, right).Expect(403, "SECOND_FACTOR_REQUIRED")
	check.Equal(s.T, "methods", reply.Text("methods"), `["mail"]`)
	check.Equal(s.T, "cookies", reply.Header.Get("Set-Cookie"), "")
	return reply.Text("pendingToken")
}

// confirm signs Bob in with a mailed code.
func (s *site) confirm(browser *servertest.Browser) *servertest.Browser {
	s.T.Helper()
	pending := s.asked(browser, bob)
	step(browser, "mail", pending, s.lastMail(bob, "code").Code()).Expect(200, "")
	return browser
}

func unlockWithCode(browser *servertest.Browser, email, code string) servertest.Reply {
	return browser.Post("/unlock", object{"email": email, "code": code})
}

func TestTwelveStolenPasswordsTakeNothing(t *testing.T) {
	t.Parallel()
	s := confirmingSite(t)
	s.DB.Exec(pgtest.Owner, `SELECT latch.add_account(n || '@x.test', password_hash, hash_kind) FROM latch.accounts, generate_series(0, 11) n`)
	for i := range 12 {
		thief, email := s.Browser(), fmt.Sprint(i, "@x.test")
		for range 2 {
			step(thief, "mail", s.asked(thief, email), wrongCode).Expect(401, "INVALID_CODE")
		}
	}
	for _, table := range []string{"sessions", "devices", "familiar_addresses"} {
		check.Equal(t, table, s.DB.Count("latch."+table), 0)
	}
}

func TestAMailedCodeSignsInOnceAndNothingElseFollows(t *testing.T) {
	t.Parallel()
	s := confirmingSite(t, servertest.WithMetrics)
	s.confirm(s.Browser()) // An account's first sign-in brings no notice in any case.
	laptop := s.Browser()
	laptop.Header.Set("User-Agent", "Mozilla/5.0 (Windows NT 10.0; Win64; x64; rv:130.0) Gecko/20100101 Firefox/130.0")
	pending := s.asked(laptop, bob)
	mail := s.lastMail(bob, "code")
	for _, body := range []string{mail.Text, mail.HTML} {
		mentions(t, body, mail.Code(), "Firefox on Windows", laptop.Address, "knows your password", "/forgot-password")
	}
	check.Equal(t, "the subject has the code", strings.Contains(mail.Subject, mail.Code()), false)

	step(laptop, "mail", pending, wrongCode).Expect(401, "INVALID_CODE")
	pasted := " " + strings.ToLower(strings.ReplaceAll(mail.Code(), "-", " ")) + "\n"
	check.Equal(t, "amr", amr(t, step(laptop, "mail", pending, pasted).Expect(200, "")), "pwd")
	laptop.Get("/me").Expect(200, "")
	step(laptop, "mail", pending, pasted).Expect(400, "INVALID_TOKEN")
	laptop.Address = s.Browser().Address
	laptop.Login(bob, right).Expect(200, "")
	check.Equal(t, "notices", s.queued("kind <> 'sign_in_code'"), 0)

	other := s.Browser()
	step(other, "mail", s.asked(other, bob), mail.Code()).Expect(401, "INVALID_CODE")
	check.Equal(t, "asked", s.Metric(`latch_attempts_total{result="code_asked",secret="password"}`), 3)
	check.Equal(t, "entered", s.Metric(`latch_attempts_total{result="accepted",secret="mail_code"}`), 2)
	check.Equal(t, "wrong", s.Metric(`latch_attempts_total{result="wrong",secret="mail_code"}`), 2)
}

func TestAnAddressIsFamiliarUnlessItMayBeAProxys(t *testing.T) {
	t.Parallel()
	s := confirmingSite(t)
	home := s.confirm(s.Browser()).Address
	from := func(address string) *servertest.Browser {
		browser := s.Browser()
		browser.Address = address
		return browser
	}
	from(home).Login(bob, right).Expect(200, "")
	s.asked(from("192.0.2.7, "+home), bob)

	s.confirm(from("192.0.2.8, 192.0.2.9"))
	s.asked(from("192.0.2.9"), bob)
}

func TestSendingAgainIsBoundedAndLeavesEarlierCodesGood(t *testing.T) {
	t.Parallel()
	s := confirmingSite(t)
	laptop := s.Browser()
	pending := s.asked(laptop, bob)
	resend := func() servertest.Reply { return laptop.Post("/login/mail/resend", object{"pendingToken": pending}) }
	for _, want := range []string{"true", "true", "false"} {
		check.Equal(t, "sent", resend().Expect(202, "").Text("sent"), want)
	}
	mails := s.delivered(bob)
	check.Equal(t, "mails", len(mails), 3)

	s.DB.Elapse(16 * time.Minute)
	resend().Expect(400, "INVALID_TOKEN")
	step(laptop, "mail", pending, mails[0].Code()).Expect(400, "INVALID_TOKEN")
	step(laptop, "mail", s.asked(laptop, bob), mails[0].Code()).Expect(200, "")
}

func TestAMailedCodeIsNoWayPastASecondStep(t *testing.T) {
	t.Parallel()
	s := confirmingSite(t)
	owner := s.confirm(s.Browser())
	early := s.asked(s.Browser(), bob)
	code := s.lastMail(bob, "code").Code()
	app := s.enrol(owner)

	late := s.pending()
	s.step("mail", late, code).Expect(401, "INVALID_CODE")
	check.Equal(t, "a sign-in from before the app ends in a session", s.step("mail", early, code).Status == 200, false)
	s.Browser().Post("/login/mail/resend", object{"pendingToken": late}).Expect(400, "INVALID_TOKEN")
	s.step("totp", late, app.code(1)).Expect(200, "")
	check.Equal(t, "codes mailed", s.queued("kind = 'sign_in_code'"), 2)
}

func TestWhoeverSetThePasswordIsNotAsked(t *testing.T) {
	t.Parallel()
	s := confirmingSite(t)
	owner := s.Browser()
	set(owner, s.mailed("/register", ada).Token(), fresh).Expect(204, "")
	owner.Login(ada, fresh).Expect(200, "")
}

func TestAServerWithoutMailSaysSoAndAsksNobody(t *testing.T) {
	t.Parallel()
	s := confirmingSite(t, func(c *server.Config) { c.SMTPURL = "" })
	s.signedIn()
	check.Contains(t, "the log", s.String(), "a stolen password signs in")
}

func TestALaptopGetsInWhileTheMailIsReadOnAPhone(t *testing.T) {
	t.Parallel()
	for name, shutOut := range map[string]func(*site){
		"lock":  func(s *site) { s.lock(bob) },
		"siege": func(s *site) { s.besiege("login"); s.mailed("/unlock/request", bob) },
	} {
		for _, first := range []string{"link", "code"} {
			t.Run(name+", "+first+" first", func(t *testing.T) {
				t.Parallel()
				s := confirmingSite(t)
				shutOut(s)
				mail, phone, laptop := s.delivered(bob)[0], s.Browser(), s.Browser()
				check.Contains(t, "the HTML", mail.HTML, ">"+mail.Code()+"<")
				if first == "link" {
					unlock(phone, mail.Token()).Expect(204, "")
				}
				unlockWithCode(laptop, "BOB@x.test", mail.Code()).Expect(204, "")
				if first == "code" {
					unlock(phone, mail.Token()).Expect(204, "")
				}
				laptop.Get("/me").Expect(401, "UNAUTHENTICATED")
				laptop.Login(bob, right).Expect(200, "")
				phone.Login(bob, right).Expect(200, "")
				unlockWithCode(s.Browser(), bob, mail.Code()).Expect(401, "INVALID_CODE")
			})
		}
	}
}

func TestAWrongUnlockCodeGetsOneReplyForAnyEmail(t *testing.T) {
	t.Parallel()
	s := confirmingSite(t)
	code := s.mailed("/unlock/request", bob).Code()
	want := whole(unlockWithCode(s.Browser(), bob, wrongCode).Expect(401, "INVALID_CODE"))
	for _, email := range []string{ada, "", "not an email", strings.Repeat("é", 1000)} {
		check.Equal(t, "the reply", whole(unlockWithCode(s.Browser(), email, code)), want)
	}
	s.Browser().Post("/unlock", object{"code": code}).Expect(400, "INVALID_REQUEST")
	unlockWithCode(s.Browser(), bob, code).Expect(204, "")
}

func TestNoCodeIsInTheDatabaseOrTheLog(t *testing.T) {
	t.Parallel()
	s := confirmingSite(t)
	s.confirm(s.Browser())
	s.mailed("/unlock/request", bob)
	s.lock(bob)
	var codes []string
	for _, mail := range s.delivered(bob) {
		codes = append(codes, mail.Code(), strings.ReplaceAll(mail.Code(), "-", ""))
	}
	check.Equal(t, "codes, in two forms", len(codes), 6)
	unlockWithCode(s.Browser(), ada, codes[2]).Expect(401, "INVALID_CODE")

	s.Mail.Reject(451) // The refusal quotes the code.
	s.ask("/unlock/request", bob).Expect(202, "")
	s.awaitQueue("last_error IS NOT NULL", 1)
	stored := pgtest.Value[string](s.DB, pgtest.Monitor, "SELECT max(last_error) FROM latch.mail_queue")
	check.Equal(t, "secrets hidden in "+stored, strings.Count(stored, "[hidden]"), 2)

	kept := s.String() + pgtest.Value[string](s.DB, pgtest.Superuser, "SELECT schema_to_xml('latch', false, false, '')::text")
	for _, code := range codes {
		check.Equal(t, code+" is kept", strings.Contains(kept, code), false)
	}
}

func TestAScriptWithoutCookiesEvictsNoBrowser(t *testing.T) {
	t.Parallel()
	s := confirmingSite(t)
	browser := s.Browser()
	browser.Header.Set("User-Agent", "Mozilla/5.0")
	home := s.confirm(browser).Address
	for range 12 {
		script := s.Browser()
		script.Address = home
		script.Login(bob, right).Expect(200, "")
	}
	browser.Address = s.Browser().Address
	browser.Login(bob, right).Expect(200, "")
}
