package pages_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/mailtest"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

const (
	codeLabel = "Code from the email"
	wrongCode = "0000-0000-0000"

	keptPassword = "latch_form_password"
)

// askedForCode gives the right password as a stranger who is on the way to the app.
func (s *site) askedForCode() *tab {
	s.T.Helper()
	s.ConfirmStrangers()
	return s.openFromApp().signIn(bob, right).shows(403, "we sent a code").shows(403, bob)
}

func TestAStrangerTypesThePasswordOnceAndThenTheCode(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	b := s.askedForCode().shows(403, "lost this mailbox")
	first := b.at
	check.Equal(t, "autofill", attr(b.field(codeLabel), "autocomplete"), "one-time-code")
	check.Equal(t, "sessions before the code", s.DB.Count("latch.sessions"), 0)
	b.press("Continue", codeLabel, wrongCode).refuses(401, codeLabel, "")
	b.press("Continue", codeLabel, "\x00").refuses(400, codeLabel, "NUL")

	b.open(first).shows(403, "we sent a code")
	secondTab := *b
	code := " " + strings.ToLower(strings.ReplaceAll(s.Mail.Await(bob, 1).Code(), "-", " ")) + "\n"
	check.Equal(t, "after the code", b.press("Continue", codeLabel, code).at, appPage)
	check.Equal(t, "in a second tab", secondTab.press("Continue", codeLabel, code).at, appPage)
	check.Equal(t, "sessions", s.DB.Count("latch.sessions"), 1)
}

func TestSendAgainSaysWhenNothingWasSent(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	b := s.askedForCode()
	for range 2 {
		b.press("Send again").shows(200, "Another code is on its way")
	}
	b.press("Send again").shows(200, "No new code was sent")
	b.open(b.at).shows(200, "No new code was sent")
	check.Equal(t, "mails", s.DB.Count("latch.mail"), 3)
	check.Equal(t, "after the first code", b.press("Continue", codeLabel, s.Mail.Await(bob, 1).Code()).at, appPage)
}

func TestACodeOutlastsItsPendingSignIn(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	b := s.askedForCode()
	resend, mistyped := *b, *b
	s.DB.Exec(pgtest.Owner, "DELETE FROM latch.pending_sign_ins")
	resend.press("Send again").shows(200, "has expired")
	mistyped.press("Continue", codeLabel, wrongCode).refuses(401, codeLabel, "").shows(401, "has expired")
	b.press("Continue", codeLabel, s.Mail.Await(bob, 1).Code()).shows(200, "This browser is unlocked.").signsInTo(t, bob, right, appPage)
}

func TestAnAccountWithASecondStepIsNotAskedForACode(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	_, codes := s.signedIn().addApp()
	s.ConfirmStrangers()
	s.open("/sign-in").signIn(bob, right).press("Verify recovery code", "Recovery code", codes[0]).shows(200, "Account security")
}

func TestInALockThePasswordIsTypedOnce(t *testing.T) {
	t.Parallel()
	for name, unlock := range map[string]func(*tab, mailtest.Message){
		"by the code": func(b *tab, notice mailtest.Message) {
			b.follow("I have a code").press("Continue", codeLabel, wrongCode).refuses(401, codeLabel, "")
			b.press("Continue", codeLabel, notice.Code())
		},
		"by the link": func(b *tab, notice mailtest.Message) { b.open(notice.Link()).press("Unlock this browser") },
	} {
		for _, hasApp := range []bool{false, true} {
			t.Run(fmt.Sprint(name, ", with an app: ", hasApp), func(t *testing.T) {
				t.Parallel()
				s := newSite(t)
				var codes []string
				if hasApp {
					_, codes = s.signedIn().addApp()
				}
				s.ConfirmStrangers()
				b := s.openFromApp()
				for range 5 {
					b.signIn(bob, wrong)
				}
				b.signIn("Bob@x.test", right).refuses(401, "Password", "")
				unlock(b, s.AwaitMail(bob, "is paused"))
				if hasApp {
					check.Equal(t, "the session before the second step", b.Cookie("latch_session"), "")
					b.reload().press("Verify recovery code", "Recovery code", codes[0])
				}
				check.Equal(t, "the end", b.at, appPage)
				check.Equal(t, "what is still kept", b.Cookie(keptPassword), "")
			})
		}
	}
}

func TestARefusedPasswordIsKeptOnlyForItsOwnEmailsCode(t *testing.T) {
	t.Parallel()
	const ada = "ada@x.test"
	s := newSite(t)
	servertest.AddAccount(s.DB, ada, right)
	s.DB.Exec(pgtest.Admin, "SELECT latch.begin_siege('1 hour')")
	b := s.openFromApp().signIn(bob, right)
	check.Equal(t, "kept", b.Cookie(keptPassword) != "", true)
	b.open("/sign-in/new-browser").press("Send link", "Email", ada)
	b.press("Continue", codeLabel, s.Mail.Await(ada, 1).Code()).shows(200, "Enter your password")
	check.Equal(t, "hashes read", s.DB.Count("latch.attempt_log WHERE secret_read"), 0)

	// A mistyped password does not waste the code.
	b = s.openFromApp().signIn(bob, wrong).press("Email me a link")
	b.press("Continue", codeLabel, s.Mail.Await(bob, 1).Code()).shows(200, "Enter your password")
	check.Equal(t, "what is still kept", b.Cookie(keptPassword), "")
	check.Equal(t, "after the password", b.signIn(bob, wrong).signIn(bob, right).at, appPage)
	check.Equal(t, "what a sign-in leaves", b.Cookie(keptPassword), "")
}

func TestTheCodePageOfASiegeIsTheSameForEveryEmail(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.DB.Exec(pgtest.Admin, "SELECT latch.begin_siege('1 hour')")
	pages := func(email string) string {
		b := s.openFromApp().signIn(email, right).press("Email me a link").shows(200, email)
		asked := b.without(email)
		return asked + b.press("Continue", codeLabel, wrongCode).refuses(401, codeLabel, "").without(email)
	}
	check.Equal(t, "the pages for an unknown email", pages("nobody@x.test"), pages(bob))

	b := s.openFromApp().signIn(bob, right).follow("I have a code")
	b.press("Continue", codeLabel, s.AwaitMail(bob, "Finish signing in").Code())
	check.Equal(t, "after the code", b.at, appPage)
}
