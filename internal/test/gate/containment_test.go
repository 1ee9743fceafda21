package gate

import (
	"testing"
	"time"

	"github.com/jackc/pgerrcode"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
)

func (g gate) forceReset(wantLink string) {
	g.t.Helper()
	result, err := g.as(pgtest.Support).ForceReset(g.t.Context(), lookAlike)
	check.NoError(g.t, err)
	check.Equal(g.t, "link", result.Link, wantLink)
}

func (g gate) sendResetLink(want string) {
	g.t.Helper()
	link, err := g.as(pgtest.Support).SendResetLink(g.t.Context(), lookAlike)
	check.NoError(g.t, err)
	check.Equal(g.t, "link", link, want)
}

// hasLinks checks the kind of each mail whose link works.
func (g gate) hasLinks(want ...string) {
	g.t.Helper()
	g.showsTo(pgtest.Owner, "SELECT m.kind FROM latch.mail m, latch.find_link(m.id, '{reset,unlock}') WHERE m.state <> 'cancelled'", want...)
}

func TestForceResetVoidsAPasswordInFlight(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	id, device := g.addAccount(bob), g.remember(bob)
	read, unread := g.fail(1, try{login: bob}), g.fail(1, try{login: bob})
	g.Exec(pgtest.Server, "SELECT latch.claimed_password_hash($1)", read.Attempt)
	g.Exec(pgtest.Server, "SELECT latch.ask_for_link($1, purpose, NULL, '{}') FROM unnest('{reset,unlock}'::text[]) purpose", bob)
	g.hasLinks("(reset)", "(unlock)")

	g.forceReset("queued")
	g.hasLinks("(reset_forced)")
	check.Equal(t, "sign-ins by the comparison in flight", pgtest.Value[int](g.DB, pgtest.Server,
		"SELECT count(*) FROM latch.sign_in_with_password($1, true, NULL, '', NULL, '{}')", read.Attempt), 0)
	check.Equal(t, "hashes read by an earlier claim", pgtest.Value[int](g.DB, pgtest.Server,
		"SELECT count(password_hash) FROM latch.claimed_password_hash($1)", unread.Attempt), 0)
	check.Equal(t, "the rehash was stored", pgtest.Value[bool](g.DB, pgtest.Server,
		"SELECT latch.rehash_password($1, 'hash', 'fresh', 'kind')", id), false)
	check.Equal(t, "the device is known", g.claim(try{login: bob, device: device}).KnownDevice, false)
	g.shows("SELECT action, login FROM latch.admin_log", "(force_reset,bob@x.test)")
}

func TestTheOwnerKeepsALinkWhateverFollowsAForcedReset(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	g.addAccount(bob)
	g.forceReset("queued")
	g.forceReset("just_queued")
	g.hasLinks("(reset_forced)")
	g.Elapse(2 * time.Minute)
	g.forceReset("queued")
	g.hasLinks("(reset_forced)", "(reset_forced)")

	g.Exec(pgtest.Admin, "SELECT latch.reset_factors($1)", bob)
	g.hasLinks("(reset_forced)")
	g.Exec(pgtest.Admin, "SELECT latch.disable_account($1)", bob)
	g.forceReset("disabled")
	g.sendResetLink("disabled")
	g.hasLinks()
	g.Exec(pgtest.Admin, "SELECT latch.enable_account($1)", bob)
	g.hasLinks("(reset_forced)")
	check.Equal(t, "passwords", g.Count("latch.accounts WHERE password_hash IS NOT NULL"), 0)
}

func TestStrangersCannotStopAnOperatorsLink(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	g.addAccount(bob)
	for range 5 {
		g.Exec(pgtest.Server, "SELECT latch.ask_for_link($1, 'reset', NULL, '{}')", bob)
	}
	g.hasLinks("(reset)", "(reset)", "(reset)")
	g.sendResetLink("queued")
	g.sendResetLink("just_queued")
	g.hasLinks("(reset)", "(reset)", "(reset)", "(reset)")
	check.Equal(t, "passwords", g.Count("latch.accounts WHERE password_hash = 'hash'"), 1)

	for _, function := range []string{"force_reset", "send_reset_link"} {
		g.refuses(pgtest.Support, "SELECT latch."+function+"('nobody@x.test')", pgerrcode.NoDataFound)
		g.refuses(pgtest.Monitor, "SELECT latch."+function+"('bob@x.test')", pgerrcode.InsufficientPrivilege)
	}
}

func TestUnlockPersonLiftsAllButABlockedSecondStep(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	id := g.addAccount(bob)
	g.Exec(pgtest.Owner, "UPDATE latch.policies SET max_failures = 2 WHERE name IN ('login', 'totp')")
	g.exhaust(2, "blocked", try{login: bob, ip: home})
	g.exhaust(2, "blocked", try{login: id, policy: "totp"})
	g.exhaust(3, "locked", try{login: id, policy: "pin"})
	g.exhaust(3, "locked", try{login: bob, policy: "mail"})
	for _, want := range []bool{true, false} {
		changed, err := g.as(pgtest.Support).UnlockPerson(t.Context(), lookAlike)
		check.NoError(t, err)
		check.Equal(t, "changed", changed, want)
	}
	g.shows("SELECT policy, state FROM latch.locked_logins", "(totp,blocked)")
	g.shows("SELECT policy, detail->'changed' FROM latch.admin_log WHERE action = 'unlock_person'",
		"(login,false)", "(login,true)", "(mail,true)", "(pin,true)")
}

func TestOnlyAnAdminsResetIsLogged(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	for _, role := range []pgtest.Role{pgtest.App, pgtest.Server, pgtest.Superuser, pgtest.Admin} {
		login := string(role)
		g.exhaust(5, "locked", try{login: login})
		g.Exec(role, "SELECT latch.reset_login($1)", login)
		g.expect("compare", try{login: login})
	}
	g.addAccount(bob)
	g.Exec(pgtest.Admin, "SELECT latch.reset_factors($1)", bob)
	g.shows("SELECT action, login FROM latch.admin_log", "(reset_factors,bob@x.test)", "(reset_login,admin)")
	g.refuses(pgtest.Support, "SELECT latch.reset_login('x')", pgerrcode.InsufficientPrivilege)
}

func TestDoctorNotesASiteQuotaWithoutDevices(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	const notes = "SELECT check_name FROM latch.check_notes() WHERE problem LIKE '%unlock link cannot help%'"
	g.SetLoginPolicy("site_limit = 100")
	g.shows(notes)
	g.SetLoginPolicy("max_devices = 0")
	g.shows(notes, "(policies)")
}
