package docs

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/uuid"

	"github.com/pglatch/pglatch/internal/keyring"
	"github.com/pglatch/pglatch/internal/keyring/token"
	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

// inExample returns a command that runs in one language's folder of docs/examples.
func inExample(language, program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir = filepath.Join("..", "..", "..", "docs", "examples", language)
	cmd.Env = append(os.Environ(), "PYTHONDONTWRITEBYTECODE=1")
	return cmd
}

// issuedAhead returns a token from a server whose clock is ahead of this machine's.
func issuedAhead(t *testing.T, origin, account string, ahead time.Duration) string {
	ring, err := keyring.Parse(servertest.Secret)
	check.NoError(t, err)
	issuer, err := token.NewIssuer(ring, origin)
	check.NoError(t, err)
	var access token.Access
	then := time.Now().Add(ahead).Round(0)
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(then))
		access, err = issuer.Issue(token.Claims{Account: uuid.MustParse(account), Session: uuid.New(), SignedInAt: then})
		check.NoError(t, err)
	})
	return access.Token
}

func TestOtherLibrariesVerifyAccessTokens(t *testing.T) {
	const ada, right = "ada@example.com", "correct horse battery staple"
	const python = "/usr/bin/python3" // Debian's packages are for this interpreter, whatever PATH holds.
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
			if inExample(v.language, v.program, v.probe...).Run() != nil {
				pgtest.Skip(t, "the example needs "+v.library+"; run .ci/install-examples on Debian")
			}
			for _, c := range []struct{ token, origin, want string }{
				{token, server.Origin, account},
				{issuedAhead(t, server.Origin, account, 20*time.Second), server.Origin, account},
				{missigned, server.Origin, v.badSignature},
				{token, "https://other.example", v.badOrigin},
			} {
				cmd := inExample(v.language, v.program, v.script, c.origin, server.URL+"/.well-known/jwks.json")
				cmd.Stdin = strings.NewReader(c.token + "\n")
				output, err := cmd.CombinedOutput()
				if (err == nil) != (c.want == account) || !strings.Contains(string(output), c.want) {
					t.Errorf("want %s, got %v:\n%s", c.want, err, output)
				}
			}
		})
	}
}
