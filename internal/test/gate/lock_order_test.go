package gate

import (
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

// The mix finds a deadlock by chance. These stage the ones that are known: a rival holds one row, the call waits for
// it, and the row that the rival wants next must still be free.
func TestACallThatWaitsHoldsNothingThatComesLater(t *testing.T) {
	t.Parallel()
	const stored = `
INSERT INTO latch.sessions (account_id, token_hash, user_agent, expires_at, methods)
SELECT id, '', '', now() + interval '1 day', '{pwd}' FROM latch.accounts;
INSERT INTO latch.totp_enrolments (session_id, expires_at, sealed) SELECT id, expires_at, 'old' FROM latch.sessions;
INSERT INTO latch.factors (account_id, kind, sealed, last_step) SELECT id, 'totp', 'old', 0 FROM latch.accounts;
INSERT INTO latch.mail (kind, recipient, email_key, account_id, state, quiet_until)
SELECT 'lock_notice', email, email_key, id, 'sent', now() FROM latch.accounts;
INSERT INTO latch.links (id, purpose, lifetime, expires_at) SELECT id, 'unlock', '1 hour', now() FROM latch.mail`

	for name, c := range map[string]struct{ held, call, next string }{
		"erasure and a claim that queues mail": {
			"latch.budgets FOR UPDATE", "latch.remove_account(email)", "latch.accounts FOR KEY SHARE"},
		"queuing mail and erasure": {
			"latch.accounts FOR UPDATE", "latch._queue_mail('lock_notice', email, id, NULL, '1 day')", "latch.mail FOR UPDATE"},
		"resealing and a sign-in": {
			"latch.accounts, latch.factors FOR NO KEY UPDATE", "latch.reseal(id, 'old', 'new')", "latch.totp_enrolments FOR UPDATE"},
		"a reset that makes a device and a sign-in": {
			"latch._lock_devices('login', 'bob@x.test')", "latch.reset_login(email), latch.remember_device(email)", "latch.devices FOR UPDATE"},
		"revoking links and pruning": {
			"latch.mail FOR UPDATE", "latch.disable_account(email)", "latch.links FOR UPDATE"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			g := newGate(t)
			g.Exec(pgtest.Admin, "SELECT latch.add_account($1, NULL, NULL)", bob)
			g.fail(1, try{login: bob})
			g.remember(bob)
			g.Exec(pgtest.Owner, stored)
			g.WaitLongForLocks()

			rival := g.begin(pgtest.Owner, pgx.ReadCommitted)
			_, err := rival.Exec(t.Context(), "SELECT FROM "+c.held)
			check.NoError(t, err)
			owner, ended := g.Pool(pgtest.Owner), make(chan error, 1)
			go func() {
				_, err := owner.Exec(t.Context(), "SELECT "+c.call+" FROM latch.accounts")
				ended <- err
			}()
			servertest.Eventually(t, "the call to wait", func() bool {
				return len(ended) > 0 || g.Count("pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'") > 0
			})
			check.Equal(t, "calls that ended without waiting", len(ended), 0)
			_, err = rival.Exec(t.Context(), "SELECT FROM "+c.next+" NOWAIT")
			check.NoError(t, err)
			check.NoError(t, rival.Commit(t.Context()))
			check.NoError(t, <-ended)
		})
	}
}

func TestRetryingDeadMailWaitsForNone(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	g.Exec(pgtest.Owner, "INSERT INTO latch.mail (kind, recipient, email_key, state) SELECT 'sign_up', e, e, 'dead' FROM unnest('{a,b}'::text[]) e")
	_, err := g.begin(pgtest.Owner, pgx.ReadCommitted).Exec(t.Context(), "SELECT FROM latch.mail WHERE email_key = 'a' FOR UPDATE")
	check.NoError(t, err)
	g.showsTo(pgtest.Admin, "SELECT latch.retry_dead_mail()", "(1)")
}
