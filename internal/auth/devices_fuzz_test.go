package auth

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/pglatch/pglatch/internal/keyring"
)

func FuzzDeviceCookie(f *testing.F) {
	keys, err := keyring.Parse(strings.Repeat("a secret ", 5))
	if err != nil {
		f.Fatal(err)
	}
	service := &Service{Keys: keys}
	signIn := func(cookie, email, token string) string {
		visit := &Visit{DeviceCookie: cookie}
		service.rememberDevice(visit, email, &token)
		return visit.DeviceCookie
	}
	const bob, eve = "bob@x.test", "eve@x.test"
	eves := signIn("", eve, "eves-token")
	for _, seed := range []string{
		"", eves, eves + "." + eves, "~.~~..a~", "bobs-token~AAAA", strings.Repeat("a~b.", 30), strings.Repeat(strings.Repeat("x", 100)+".", 25),
	} {
		f.Add(seed)
	}

	f.Fuzz(func(t *testing.T, cookie string) {
		parsed := parseDevices(cookie)
		if len(parsed) > accountsPerBrowser || slices.Contains(parsed.tokens(), "") {
			t.Fatalf("tokens %q", parsed.tokens())
		}
		if parsed.client(keys, bob).Known {
			t.Fatalf("%q passes for a device of someone who never signed in", cookie)
		}

		after := signIn(cookie, bob, "bobs-token")
		if len(after) > 4000 {
			t.Fatalf("a browser would drop a cookie of %d bytes", len(after))
		}
		if valid := func(value string) bool { return (&http.Cookie{Name: "n", Value: value}).Valid() == nil }; valid(cookie) && !valid(after) {
			t.Fatalf("%q cannot be sent as a cookie", after)
		}
		if ds := parseDevices(after); !ds.client(keys, " BOB@x.test").Known || ds.tokenFor(keys, bob) != "bobs-token" {
			t.Fatalf("after a sign-in the device is %q", ds.tokenFor(keys, bob))
		}
		if len(parsed) < accountsPerBrowser && parseDevices(after).tokenFor(keys, eve) != parsed.tokenFor(keys, eve) {
			t.Fatalf("one account's sign-in changed another's device in %q", after)
		}
		if tokens := parseDevices(signIn(after, bob, "bobs-next")).tokens(); tokens[0] != "bobs-next" || slices.Contains(tokens, "bobs-token") {
			t.Fatalf("a new token did not replace the old: %q", tokens)
		}
	})
}
