// Package token issues and verifies access tokens: ES256 JWTs of type at+jwt.
//
// The signing keys are derived from the keyring, so servers that share
// LATCH_SECRET share keys without storing any, and rotating the secret rotates
// them. A valid token proves who signed in and how. Whether that session is
// still open is for the database to say.
package token

import (
	"crypto/ecdsa"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/golang-jwt/jwt/v5"
	"github.com/google/uuid"

	"github.com/pglatch/pglatch/internal/keyring"
)

const (
	lifetime  = 15 * time.Minute
	tokenType = "at+jwt"
	maxBytes  = 4096
)

// Claims is what a token says about its bearer.
type Claims struct {
	Account uuid.UUID // sub
	Session uuid.UUID // sid
	Methods []string  // amr

	// SignedInAt is auth_time. It is zero in a verified token of a release that did not set it.
	SignedInAt time.Time
}

// Access is a signed token and the instant of its exp claim.
type Access struct {
	Token     string
	ExpiresAt time.Time
}

type payload struct {
	jwt.RegisteredClaims
	Session  string           `json:"sid"`
	Methods  []string         `json:"amr,omitempty"`
	ClientID string           `json:"client_id"`
	AuthTime *jwt.NumericDate `json:"auth_time"`
}

// Issuer signs with the ring's current key and verifies with any of its keys.
// It is safe for concurrent use.
type Issuer struct {
	origin     string
	signingKey *ecdsa.PrivateKey
	published  jose.JSONWebKeySet // the signing key's public half comes first
	jwks       []byte
	parser     *jwt.Parser
}

// NewIssuer returns an issuer whose tokens have origin as iss, aud and client_id. RFC 9068 requires a
// client_id, and the only client is the site itself.
func NewIssuer(ring *keyring.Ring, origin string) (*Issuer, error) {
	if origin == "" {
		// The parser would take an empty issuer to mean that any will do.
		return nil, errors.New("access tokens need an origin")
	}
	issuer := &Issuer{
		origin: origin,
		parser: jwt.NewParser(
			jwt.WithValidMethods([]string{jwt.SigningMethodES256.Alg()}),
			jwt.WithIssuer(origin),
			jwt.WithAudience(origin),
			jwt.WithExpirationRequired(),
			jwt.WithStrictDecoding(),
		),
	}
	for i, seed := range ring.Keys(keyPurpose) {
		key, err := deriveKey(seed)
		if err != nil {
			return nil, err
		}
		jwk, err := publicJWK(&key.PublicKey)
		if err != nil {
			return nil, err
		}
		if i == 0 {
			issuer.signingKey = key
		}
		issuer.published.Keys = append(issuer.published.Keys, jwk)
	}
	jwks, err := json.Marshal(issuer.published)
	if err != nil {
		return nil, fmt.Errorf("encode the key set: %w", err)
	}
	issuer.jwks = jwks
	return issuer, nil
}

// Issue signs a token that lasts 15 minutes.
func (i *Issuer) Issue(claims Claims) (Access, error) {
	if claims.Account == uuid.Nil || claims.Session == uuid.Nil || claims.SignedInAt.IsZero() {
		return Access{}, errors.New("an access token needs an account, a session and the time of its sign-in")
	}
	now := time.Now()
	if claims.SignedInAt.After(now) {
		// The database's clock is ahead, and a validator may refuse a sign-in that is later than its token.
		claims.SignedInAt = now
	}
	body := payload{
		RegisteredClaims: jwt.RegisteredClaims{
			Issuer:    i.origin,
			Audience:  jwt.ClaimStrings{i.origin},
			Subject:   claims.Account.String(),
			IssuedAt:  jwt.NewNumericDate(now),
			ExpiresAt: jwt.NewNumericDate(now.Add(lifetime)),
			ID:        uuid.NewString(),
		},
		Session:  claims.Session.String(),
		Methods:  claims.Methods,
		ClientID: i.origin,
		AuthTime: jwt.NewNumericDate(claims.SignedInAt),
	}
	unsigned := jwt.NewWithClaims(jwt.SigningMethodES256, body)
	unsigned.Header["typ"] = tokenType
	unsigned.Header["kid"] = i.published.Keys[0].KeyID
	signed, err := unsigned.SignedString(i.signingKey)
	if err != nil {
		return Access{}, fmt.Errorf("sign an access token: %w", err)
	}

	// Read the expiry back, so that a reply cannot disagree with its token.
	var written payload
	if _, _, err := i.parser.ParseUnverified(signed, &written); err != nil {
		return Access{}, fmt.Errorf("read back an access token: %w", err)
	}
	return Access{Token: signed, ExpiresAt: written.ExpiresAt.UTC()}, nil
}

// Verify returns the claims of an unexpired token from this origin. Any error
// means that the token is not valid.
func (i *Issuer) Verify(token string) (Claims, error) {
	if len(token) > maxBytes {
		return Claims{}, fmt.Errorf("access token: longer than %d bytes", maxBytes)
	}
	var body payload
	if _, err := i.parser.ParseWithClaims(token, &body, i.keyFor); err != nil {
		return Claims{}, fmt.Errorf("access token: %w", err)
	}
	account, err := uuid.Parse(body.Subject)
	if err != nil {
		return Claims{}, fmt.Errorf("access token: sub: %w", err)
	}
	session, err := uuid.Parse(body.Session)
	if err != nil {
		return Claims{}, fmt.Errorf("access token: sid: %w", err)
	}
	claims := Claims{Account: account, Session: session, Methods: body.Methods}
	if body.AuthTime != nil {
		claims.SignedInAt = body.AuthTime.UTC()
	}
	return claims, nil
}

// JWKS returns the public half of every key as a JSON Web Key Set.
func (i *Issuer) JWKS() []byte {
	return slices.Clone(i.jwks)
}

func (i *Issuer) keyFor(token *jwt.Token) (any, error) {
	if token.Header["typ"] != tokenType {
		return nil, errors.New("typ is not " + tokenType)
	}
	for _, jwk := range i.published.Keys {
		if token.Header["kid"] == jwk.KeyID {
			return jwk.Key, nil
		}
	}
	return nil, errors.New("kid is missing or unknown")
}
