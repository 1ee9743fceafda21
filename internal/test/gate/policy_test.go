package gate

import (
	"strings"
	"testing"
	"time"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
)

func TestShippedPolicies(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	for policy, limit := range map[string]int{"pin": 3, "totp": 5, "recovery": 5} {
		g.wantWait(policy, g.exhaust(limit, "locked", try{login: bob, policy: policy}).RetryAfter, pause)
	}
	mail := try{login: bob, policy: "mail"}
	check.Equal(t, "mail's retry_after", g.exhaust(3, "locked", mail).RetryAfter, nil)
	g.Elapse(59 * time.Minute)
	g.expect("locked", mail)
	g.Elapse(time.Minute)
	g.fail(1, mail)

	for range 19 {
		g.fail(5, try{login: bob, policy: "totp"})
		g.Elapse(pause)
	}
	g.expect("blocked", try{login: bob, policy: "totp"})
}

func TestPoliciesShareNothing(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	g.Exec(pgtest.Admin, "INSERT INTO latch.policies (name) VALUES ('shop')")
	shop := try{login: bob, ip: home, policy: "shop"}
	g.exhaust(5, "locked", shop)
	g.signIn(try{login: bob, ip: home})
	g.reset(bob)
	g.unlock(bob)
	check.Equal(t, "rate_remaining", *g.expect("locked", shop).RateRemaining, 3)

	g.Exec(pgtest.Admin, "DELETE FROM latch.policies WHERE name = 'shop'; INSERT INTO latch.policies (name) VALUES ('shop')")
	check.Equal(t, "rate_remaining of a new policy", *g.fail(1, shop).RateRemaining, 9)
}

func TestChangeIsInForceAtOnceAndPausesStand(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	fifth := g.fail(5, try{login: bob})
	g.fail(4, try{login: "ada"})
	g.SetLoginPolicy("delays = '{0,1 min}'")
	check.Equal(t, "same end", g.expect("locked", try{login: bob}).LockedUntil.Equal(*fifth.LockedUntil), true)
	g.exhaust(2, "locked", try{login: "eve"})
	g.exhaust(1, "locked", try{login: "ada"})
}

func TestMessageFollowsThePolicy(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	const opening = "Invalid email or password."
	for _, c := range [][2]string{
		{"delays = DEFAULT", opening + " After 5 failed attempts, sign-in is paused for 15 minutes."},
		{"delays = '{0,0,90 min}'", opening + " After 3 failed attempts, sign-in is paused for 1 hour 30 minutes."},
		{"delays = '{1 s}'", opening + " After 1 failed attempt, sign-in is paused for 1 second."},
		{"delays = '{0,0,2 s,8 s}'", opening + " After 3 failed attempts, sign-in is paused for a while."},
		{"delays = '{0}'", opening},
		{"refusal_text = 'set by hand'", opening},
		{"delays = '{0,48 hours}', message = 'Nach {count} Versuchen: {pause}'", "Nach 2 Versuchen: 2 days"},
	} {
		g.SetLoginPolicy(c[0])
		check.Equal(t, c[0], g.claim(try{login: bob}).Message, c[1])
	}
}

func TestPolicyConstraints(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	for _, assignment := range []string{
		"delays = '{}'", "delays = '{0,NULL}'", "delays = '{-1 s}'", "delays = '{{0},{1 s}}'", "delays = '[0:1]={0,1 s}'",
		"delays = '{11 years}'", "delays = array_fill(interval '0', '{101}')", "forget_after = '0'", "max_failures = 0",
		"rate_window = '0'", "pair_limit = 0", "address_limit = -1", "exempt_networks = '{NULL}'", "max_devices = -1",
		"device_lifetime = '0'", "keep_attempts = '-1 s'", "message = ''", "message = 'Wait {minutes}'", "name = 'other'",
	} {
		_, err := g.Pool(pgtest.Admin).Exec(t.Context(), "UPDATE latch.policies SET "+assignment+" WHERE name = 'login'")
		check.Equal(t, assignment, pgtest.SQLState(err), "23514")
	}
}

func TestAdminLogRecordsWhoChangedWhat(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	start := g.now()
	g.SetLoginPolicy("pair_limit = 3")
	g.SetLoginPolicy("pair_limit = 3")
	g.Exec(pgtest.Admin, "INSERT INTO latch.policies (name) VALUES ('shop'); DELETE FROM latch.policies WHERE name = 'shop'")
	g.setLockout(bob, false)
	g.unlock(bob)
	g.Exec(pgtest.Support, "SELECT latch.unlock_address('192.0.2.1')")

	user := func(role pgtest.Role) string { return pgtest.Value[string](g.DB, role, "SELECT session_user::text") }
	admin, support := user(pgtest.Admin), user(pgtest.Support)
	check.Equal(t, "log", strings.Join(pgtest.Values[string](g.DB, pgtest.Monitor,
		"SELECT concat_ws(' ', actor, action, policy, login, client_ip) FROM latch.admin_log WHERE at >= $1 ORDER BY at", start), "\n"),
		strings.Join([]string{
			admin + " update_policy login", admin + " insert_policy shop", admin + " delete_policy shop",
			admin + " set_lockout_enabled login " + bob, support + " unlock_login login " + bob, support + " unlock_address login " + home,
		}, "\n"))
	check.Equal(t, "detail", pgtest.Value[string](g.DB, pgtest.Monitor,
		"SELECT detail::text FROM latch.admin_log WHERE action = 'update_policy'"), `{"pair_limit": {"to": 3, "from": 10}}`)
}
