package browser

import (
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/webauthn"
	"github.com/pquerna/otp/totp"

	"github.com/pglatch/pglatch/internal/console"
	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
	"github.com/pglatch/pglatch/internal/web/pages"
)

// walker sends forms with a double click, and notes which it has sent.
type walker struct {
	*browser
	scripts bool
	walked  []string
	// twice holds the forms that the browser did send twice.
	twice []string
}

func withAndWithoutJavaScript(t *testing.T, test func(t *testing.T, scripts bool)) {
	t.Parallel()
	for name, scripts := range map[string]bool{"with JavaScript": true, "without JavaScript": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, scripts)
		})
	}
}

func (b *browser) runScripts(scripts bool) *browser {
	if !scripts {
		b.withoutJavaScript()
	}
	return b
}

// submit fills in pairs of a label and a value, double-clicks, and expects some words.
func (w *walker) submit(button, result string, typed ...string) {
	w.t.Helper()
	for pair := range slices.Chunk(typed, 2) {
		w.fill(pair[0], pair[1])
	}
	before := len(w.posts())
	w.doublePress(button)
	w.see(result)
	sent := w.posts()[before:]
	w.walked = append(w.walked, sent[0])
	if len(sent) > 1 && sent[0] == sent[1] {
		w.twice = append(w.twice, sent[0])
	}
}

func (w *walker) expectWalked(forms []string) {
	w.t.Helper()
	for _, form := range forms {
		if !slices.Contains(w.walked, form) {
			w.t.Errorf("the form at %s was not double-clicked: add it to this test", form)
		}
	}
	if w.scripts && len(w.twice) > 0 {
		w.t.Errorf("the script let these forms be sent twice: %v", w.twice)
	} else if !w.scripts && len(w.twice) == 0 {
		w.t.Error("no second click reached the server, so nothing was tested")
	}
}

func TestEveryFormActsOnceOnADoubleClick(t *testing.T) {
	withAndWithoutJavaScript(t, func(t *testing.T, scripts bool) {
		s := newSite(t)
		w := &walker{browser: newBrowser(t, s.Origin).runScripts(scripts), scripts: scripts}
		w.walkLinks(s)
		w.walkPasswordPINAndSessions(s)
		w.walkApp(s)
		w.walkPasskeys(s)
		w.walkEmail(s)
		w.walkTakeBack(s)
		w.expectWalked(pages.FormPaths())
	})
}

// change is submit for a form that asks for the password, which must be tried exactly once.
func (w *walker) change(s *site, button, result string, typed ...string) {
	w.t.Helper()
	const tries = "latch.attempt_log WHERE policy = 'login'"
	before := s.DB.Count(tries)
	w.submit(button, result, append(typed, "Password", password)...)
	check.Equal(w.t, "attempts of "+button, s.DB.Count(tries)-before, 1)
}

const firstPassword = "seven herons cross the weir"

func (w *walker) walkLinks(s *site) {
	w.visit("/sign-up")
	w.submit("Send link", "Check your email", "Email", owner)
	w.visit(s.AwaitMail(owner, "Finish signing up").Link())
	w.submit("Set password", "Your password is set.", "New password", firstPassword)
	w.visit("/forgot-password")
	w.submit("Send link", "Check your email", "Email", owner)
	w.visit("/sign-in/new-browser")
	w.submit("Send link", "Check your email", "Email", owner)

	w.visit("/sign-in")
	w.change(s, "Sign in", refused, "Email", owner)
	s.Guess(owner, 5)
	send(w.browser, network.ClearBrowserCookies, struct{}{})
	w.visit(s.AwaitMail(owner, "is paused").Link())
	w.submit("Unlock this browser", "This browser is unlocked.")
	w.submit("Sign in", "Account security", "Password", firstPassword)
	check.Equal(w.t, "sessions", s.DB.Count("latch.sessions"), 1)
	s.DB.Exec(pgtest.Admin, "SELECT latch.unlock_person($1)", owner)

	s.DB.SetLoginPolicy("confirm_strangers = true, familiar_for = NULL")
	w.signOut()
	send(w.browser, network.ClearBrowserCookies, struct{}{})
	w.submit("Sign in", "we sent a code", "Email", owner, "Password", firstPassword)
	w.submit("Continue", "Account security", codeLabel, s.AwaitMail(owner, "code").Code())
	check.Equal(w.t, "sessions after a code", s.DB.Count("latch.sessions"), 1)
	s.DB.SetLoginPolicy("confirm_strangers = false")
}

func (w *walker) walkPasswordPINAndSessions(s *site) {
	w.press("Change password")
	w.submit("Change password", "Your password is changed", "Current password", firstPassword, "New password", password)
	w.press("Set a PIN")
	w.change(s, "Set PIN", "Your PIN is set.", "New PIN", "481516")
	w.press("Change PIN")
	w.submit("Change PIN", "Your PIN is changed.", "Current PIN", "481516", "New PIN", "234200")
	w.press("Remove PIN")
	w.change(s, "Remove PIN", "PIN removed.")

	for _, step := range [][2]string{{"End session", "That session has ended."}, {"End other sessions", "Your other sessions have ended."}} {
		s.Browser().Login(owner, password).Expect(200, "")
		w.reload()
		w.press(step[0])
		w.change(s, step[0], step[1])
	}
}

