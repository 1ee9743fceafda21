package browser

import (
	"testing"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/webauthn"
	"github.com/chromedp/chromedp"

	"github.com/pglatch/pglatch/internal/test/pgtest"
)

// holdAutofill keeps each offer of autofill open until the test calls pick() in the page, and counts the offers.
const holdAutofill = `{
	const get = navigator.credentials.get.bind(navigator.credentials);
	window.offers = 0;
	navigator.credentials.get = options => new Promise((resolve, reject) => {
		window.offers++;
		window.pick = () => resolve(get(options));
		options.signal.addEventListener("abort", () => reject(options.signal.reason));
	});
}`

func (b *browser) beforeEachPage(source string) {
	b.t.Helper()
	send(b, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: source})
}

func TestAutofillOutlastsItsChallenge(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	b := s.signedIn()
	b.addAuthenticator(webauthn.AuthenticatorTransportInternal)
	b.beforeEachPage(holdAutofill)
	b.addPasskey()
	do := func(function string) { run(b, script[chromedp.Void](b, function)) }
	awaitOffer := func(n int) { await[bool](b, "an offer of autofill", `n => offers === n`, n) }
	expire := func() { s.DB.Exec(pgtest.Owner, "UPDATE latch.challenges SET expires_at = now()") }

	b.signOut()
	awaitOffer(1)
	expire()
	do(`() => { const now = Date.now; Date.now = () => now() + 6 * 60 * 1000 }`)
	awaitOffer(2)
	do(`() => pick()`)
	b.seeAccount()

	// If a pick is refused all the same, autofill is offered again.
	b.signOut()
	awaitOffer(1)
	expire()
	do(`() => pick()`)
	b.see("That passkey was not accepted.")
	awaitOffer(2)
	do(`() => pick()`)
	b.seeAccount()
}

func TestPasskeysNeedNoneOfWebAuthnsJSONMethods(t *testing.T) {
	t.Parallel()
	b := newSite(t).signedIn()
	b.addAuthenticator(webauthn.AuthenticatorTransportInternal)
	b.ignoreAutofill()
	b.beforeEachPage(`
		delete PublicKeyCredential.prototype.toJSON;
		delete PublicKeyCredential.parseRequestOptionsFromJSON;
		delete PublicKeyCredential.parseCreationOptionsFromJSON;`)
	b.addPasskey()
	b.signOut()
	b.press("Sign in with a passkey")
	b.seeAccount()
}
