package docs

import (
	"net/http"
	"strings"
	"testing"

	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

func TestOtherLibrariesVerifyAccessTokens(t *testing.T) {
	db := pgtest.New(t)
	account := servertest.AddAccount(db, ada, right).String()
	server := servertest.Start(t, db)
	issue := func() string { return server.Browser().Login(ada, right).Expect(http.StatusOK, "").Text("accessToken") }
	token, other := issue(), issue()
	missigned := token[:strings.LastIndex(token, ".")] + other[strings.LastIndex(other, "."):]

	for _, v := range []struct {
		library, language, program, script string
		probe                              []string
		badSignature, badOrigin            string
	}{
		{"jose", "node", "node", "verify-token.js", []string{"-e", "import('jose')"}, "JWSSignatureVerificationFailed", "JWTClaimValidationFailed"},
		{"PyJWT", "python", python, "verify_token.py", []string{"-c", "import jwt, cryptography"}, "InvalidSignatureError", "InvalidIssuerError"},
	} {
		t.Run(v.library, func(t *testing.T) {
			need(t, v.library+" and what it runs on", v.language, v.program, v.probe...)
			for _, c := range []struct{ token, origin, want string }{
				{token, server.Origin, account},
				{missigned, server.Origin, v.badSignature},
				{token, "https://other.example", v.badOrigin},
			} {
				cmd := command(v.language, v.program, v.script, c.origin, server.URL+"/.well-known/jwks.json")
				cmd.Stdin = strings.NewReader(c.token + "\n")
				output, err := cmd.CombinedOutput()
				if (err == nil) != (c.want == account) || !strings.Contains(string(output), c.want) {
					t.Errorf("want %s, got %v:\n%s", c.want, err, output)
				}
			}
		})
	}
}
