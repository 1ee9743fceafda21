package formresult

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
)

// RandomKeys returns keys for a program that has no secret of its own. Only this process can open its results.
func RandomKeys() Keys {
	key := make([]byte, 32)
	rand.Read(key)
	// Neither call can fail with an AES key of a valid length.
	block, _ := aes.NewCipher(key)
	aead, _ := cipher.NewGCMWithRandomNonce(block)
	return randomKeys{aead}
}

type randomKeys struct{ aead cipher.AEAD }

func (k randomKeys) Seal(value []byte, label string) []byte {
	return k.aead.Seal(nil, nil, value, []byte(label))
}

func (k randomKeys) Open(sealed []byte, label string) ([]byte, error) {
	return k.aead.Open(nil, nil, sealed, []byte(label))
}
