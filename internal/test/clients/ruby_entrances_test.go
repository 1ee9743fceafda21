package clients

import (
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"testing"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
)

// A rubyApp is a running app of testdata/ruby/entrances.
type rubyApp struct {
	demo
	// fields are the names of its form's login, password and code.
	fields [3]string
}

func rubyKind(folder, gems string) demoKind {
	return demoKind{
		name: "ruby", folder: "../../internal/test/clients/testdata/ruby/entrances/" + folder,
		probe: []string{"ruby", "-e", "%w[railties activerecord bcrypt connection_pool pg webrick " + gems + "].each { gem _1 }"},
	}
}

func rubyDeviseApp(t *testing.T, db *pgtest.DB, gems string, settings ...string) rubyApp {
	db.SetLoginPolicy("confirm_strangers = false")
	return rubyApp{rubyKind("devise", gems).start(t, db, settings...), [3]string{"user[login]", "user[password]", "user[otp_attempt]"}}
}

func rubySecurePasswordApp(t *testing.T, db *pgtest.DB, settings ...string) rubyApp {
	db.SetLoginPolicy("confirm_strangers = false")
	return rubyApp{rubyKind("secure_password", "").start(t, db, settings...), [3]string{"email_address", "password", "code"}}
}

// submit posts a form as a browser does. Headers are pairs of name and value.
func (a rubyApp) submit(t *testing.T, path, login, password, code string, headers ...string) demoReply {
	form := url.Values{a.fields[0]: {login}, a.fields[1]: {password}, a.fields[2]: {code}}
	headers = append(headers, "Content-Type", "application/x-www-form-urlencoded", "Sec-Fetch-Site", "same-origin")
	return a.send(t, http.MethodPost, path, form.Encode(), headers...)
}

func rubyAnswer(r demoReply) answer {
	return answer{seen: fmt.Sprint(r.status, r.body, r.retryAfter != ""), signedIn: r.status == http.StatusOK, gotDevice: r.device != nil}
}

func (a rubyApp) counter(line string) func(*testing.T) int {
	return func(t *testing.T) int { return demosLogged(t, line, a.demo) }
}

func (a rubyApp) entrance(path string, logins ...string) entrance {
	return entrance{
		logins: logins, unknown: "nobody@example.com", compared: a.counter("compared a password"),
		try: func(t *testing.T, login, password string) answer {
			return rubyAnswer(a.submit(t, path, login, password, ""))
		},
	}
}

func (a rubyApp) codeEntrance(db *pgtest.DB, path string) codeEntrance {
	return codeEntrance{
		compared: a.counter("compared a code"),
		try:      func(t *testing.T, code string) answer { return rubyAnswer(a.submit(t, path, grace, right, code)) },
		rightCode: func(t *testing.T) string {
			db.Exec(pgtest.App, "UPDATE users SET consumed_timestep = NULL")
			return a.submit(t, "/code", grace, "", "").body
		},
	}
}

// expectMails asks for six reset links, and expects so many to be sent.
func (a rubyApp) expectMails(t *testing.T, want int) {
	t.Helper()
	mailed := a.counter("mailed a reset link")
	before := mailed(t)
	for range 6 {
		a.submit(t, "/mail", ada, "", "").expect(t, http.StatusOK)
	}
	check.Equal(t, "links mailed", mailed(t)-before, want)
}

// expectDryRunRefusesNobody leaves every policy unenforced.
func (a rubyApp) expectDryRunRefusesNobody(t *testing.T, db *pgtest.DB) {
	db.Exec(pgtest.Admin, "UPDATE latch.policies SET enforced = false, pair_limit = 2")
	besiege(db)
	for range 6 {
		a.submit(t, "/login", ada, wrong, "").expect(t, http.StatusUnauthorized)
	}
	a.submit(t, "/login", ada, right, "").expect(t, http.StatusOK)
	a.expectMails(t, 6)
}

