package keyring

import (
	"bytes"
	"errors"
	"testing"
)

var plain = []byte("what an authenticator app knows")

func TestASealedValueOpensOnlyWholeAndWithItsLabel(t *testing.T) {
	ring := mustParse(t, older)
	sealed := ring.Seal(plain, "bob")
	if opened, err := ring.Open(sealed, "bob"); err != nil || !bytes.Equal(opened, plain) {
		t.Fatalf("got %q, %v", opened, err)
	}
	if bytes.Contains(sealed, plain) || bytes.Equal(sealed, ring.Seal(plain, "bob")) {
		t.Error("a sealed value must hide what it holds, and that another holds the same")
	}
	if _, err := ring.Open(sealed, "ada"); err == nil {
		t.Error("it opened with another label")
	}
	for i := range sealed {
		changed := bytes.Clone(sealed)
		changed[i] ^= 1
		for _, damaged := range [][]byte{changed, sealed[:i]} {
			if _, err := ring.Open(damaged, "bob"); err == nil {
				t.Errorf("it opened though damaged at byte %d", i)
			}
		}
	}
}

func TestSealingFollowsARotation(t *testing.T) {
	before, during, after := mustParse(t, older), mustParse(t, newer+","+older), mustParse(t, newer)
	old := before.Seal(plain, "bob")
	if opened, err := during.Open(old, "bob"); err != nil || !bytes.Equal(opened, plain) {
		t.Errorf("under both secrets: got %q, %v", opened, err)
	}
	if _, err := after.Open(old, "bob"); !errors.Is(err, ErrUnknownKey) {
		t.Errorf("without its secret: got %v", err)
	}
	if opened, err := after.Open(during.Seal(plain, "bob"), "bob"); err != nil || !bytes.Equal(opened, plain) {
		t.Errorf("sealed during the rotation: got %q, %v", opened, err)
	}
	if retired := during.RetiredKeyIDs(); len(retired) != 1 || !bytes.Equal(retired[0], old[:keyIDBytes]) || len(after.RetiredKeyIDs()) != 0 {
		t.Errorf("retired ids: got %x", retired)
	}
}
