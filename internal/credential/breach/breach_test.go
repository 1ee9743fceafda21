package breach

import (
	"crypto/sha1"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/pglatch/pglatch/internal/test/breachtest"
)

const (
	// The range API's own example.
	known, knownSuffix = "P@ssw0rd", "2DC183F740EE76F27B78EB39C8AD972A757"
	clean              = "nobody has chosen this one"
	composed           = "caf\u00e9 au lait every day"
	decomposed         = "cafe\u0301 au lait every day"
)

func hashOf(password string) string { return fmt.Sprintf("%X", sha1.Sum([]byte(password))) }

func open(t testing.TB, source string) *Checker {
	t.Helper()
	checker, err := Open(source)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { checker.Close() })
	if api, ok := checker.source.(*rangeAPI); ok {
		api.deadline = time.Minute // A test of the deadline sets its own.
	}
	return checker
}

func write(t testing.TB, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "corpus.txt")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func expect(t *testing.T, checker *Checker, password string, want bool) {
	t.Helper()
	if got, err := checker.Breached(t.Context(), password); got != want || err != nil {
		t.Errorf("Breached(%q) = %v, %v; want %v", password, got, err, want)
	}
}

// expectUnavailable also checks that the error is fit for a log.
func expectUnavailable(t *testing.T, checker *Checker, password, cause string) {
	t.Helper()
	got, err := checker.Breached(t.Context(), password)
	if got || err == nil || !strings.Contains(err.Error(), cause) {
		t.Fatalf("Breached(%q) = %v, %v; want an error about %q", password, got, err, cause)
	}
	for _, secret := range []string{password, hashOf(password)[:5], hashOf(password)[5:], "/range"} {
		if strings.Contains(strings.ToUpper(err.Error()), strings.ToUpper(secret)) {
			t.Errorf("%q gives away %q", err, secret)
		}
	}
}

func TestOffKnowsNoPassword(t *testing.T) {
	expect(t, open(t, Off), known, false)
}

func TestSampleIsACorpus(t *testing.T) {
	checker := open(t, write(t, string(Sample())))
	for _, password := range samplePasswords {
		expect(t, checker, password, true)
	}
	expect(t, checker, clean, false)
}

func TestBothUnicodeFormsAreLookedUp(t *testing.T) {
	for _, listed := range []string{composed, decomposed} {
		expect(t, open(t, breachtest.Corpus(t, listed)), decomposed, true)
		expect(t, open(t, breachtest.Start(t, listed).URL), decomposed, true)
	}
	expect(t, open(t, breachtest.Corpus(t)), decomposed, false)
}

func TestBadSourcesAreRefusedWithTheCause(t *testing.T) {
	for source, cause := range map[string]string{
		"":                                   "empty",
		filepath.Join(t.TempDir(), "absent"): "no such file",
		t.TempDir():                          "none of the range files",
		os.DevNull:                           "neither a file nor a folder",
		"ftp://me:hunter2@127.0.0.1":         "not an http(s) URL",
		"http://me:hunter2@127.0.0.1:port":   "not an http(s) URL",
		"https://":                           "not an http(s) URL",
		"http://127.0.0.1/?key=hunter2":      "query",
		"http://127.0.0.1/range/":            "ends in /range",
	} {
		if _, err := Open(source); err == nil || !strings.Contains(err.Error(), cause) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("Open(%q): %v; want an error about %q, without the secret", source, err, cause)
		}
	}
}

func FuzzParseRange(f *testing.F) {
	f.Add([]byte(knownSuffix + ":3\r\n" + strings.Repeat("0", 35) + ":0"))
	f.Add([]byte("\uFEFF" + strings.ToLower(knownSuffix) + ":10\n"))
	f.Add([]byte(knownSuffix + ":"))
	f.Fuzz(func(t *testing.T, body []byte) {
		hashes, err := parseRange(body)
		if (err == nil) == (len(hashes) == 0) {
			t.Fatalf("%d hashes with error %v", len(hashes), err)
		}
		for _, tail := range hashes {
			if !strings.Contains(strings.ToUpper(string(body)), fmt.Sprintf("%016X:", tail)) {
				t.Fatalf("%016X is not in the body", tail)
			}
		}
	})
}
