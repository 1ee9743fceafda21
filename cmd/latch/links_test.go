package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/pglatch/pglatch/internal/credential/breach"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

func corpusFile(t *testing.T, content []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "corpus.txt")
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestAccountAddAppliesThePasswordRules(t *testing.T) {
	t.Parallel()
	const email = "a.rather.long.name@x.test"
	db := pgtest.New(t)
	add := []string{"account", "add", email, "--breach-source", corpusFile(t, breach.Sample())}
	for password, naming := range map[string]string{
		strings.Repeat("e\u0301", 14): "PASSWORD_TOO_SHORT",
		email:                         "PASSWORD_GUESSABLE",
		breach.SamplePassword:         "PASSWORD_BREACHED",
	} {
		refuses(t, as(t, db, pgtest.Admin, add...), password, naming)
	}
	succeeds(t, as(t, db, pgtest.Admin, add...), passphrase)
}

func TestABadCorpusIsRefusedAtStart(t *testing.T) {
	t.Parallel()
	db, sample := pgtest.New(t), breach.Sample()
	for naming, content := range map[string][]byte{
		"NTLM":      []byte(strings.Repeat("0", 32) + ":1\r\n" + strings.Repeat("F", 32) + ":1\r\n"),
		"cut short": sample[:len(sample)-20],
	} {
		env := []string{"DATABASE_URL=" + db.URL(pgtest.Server), "LATCH_SECRET=" + servertest.Secret, "LATCH_LISTEN=127.0.0.1:0"}
		refuses(t, servertest.Command(t, env, "serve", "--breach-source", corpusFile(t, content)), "", naming)
	}
}

func TestDevPrintsLinksAndSaysThatItsCorpusIsASample(t *testing.T) {
	t.Parallel()
	pgtest.Need(t, "postgres")
	process := servertest.Launch(t, servertest.Command(t, nil, "serve", "--dev", "--data-dir", dataDir(t), "--listen=127.0.0.1:0"))
	if !strings.Contains(process.String(), "small sample") {
		t.Error("nothing says that the corpus is a sample")
	}
	browser := process.Browser()
	browser.Post("/register", map[string]string{"email": "new@x.test"}).Expect(202, "")
	link := regexp.MustCompile(`/set-password\?token=(\S+)\n`)
	servertest.Eventually(t, "a printed link", func() bool { return link.MatchString(process.String()) })
	token := link.FindStringSubmatch(process.String())[1]
	browser.Post("/password/set", map[string]string{"token": token, "password": breach.SamplePassword}).Expect(422, "PASSWORD_BREACHED")
	browser.Post("/password/set", map[string]string{"token": token, "password": passphrase}).Expect(204, "")
	browser.Login("new@x.test", passphrase).Expect(200, "")
}
