package sqlbench

import (
	"fmt"
	"os"
	"testing"

	"github.com/pglatch/pglatch/internal/test/bench"
	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
)

// BenchmarkAMillionSessions counts the rows of latch.sessions that each call reads, when one account has them all.
func BenchmarkAMillionSessions(b *testing.B) {
	db, size := pgtest.Durable(b).DB, sized(1_000_000, 20_000)
	db.Exec(pgtest.Owner, "SELECT latch._create_account('ada@example.com', NULL, NULL)")
	db.Exec(pgtest.Owner, `INSERT INTO latch.sessions (id, account_id, created_at, expires_at, token_hash, methods, user_agent)
		SELECT lpad(to_hex(n), 32, '0')::uuid, a.id, now() - interval '1 day' + n * interval '1 ms', now() + interval '29 days',
		       int4send(n), '{pwd}', ''
		FROM latch.accounts a, generate_series(1, $1::integer) n`, size)
	db.Exec(pgtest.Owner, "ANALYZE latch.sessions")

	var rows [][]string
	for _, c := range []struct{ name, call string }{
		{"sign in", "latch._open_session(a, '{pwd}', '192.0.2.1', '', '', '{}')"},
		{"list", "latch.list_sessions(a.id)"},
		{"reset", "latch._replace_password(a, password_hash, hash_kind, NULL)"},
		{"disable", "latch.disable_account(a.email)"},
		{"end one account's", "latch.end_account_sessions(a.email)"},
		{"end everyone's", "latch.end_all_sessions()"},
	} {
		tx, err := db.Pool(pgtest.Owner).Begin(b.Context())
		check.NoError(b, err)
		readSoFar := func() (read int) {
			check.NoError(b, tx.QueryRow(b.Context(), `SELECT seq_tup_read + idx_tup_fetch
				FROM pg_stat_xact_user_tables WHERE relid = 'latch.sessions'::regclass`).Scan(&read))
			return read
		}
		before := readSoFar()
		_, err = tx.Exec(b.Context(), "SELECT "+c.call+" FROM latch.accounts a")
		check.NoError(b, err)
		rows = append(rows, []string{c.name, fmt.Sprint(readSoFar() - before)})
		check.NoError(b, tx.Rollback(b.Context()))
	}
	bench.Table(os.Stdout, []string{"Call", fmt.Sprint("Rows read of ", size)}, rows...)
}
