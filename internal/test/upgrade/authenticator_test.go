package upgrade

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/go-webauthn/webauthn/protocol"
	"github.com/go-webauthn/webauthn/protocol/webauthncbor"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

// authenticator holds one well-behaved Ed25519 passkey with no counter, and also plays the browser's part.
type authenticator struct {
	private ed25519.PrivateKey
	id      []byte
	user    string
}

var urlText = base64.RawURLEncoding.EncodeToString

// answer returns the client's data for a ceremony's options, and the user that they name.
func answer(t *testing.T, kind string, reply servertest.Reply) (clientData []byte, user string) {
	var options struct {
		PublicKey struct {
			Challenge string
			User      struct{ ID string }
		}
	}
	check.NoError(t, json.Unmarshal(reply.Expect(200, "").Body, &options))
	clientData, err := json.Marshal(object{"type": kind, "challenge": options.PublicKey.Challenge, "origin": origin})
	check.NoError(t, err)
	return clientData, options.PublicKey.User.ID
}

func authenticatorData(flags protocol.AuthenticatorFlags) []byte {
	party := sha256.Sum256([]byte(strings.TrimPrefix(origin, "https://")))
	return append(party[:], byte(flags|protocol.FlagUserPresent|protocol.FlagUserVerified), 0, 0, 0, 0)
}

func (a *authenticator) credential(response object) object {
	return object{"id": urlText(a.id), "rawId": urlText(a.id), "type": "public-key", "response": response}
}

func addPasskey(t *testing.T, owner *servertest.Browser) *authenticator {
	public, private, err := ed25519.GenerateKey(nil)
	check.NoError(t, err)
	clientData, user := answer(t, "webauthn.create", owner.Post("/webauthn/register/options", object{"password": right}))
	a := &authenticator{private: private, id: []byte(rand.Text()), user: user}

	// In COSE's numbers: {kty: OKP, alg: EdDSA, crv: Ed25519, x}.
	key, err := webauthncbor.Marshal(map[int]any{1: 1, 3: -8, -1: 6, -2: []byte(public)})
	check.NoError(t, err)
	model := make([]byte, 16)
	data := slices.Concat(authenticatorData(protocol.FlagAttestedCredentialData), model, []byte{0, byte(len(a.id))}, a.id, key)
	attestation, err := webauthncbor.Marshal(object{"fmt": "none", "attStmt": object{}, "authData": data})
	check.NoError(t, err)
	response := object{"clientDataJSON": urlText(clientData), "attestationObject": urlText(attestation)}
	owner.Post("/webauthn/register/verify", a.credential(response)).Expect(201, "")
	return a
}

func (a *authenticator) signIn(t *testing.T, browser *servertest.Browser) servertest.Reply {
	clientData, _ := answer(t, "webauthn.get", browser.Get("/webauthn/login/options"))
	data, clientHash := authenticatorData(0), sha256.Sum256(clientData)
	return browser.Post("/webauthn/login/verify", a.credential(object{
		"clientDataJSON": urlText(clientData), "authenticatorData": urlText(data), "userHandle": a.user,
		"signature": urlText(ed25519.Sign(a.private, slices.Concat(data, clientHash[:]))),
	}))
}
