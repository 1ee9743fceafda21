package keyring

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"log/slog"
	"strings"
	"testing"
)

var older, newer = strings.Repeat("a", 32), strings.Repeat("b", 32)

func mustParse(t *testing.T, secrets string) *Ring {
	t.Helper()
	ring, err := Parse(secrets)
	if err != nil {
		t.Fatal(err)
	}
	return ring
}

func TestParseNamesTheFixAndNotTheSecret(t *testing.T) {
	for _, secrets := range []string{"", " ", older[1:], older + ",", "," + older, older + ",aaaa", strings.Repeat("é", 31), older[1:] + " "} {
		_, err := Parse(secrets)
		if err == nil {
			t.Errorf("%q was accepted", secrets)
		} else if text := err.Error(); !strings.Contains(text, "openssl rand") || strings.Contains(text, "aaaa") {
			t.Errorf("%q: %s", secrets, text)
		}
	}
}

// The values come from Python's cryptography. If they change, an upgrade
// invalidates everything that is signed.
func TestDerivationIsStable(t *testing.T) {
	ring := mustParse(t, older)
	if got := hex.EncodeToString(ring.Keys("link")[0]); got != "4b28f98811f2de883cee9db6557b4e588a00aa0083bc0266d32f3c4b40c50f2a" {
		t.Errorf("key = %s", got)
	}
	if got := hex.EncodeToString(ring.Sign("link", []byte("hello"))); got != "bb1e5771cf00ace0c36c2de5b66a65fa1cb5bd242a982cb532f47ca0c6c183b0" {
		t.Errorf("tag = %s", got)
	}
}

func TestRotation(t *testing.T) {
	before, during, after := mustParse(t, older), mustParse(t, newer+", "+older+","+newer+"\n"), mustParse(t, newer)
	keys := during.Keys("link")
	if len(keys) != 2 || !bytes.Equal(keys[0], after.Keys("link")[0]) {
		t.Errorf("want two keys, the newer first; got %x", keys)
	}
	message := []byte("hello")
	oldTag, newTag := before.Sign("link", message), during.Sign("link", message)
	if !during.Verify("link", message, oldTag) || !during.Verify("link", message, newTag) || !after.Verify("link", message, newTag) {
		t.Error("a tag of a listed secret was refused")
	}
	if after.Verify("link", message, oldTag) {
		t.Error("a tag of a dropped secret was accepted")
	}
}

func TestVerifyRefusesAnyDifference(t *testing.T) {
	ring, message := mustParse(t, older), []byte("hello")
	tag := ring.Sign("link", message)
	for name, accepted := range map[string]bool{
		"purpose":   ring.Verify("cookie", message, tag),
		"message":   ring.Verify("link", []byte("hellO"), tag),
		"short tag": ring.Verify("link", message, tag[:31]),
		"no tag":    ring.Verify("link", message, nil),
	} {
		if accepted {
			t.Errorf("%s: accepted", name)
		}
	}
}

func TestRingNeverPrintsItsSecrets(t *testing.T) {
	ring := mustParse(t, older)
	type holder struct {
		pointer *Ring
		value   Ring
	}
	var out bytes.Buffer
	for _, value := range []any{ring, *ring, holder{ring, *ring}} {
		for _, verb := range []string{"%v", "%+v", "%#v", "%s", "%q", "%x", "%d"} {
			fmt.Fprintf(&out, verb+"\n", value)
		}
		slog.New(slog.NewTextHandler(&out, nil)).Info("start", "ring", value)
		slog.New(slog.NewJSONHandler(&out, nil)).Info("start", "ring", value)
	}
	for _, form := range []string{"aaaaaaaa", "61616161", "97 97 97", "0x61, 0x61", "YWFhYWFh"} {
		if strings.Contains(out.String(), form) {
			t.Errorf("found %q in:\n%s", form, &out)
		}
	}
}
