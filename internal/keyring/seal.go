package keyring

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"errors"
)

// A sealed value is the id of its key, then AES-256-GCM's nonce, ciphertext and tag.
// The id is as long as sealed_under expects.
const (
	keyIDBytes   = 8
	sealPurpose  = "sealed secret"
	keyIDPurpose = "sealed secret key id"
)

// ErrUnknownKey means that the secret that sealed a value is no longer in LATCH_SECRET.
var ErrUnknownKey = errors.New("it was encrypted under a secret that LATCH_SECRET no longer lists: add that secret back at the end")

// Seal encrypts a value under the current key. It opens only with the same label, so it cannot be moved to another row.
func (r *Ring) Seal(value []byte, label string) []byte {
	return gcm(r.Keys(sealPurpose)[0]).Seal(r.KeyIDs()[0], nil, value, []byte(label))
}

// Open decrypts what Seal returned, under any key of the ring.
func (r *Ring) Open(sealed []byte, label string) ([]byte, error) {
	for i, id := range r.KeyIDs() {
		if rest, found := bytes.CutPrefix(sealed, id); found {
			return gcm(r.Keys(sealPurpose)[i]).Open(nil, nil, rest, []byte(label))
		}
	}
	return nil, ErrUnknownKey
}

// RetiredKeyIDs returns the id of every key but the current one. A sealed value begins with its key's id.
func (r *Ring) RetiredKeyIDs() [][]byte { return r.KeyIDs()[1:] }

// KeyIDs returns the id of every key, the current one first.
func (r *Ring) KeyIDs() [][]byte {
	ids := r.Keys(keyIDPurpose)
	for i := range ids {
		ids[i] = ids[i][:keyIDBytes:keyIDBytes]
	}
	return ids
}

func gcm(key []byte) cipher.AEAD {
	block, err := aes.NewCipher(key)
	if err != nil {
		panic(err) // Only a key of the wrong length fails.
	}
	aead, err := cipher.NewGCMWithRandomNonce(block)
	if err != nil {
		panic(err) // Only a cipher other than AES fails.
	}
	return aead
}
