package auth

import (
	"encoding/base64"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/pglatch/pglatch/internal/keyring"
	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// If every spelling queues with its key in SQL, then any two with the same key queue together.
func TestSpellingsThatShareABudgetShareALine(t *testing.T) {
	db := pgtest.New(t)
	// These are all the characters that this database's folding changes.
	changed := pgtest.Values[string](db, pgtest.Owner, `
		SELECT chr(n) FROM generate_series(1, x'E0FFF'::int) n
		WHERE CASE WHEN n BETWEEN x'D800'::int AND x'DFFF'::int OR n BETWEEN x'30000'::int AND x'DFFFF'::int THEN false
		           ELSE latch._login_key(chr(n)) IS DISTINCT FROM chr(n) END`)
	if len(changed) < 5000 {
		t.Fatalf("only %d characters fold", len(changed))
	}
	var spellings []string
	for _, character := range changed {
		spellings = append(spellings, "a"+character+"b@x.test")
	}
	awkward := []string{"a", "I", "ı", "İ", "ß", "ẞ", "Σ", "=", "@", ".", " ", "xn--", "bcher-kva", "\u200b", "\u0301", "\u0338", "\u0345", "\u0f73"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		spelling := "x"
		for range random.IntN(8) {
			from := [][]string{changed, awkward}[random.IntN(2)]
			spelling += from[random.IntN(len(from))]
		}
		spellings = append(spellings, spelling)
	}

	keys := pgtest.Values[string](db, pgtest.Owner,
		"SELECT latch._login_key(s) FROM unnest($1::text[]) WITH ORDINALITY AS u (s, n) ORDER BY n", spellings)
	for i, spelling := range spellings {
		if got, want := devices(nil).client(nil, spelling), devices(nil).client(nil, keys[i]); got != want {
			t.Errorf("%+q queues as %q, and its key %+q as %q", spelling, got.Login, keys[i], want.Login)
		}
	}
}

func TestBothFormsOfADomainShareALine(t *testing.T) {
	for _, spelling := range []string{"ines@xn--bcher-kva.example", "INES@XN--BCHER-\u200bKVA.example", "ines@BU\u0308CHER。example"} {
		check.Equal(t, spelling, queueKey(spelling), queueKey("ines@bücher.example"))
	}
	check.Equal(t, "another domain shares it", queueKey("ines@x.test") == queueKey("ines@y.test"), false)
}

func TestAReleasedTagServesEachSpellingOfItsEmailAndNoOtherEmail(t *testing.T) {
	keys, err := keyring.Parse(strings.Repeat("a secret ", 5))
	if err != nil {
		t.Fatal(err)
	}
	for _, stored := range []string{"inès@bücher.example", "inès@xn--bcher-kva.example"} {
		cookie := parseDevices("token~" + base64.RawURLEncoding.EncodeToString(keys.Sign("device cookie", []byte("token~"+stored))))
		for _, typed := range []string{" INÈS@bücher.example", "in\u200bès@bücher.example", "inès@xn--bcher-kva.example"} {
			check.Equal(t, typed, cookie.client(keys, typed), knownAs(stored))
		}
		check.Equal(t, "a similar email is known", cookie.client(keys, "ines@bucher.example").Known, false)
	}
}
