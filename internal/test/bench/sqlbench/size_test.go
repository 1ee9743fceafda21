package sqlbench

import (
	"fmt"
	"os"
	"testing"

	"github.com/pglatch/pglatch/internal/test/bench"
	"github.com/pglatch/pglatch/internal/test/pgtest"
)

// fillAccounts gives each login of fill an account, a device and two earlier attempts.
const fillAccounts = `
WITH logins AS (
  SELECT 'user' || n || '@example.com' AS login FROM generate_series(1, $1::integer) n
), accounts AS (
  INSERT INTO latch.accounts (email, email_key) SELECT login, login FROM logins
), devices AS (
  INSERT INTO latch.devices (token_hash, policy, login, login_key, created_at)
  SELECT latch._token_hash(login), 'login', login, login, now() FROM logins
)
INSERT INTO latch.attempt_log (at, xact, policy, login, login_key, device_id, outcome, compared, latched)
SELECT now() - days * interval '1 day', '1', 'login', login, login, 0, 'compare', true, false
FROM logins, generate_series(1, 2) days`

// expire ages the budget and one attempt of every login whose number is a multiple of $2, up to $1.
const expire = `
WITH logins AS (
  SELECT 'user' || n || '@example.com' AS login FROM generate_series($2::integer, $1::integer, $2::integer) n
), budgets AS (
  UPDATE latch.budgets SET last_failure_at = now() - interval '2 days' FROM logins WHERE login_key = login
)
UPDATE latch.attempt_log t SET at = now() - interval '31 days' FROM logins l
WHERE t.login_key = l.login AND t.at < now() - interval '36 hours'`

// BenchmarkWorkAtSize shows which calls read more as the tables grow.
func BenchmarkWorkAtSize(b *testing.B) {
	sizes := sized([]int{10_000, 1_000_000}, []int{1_000, 5_000})
	expired := sizes[0]
	calls := []struct {
		name, sql string
		role      pgtest.Role
	}{
		{"reset_login", "SELECT latch.reset_login('user1@example.com')", pgtest.App},
		{"A password reset by link", "SELECT latch.set_password_by_link(md5('link')::uuid, '" + resetHash + "', 'kind')", pgtest.Server},
		{"forget_login", "SELECT latch.forget_login('user3@example.com')", pgtest.Admin},
		{"remove_account", "SELECT latch.remove_account('user4@example.com')", pgtest.Admin},
		{"unlock_address", "SELECT latch.unlock_address('10.0.0.5')", pgtest.Support},
		{"server_health", "SELECT latch.server_health()", pgtest.Server},
		{"revoke_all_devices", "SELECT latch.revoke_all_devices()", pgtest.Admin},
	}
	header := []string{"Buffers read by"}
	rows := [][]string{{fmt.Sprintf("Pruning %d rows, to the end of the loop", 2*expired)}}
	for _, call := range calls {
		rows = append(rows, []string{call.name})
	}

	for _, size := range sizes {
		db := pgtest.Durable(b).DB
		db.SetLoginPolicy("rate_window = '1 day'") // No quota expires while the tables are being filled.
		db.Exec(pgtest.Owner, fill, size)
		db.Exec(pgtest.Owner, fillAccounts, size)
		pruneAll(db) // The first loop summarises the whole log, which later ones do not repeat.
		db.Exec(pgtest.Owner, expire, size, size/expired)
		db.Exec(pgtest.Owner, mailLink)
		settle(db)
		header = append(header, fmt.Sprintf("%d accounts, %d attempts", size, db.Count("latch.attempt_log")))

		before := filledRows(db)
		buffers := buffersToPrune(db)
		if pruned := before - filledRows(db); pruned != 2*expired {
			b.Fatalf("pruned %d rows, want %d", pruned, 2*expired)
		}
		rows[0] = append(rows[0], fmt.Sprint(buffers))
		for i, call := range calls {
			rows[i+1] = append(rows[i+1], fmt.Sprint(db.Buffers(call.role, call.sql)))
		}
		if db.Count("latch.accounts WHERE password_hash IS NOT NULL") != 1 {
			b.Fatal("the link set no password")
		}
	}
	bench.Table(os.Stdout, header, rows...)
}

// filledRows counts the rows in each table of the gate that the benchmark fills.
func filledRows(db *pgtest.DB) int {
	return db.Count("latch.attempt_log") + db.Count("latch.budgets") + db.Count("latch.quotas") + db.Count("latch.devices")
}

// buffersToPrune runs the prune loop to its end, and returns the buffers that it read.
func buffersToPrune(db *pgtest.DB) (buffers int) {
	for more := -1; more != 0; {
		buffers += db.Buffers(pgtest.App, "SELECT latch.prune()", &more)
	}
	return buffers
}

const resetHash = "$argon2id$v=19$m=19456,t=2,p=1$c2FsdHNhbHRzYWx0c2FsdA$aGFzaGhhc2hoYXNoaGFzaGhhc2hoYXNoaGFzaGhhc2g"

const mailLink = `
WITH mail AS (
  INSERT INTO latch.mail (id, kind, recipient, email_key, account_id)
  SELECT md5('link')::uuid, 'reset', email, email_key, id FROM latch.accounts WHERE email_key = 'user2@example.com' RETURNING id
)
INSERT INTO latch.links (id, purpose, lifetime, expires_at) SELECT id, 'reset', '1 day', now() + interval '1 day' FROM mail`
