package clients

import (
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

// codeChecks hold for the demos that confirm strangers. Only the four methods below know how a demo asks for a code,
// mails one and takes it.
var codeChecks = []demoCheck{
	{"a stolen password takes nothing", stolenPasswordTakesNothing},
	{"a code lets the owner in", codeAdmitsTheOwner},
	{"a code is no password", codeIsNoPassword},
	{"a proxy's address never becomes familiar", proxyIsNeverFamiliar},
	{"a code is the way through a lock and a siege", codePassesLockAndSiege},
	{"a request for a code tells nothing", codeRequestTellsNothing},
}

func (r demoReply) expectAskedForCode(t *testing.T) {
	t.Helper()
	check.Equal(t, "got a device", r.expect(t, http.StatusForbidden).device != nil, false)
}

func (a demo) requestCode(t *testing.T, email string) demoReply {
	return a.post(t, "/code", url.Values{"email": {email}})
}

func (a demo) loginWithCode(t *testing.T, password, code string, headers ...string) demoReply {
	return a.post(t, "/login", url.Values{"email": {ada}, "password": {password}, "code": {code}}, headers...)
}

var mailedCode = regexp.MustCompile(`^\w{4}-\w{4}-\w{4}$`)

var printedMail = regexp.MustCompile(`mail to (\S+): your code is (\S+)`)

// mailedCodes expects the gate to issue so many codes for Ada because of do, and returns them once they are mailed.
// A package mails after its reply, so the log may also gain mails that earlier checks caused.
func (a demo) mailedCodes(t *testing.T, want int, do func()) (codes []string) {
	t.Helper()
	since := pgtest.Value[time.Time](a.db, pgtest.Owner, "SELECT clock_timestamp()")
	const issued = "FROM latch.codes WHERE login = $1 AND created_at > $2"
	do()
	servertest.Eventually(t, "the mails", func() bool {
		var printed []string
		for _, mail := range printedMail.FindAllStringSubmatch(a.log(t), -1) {
			printed = append(printed, mail[2])
		}
		codes = pgtest.Values[string](a.db, pgtest.Owner, `SELECT code FROM unnest($3::text[]) code
			WHERE latch._code_hash('login', $1, code) IN (SELECT code_hash `+issued+")", ada, since, printed)
		return t.Failed() || len(codes) >= want
	})
	if count := pgtest.Value[int](a.db, pgtest.Owner, "SELECT count(*) "+issued, ada, since); count != want || len(codes) != want {
		t.Fatalf("%d codes were issued and %d mailed, want %d", count, len(codes), want)
	}
	return codes
}

// mailsAreSound reads every mail of the checks that came before it.
func mailsAreSound(t *testing.T, a demo) {
	seen := map[string]bool{}
	for _, mail := range printedMail.FindAllStringSubmatch(a.log(t), -1) {
		to, code := mail[1], mail[2]
		if to != ada || !mailedCode.MatchString(code) || seen[code] {
			t.Errorf("want each code mailed once, to Ada: %s", mail[0])
		}
		seen[code] = true
	}
}

func (a demo) onlyCode(t *testing.T, do func()) string {
	t.Helper()
	return a.mailedCodes(t, 1, do)[0]
}

func (a demo) earnedCode(t *testing.T, headers ...string) string {
	t.Helper()
	return a.onlyCode(t, func() { a.login(t, strings.ToUpper(ada), right, headers...).expectAskedForCode(t) })
}

func (a demo) requestedCode(t *testing.T) string {
	t.Helper()
	return a.onlyCode(t, func() { a.requestCode(t, strings.ToUpper(ada)).expect(t, http.StatusAccepted) })
}

// confirmStrangers restores the default that resetGate turns off, and refills the quotas of requests for a code.
func confirmStrangers(db *pgtest.DB) {
	db.SetLoginPolicy("confirm_strangers = DEFAULT")
	db.Exec(pgtest.Admin, "SELECT latch.forget_login($1, 'mail'), latch.unlock_address('127.0.0.1', 'mail')", ada)
}

func stolenPasswordTakesNothing(t *testing.T, db *pgtest.DB, a demo) {
	confirmStrangers(db)
	codes := a.mailedCodes(t, 3, func() {
		for range 5 {
			a.login(t, ada, right).expectAskedForCode(t)
		}
		for _, guess := range []string{"K7QM-2XPD-9RTB", "", "\x00", "\xff"} {
			a.loginWithCode(t, right, guess).expectAskedForCode(t)
		}
		a.changePassword(t, right, changed).expectAskedForCode(t)
		besiege(db)
		a.loginWithCaptcha(t, right, "solved").expectAskedForCode(t)
	})
	a.loginWithCode(t, right, codes[0]).expect(t, http.StatusOK) // Nothing above has voided the code or the password.
}

func codeAdmitsTheOwner(t *testing.T, db *pgtest.DB, a demo) {
	confirmStrangers(db)
	code := a.earnedCode(t)
	a.mailedCodes(t, 0, func() {
		device := a.loginWithCode(t, right, " "+strings.ToLower(code)).cookie(t)
		a.loginWithCode(t, right, code).expect(t, http.StatusOK) // A second click.
		a.login(t, ada, right).expect(t, http.StatusOK)          // Another browser at the same address.
		defer db.SetLoginPolicy("familiar_for = DEFAULT")
		db.SetLoginPolicy("familiar_for = NULL")
		a.login(t, ada, right, "Cookie", device).expect(t, http.StatusOK)
	})
}

func codeIsNoPassword(t *testing.T, db *pgtest.DB, a demo) {
	confirmStrangers(db)
	mistyped := a.loginWithCode(t, wrong, a.requestedCode(t)).expect(t, http.StatusUnauthorized)
	if mistyped.device == nil {
		t.Fatal("a mistyped password wasted the code")
	}
	lockOut(db, ada)
	a.login(t, ada, right, "Cookie", cookieName+"="+mistyped.device.Value).expect(t, http.StatusOK)
}

func proxyIsNeverFamiliar(t *testing.T, db *pgtest.DB, a demo) {
	confirmStrangers(db)
	owner, thief := []string{"X-Forwarded-For", "192.0.2.1"}, []string{"X-Forwarded-For", "203.0.113.7"}
	code := a.earnedCode(t, owner...)
	a.loginWithCode(t, right, code, owner...).cookie(t)
	a.loginWithCode(t, right, code, thief...).expectAskedForCode(t)
	a.login(t, ada, right).expectAskedForCode(t)
}

func codePassesLockAndSiege(t *testing.T, db *pgtest.DB, a demo) {
	confirmStrangers(db)
	lockOut(db, ada)
	a.login(t, ada, right).expect(t, http.StatusUnauthorized)
	a.loginWithCode(t, right, a.requestedCode(t)).cookie(t)
	a.login(t, ada, right).expect(t, http.StatusUnauthorized) // Strangers are still locked out.

	besiege(db)
	a.login(t, ada, right).expectWait(t, true)
	a.loginWithCode(t, right, a.requestedCode(t)).cookie(t)
}

func codeRequestTellsNothing(t *testing.T, db *pgtest.DB, a demo) {
	confirmStrangers(db)
	a.mailedCodes(t, 3, func() {
		unknown := a.requestCode(t, "nobody@example.com").expect(t, http.StatusAccepted)
		for range 5 {
			check.Equal(t, "the answer for an account", a.requestCode(t, ada), unknown)
		}
		a.requestCode(t, "").expect(t, http.StatusBadRequest)
		a.requestCode(t, ada+"\x00").expect(t, http.StatusBadRequest)
	})
}
