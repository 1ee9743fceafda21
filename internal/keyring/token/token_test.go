package token

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/golang-jwt/jwt/v5"
	"github.com/google/uuid"

	"github.com/pglatch/pglatch/internal/keyring"
)

const origin = "https://login.example.com"

var (
	older, newer = strings.Repeat("a", 32), strings.Repeat("b", 32)
	bearer       = Claims{Account: uuid.New(), Session: uuid.New(), Methods: []string{"pwd", "otp"}, SignedInAt: time.Unix(9e8, 0).UTC()}
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func issuerOf(secrets string) *Issuer {
	return must(NewIssuer(must(keyring.Parse(secrets)), origin))
}

func TestTokenIsValidUntilExactlyExpiresAt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		issuer, want := issuerOf(older), time.Now().Add(15*time.Minute)
		time.Sleep(700 * time.Millisecond)
		access := must(issuer.Issue(bearer))
		if !access.ExpiresAt.Equal(want) {
			t.Fatalf("ExpiresAt = %v, want %v", access.ExpiresAt, want)
		}
		time.Sleep(time.Until(want) - time.Nanosecond)
		if got, err := issuer.Verify(access.Token); err != nil || !reflect.DeepEqual(got, bearer) {
			t.Errorf("just before expiry: %v, %v", got, err)
		}
		time.Sleep(time.Nanosecond)
		if _, err := issuer.Verify(access.Token); err == nil {
			t.Error("accepted at expiry")
		}
	})
}

func TestAnotherLibraryVerifiesFromTheKeySet(t *testing.T) {
	issuer := issuerOf(newer + "," + older)
	var set jose.JSONWebKeySet
	if err := json.Unmarshal(issuer.JWKS(), &set); err != nil {
		t.Fatal(err)
	}
	if len(set.Keys) != 2 || !set.Keys[0].IsPublic() || !set.Keys[1].IsPublic() {
		t.Fatalf("want two public keys, got %s", issuer.JWKS())
	}
	// From Python's cryptography. If it changes, an upgrade invalidates every token.
	if got := set.Keys[1].KeyID; got != "J8HhmCKg626PVsP8ta_33u9B03wFlsMLt6Uer_jQSdk" {
		t.Errorf("kid = %s", got)
	}
	access := must(issuer.Issue(bearer))
	signed := must(jose.ParseSignedCompact(access.Token, []jose.SignatureAlgorithm{jose.ES256}))
	var got map[string]any
	if err := json.Unmarshal(must(signed.Verify(set)), &got); err != nil {
		t.Fatal(err)
	}
	if id, _ := got["jti"].(string); uuid.Validate(id) != nil {
		t.Errorf("jti = %v", got["jti"])
	}
	delete(got, "jti")
	exp := float64(access.ExpiresAt.Unix())
	want := map[string]any{
		"iss": origin, "aud": []any{origin}, "sub": bearer.Account.String(), "sid": bearer.Session.String(),
		"amr": []any{"pwd", "otp"}, "exp": exp, "iat": exp - 900, "client_id": origin, "auth_time": 9e8,
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("claims = %v, want %v", got, want)
	}
}

func TestRotation(t *testing.T) {
	before, during, after := issuerOf(older), issuerOf(newer+","+older), issuerOf(newer)
	oldToken := must(before.Issue(bearer)).Token
	if _, err := during.Verify(oldToken); err != nil {
		t.Errorf("a listed secret: %v", err)
	}
	if _, err := after.Verify(must(during.Issue(bearer)).Token); err != nil {
		t.Errorf("the first secret should sign: %v", err)
	}
	if _, err := after.Verify(oldToken); err == nil {
		t.Error("a dropped secret still verifies")
	}
}

func TestVerifyRequiresEveryField(t *testing.T) {
	issuer := issuerOf(older)
	valid := func() *jwt.Token {
		return must(issuer.parser.Parse(must(issuer.Issue(bearer)).Token, issuer.keyFor))
	}
	if _, err := issuer.Verify(must(valid().SignedString(issuer.signingKey))); err != nil {
		t.Fatalf("signed again unchanged: %v", err)
	}
	refused := map[string]string{
		"empty":       "",
		"not a JWT":   "a.b.c",
		"another key": must(valid().SignedString(issuerOf(newer).signingKey)),
		"too long":    must(issuer.Issue(Claims{bearer.Account, bearer.Session, []string{strings.Repeat("x", maxBytes)}, bearer.SignedInAt})).Token,
	}
	for field, wrong := range map[string]any{
		"typ": "JWT", "kid": []string{"other"}, "alg": "ES384", "iss": "https://example.org", "aud": "https://example.org",
		"exp": 1, "sub": "nobody", "sid": "nothing",
	} {
		token := valid()
		part := token.Header
		if _, inHeader := part[field]; !inHeader {
			part = token.Claims.(jwt.MapClaims)
		}
		part[field] = wrong
		refused["wrong "+field] = must(token.SignedString(issuer.signingKey))
		delete(part, field)
		refused["no "+field] = must(token.SignedString(issuer.signingKey))
	}
	for method, key := range map[jwt.SigningMethod]any{
		jwt.SigningMethodNone:  jwt.UnsafeAllowNoneSignatureType,
		jwt.SigningMethodHS256: issuer.JWKS(),
	} {
		token := valid()
		token.Method, token.Header["alg"] = method, method.Alg()
		refused[method.Alg()] = must(token.SignedString(key))
	}
	for name, token := range refused {
		if _, err := issuer.Verify(token); err == nil {
			t.Errorf("%s: accepted", name)
		}
	}
}

func TestIncompleteInputIsRefused(t *testing.T) {
	if _, err := NewIssuer(must(keyring.Parse(older)), ""); err == nil {
		t.Error("made an issuer without an origin")
	}
	for _, claims := range []Claims{
		{Account: bearer.Account, SignedInAt: bearer.SignedInAt},
		{Session: bearer.Session, SignedInAt: bearer.SignedInAt},
		{Account: bearer.Account, Session: bearer.Session},
	} {
		if _, err := issuerOf(older).Issue(claims); err == nil {
			t.Errorf("issued a token for %v", claims)
		}
	}
}
