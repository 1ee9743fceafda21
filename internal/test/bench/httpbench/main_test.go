package httpbench

import (
	"fmt"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/pglatch/pglatch/internal/credential/password"
	"github.com/pglatch/pglatch/internal/test/bench"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

func TestMain(m *testing.M) {
	if length, err := time.ParseDuration(os.Getenv(bareHashVariable)); err == nil {
		fmt.Println(hashFor(length))
		return
	}
	pgtest.Main(m)
}

const (
	rightPassword = "correct horse battery staple"
	wrongPassword = "incorrect horse battery staple"
)

// sized picks between a real measurement and a smoke run.
func sized[T any](full, quick T) T {
	if bench.Quick() {
		return quick
	}
	return full
}

// serveCommand is what servertest.StartProcess runs, for callers that need its process id or another binary.
func serveCommand(b *testing.B, db *pgtest.DB) *exec.Cmd {
	return servertest.Command(b, []string{
		"DATABASE_URL=" + db.URL(pgtest.Server), "LATCH_SECRET=" + servertest.Secret,
		"LATCH_LISTEN=127.0.0.1:0", "LATCH_TRUSTED_PROXIES=127.0.0.1",
	}, "serve")
}

func emails(prefix string, count int) []string {
	list := make([]string, count)
	for i := range list {
		list[i] = fmt.Sprintf("%s-%04d@example.test", prefix, i)
	}
	return list
}

// addAccounts gives every account rightPassword. They share one hash, which costs the same to compare.
func addAccounts(db *pgtest.DB, emails []string) {
	addAccountsWithHash(db, emails, password.Hash(rightPassword), password.LiveKind)
}

func addAccountsWithHash(db *pgtest.DB, emails []string, hash, kind string) {
	db.Exec(pgtest.Admin, "SELECT latch.add_account(email, $2, $3) FROM unnest($1::text[]) email", emails, hash, kind)
}

func spread(decimals int, rounds []float64) string { return bench.Summarize(rounds).Text(decimals) }

// ratios divides round by round, so that the machine's drift cancels.
func ratios(numerators, denominators []float64) []float64 {
	quotients := make([]float64, len(numerators))
	for i := range quotients {
		quotients[i] = numerators[i] / denominators[i]
	}
	return quotients
}

func median(values []float64) float64 { return bench.Summarize(values).Median }