func (w *walker) walkApp(s *site) {
	w.press("Set up authenticator app")
	w.change(s, "Continue", "Scan")
	code, err := totp.GenerateCode(strings.Join(strings.Fields(w.read("#secret")), ""), time.Now())
	check.NoError(w.t, err)
	w.submit("Turn on", "Save your recovery codes", "Code from your app", code)
	w.visit("/account/recovery-codes")
	w.change(s, "Get new codes", "Save your recovery codes")
	recoveryCode := w.read("#recovery-codes code")

	w.submit("Sign out", "You are signed out.")
	w.change(s, "Sign in", "Confirm it’s you", "Email", owner)
	w.click("summary", "Use a recovery code")
	w.submit("Verify recovery code", "9 left", "Recovery code", recoveryCode)
	w.press("Remove authenticator app")
	w.change(s, "Remove authenticator app", "Authenticator app removed.")
}

func (w *walker) walkPasskeys(s *site) {
	// This form is shown only to a browser that runs scripts, and goes to the JSON routes.
	send(w.browser, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: false})
	w.addAuthenticator(webauthn.AuthenticatorTransportInternal)
	w.ignoreAutofill()
	w.press("Add a passkey")
	w.change(s, "Add passkey", "Passkey added.")
	check.Equal(w.t, "passkeys", s.DB.Count("latch.passkeys"), 1)
	w.walked = append(w.walked, "/account/passkeys/add")
	w.runScripts(w.scripts)

	w.press("Rename")
	w.change(s, "Rename passkey", "Desk", "Passkey name", "Desk")
	w.press("Require a passkey")
	w.change(s, "Require a passkey", "Save your recovery codes")
	w.visit("/account/passkeys/optional")
	w.change(s, "Stop requiring a passkey", "A passkey is no longer required.")
	w.press("Remove")
	w.change(s, "Remove passkey", "Passkey removed.")
}

func (w *walker) walkEmail(s *site) {
	const moved, invited = "moved@example.com", "invited@example.com"
	w.visit("/account/email")
	w.change(s, "Send link", "a link is on its way", "New email", "mistyped@example.com")
	w.visit("/account/email/cancel")
	w.submit("Cancel the change", "is cancelled")
	w.visit("/account/email")
	w.change(s, "Send link", "a link is on its way", "New email", moved)
	w.visit(s.Mail.Await(moved, 1).Link())
	w.submit("Change email", "Your email is changed.")

	s.DB.Exec(pgtest.Admin, "SELECT latch.invite_account($1)", invited)
	w.visit(s.Mail.Await(invited, 1).Link())
	w.submit("Create account", "Your password is set.", "New password", password)
}

func (w *walker) walkTakeBack(s *site) {
	const robbed = "robbed@example.com"
	servertest.AddAccount(s.DB, robbed, password)
	for range 2 {
		s.Browser().Login(robbed, password).Expect(200, "")
	}
	w.visit(s.AwaitMail(robbed, "new browser").Link())
	w.submit("Take back my account", "The account is yours again", "New password", firstPassword)
}

func TestEveryFormOfTheConsoleActsOnceOnADoubleClick(t *testing.T) {
	withAndWithoutJavaScript(t, func(t *testing.T, scripts bool) {
		db := pgtest.New(t)
		servertest.AddAccount(db, owner, password)
		failAll(db, "SELECT $1, '198.51.100.' || n FROM generate_series(3, 7) n", owner)
		const robbed = "robbed@example.com"
		servertest.AddAccount(db, robbed, password)
		failAll(db, "SELECT 'user' || n, '192.0.2.1' FROM generate_series(1, 3) n")
		succeedAll(db, "VALUES ($1, '192.0.2.1')", robbed)
		db.Exec(pgtest.Admin, "SELECT latch.disable_account($1)", robbed)
		b, link, _ := startConsole(t, db)
		w := &walker{browser: b.runScripts(scripts), scripts: scripts}
		w.submit("Open the console", "Overview")
		for _, step := range [][3]string{
			{"unlock-address?network=198.51.100.7", "Lift limits", "Lifted the limits"},
			{"enable?login=" + robbed, "Enable account", "is enabled"},
			{"unblock-step?policy=totp&login=" + owner, "Unblock second step", "nothing that Unlock lifts"},
			{"reset-suspects?login=" + robbed, "Reset accounts", "Done for 1 account"},
			{"allow?network=192.0.2.0/24", "Allow", "No ban applies"},
			{"disallow?network=192.0.2.0/24", "Stop allowing", "Removed 192"},
			{"unlock?login=" + owner, "Unlock", "Unlocked."},
			{"send-reset-link?login=" + owner, "Send reset link", "queued for mailing"},
			{"waive-code?login=" + owner, "Waive code", "without a mailed code"},
			{"force-reset?login=" + owner, "Force reset", "The password is void"},
			{"ban?network=203.0.113.0/24", "Ban", "Banned 203"},
			{"ban?network=203.0.113.0/24", "Replace the ban", "Banned 203"},
			{"unban?network=203.0.113.0/24", "Unban", "Unbanned 203"},
			{"begin-siege", "Begin siege", "The siege has begun"},
			{"end-siege", "End siege", "The siege has ended"},
		} {
			w.visit(link + step[0])
			await[bool](b, "the evidence, which moves the button", `scripts => !scripts || !document.body.innerText.includes("…")`, scripts)
			w.submit(step[1], step[2], "Reason", step[1])
			check.Equal(t, step[1], db.Count("latch.admin_log WHERE reason = '"+step[1]+"'"), 1)
		}
		w.reload()
		check.Equal(t, "the notice after a reload", strings.Contains(w.read("main"), "The siege has ended"), false)

		for i, form := range w.walked {
			w.walked[i] = path.Base(form)
		}
		w.expectWalked(console.FormPaths())
	})
}
