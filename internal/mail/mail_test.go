package mail

import (
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/mailtest"
)

const token = "Zm9yLXRlc3Rz.Q7xK2mP9vL4nR8sT1wY6bC3dF5gH0jA-eU_iO7pZ2qX9kM4"

var origin = &url.URL{Scheme: "https", Host: "app.example.com"}

func letter(kind string) Letter {
	at := time.Date(2030, 3, 4, 12, 5, 0, 0, time.FixedZone("", 2*3600))
	return Letter{
		ID: uuid.New(), Kind: kind, To: "owner@example.com", Link: "https://app.example.com/go?token=" + token,
		Code: "K7QM-2XPD-9RTB", At: at, LinkExpires: at.Add(time.Hour), LockedUntil: at.Add(15 * time.Minute),
	}
}

func open(t *testing.T, options Options) *Mailer {
	t.Helper()
	options.Origin = origin
	mailer, err := New(options)
	check.NoError(t, err)
	return mailer
}

func TestEachKindSaysTheSameInTextAndHTML(t *testing.T) {
	blocked := letter("lock_notice")
	blocked.LockedUntil = time.Time{}
	for phrase, sent := range map[string]Letter{
		"choose a password":                       letter("sign_up"),
		"already has an account":                  letter("already_registered"),
		"until 4 March 2030 at 11:05 UTC":         letter("reset"),
		"https://app.example.com/forgot-password": letter("password_changed"),
		"known data breach":                       letter("breached"),
		"paused until 4 March 2030 at 10:20 UTC":  letter("lock_notice"),
		"blocked until you reset":                 blocked,
	} {
		inbox := mailtest.Dir(t)
		check.NoError(t, open(t, Options{Dir: inbox.Path}).Send(t.Context(), sent))
		got := inbox.Await(sent.To, 1)
		if sent.Kind == "password_changed" {
			sent.Link = ""
		}
		if got.Link() != sent.Link || !strings.Contains(got.Subject, origin.Host) {
			t.Errorf("%s: link %q, subject %q", sent.Kind, got.Link(), got.Subject)
		}
		for _, want := range []string{phrase, sent.Link, "4 March 2030 at 10:05 UTC"} {
			if !strings.Contains(got.Text, want) || !strings.Contains(got.HTML, want) {
				t.Errorf("%s lacks %q: %+v", sent.Kind, want, got)
			}
		}
	}
}

func TestBadLettersAreNotSent(t *testing.T) {
	inbox := mailtest.Dir(t)
	mailer := open(t, Options{Dir: inbox.Path})
	linkless := letter("reset")
	linkless.Link = ""
	for _, bad := range []Letter{letter("unknown"), linkless} {
		if err := mailer.Send(t.Context(), bad); err == nil {
			t.Errorf("sent %+v", bad)
		}
	}
	for _, to := range []string{
		"", "nobody", "a@example.com\r\nBcc: b@example.com", "a@example.com, b@example.com", "A <a@example.com>",
		"a@example.com (b)", "a\u0085@example.com", "\xff@example.com", strings.Repeat("a", 250) + "@example.com",
	} {
		bad := letter("reset")
		bad.To = to
		if err := mailer.Send(t.Context(), bad); !errors.Is(err, ErrPermanent) {
			t.Errorf("%q: %v", to, err)
		}
	}
	if got := inbox.Messages(); len(got) != 0 {
		t.Errorf("wrote %v", got)
	}
}

func TestFolderKeepsOnePrivateFileALetterInOrder(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "mail")
	mailer := open(t, Options{Dir: dir})
	first, second := letter("reset"), letter("sign_up")
	second.At = first.At.Add(time.Microsecond)
	second.Link += strings.Repeat("x", maxLine)
	for _, sent := range []Letter{second, first, first} {
		check.NoError(t, mailer.Send(t.Context(), sent))
	}
	files, err := filepath.Glob(filepath.Join(dir, "*"))
	if err != nil || len(files) != 2 {
		t.Fatal(files, err)
	}
	for path, want := range map[string]os.FileMode{dir: 0o700, files[0]: 0o600} {
		info, err := os.Stat(path)
		check.NoError(t, err)
		if info.Mode().Perm() != want {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
	}
	raw, err := os.ReadFile(files[0])
	check.NoError(t, err)
	for _, want := range []string{"\r\n" + first.Link + "\r\n", "Auto-Submitted: auto-generated", "From: <latch@app.example.com>", "<" + first.fingerprint() + "@"} {
		if !strings.Contains(string(raw), want) {
			t.Errorf("no %q in %s", want, raw)
		}
	}
	if strings.Contains(strings.ReplaceAll(string(raw), "-", ""), strings.ReplaceAll(first.ID.String(), "-", "")) {
		t.Error("the message reveals the letter's ID")
	}
	long, err := os.ReadFile(files[1])
	check.NoError(t, err)
	if !linesFit(string(long)) {
		t.Error("a long link made a line too long")
	}
}

func TestBadOptionsNameTheFlagAndNotThePassword(t *testing.T) {
	refuse := func(flag string, options Options) {
		options.Origin = origin
		if _, err := New(options); err == nil || !strings.Contains(err.Error(), flag) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%+v: %v", options, err)
		}
	}
	refuse("--mail-dir", Options{})
	refuse("--mail-dir", Options{Dir: t.TempDir(), SMTPURL: "smtp://u:hunter2@localhost"})
	refuse("--mail-dir", Options{Dir: "mail.go"})
	refuse("--mail-from", Options{Dir: t.TempDir(), From: "nobody"})
	for _, bad := range []string{
		"http://u:hunter2@localhost", "smtp://u:hunter2/@localhost", "smtp://u:1?hunter2@localhost", "smtp://u:hunter2@",
		"smtp://u:hunter2@localhost:99999", "smtp://localhost?ca=hunter2", "smtp://localhost?ca=mail.go",
	} {
		refuse("--smtp-url", Options{SMTPURL: bad})
	}
}

func TestAnyOriginGivesADefaultSender(t *testing.T) {
	for _, host := range []string{"localhost:8080", "127.0.0.1:8080", "[::1]:8080"} {
		mailer, err := New(Options{Dir: t.TempDir(), Origin: &url.URL{Scheme: "http", Host: host}})
		check.NoError(t, err)
		check.NoError(t, mailer.Send(t.Context(), letter("reset")))
	}
}
