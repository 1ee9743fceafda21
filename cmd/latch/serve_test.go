package main

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

func TestARefusalToStartNamesTheFix(t *testing.T) {
	t.Parallel()
	db, old := pgtest.New(t), pgtest.New(t)
	old.Exec(pgtest.Owner, "CREATE OR REPLACE FUNCTION latch.schema_version() RETURNS integer LANGUAGE sql AS 'SELECT 1'")
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer taken.Close()

	for name, c := range map[string]struct{ setting, fix string }{
		"no secret":       {"LATCH_SECRET=", "openssl rand"},
		"short secret":    {"LATCH_SECRET=hush-hush", "32 characters"},
		"short old one":   {"LATCH_SECRET=" + servertest.Secret + ",hush-hush", "32 characters"},
		"no database":     {"DATABASE_URL=", "DATABASE_URL"},
		"bad URL":         {"DATABASE_URL=postgres://user:hush-hush@[", "--database-url"},
		"no schema":       {"DATABASE_URL=" + pgtest.Empty(t).URL(pgtest.Owner), "latch migrate"},
		"old schema":      {"DATABASE_URL=" + old.URL(pgtest.Server), "latch migrate"},
		"no role":         {"DATABASE_URL=" + db.URL(pgtest.Nobody), "GRANT latch_server"},
		"wrong role":      {"DATABASE_URL=" + db.URL(pgtest.App), "GRANT latch_server"},
		"port taken":      {"LATCH_LISTEN=" + taken.Addr().String(), "--listen"},
		"no port":         {"LATCH_LISTEN=127.0.0.1", "--listen"},
		"URL with a path": {"LATCH_PUBLIC_URL=https://x.test/login", "--public-url"},
		"bad proxy":       {"LATCH_TRUSTED_PROXIES=proxy", "--trusted-proxies"},
		"every proxy":     {"LATCH_TRUSTED_PROXIES=0.0.0.0/0", "--trusted-proxies"},
		"long floor":      {"LATCH_RESPONSE_FLOOR=1h", "--response-floor"},
		"bad floor":       {"LATCH_RESPONSE_FLOOR=soon", "--response-floor"},
	} {
		t.Run(name, func(t *testing.T) {
			env := []string{"DATABASE_URL=" + db.URL(pgtest.Server), "LATCH_SECRET=" + servertest.Secret, "LATCH_LISTEN=127.0.0.1:0", c.setting}
			if output := refuses(t, servertest.Command(t, env, "serve"), "", c.fix); strings.Contains(output, "hush-hush") {
				t.Errorf("the refusal quotes a secret: %s", output)
			}
		})
	}
}

func TestVariablesStandInForFlagsAndFlagsWin(t *testing.T) {
	t.Parallel()
	process := servertest.Launch(t, servertest.Command(t, []string{
		"LATCH_DATABASE_URL=" + pgtest.New(t).URL(pgtest.Server), "DATABASE_URL=not this one",
		"LATCH_SECRET=" + servertest.Secret, "LATCH_LISTEN=127.0.0.1:0", "LATCH_PUBLIC_URL=https://variable.test",
		"LATCH_TRUSTED_PROXIES=172.16.0.0/12,127.0.0.1", "LATCH_RESPONSE_FLOOR=900ms",
	}, "serve", "--public-url=https://Flag.test:443/"))
	browser := process.Browser()
	started := time.Now()
	browser.Login("bob@x.test", passphrase).Expect(401, "INVALID_CREDENTIALS")
	if took := time.Since(started); took < 900*time.Millisecond {
		t.Errorf("a failure took only %s", took)
	}
	process.Stop()
	if process.Origin != "https://flag.test" {
		t.Errorf("the origin is %s", process.Origin)
	}
	if attempts := process.Attempts(); len(attempts) != 1 || attempts[0].Address != browser.Address {
		t.Errorf("logged %v, want one attempt from %s", attempts, browser.Address)
	}
}

