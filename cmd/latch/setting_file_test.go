package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/mailtest"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

func settingFile(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "setting")
	check.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func TestSettingsComeFromFiles(t *testing.T) {
	t.Parallel()
	db, relay := pgtest.New(t), mailtest.Start(t)
	process := servertest.Launch(t, servertest.Command(t, []string{
		"LATCH_DATABASE_URL_FILE=" + settingFile(t, db.URL(pgtest.Server)+"\n"),
		"LATCH_SECRET_FILE=" + settingFile(t, "\uFEFF"+servertest.Secret+"\r\n"),
		"LATCH_SMTP_URL_FILE=" + settingFile(t, relay.URL+"\n"),
	}, "serve", "--listen=127.0.0.1:0"))
	process.Browser().Post("/register", map[string]string{"email": ada}).Expect(202, "")
	relay.Await(ada, 1)
	keys := func(p *servertest.Process) string { return string(p.Browser().Get("/.well-known/jwks.json").Body) }
	check.Equal(t, "the keys, beside those from the variable", keys(process), keys(servertest.StartProcess(t, db)))

	for _, command := range []string{"migrate", "prune", "locks", "doctor --waive=durability", "account list"} {
		env := []string{"LATCH_DATABASE_URL_FILE=" + settingFile(t, db.URL(pgtest.Owner))}
		succeeds(t, servertest.Command(t, env, strings.Fields(command)...), "")
	}
	env := []string{"LATCH_DATABASE_URL_FILE=" + settingFile(t, db.URL(pgtest.App))}
	refuses(t, servertest.Command(t, env, "locks"), "", "GRANT latch_monitor")
}

func TestABadSettingFileIsNamedAndNotQuoted(t *testing.T) {
	t.Parallel()
	for _, variable := range []string{"LATCH_SECRET", "LATCH_DATABASE_URL", "LATCH_SMTP_URL"} {
		file := variable + "_FILE="
		for cause, env := range map[string][]string{
			"are set":        {file + settingFile(t, "hush-hush"), variable + "=hush-hush"},
			"is empty":       {file + settingFile(t, " \n")},
			"no such file":   {file + "hush-hush"},
			"is a directory": {file + t.TempDir()},
			"over 64 KiB":    {file + settingFile(t, strings.Repeat("hush-hush", 8000))},
			"one line":       {file + settingFile(t, "hush-hush\nhush-hush\n")},
		} {
			output := refuses(t, servertest.Command(t, env, "serve", "--listen=127.0.0.1:0"), "", cause)
			if !strings.Contains(output, variable+"_FILE") || strings.Contains(output, "hush-hush") {
				t.Errorf("want %s_FILE named and nothing quoted: %s", variable, output)
			}
		}
	}
}
