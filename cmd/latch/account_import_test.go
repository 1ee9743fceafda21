package main

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/crypto/bcrypt"

	"github.com/pglatch/pglatch/internal/credential/password"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

func TestAnImportedAccountSignsInWithItsOldPassword(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	hash, err := bcrypt.GenerateFromPassword([]byte(passphrase), bcrypt.MinCost)
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "users.csv")
	if err := os.WriteFile(path, fmt.Appendf(nil, "login;password;old\nada@x.test;;%s\nbob@x.test;;!\n", hash), 0o600); err != nil {
		t.Fatal(err)
	}
	output := succeeds(t, as(t, db, pgtest.Admin, "account", "import", path, "--email-column=login", "--hash-column=old"), "")
	for _, want := range []string{"2 (1 without a password)", "Response floor:"} {
		if !strings.Contains(output, want) || strings.Contains(output, "\r") {
			t.Errorf("want %q and no progress bar in: %q", want, output)
		}
	}
	s := servertest.Start(t, db)
	s.Browser().Login("ada@x.test", passphrase).Expect(200, "")
	s.Browser().Login("bob@x.test", "!").Expect(401, "INVALID_CREDENTIALS")
	s.Browser().Post("/password/reset", map[string]string{"email": "bob@x.test"}).Expect(202, "")
	if !pgtest.Value[bool](db, pgtest.Owner, "SELECT count(*) = 1 FROM latch.mail WHERE kind = 'reset' AND email_key = 'bob@x.test'") {
		t.Error("the account without a password got no reset link")
	}
}

func TestAccountImportListsBadRowsAsInertText(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	input := strings.Repeat(`{"email":"a\u202e@x.test","password":"!"}`+"\n", 2)
	const fault = `line 2: "a\u202e@x.test" repeats the email of line 1`
	accounts := func() int { return pgtest.Value[int](db, pgtest.Owner, "SELECT count(*) FROM latch.accounts") }

	refuses(t, as(t, db, pgtest.Admin, "account", "import", "absent.csv"), "", "absent.csv")
	refuses(t, as(t, db, pgtest.Admin, "account", "import", "-"), input, fault)
	refuses(t, as(t, db, pgtest.Admin, "account", "import", "-", "--dry-run"), input, fault)
	succeeds(t, as(t, db, pgtest.Admin, "account", "import", "-", "--dry-run", "--skip-invalid"), input)
	if accounts() != 0 {
		t.Error("a refused import or a dry run made an account")
	}
	output := succeeds(t, as(t, db, pgtest.Admin, "account", "import", "-", "--skip-invalid"), input)
	if !strings.Contains(output, fault) || accounts() != 1 {
		t.Errorf("there are %d accounts after: %s", accounts(), output)
	}
}

func TestAccountImportAsksBeforeItWeakensAnAccount(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	input := "id,email,password,gone,totp_secret,confirmed_at\n" +
		"1,a@x.test,!,,,2020-01-01\n2,b@x.test,,yes,,2020-01-01\n3,c@x.test,!,,KEY,2020-01-01\n4,d@x.test,!,,,\n5,e@x.test,!,,,\n"
	expect := func(output string, wanted ...string) {
		t.Helper()
		for _, want := range wanted {
			if !strings.Contains(strings.Join(strings.Fields(output), " "), want) {
				t.Errorf("want %q in: %s", want, output)
			}
		}
	}
	expect(refuses(t, as(t, db, pgtest.Admin, "account", "import", "-"), input, "--allow-empty-hash"),
		"gone: (empty) in 4 rows, yes in 1 row --disabled-column=gone", "1 row has a second factor", "column totp_secret", "--second-factor=reset", "2 rows have an email", "column confirmed_at", "--unconfirmed=skip")
	expect(succeeds(t, as(t, db, pgtest.Admin, "account", "import", "-",
		"--allow-empty-hash", "--disabled-column=gone", "--second-factor=reset", "--unconfirmed=skip"), input),
		"gone (disabled if set)", "Columns ignored: id New accounts: 3", "active: 2 disabled: 1 must reset: 1", "Unconfirmed email: 2 (skip)", "Left out: 2",
		"Slowest hash: "+password.LiveKind)
}

func TestAccountImportReadsABanFromAValue(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	const input = "email,password,role,plan\na@x.test,!,user,free\nb@x.test,!,outcast,paid\n"
	refuses(t, as(t, db, pgtest.Admin, "account", "import", "-", "--disabled-if=role"), input, "role=banned")
	refuses(t, as(t, db, pgtest.Admin, "account", "import", "-", "--disabled-if=role=outcast", "--skip-invalid"), input, "plan: free in 1 row, paid in 1 row")
	succeeds(t, as(t, db, pgtest.Admin, "account", "import", "-", "--disabled-if=role=outcast", "--ignore-other-columns"), input)
	if got := pgtest.Value[string](db, pgtest.Owner, "SELECT string_agg(email, ' ') FROM latch.accounts WHERE disabled_at IS NOT NULL"); got != "b@x.test" {
		t.Errorf("the disabled accounts are %q", got)
	}
}

// BenchmarkImportAMillionRows runs the real binary against a PostgreSQL with default settings.
func BenchmarkImportAMillionRows(b *testing.B) {
	const rows = 1_000_000
	file, err := os.Create(filepath.Join(b.TempDir(), "users.csv"))
	if err != nil {
		b.Fatal(err)
	}
	defer file.Close()
	hash, random, writer := password.Hash(passphrase), rand.New(rand.NewPCG(1, 2)), bufio.NewWriter(file)
	fmt.Fprintln(writer, "id,email,password_hash")
	for id := range rows {
		fmt.Fprintf(writer, "%d,%x@example.com,%q\n", id, random.Uint64(), hash)
	}
	if err := writer.Flush(); err != nil {
		b.Fatal(err)
	}

	var peakKiB int64
	for b.Loop() {
		b.StopTimer()
		db := pgtest.Durable(b)
		command := servertest.Command(b, []string{"DATABASE_URL=" + db.URL(pgtest.Admin)}, "account", "import", file.Name())
		b.StartTimer()
		if output, err := command.CombinedOutput(); err != nil || !strings.Contains(string(output), fmt.Sprint(rows, " (0 without")) {
			b.Fatalf("%v: %s", err, output)
		}
		peakKiB = max(peakKiB, command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
	}
	if runtime.GOOS == "darwin" {
		peakKiB /= 1024 // It counts bytes.
	}
	b.ReportMetric(b.Elapsed().Seconds()/float64(b.N), "s/import")
	b.ReportMetric(float64(peakKiB)/1024, "peak-MiB")
}