// dataDir is not under t.TempDir, which the postgres user cannot enter when the tests run as root.
func dataDir(t *testing.T) string {
	t.Helper()
	dir, err := os.MkdirTemp("", "latch-dev")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

func printed(t *testing.T, process *servertest.Process, pattern string) string {
	t.Helper()
	found := regexp.MustCompile(`(?m)^ +` + pattern + `$`).FindStringSubmatch(process.String())
	if found == nil {
		t.Fatalf("no line is like %s", pattern)
	}
	return found[1]
}

// atHome returns a new browser at the address that is familiar to the demo account.
func atHome(process *servertest.Process) *servertest.Browser {
	browser := process.Browser()
	browser.Address = "127.0.0.1"
	return browser
}

func TestDevPrintsAWorkingDemoAndKeepsItsData(t *testing.T) {
	t.Parallel()
	pgtest.Need(t, "postgres")
	dir := dataDir(t)
	serve := func() *servertest.Process {
		return servertest.Launch(t, servertest.Command(t, nil, "serve", "--dev", "--data-dir", dir, "--listen=127.0.0.1:0"))
	}
	first := serve()
	email, password := printed(t, first, `Demo account +(\S+)`), printed(t, first, `Password +(\S+)`)
	browser := atHome(first)
	browser.Login(email, password).Expect(200, "")
	keys := string(browser.Get("/.well-known/jwks.json").Body)
	succeeds(t, servertest.Command(t, nil, "migrate", "--dev", "--data-dir", dir), "")
	browser.Get("/me").Expect(200, "")
	first.Stop()

	second := serve()
	browser = browser.At(second.Server)
	browser.Get("/me").Expect(200, "")
	if printed(t, second, `Password +(\S+)`) != password || string(browser.Get("/.well-known/jwks.json").Body) != keys {
		t.Error("a restart changed the demo password or the keys")
	}

	t.Run("pasted", func(t *testing.T) {
		pgtest.Need(t, "curl")
		path := "PATH=" + filepath.Dir(pgtest.Need(t, "psql")) + string(os.PathListSeparator) + os.Getenv("PATH")
		paste := func(start, want string) {
			t.Helper()
			shell := exec.Command("sh", "-c", printed(t, second, "("+start+".*)"))
			shell.Env = append(os.Environ(), path, "no_proxy=localhost")
			if output := succeeds(t, shell, ""); !regexp.MustCompile(want).MatchString(output) {
				t.Errorf("the %s line printed no %s:\n%s", start, want, output)
			}
		}
		const thief, wide = "curl .*X-Forwarded-For", "psql .*generate_series"
		paste(thief, `(?s)"mail".*403`)
		paste("curl", "accessToken")
		paste(thief, `(?s)"mail".*403`)
		paste("seq", `10 401\s`)
		paste("psql", `compare +\| +5\s`)
		// Without its cookies curl is a stranger, who gets in only if the unlock worked.
		check.NoError(t, os.Remove(filepath.Join(dir, "cookies")))
		paste("curl", "accessToken")

		// The five guesses above have used part of the quota.
		paste(wide, `(?s)compare +\| +1495\s.* 1500 \| +1500 \| \d`)
		paste(wide, `(?s)besieged +\| +2000\s.* 1500 \| +1500 \| \d`)
		paste(thief, `429\s$`)
		paste("curl", "accessToken")
		paste(`psql .* count`, `compare +\| +5\s`)
		check.Equal(t, "a new browser under siege", second.Browser().Login(email, password).Status, 429)
		paste("psql .*end_siege", `\bt\b`)
		atHome(second).Login(email, password).Expect(200, "")
		paste(wide, `compare +\| +1500\s`)
	})
}

func TestDevSetsTheSiteQuotaOfANewDatabaseOnly(t *testing.T) {
	t.Parallel()
	existing := pgtest.New(t)
	for db, want := range map[*pgtest.DB]int{pgtest.Empty(t): 1, existing: 0} {
		process := servertest.Launch(t, servertest.Command(t, []string{"DATABASE_URL=" + db.URL(pgtest.Owner)},
			"serve", "--dev", "--data-dir", t.TempDir(), "--listen=127.0.0.1:0"))
		process.Stop()
		check.Equal(t, "policies with a quota", db.Count("latch.policies WHERE site_limit IS NOT NULL"), want)
		check.Equal(t, "it says how to set one", strings.Contains(process.String(), "SET site_limit"), db == existing)
	}
}

func TestDevRefusesToListenBeyondLoopback(t *testing.T) {
	t.Parallel()
	// The folder cannot be made, so that nothing would listen even if the check were gone.
	dir := filepath.Join(os.DevNull, "data")
	for _, listen := range []string{":0", "0.0.0.0:0", "[::]:0"} {
		refuses(t, servertest.Command(t, nil, "serve", "--dev", "--data-dir", dir, "--listen", listen), "", "loopback")
	}
}
