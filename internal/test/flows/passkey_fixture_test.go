package flows

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"slices"
	"testing"

	"github.com/pglatch/pglatch/internal/test/servertest"
)

// The flags of authenticator data.
const (
	present        byte = 0x01
	verified       byte = 0x04
	backupEligible byte = 0x08
	backedUp       byte = 0x10
	attested       byte = 0x40
)

var urlText = base64.RawURLEncoding.EncodeToString

// authenticator holds one ES256 passkey, and also plays the browser's part. A copy of it is a cloned key.
type authenticator struct {
	t            *testing.T
	private      *ecdsa.PrivateKey
	id           []byte
	user         string
	origin, rpID string
	flags        byte
	// counter grows by stride with each assertion. Synced passkeys have a stride of 0.
	counter, stride uint32
}

// ceremony is what an authenticator reads of the server's options.
type ceremony struct {
	Challenge                            string
	User                                 struct{ ID string }
	AllowCredentials, ExcludeCredentials []struct{ ID string }
}

func (s *site) authenticator() *authenticator {
	private, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		s.T.Fatal(err)
	}
	return &authenticator{
		t: s.T, private: private, id: []byte(rand.Text()), origin: s.Origin, rpID: "localhost", flags: present | verified, stride: 1,
	}
}

func (s *site) ceremony(reply servertest.Reply) ceremony {
	s.T.Helper()
	return decode[struct{ PublicKey ceremony }](s.T, reply.Expect(200, "").Body).PublicKey
}

func (s *site) registration(owner *servertest.Browser) ceremony {
	s.T.Helper()
	return s.ceremony(owner.Post("/webauthn/register/options", object{"password": right}))
}

func (s *site) challenge() ceremony {
	s.T.Helper()
	return s.ceremony(s.Browser().Get("/webauthn/login/options"))
}

func (s *site) addPasskey(owner *servertest.Browser) *authenticator {
	s.T.Helper()
	key := s.authenticator()
	register(owner, key.create(s.registration(owner))).Expect(201, "")
	return key
}

// use signs in with a passkey: alone, or as the second step of a pending token.
func (s *site) use(browser *servertest.Browser, key *authenticator, pendingToken string) servertest.Reply {
	s.T.Helper()
	assertion := key.assert(s.challenge())
	if pendingToken != "" {
		assertion["pendingToken"] = pendingToken
	}
	return verify(browser, assertion)
}

func register(browser *servertest.Browser, credential object) servertest.Reply {
	return browser.Post("/webauthn/register/verify", credential)
}

func verify(browser *servertest.Browser, assertion object) servertest.Reply {
	return browser.Post("/webauthn/login/verify", assertion)
}

// create answers a registration, with "none" attestation.
func (a *authenticator) create(c ceremony) object {
	a.user = c.User.ID
	point := a.must(a.private.PublicKey.Bytes())
	// CBOR: {kty: EC2, alg: ES256, crv: P-256, x, y}.
	key := slices.Concat([]byte("\xa5\x01\x02\x03\x26\x20\x01\x21"), cborBytes(point[1:33]), []byte{0x22}, cborBytes(point[33:]))
	model := make([]byte, 16)
	data := slices.Concat(a.data(attested), model, sized(a.id), key)
	return a.credential(object{
		"clientDataJSON":    urlText(a.clientData("webauthn.create", c)),
		"attestationObject": urlText(append([]byte("\xa3\x63fmt\x64none\x67attStmt\xa0\x68authData"), cborBytes(data)...)),
		"transports":        []string{"internal", "made\x00up"},
	})
}

func (a *authenticator) assert(c ceremony) object {
	a.counter += a.stride
	data, client := a.data(0), a.clientData("webauthn.get", c)
	clientHash := sha256.Sum256(client)
	digest := sha256.Sum256(slices.Concat(data, clientHash[:]))
	return a.credential(object{
		"clientDataJSON": urlText(client), "authenticatorData": urlText(data), "userHandle": a.user,
		"signature": urlText(a.must(ecdsa.SignASN1(rand.Reader, a.private, digest[:]))),
	})
}

func (a *authenticator) data(moreFlags byte) []byte {
	party := sha256.Sum256([]byte(a.rpID))
	return binary.BigEndian.AppendUint32(append(party[:], a.flags|moreFlags), a.counter)
}

func (a *authenticator) clientData(kind string, c ceremony) []byte {
	return a.must(json.Marshal(object{"type": kind, "challenge": c.Challenge, "origin": a.origin}))
}

func (a *authenticator) credential(response object) object {
	return object{"id": urlText(a.id), "rawId": urlText(a.id), "type": "public-key", "response": response}
}

func (a *authenticator) must(value []byte, err error) []byte {
	if err != nil {
		a.t.Fatal(err)
	}
	return value
}

func sized(value []byte) []byte {
	return append(binary.BigEndian.AppendUint16(nil, uint16(len(value))), value...)
}

func cborBytes(value []byte) []byte {
	if len(value) < 256 {
		return append([]byte{0x58, byte(len(value))}, value...)
	}
	return append([]byte{0x59}, sized(value)...)
}
