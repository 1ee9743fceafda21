package browser

import (
	"testing"

	"github.com/chromedp/cdproto/webauthn"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

type object = map[string]any

// fetch calls a JSON route from the page: by GET if body is nil. The reply must have this status.
func (b *browser) fetch(path string, body object, status int) object {
	b.t.Helper()
	reply := run(b, script[struct {
		Status int    `json:"status"`
		Body   object `json:"body"`
	}](b, `async (path, body) => {
		const response = await fetch(path, body ? {method: "POST", headers: {"Content-Type": "application/json"}, body: JSON.stringify(body)} : {});
		return {status: response.status, body: JSON.parse(await response.text() || "{}")};
	}`, path, body))
	if reply.Status != status {
		b.t.Fatalf("%s: got %d %v, want %d", path, reply.Status, reply.Body, status)
	}
	return reply.Body
}

func (b *browser) sign(options object) object {
	b.t.Helper()
	return run(b, script[object](b, `async options => (await navigator.credentials.get(
		{publicKey: PublicKeyCredential.parseRequestOptionsFromJSON(options.publicKey)})).toJSON()`, options))
}

func (b *browser) challenge() object {
	b.t.Helper()
	return b.fetch("/webauthn/login/options", nil, 200)
}

func (b *browser) expectRefused(assertion object) {
	b.t.Helper()
	check.Equal(b.t, "code", b.fetch("/webauthn/login/verify", assertion, 401)["code"], "INVALID_PASSKEY")
	b.fetch("/me", nil, 401)
}

func (b *browser) expectAccepted(assertion object) {
	b.t.Helper()
	b.fetch("/webauthn/login/verify", assertion, 200)
	check.Equal(b.t, "signed in", b.fetch("/me", nil, 200)["email"], owner)
	b.fetch("/logout", object{}, 204)
}

// blankPage is on Latch's origin, and has no script that would ask for a passkey itself.
const blankPage = "/healthz"

func TestOnlyASoundAssertionSignsIn(t *testing.T) {
	t.Parallel()
	s, foreign := newSite(t), otherOrigin(t)
	servertest.AddAccount(s.DB, owner, password)
	b := newBrowser(t, s.Origin, foreign)
	key := b.addAuthenticator(webauthn.AuthenticatorTransportInternal)
	credentials := object{"email": owner, "password": password}
	b.visit(blankPage)
	b.fetch("/login", credentials, 200)
	options := b.fetch("/webauthn/register/options", object{"password": password}, 200)
	b.fetch("/webauthn/register/verify", run(b, script[object](b, `async options => (await navigator.credentials.create(
		{publicKey: PublicKeyCredential.parseCreationOptionsFromJSON(options.publicKey)})).toJSON()`, options)), 201)
	b.fetch("/webauthn/require", object{"password": password, "required": true}, 200)
	b.fetch("/logout", object{}, 204)

	// A replay. The counter alone would refuse it, so the log must name the challenge.
	assertion := b.sign(b.challenge())
	b.expectAccepted(assertion)
	b.expectRefused(assertion)
	check.Equal(t, "a replay", s.lastResult(), "stale_challenge")

	// A live challenge, signed for the right host on another port.
	options = b.challenge()
	b.visit(foreign)
	assertion = b.sign(options)
	b.visit(blankPage)
	b.expectRefused(assertion)
	check.Equal(t, "a foreign origin", s.lastResult(), "wrong_origin")
	b.expectAccepted(b.sign(b.challenge()))

	// Without user verification, a passkey is only a second step.
	key.verifiesUser(false)
	b.expectRefused(b.sign(b.challenge()))
	pending := b.fetch("/login", credentials, 403)["pendingToken"]
	assertion = b.sign(b.fetch("/webauthn/login/options", object{"pendingToken": pending}, 200))
	assertion["pendingToken"] = pending
	b.expectAccepted(assertion)
}