func TestRubyDeviseThroughPgBouncer(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	pooler, err := url.Parse(db.StartPooler(pgtest.App, 3))
	check.NoError(t, err)
	a := rubyDeviseApp(t, db, "devise",
		"PGHOST="+pooler.Query().Get("host"), "PGPORT="+pooler.Query().Get("port"), "PGDATABASE="+pooler.Path[1:])

	t.Run("the form", func(t *testing.T) { checkEntrance(t, db, a.entrance("/login", ada, "ada", "Ada")) })
	t.Run("the app's own valid_password?", func(t *testing.T) {
		checkEntrance(t, db, a.entrance("/own", ada, "ada"))
		a.submit(t, "/own", ada, right, "").cookie(t)
	})
	t.Run("the app's own strategy", func(t *testing.T) {
		checkEntrance(t, db, a.entrance("/login", "lin"))
		for range 6 {
			a.submit(t, "/login", "lin", right, "").expect(t, http.StatusOK)
		}
	})
	t.Run("a sign-in goes on after its code", func(t *testing.T) {
		a.expectResumed(t, db, "/own", ada, "200 OK\n")
		a.expectResumed(t, db, "/login", "lin", "200 OK\n")
	})
	t.Run("a refusal names the form's field", func(t *testing.T) {
		check.Contains(t, "the refusal", a.submit(t, "/login", "ada", wrong, "").body, "Invalid login or password. After 5")
	})
	t.Run("an unverified email shares nothing with another app's account", func(t *testing.T) {
		const email = "unverified@example.com"
		db.Exec(pgtest.App, "SELECT latch.claim_login_attempt($1) FROM generate_series(1, 4)", email)
		cookie := a.submit(t, "/login", email, right, "").cookie(t)
		check.Equal(t, "the other's failures", pgtest.Value[int](db, pgtest.Monitor, "SELECT failures FROM latch.login_status($1)", email), 4)
		token, _, _ := strings.Cut(strings.TrimPrefix(cookie, cookieName+"="), "~")
		check.Equal(t, "known to the other", pgtest.Value[bool](db, pgtest.App,
			"SELECT known_device FROM latch.claim_login_attempt($1, NULL, $2)", email, token), false)
	})
	t.Run("an ignored forwarding header is logged once", func(t *testing.T) {
		check.Equal(t, "warnings so far", a.counter("Latch ignored")(t), 0)
		for range 2 {
			a.submit(t, "/login", ada, right, "", "X-Forwarded-For", "192.0.2.1")
		}
		check.Equal(t, "warnings", a.counter("Latch ignored X-Forwarded-For from 127.0.0.1")(t), 1)
		check.Contains(t, "the log", a.log(t), "latch_trusted_proxies")
	})
	t.Run("the app's own reset mail", func(t *testing.T) { a.expectMails(t, 3) })
	t.Run("a dry run", func(t *testing.T) { a.expectDryRunRefusesNobody(t, db) })
}

