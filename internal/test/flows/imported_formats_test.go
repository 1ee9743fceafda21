package flows

import (
	"errors"
	"os"
	"strings"
	"testing"

	"golang.org/x/text/unicode/norm"

	"github.com/pglatch/pglatch/internal/credential/password"
	"github.com/pglatch/pglatch/internal/test/pgtest"
)

// slowestSample takes seconds to compare, so only one test does.
const slowestSample = "php-bcrypt-slowest"

type sample struct{ secret, hash string }

func readTSV(t *testing.T, path string, columns int) [][]string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var all [][]string
	for line := range strings.Lines(string(text)) {
		row := strings.Split(strings.TrimRight(line, "\r\n"), "\t")
		if len(row) < columns {
			t.Fatalf("line %d of %s has %d columns, want %d", len(all)+1, path, len(row), columns)
		}
		all = append(all, row)
	}
	if len(all) < 2 {
		t.Fatalf("%s has no hashes", path)
	}
	return all
}

func samples(t *testing.T) map[string]sample {
	t.Helper()
	named := map[string]sample{}
	for _, row := range readTSV(t, "testdata/hashes.tsv", 3) {
		named[row[0]] = sample{secret: row[1], hash: row[2]}
	}
	return named
}

func imported(t *testing.T, hash string) (stored, kind string) {
	t.Helper()
	stored, kind, err := password.Import(hash)
	if err != nil {
		t.Fatal(err)
	}
	return stored, kind
}

func expectVerify(t *testing.T, hash, secret string, want password.Result) {
	t.Helper()
	if got, err := password.Verify(hash, secret); err != nil || got != want {
		t.Errorf("Verify(%s, %+q) = %+v, %v; want %+v", hash, secret, got, err, want)
	}
}

func TestEveryFormatIsComparedWithTheBytesTyped(t *testing.T) {
	t.Parallel()
	for name, s := range samples(t) {
		if name == slowestSample || strings.HasSuffix(name, "-long") {
			continue
		}
		t.Run(name, func(t *testing.T) {
			stored, kind := imported(t, s.hash)
			expectVerify(t, stored, s.secret, password.Result{Match: true, Rehash: true})
			expectVerify(t, stored, norm.NFC.String(s.secret), password.Result{Rehash: true})
			// Unless Import has marked it, a hash with Latch's own parameters is compared with the normalised password.
			own := name == "argon2-live"
			expectVerify(t, s.hash, s.secret, password.Result{Match: !own, Rehash: !own})
			if again, _ := imported(t, stored); again != stored {
				t.Errorf("imported twice, it is %s", again)
			}
			if cost, err := password.Measure(kind); err != nil || cost <= 0 {
				t.Errorf("Measure(%q) = %v, %v", kind, cost, err)
			}
		})
	}
}

func TestFormatsOfEqualWorkShareAKind(t *testing.T) {
	t.Parallel()
	all := samples(t)
	for want, names := range map[string][]string{
		"bcrypt cost=5":         {"php-bcrypt", "django-bcrypt", "django-bcrypt_sha256", "spring-bcrypt"},
		"pbkdf2-sha1 i=2000":    {"django-pbkdf2_sha1", "werkzeug-sha1", "aspnet-v2"},
		"pbkdf2-sha1 i=4000":    {"aspnet-v3-sha1"},
		"pbkdf2-sha256 i=2000":  {"django-pbkdf2_sha256", "werkzeug-sha224", "werkzeug-sha256", "aspnet-v3-sha256"},
		"scrypt n=1024,r=8,p=2": {"django-scrypt", "werkzeug-scrypt"},
		password.LiveKind:       {"argon2-live"},
	} {
		for _, name := range names {
			if _, kind := imported(t, all[name].hash); kind != want {
				t.Errorf("%s is of kind %q, want %q", name, kind, want)
			}
		}
	}
}

func TestAMatchThatVouchesForPartOfAPasswordIsNotRehashed(t *testing.T) {
	t.Parallel()
	all := samples(t)
	long, digested, hmac := all["php-bcrypt-long"], all["django-bcrypt_sha256-long"], all["werkzeug-sha256"]
	for _, typed := range []string{long.secret, long.secret[:72], long.secret[:72] + "mistyped"} {
		expectVerify(t, long.hash, typed, password.Result{Match: true})
	}
	expectVerify(t, long.hash, long.secret[:71], password.Result{Rehash: true})
	expectVerify(t, digested.hash, digested.secret, password.Result{Match: true, Rehash: true})
	expectVerify(t, digested.hash, digested.secret[:72], password.Result{Rehash: true})
	expectVerify(t, hmac.hash, hmac.secret+"\x00", password.Result{Match: true})
}

// The file has a header, then format, password, hash and one of match, reject or unsupported, between tabs.
func TestKnownAnswers(t *testing.T) {
	t.Parallel()
	path := os.Getenv("LATCH_HASH_VECTORS")
	if path == "" {
		pgtest.Skip(t, "LATCH_HASH_VECTORS names no file of known answers")
	}
	for i, row := range readTSV(t, path, 4)[1:] {
		stored, _, err := password.Import(row[2])
		var result password.Result
		if err == nil {
			result, err = password.Verify(stored, row[1])
		}
		got := "reject"
		if result.Match {
			got = "match"
		} else if errors.Is(err, password.ErrUnsupported) {
			got = "unsupported"
		}
		if got != row[3] {
			t.Errorf("line %d, %s: got %s (%v), want %s", i+2, row[0], got, err, row[3])
		}
	}
}
