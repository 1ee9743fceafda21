package pages_test

import (
	"strings"
	"testing"
	"time"

	"github.com/pglatch/pglatch/internal/test/breachtest"
	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

func TestAMistypedEmailIsToldWhatIsWrong(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	for typed, cause := range map[string]string{
		"ada@": "a part after it", "@x.test": "a part before", "ada@gmail,com": "comma", "ada @x.test": "spaces",
		"ada@@x.test": "only one @", "<ada@x.test>": "“<”", strings.Repeat("a", 320) + "@x.test": "320",
	} {
		for _, path := range []string{"/sign-up", "/forgot-password", "/sign-in/new-browser"} {
			s.open(path).press("Send link", "Email", typed).refuses(400, "Email", cause)
		}
	}
	s.open("/sign-in").signIn("ada@gmail,com", right).refuses(401, "Email", "comma")
	s.open("/sign-up").press("Send link", "Email", "ada@x..test").refuses(400, "Email", "mistyped")
}

func TestARefusedSignInIsShortAndOffersAWayThatWorks(t *testing.T) {
	t.Parallel()
	const usual = "Invalid email or password. After 5 failed attempts, sign-in is paused for 15 minutes."
	for name, obstruct := range map[string]func(*site, *tab){
		"a first typo": func(_ *site, b *tab) {
			check.Equal(b.site.T, "the words", text(b.signIn(bob, wrong).byID("password-problem")), usual)
		},
		"a second lock in a day": func(s *site, b *tab) {
			s.Guess(bob, 5)
			s.AwaitMail(bob, "is paused")
			s.DB.Elapse(time.Hour)
			s.Guess(bob, 5)
			check.Equal(s.T, "the words", text(b.signIn(bob, right).byID("password-problem")), usual)
		},
		"an address limit": func(s *site, b *tab) {
			s.DB.SetLoginPolicy("address_limit = 1")
			b.signIn("other@x.test", wrong).signIn(bob, right).shows(429, "Too many attempts")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t)
			b := s.openFromApp()
			obstruct(s, b)
			check.Equal(t, "the page points to a mail", b.says("your mail"), false)
			b.follow("Get a code by email").press("Send link")
			b.press("Continue", codeLabel, s.AwaitMail(bob, "Finish signing in").Code())
			if name == "a first typo" {
				b.shows(200, "Enter your password").press("Sign in", "Password", right)
			}
			check.Equal(t, "the end", b.at, appPage)
		})
	}
}

func TestABannedAddressIsToldToAskForItsCodeElsewhere(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	b := s.open("/sign-in").signIn(bob, wrong)
	s.DB.Exec(pgtest.Owner, "SELECT latch.ban_network(client_ip::cidr, '1 hour', 'test') FROM latch.attempt_log")
	b.signIn(bob, right).follow("Get a code by email").press("Send link").shows(429, "ask from another network")
	s.DB.Exec(pgtest.Server, "SELECT latch.ask_for_link($1, 'unlock', '203.0.113.9', '{}')", bob)
	b.follow("I have a code").press("Continue", codeLabel, s.AwaitMail(bob, "Finish signing in").Code())
	b.shows(200, "Account security")
}

func TestAPasswordChangeNamesTheRealCause(t *testing.T) {
	t.Parallel()
	const breached = "correct horse battery staple"
	s := newSite(t, servertest.WithBreachSource(breachtest.Start(t, breached).URL))
	b := s.signedIn().open("/account/password")
	change := func(current, chosen string) *tab {
		return b.press("Change password", "Current password", current, "New password", chosen)
	}
	change(wrong, fresh).refuses(401, "Current password", "That password was not accepted. After 5")
	s.DB.Exec(pgtest.Admin, "UPDATE latch.policies SET delays = '{0,0,0,1 hour}', message = 'No such email or password.' WHERE name = 'login'")
	change(wrong, fresh).refuses(401, "Current password", "That password was not accepted. After 4 failed attempts, sign-in is paused for 1 hour.")
	change(right, right).refuses(422, "New password", "the same as the current one")
	change(right, breached).refuses(422, "New password", "unrelated words")
	change(right, strings.Repeat("a", 1025)).refuses(400, "New password", "over 1,024 characters")
	check.Equal(t, "a field's JSON name is shown", b.says("newPassword"), false)
}

func TestAUsedCodeIsToldFromAWrongOne(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	secret, _ := s.signedIn().addApp()
	code := s.code(secret, 30*time.Second)
	s.open("/sign-in").signIn(bob, right).press("Verify", "Code from your app", code).shows(200, "Account security")
	b := s.open("/sign-in").signIn(bob, right)
	b.press("Verify", "Code from your app", code).refuses(401, "Code from your app", "already been used")
	b.press("Verify", "Code from your app", "abc").refuses(401, "Code from your app", "Invalid code")
}