func TestRubyDeviseTwoFactor(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	a := rubyDeviseApp(t, db, "devise-two-factor", "TWO_FACTOR=1")
	codes := a.codeEntrance(db, "/login")

	t.Run("passwords", func(t *testing.T) { checkEntrance(t, db, a.entrance("/login", ada, "ada")) })
	for _, path := range []string{"/login", "/own_code", "/rotp"} {
		t.Run("codes at "+path[1:], func(t *testing.T) { checkCodeEntrance(t, db, a.codeEntrance(db, path)) })
	}
	t.Run("every failure has one answer, and a wrong password tries no code", func(t *testing.T) {
		want := a.submit(t, "/login", "nobody@example.com", right, "123456")
		expectComparedAsGranted(t, db, "totp", codes.compared, 0, func() {
			check.Equal(t, "a right code and a wrong password", a.submit(t, "/login", grace, wrong, codes.rightCode(t)), want)
			check.Equal(t, "no code", a.submit(t, "/login", grace, right, ""), want)
		})
		for range 7 {
			check.Equal(t, "a wrong code", a.submit(t, "/login", grace, right, "123456"), want)
		}
	})
	t.Run("a device comes only after the code, and only once", func(t *testing.T) {
		liftLimits(db)
		check.Equal(t, "the password's step", rubyAnswer(a.submit(t, "/own", grace, right, "")).gotDevice, false)
		for _, path := range []string{"/login", "/own_code"} {
			cookie := a.submit(t, path, grace, right, codes.rightCode(t)).cookie(t)
			again := a.submit(t, path, grace, right, codes.rightCode(t), "Cookie", cookie).expect(t, http.StatusOK)
			check.Equal(t, "a second device", again.device != nil, false)
		}
	})
	t.Run("a code is mailed only where the factor is not asked for", func(t *testing.T) {
		a.expectResumed(t, db, "/token", grace, "200 OK\n")
		db.Exec(pgtest.Admin, "SELECT latch.forget_login($1)", grace)
		db.SetLoginPolicy("confirm_strangers = true")
		defer db.SetLoginPolicy("confirm_strangers = false")
		check.Equal(t, "the first of two steps", a.submit(t, "/two_steps", grace, right, "").body, "Your code?")
		a.submit(t, "/login", grace, right, codes.rightCode(t)).expect(t, http.StatusOK)
		a.submit(t, "/login", grace, right, a.submit(t, "/backup_code", grace, "", "").body).expect(t, http.StatusOK)
		a.submit(t, "/token", grace, right, "").expectAskedForCode(t)
		db.Exec(pgtest.Admin, "SELECT latch.forget_login(login, policy) FROM latch.attempts WHERE policy = 'recovery'")
	})
	t.Run("enrolling a secret clears no failures at the stored one", func(t *testing.T) {
		expectComparedAsGranted(t, db, "totp", codes.compared, 4, func() {
			for range 4 {
				a.submit(t, "/own_code", grace, "", "123456").expect(t, http.StatusUnauthorized)
			}
		})
		db.Exec(pgtest.App, "UPDATE users SET consumed_timestep = NULL")
		a.submit(t, "/enrol", grace, "", "").expect(t, http.StatusOK)
		a.submit(t, "/own_code", grace, "", "123456").expect(t, http.StatusUnauthorized)
		check.Equal(t, "the right code signs in", codes.try(t, codes.rightCode(t)).signedIn, false)
		liftLimits(db)
	})
	t.Run("backup codes have a budget of their own", func(t *testing.T) {
		backup := a.submit(t, "/backup_code", grace, "", "").body
		for range 6 {
			a.submit(t, "/login", grace, right, codes.rightCode(t)).expect(t, http.StatusOK)
		}
		check.Equal(t, "claims for backup codes", db.Count("latch.attempts WHERE policy = 'recovery'"), 0)
		for i := range 7 {
			a.submit(t, "/login", grace, right, "wrong"+strconv.Itoa(i)).expect(t, http.StatusUnauthorized)
		}
		a.submit(t, "/login", grace, right, backup).expect(t, http.StatusUnauthorized)
		check.Equal(t, "granted claims", db.Count("latch.attempts WHERE policy = 'recovery' AND compared"), 5)
		liftLimits(db)
		a.submit(t, "/login", grace, wrong, backup).expect(t, http.StatusUnauthorized)
		a.submit(t, "/login", grace, right, backup).cookie(t)
		a.submit(t, "/login", grace, right, backup).expect(t, http.StatusUnauthorized)
	})
	t.Run("a dry run", func(t *testing.T) {
		a.expectDryRunRefusesNobody(t, db)
		for range 6 {
			check.Equal(t, "a wrong code signs in", codes.try(t, "123456").signedIn, false)
		}
		check.Equal(t, "the right code signs in", codes.try(t, codes.rightCode(t)).signedIn, true)
	})
}

