package link

import (
	"net/url"
	"strings"
	"testing"

	"github.com/google/uuid"

	"github.com/pglatch/pglatch/internal/keyring"
)

func TestOnlyTheWholeSignedTokenVerifies(t *testing.T) {
	keys, err := keyring.Parse(strings.Repeat("secret", 6))
	if err != nil {
		t.Fatal(err)
	}
	id, origin := uuid.New(), &url.URL{Scheme: "https", Host: "x.test"}
	for purpose, path := range map[string]string{SignUp: SetPasswordPath, Reset: SetPasswordPath, Unlock: UnlockPath} {
		token, found := strings.CutPrefix(URL(keys, origin, purpose, id), "https://x.test"+path+"?token=")
		if got, ok := Verify(keys, token); !found || !ok || got != id {
			t.Fatalf("%s: %s gives %s, %t", purpose, token, got, ok)
		}
		for i := range token {
			for _, altered := range []string{token[:i], token[:i] + "A" + token[i+1:], token + "AAAA"} {
				if _, ok := Verify(keys, altered); ok && altered != token {
					t.Errorf("%q verifies in place of %q", altered, token)
				}
			}
		}
	}
}
