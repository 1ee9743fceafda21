package token

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/hkdf"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"strconv"

	"github.com/go-jose/go-jose/v4"
)

// keyPurpose is used for nothing else: the published keys sign only access tokens.
const keyPurpose = "access token"

// deriveKey makes the same P-256 key from the same seed. About one 32-byte
// string in 2^32 is not a valid scalar, so it draws again under a counter.
func deriveKey(seed []byte) (*ecdsa.PrivateKey, error) {
	for counter := range 8 {
		scalar, err := hkdf.Expand(sha256.New, seed, "ES256 "+strconv.Itoa(counter), 32)
		if err != nil {
			return nil, fmt.Errorf("derive a signing key: %w", err)
		}
		if key, err := ecdsa.ParseRawPrivateKey(elliptic.P256(), scalar); err == nil {
			return key, nil
		}
	}
	return nil, errors.New("derive a signing key: no valid P-256 scalar")
}

// publicJWK describes key under its RFC 7638 thumbprint.
func publicJWK(key *ecdsa.PublicKey) (jose.JSONWebKey, error) {
	jwk := jose.JSONWebKey{Key: key, Algorithm: string(jose.ES256), Use: "sig"}
	thumbprint, err := jwk.Thumbprint(crypto.SHA256)
	if err != nil {
		return jose.JSONWebKey{}, fmt.Errorf("name a signing key: %w", err)
	}
	jwk.KeyID = base64.RawURLEncoding.EncodeToString(thumbprint)
	return jwk, nil
}