func TestRubyHasSecurePassword(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	a := rubySecurePasswordApp(t, db)

	t.Run("authenticate_by", func(t *testing.T) { checkEntrance(t, db, a.entrance("/login", ada)) })
	t.Run("authenticate", func(t *testing.T) { checkEntrance(t, db, a.entrance("/own", ada)) })
	t.Run("a browser becomes known unless a second factor is due", func(t *testing.T) {
		cookie := a.submit(t, "/login", ada, right, "").cookie(t)
		lockOut(db, ada)
		a.submit(t, "/login", ada, right, "").expect(t, http.StatusUnauthorized)
		a.submit(t, "/login", ada, right, "", "Cookie", cookie).expect(t, http.StatusOK)
		check.Equal(t, "a device", a.submit(t, "/login", grace, right, "").expect(t, http.StatusOK).device != nil, false)
	})
	t.Run("a sign-in goes on after its code, and stores no stand-in", func(t *testing.T) {
		a.expectResumed(t, db, "/login", ada, "200 OK\n")
		a.expectResumed(t, db, "/rehash", ada, "200 OK\n")
		a.submit(t, "/login", ada, right, "").expect(t, http.StatusOK)
	})
	t.Run("an app that rescues every error still asks for the code", func(t *testing.T) {
		a.expectResumed(t, db, "/rescuing", ada, "200 OK\n")
	})
	t.Run("the offer of a code follows a redirect, once", func(t *testing.T) {
		open := a.pages(t)
		for _, login := range []string{ada, "nobody@example.com"} {
			page := open("/redirecting", url.Values{a.fields[0]: {login}, a.fields[1]: {wrong}})
			check.Contains(t, "the page", page, "Mail me a code")
		}
		check.Equal(t, "offered again", strings.Contains(open("/form", nil), "Mail me a code"), false)
		check.Contains(t, "the page without an offer", open("/latch/code/new", nil), `name="login"`)
		check.Contains(t, "a NUL", open("/latch/code", url.Values{"login": {"\x00"}}), "400")
	})
	t.Run("the password clears no failures of a second secret", func(t *testing.T) {
		liftLimits(db)
		a.submit(t, "/pin", ada, "4711", "").expect(t, http.StatusOK)
		for i := range 7 {
			a.submit(t, "/login", ada, right, "").expect(t, http.StatusOK)
			expectComparedAsGranted(t, db, "recovery", a.counter("compared a password"), min(1, max(0, 5-i)), func() {
				a.submit(t, "/pin", ada, "0000", "").expect(t, http.StatusUnauthorized)
			})
		}
	})
	t.Run("password_challenge", func(t *testing.T) {
		expectComparedAsGranted(t, db, "login", a.counter("compared a password"), 5, func() {
			for range 7 {
				a.submit(t, "/change", grace, wrong, "").expect(t, http.StatusUnauthorized)
			}
			a.submit(t, "/change", grace, right, "").expect(t, http.StatusUnauthorized)
		})
		liftLimits(db)
		a.submit(t, "/change", grace, right, "").cookie(t)
		a.submit(t, "/login", grace, right, "").expect(t, http.StatusUnauthorized)
	})
	t.Run("reset mail", func(t *testing.T) { a.expectMails(t, 3) })
	t.Run("a dry run", func(t *testing.T) { a.expectDryRunRefusesNobody(t, db) })
	t.Run("a server with an ungated model does not start", func(t *testing.T) {
		shell := rubyShell{"testdata/ruby/entrances/secure_password", []string{"FORGET_THE_LINE=1"}}
		output, err := shell.connected(t, db, pgtest.App).try(t, "ruby", "demo.rb")
		check.Equal(t, "the server failed", err != nil, true)
		check.Contains(t, "its output", output, "User compares passwords without Latch: add `latchable`")
	})
}

func TestRubyFindsThePrimaryAndOutlastsReadOnly(t *testing.T) {
	t.Parallel()
	rubyKind("secure_password", "").need(t)
	db := pgtest.Durable(t)
	standby, primary := connectionOf(t, db.AddStandby().DB, pgtest.App), connectionOf(t, db.DB, pgtest.App)
	a := rubySecurePasswordApp(t, db.DB, fmt.Sprintf("LATCH_URL=postgres://%s@%s:%d,%s:%d/%s?target_session_attrs=read-write",
		primary.User, url.QueryEscape(standby.Host), standby.Port, url.QueryEscape(primary.Host), primary.Port, primary.Database))
	a.submit(t, "/login", ada, right, "").expect(t, http.StatusOK)

	// The setting reaches only new connections, which keep it for life.
	db.Exec(pgtest.Superuser, "ALTER ROLE "+primary.User+" SET default_transaction_read_only = on")
	db.Exec(pgtest.Superuser, "SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE usename = $1 AND query LIKE 'SELECT%latch.%'", primary.User)
	a.submit(t, "/login", ada, right, "").expect(t, http.StatusServiceUnavailable)
	db.Exec(pgtest.Superuser, "ALTER ROLE "+primary.User+" RESET default_transaction_read_only")
	a.submit(t, "/login", ada, right, "").expect(t, http.StatusOK)
}
