package clients

import (
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

// TestPythonLibraries proves that each library's comparisons have granted claims. Debian's site has only psycopg2.
func TestPythonLibraries(t *testing.T) {
	t.Run("Debian", func(t *testing.T) {
		t.Parallel()
		s := pythonStartSite(t, pgtest.New(t), demoPython,
			[]string{"psycopg2", "allauth", "django_otp", "rest_framework", "rest_framework_simplejwt"})
		t.Run("REST framework", func(t *testing.T) { s.checkTokens(t, "/token") })
		t.Run("simplejwt", func(t *testing.T) { s.checkTokens(t, "/jwt") })
		t.Run("django-otp", func(t *testing.T) {
			s.checkSecondFactor(t, func(b *pythonBrowser, code string) string {
				return b.post("/otp", "username", "grace", "password", right, "otp_token", code)
			})
		})
		t.Run("simplejwt takes a mailed code", func(t *testing.T) { s.checkCodeInJSON(t, "/jwt", "username", "ada") })
		t.Run("views that skip django-otp", func(t *testing.T) { s.checkSkippedFactor(t, "/login", "/token", "/jwt", "/accounts/login/") })
		t.Run("django-otp's admin asks for the factor alone", s.checkAdminFactor)
		t.Run("django-otp after a plain sign-in", s.checkFactorAfterSignIn)
		t.Run("an ignored proxy is logged once", s.checkProxyWarning)
		s.checkAllauth(t)
	})
	t.Run("newest", func(t *testing.T) {
		t.Parallel()
		s := pythonStartSite(t, pgtest.New(t), inCheckout(t, "bin", "python", "bin", "python"),
			[]string{"allauth", "allauth.mfa", "allauth.headless", "fido2", "qrcode", "rest_framework"})
		t.Run("REST framework", func(t *testing.T) { s.checkTokens(t, "/token") })
		t.Run("headless", s.checkHeadless)
		t.Run("headless takes a mailed code", func(t *testing.T) { s.checkCodeInJSON(t, "/headless/app/v1/auth/login", "email", ada) })
		t.Run("MFA", func(t *testing.T) {
			s.checkSecondFactor(t, func(b *pythonBrowser, code string) string {
				b.post("/accounts/login/", "login", "grace@example.com", "password", right)
				return b.post("/accounts/2fa/authenticate/", "code", code)
			})
		})
		t.Run("views that skip MFA", func(t *testing.T) { s.checkSkippedFactor(t, "/login", "/token") })
		t.Run("headless asks for MFA alone", s.checkHeadlessFactor)
		t.Run("mailed codes", s.checkMailedCodes)
		s.checkAllauth(t)
	})
}

func (s pythonSite) checkPasswords(t *testing.T, logins []string, unknown string, try func(b *pythonBrowser, login, password string) answer) {
	checkEntrance(t, s.db, entrance{
		logins: logins, unknown: unknown, compared: s.counter("compared/passwords"),
		try: func(t *testing.T, login, password string) answer { return try(s.browser(t), login, password) },
	})
}

func (s pythonSite) checkTokens(t *testing.T, path string) {
	s.checkPasswords(t, []string{"ada"}, "nobody", func(b *pythonBrowser, login, password string) answer {
		seen := b.post(path, "username", login, "password", password)
		return answer{seen: seen, signedIn: strings.Contains(seen, `"access"`), gotDevice: b.gotDevice}
	})
}

func (s pythonSite) checkHeadless(t *testing.T) {
	s.ask(t, "sign-in-by/email")
	s.checkPasswords(t, []string{ada}, "nobody@example.com", func(b *pythonBrowser, login, password string) answer {
		return b.answer(b.postJSON("/headless/browser/v1/auth/login", fmt.Sprintf(`{"email":%q,"password":%q}`, login, password)))
	})
}

// allauth's refusal names the kind of login that was typed, which tells nothing of any account.
var pythonKindOfLogin = regexp.MustCompile(`e-?mail address|username`)

func (s pythonSite) checkAllauth(t *testing.T) {
	for _, mode := range []struct {
		methods, unknown string
		logins           []string
	}{
		{"email", "nobody@example.com", []string{ada, "ADA@example.com"}},
		{"username", "nobody", []string{"ada", "Ada"}},
		{"username_email", "nobody@example.com", []string{"ada", ada, "Ada"}},
	} {
		t.Run("allauth by "+mode.methods, func(t *testing.T) {
			s.ask(t, "sign-in-by/"+mode.methods)
			s.checkPasswords(t, mode.logins, mode.unknown, func(b *pythonBrowser, login, password string) answer {
				return b.answer(pythonKindOfLogin.ReplaceAllString(b.post("/accounts/login/", "login", login, "password", password), "login"))
			})
		})
	}
	t.Run("allauth and a breached password", s.checkAllauthBreach)
	t.Run("allauth's change form", s.checkAllauthChange)
	t.Run("allauth's reset", s.checkAllauthReset)
}

// confirmStrangers asks every new browser for a code, until its result is called.
func (s pythonSite) confirmStrangers() (stop func()) {
	liftLimits(s.db)
	s.db.Exec(pgtest.Owner, "DELETE FROM latch.waivers")
	s.db.SetLoginPolicy("confirm_strangers = true, familiar_for = NULL")
	return func() { s.db.SetLoginPolicy("confirm_strangers = false") }
}

// mailed returns the pattern's group in the one mail that is sent because of do.
func (s pythonSite) mailed(t *testing.T, pattern string, do func()) string {
	mails := s.counter("mails")
	before := mails(t)
	do()
	check.Equal(t, "mails", mails(t)-before, 1)
	return pythonFind(t, pattern, s.ask(t, "last-mail"))
}

func (s pythonSite) checkCodeInJSON(t *testing.T, path, field, login string) {
	defer s.confirmStrangers()()
	send := func(code string) string {
		return s.browser(t).postJSON(path, fmt.Sprintf(`{%q:%q,"password":%q,"code":%q}`, field, login, right, code))
	}
	code := s.mailed(t, pythonMailedCode.String(), func() {
		check.Contains(t, "the reply", send(""), `403 {"code": "SECOND_FACTOR_REQUIRED", "methods": ["mail"]`)
	})
	check.Contains(t, "the reply to the code", send(code), "200 {")
}

func (s pythonSite) checkAllauthBreach(t *testing.T) {
	liftLimits(s.db)
	s.ask(t, "breach/yes")
	defer s.ask(t, "breach/no")
	defer s.db.Exec(pgtest.Admin, "SELECT latch.forget_login($1, 'mail')", ada)
	s.mailed(t, `(/accounts/password/reset/key/)`, func() {
		b := s.browser(t)
		check.Equal(t, "signed in", b.answer(b.post("/accounts/login/", "login", "ada", "password", right)).signedIn, false)
	})
}

func (s pythonSite) checkAllauthChange(t *testing.T) {
	liftLimits(s.db)
	b := s.browser(t)
	b.post("/accounts/login/", "login", "ada", "password", right)
	check.Equal(t, "got a device", b.gotDevice, true)
	expectComparedAsGranted(t, s.db, "login", s.counter("compared/passwords"), 5, func() {
		for range 8 {
			seen := b.post("/accounts/password/change/", "oldpassword", wrong, "password1", changed, "password2", changed)
			check.Contains(t, "the refusal", seen, "Please type your current password. After 5")
		}
	})
}

func (s pythonSite) checkAllauthReset(t *testing.T) {
	liftLimits(s.db)
	mails := s.counter("links")
	before := mails(t)
	for range 6 {
		check.Equal(t, "the reply", s.browser(t).post("/accounts/password/reset/", "email", ada), "302 /accounts/password/reset/done/")
	}
	check.Equal(t, "links mailed", mails(t)-before, 3)

	// A finished reset makes the browser known, unless a second factor is still to come.
	for _, email := range []string{ada, grace} {
		b := s.browser(t)
		b.post("/accounts/password/reset/", "email", email)
		form := strings.TrimPrefix(b.get(pythonFind(t, `(/accounts/password/reset/key/\S+)`, s.ask(t, "last-mail"))), "302 ")
		check.Contains(t, "the reply", b.post(form, "password1", changed, "password2", changed), "302 ")
		check.Equal(t, email+" got a device", b.gotDevice, email == ada)
	}
}

func (s pythonSite) checkSecondFactor(t *testing.T, send func(b *pythonBrowser, code string) string) {
	defer s.confirmStrangers()() // A form that asks for the factor needs no mailed code.
	var last answer
	try := func(t *testing.T, code string) answer {
		b := s.browser(t)
		last = b.answer(send(b, code))
		return last
	}
	checkCodeEntrance(t, s.db, codeEntrance{
		try: try, compared: s.counter("compared/codes"),
		rightCode: func(t *testing.T) string { return s.ask(t, "code/totp") },
	})
	check.Equal(t, "got a device after the code", last.gotDevice, true)

	for i := range 6 {
		try(t, strconv.Itoa(100000+i))
	}
	check.Contains(t, "the reply in a pause", last.seen, "429 ")
	check.Equal(t, "a recovery code signs in during that pause", try(t, s.ask(t, "code/recovery")).signedIn, true)
	recovery := s.ask(t, "code/recovery")
	for i := range 5 {
		try(t, strconv.Itoa(10000000+i))
	}
	check.Equal(t, "a recovery code signs in after five wrong ones", try(t, recovery).signedIn, false)
}

// checkSkippedFactor gives Grace's password to views that would not ask for her second factor.
func (s pythonSite) checkSkippedFactor(t *testing.T, paths ...string) {
	s.ask(t, "sign-in-by/username")
	defer s.ask(t, "sign-in-by/email")
	defer s.confirmStrangers()()
	for _, path := range paths {
		s.db.Exec(pgtest.Admin, "SELECT latch.forget_login('grace')")
		send := func(code string) answer {
			b := s.browser(t)
			return b.answer(b.post(path, "username", "grace", "login", "grace", "password", right, "code", code))
		}
		code := s.mailed(t, pythonMailedCode.String(), func() {
			thief := send("")
			check.Contains(t, "the reply of "+path, thief.seen, `403 {"code": "SECOND_FACTOR_REQUIRED"`)
			check.Equal(t, "what the password alone got at "+path, thief, answer{seen: thief.seen})
		})
		owner := send(code)
		check.Equal(t, "the code signs in at "+path, owner.signedIn || strings.Contains(owner.seen, `"access"`), true)
	}
}

func (s pythonSite) checkFactorAfterSignIn(t *testing.T) {
	liftLimits(s.db)
	b := s.browser(t)
	check.Equal(t, "signed in", b.answer(b.post("/login", "username", "grace", "password", right)).signedIn, true)
	check.Equal(t, "got a device before the code", b.gotDevice, false)
	b.post("/otp", "username", "grace", "password", right, "otp_token", s.ask(t, "code/recovery"))
	check.Equal(t, "got a device after the code", b.gotDevice, true)
}

func (s pythonSite) checkAdminFactor(t *testing.T) {
	defer s.confirmStrangers()()
	b := s.browser(t)
	seen := b.post("/otp-admin", "username", "grace", "password", right, "otp_token", s.ask(t, "code/recovery"))
	check.Equal(t, "signed in", b.answer(seen).signedIn, true)
}

func (s pythonSite) checkHeadlessFactor(t *testing.T) {
	defer s.confirmStrangers()()
	seen := s.browser(t).postJSON("/headless/app/v1/auth/login", fmt.Sprintf(`{"email":%q,"password":%q}`, grace, right))
	check.Contains(t, "the reply", seen, `"id": "mfa_authenticate"`)
}

func (s pythonSite) checkMailedCodes(t *testing.T) {
	try := func(code func() string) bool {
		b := s.browser(t)
		b.post("/accounts/login/code/", "email", ada)
		return b.answer(b.post("/accounts/login/code/confirm/", "code", code())).signedIn
	}
	mailed := func() string { return pythonFind(t, `(?m)^([A-Z0-9-]{6,})$`, s.ask(t, "last-mail")) }
	liftLimits(s.db)
	check.Equal(t, "the mailed code signs in", try(mailed), true)

	// A code that must follow the password is a second factor.
	s.ask(t, "sign-in-by/email")
	s.ask(t, "require-code/yes")
	b := s.browser(t)
	b.post("/accounts/login/", "login", ada, "password", right)
	check.Equal(t, "got a device before the code", b.gotDevice, false)
	b.post("/accounts/login/code/confirm/", "code", mailed())
	check.Equal(t, "got a device after the code", b.gotDevice, true)
	s.ask(t, "require-code/no")

	for range 5 {
		try(func() string { return "AAAAAA" })
	}
	check.Equal(t, "a new code signs in after five wrong ones", try(mailed), false)
}

func (s pythonSite) checkProxyWarning(t *testing.T) {
	check.Equal(t, "warnings before", demosLogged(t, "LATCH_TRUSTED_PROXIES", s.demo), 0)
	for range 3 {
		s.send(t, http.MethodPost, "/login", "username=proxied&password=typo",
			"Content-Type", "application/x-www-form-urlencoded", "X-Forwarded-For", "192.0.2.1").expect(t, http.StatusOK)
	}
	check.Equal(t, "warnings", demosLogged(t, "LATCH_TRUSTED_PROXIES", s.demo), 1)
}

// TestPythonThroughPgBouncer has ATOMIC_REQUESTS, and more sign-ins at once than the app's pool has connections.
func TestPythonThroughPgBouncer(t *testing.T) {
	t.Parallel()
	start := func(t *testing.T, ownPool bool) pythonSite {
		db := pgtest.New(t)
		pooler, err := pgconn.ParseConfig(db.StartPooler(pgtest.App, 20))
		check.NoError(t, err)
		settings := []string{"PGHOST=" + pooler.Host, "PGPORT=" + strconv.Itoa(int(pooler.Port)), "PGDATABASE=" + pooler.Database}
		if ownPool {
			settings = append(settings, "LATCH_DATABASE_URL="+db.StartPooler(pgtest.App, 4))
		}
		return pythonStartSite(t, db, inCheckout(t, "bin", "python", "bin", "python"), nil, settings...)
	}
	t.Run("a shared pool is warned of", func(t *testing.T) {
		check.Contains(t, "the log", start(t, false).log(t), "pglatch.W001")
	})
	t.Run("a pool of its own", func(t *testing.T) {
		s := start(t, true)
		try := func(b *pythonBrowser, login, password string) answer {
			return b.answer(b.post("/login", "username", login, "password", password))
		}
		s.checkPasswords(t, []string{"ada"}, "nobody", try)
		for _, together := range []int{40, 20} {
			servertest.Together(together, func(int) { check.Equal(t, "signed in", try(s.browser(t), "ada", right).signedIn, true) })
		}
		check.Equal(t, "warnings", demosLogged(t, "pglatch.W001", s.demo), 0)
	})
}

// TestPythonFindsThePrimary gives each driver a URL that lists the standby first.
func TestPythonFindsThePrimary(t *testing.T) {
	t.Parallel()
	drivers := map[string]string{"psycopg2": demoPython, "psycopg": inCheckout(t, "bin", "python", "bin", "python")}
	for driver, python := range drivers {
		pythonNeed(t, python, driver)
	}
	primary := pgtest.Durable(t)
	a, b := connectionOf(t, primary.AddStandby().DB, pgtest.App), connectionOf(t, primary.DB, pgtest.App)
	host := func(c *pgconn.Config) string {
		return fmt.Sprintf("%s:%d", strings.ReplaceAll(c.Host, "/", "%2F"), c.Port)
	}
	address := "postgres://" + b.User + "@" + host(a) + "," + host(b) + "/" + b.Database + "?target_session_attrs=read-write"
	const signIn = `
import sys
if sys.argv[1] == "psycopg2": sys.modules["psycopg"] = None
import pglatch
assert pglatch.Gate(sys.argv[2]).check("ada", pglatch.Visit(), compare=lambda: True, dummy=print).code`
	for driver, python := range drivers {
		pythonRun(t, inCheckout(t, "db", "clients", "python", "src"), []string{"PGPASSWORD=" + b.Password}, python, "-B", "-c", signIn, driver, address)
	}
}
