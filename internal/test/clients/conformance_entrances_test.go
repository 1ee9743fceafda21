package clients

import (
	"strconv"
	"testing"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

// An answer is what an app replied to one try.
type answer struct {
	// seen is all that a stranger could tell logins apart by: the status, any redirect and the message.
	seen string
	// signedIn is true if the app now takes the client for the account.
	signedIn bool
	// gotDevice is true if the reply set the device cookie.
	gotDevice bool
}

// An entrance is one way into a running app, such as a library's form, API or token endpoint.
type entrance struct {
	// logins are what may be typed for one account, whose password is `right`. unknown is a login that no account has.
	logins  []string
	unknown string
	// try sends a login and a password, as a browser with no cookies.
	try func(t *testing.T, login, password string) answer
	// compared returns how often the app's hasher has compared a password with an account's stored hash.
	compared func(t *testing.T) int
}

// checkEntrance proves that each real comparison behind an entrance had a granted claim.
func checkEntrance(t *testing.T, db *pgtest.DB, e entrance) {
	t.Helper()
	expectGranted := func(want int, do func()) {
		t.Helper()
		expectComparedAsGranted(t, db, "login", e.compared, want, do)
	}
	liftLimits(db)
	for _, login := range e.logins {
		expectGranted(1, func() { check.Equal(t, login+" signs in", e.try(t, login, right).signedIn, true) })
	}

	const guesses = 20
	var refusals [guesses]answer
	expectGranted(5, func() {
		servertest.Together(guesses, func(i int) { refusals[i] = e.try(t, e.logins[i%len(e.logins)], wrong+strconv.Itoa(i)) })
	})
	refusal := answer{seen: refusals[0].seen}
	for _, got := range refusals {
		check.Equal(t, "the answer to a guess", got, refusal)
	}
	expectGranted(0, func() { check.Equal(t, "the right password in a pause", e.try(t, e.logins[0], right), refusal) })
	for range 6 {
		check.Equal(t, "the answer for an unknown login", e.try(t, e.unknown, wrong), refusal)
	}

	liftLimits(db)
	db.Exec(pgtest.Admin, "SELECT latch.begin_siege('10 minutes')")
	expectGranted(0, func() {
		besieged := e.try(t, e.logins[0], right)
		check.Equal(t, "signed in under siege", besieged.signedIn, false)
		check.Equal(t, "the answer for an unknown login under siege", e.try(t, e.unknown, right), besieged)
	})
	liftLimits(db)
	expectGranted(1, func() { check.Equal(t, "signed in once unlocked", e.try(t, e.logins[0], right).signedIn, true) })
}

// A codeEntrance is a way in for an account that has a second factor.
type codeEntrance struct {
	// try sends the right password as a browser with no cookies, and then the code. Its gotDevice covers every reply.
	try func(t *testing.T, code string) answer
	// rightCode returns a code that the account would accept now.
	rightCode func(t *testing.T) string
	// compared returns how often the app has compared a code with the account's secret.
	compared func(t *testing.T) int
}

// checkCodeEntrance proves that each comparison of a one-time code had a granted claim, and that a password alone
// makes no browser known.
func checkCodeEntrance(t *testing.T, db *pgtest.DB, e codeEntrance) {
	t.Helper()
	expectRefused := func(code string) {
		got := e.try(t, code)
		check.Equal(t, "signed in", got.signedIn, false)
		check.Equal(t, "got a device", got.gotDevice, false)
	}
	liftLimits(db)
	expectComparedAsGranted(t, db, "totp", e.compared, 5, func() {
		// Each of these is the right code in about one run of 300,000.
		for i := range 30 {
			expectRefused(strconv.Itoa(100000 + i))
		}
		expectRefused(e.rightCode(t))
	})
	liftLimits(db)
	expectComparedAsGranted(t, db, "totp", e.compared, 1, func() {
		check.Equal(t, "the right code signs in", e.try(t, e.rightCode(t)).signedIn, true)
	})
}

// expectComparedAsGranted expects that while do runs, the gate grants `want` claims and the app compares as many times.
func expectComparedAsGranted(t *testing.T, db *pgtest.DB, policy string, compared func(*testing.T) int, want int, do func()) {
	t.Helper()
	granted := func() int {
		return pgtest.Value[int](db, pgtest.Monitor,
			"SELECT coalesce(sum(1 + repeats), 0) FROM latch.attempts WHERE compared AND policy = $1", policy)
	}
	comparedBefore, grantedBefore := compared(t), granted()
	do()
	check.Equal(t, "real comparisons", compared(t)-comparedBefore, want)
	check.Equal(t, "granted claims", granted()-grantedBefore, want)
}

// liftLimits drops every failure, ends any siege, and lifts the quotas, since every request comes from one address.
func liftLimits(db *pgtest.DB) {
	db.WaitLongForLocks()
	db.Exec(pgtest.Admin, "UPDATE latch.policies SET pair_limit = 1000, address_limit = 1000 WHERE name = 'login'")
	db.Exec(pgtest.Admin, "SELECT latch.end_siege()")
	db.Exec(pgtest.Admin, "SELECT latch.unlock_login(login, policy) FROM (SELECT DISTINCT login, policy FROM latch.attempts) a")
}
