package password

import (
	"errors"
	"os"
	"slices"
	"strings"
	"testing"
)

func FuzzHash(f *testing.F) {
	vectors, err := os.ReadFile("../../test/flows/testdata/hashes.tsv")
	if err != nil {
		f.Fatal(err)
	}
	for line := range strings.Lines(string(vectors)) {
		f.Add(strings.TrimSpace(line[strings.LastIndexByte(line, '\t')+1:]))
	}
	f.Add(Dummy())
	f.Add(importedMark + Dummy())
	f.Add(importedMark + importedMark + Dummy())
	f.Add("!unusable")
	f.Add("scrypt:4611686018427387904:32:16" + hexTail)

	f.Fuzz(func(t *testing.T, hash string) {
		stored, kind, err := Import(hash)
		if err != nil {
			reasons := []error{ErrNoPassword, ErrUnsupported, ErrMalformed, ErrTooCostly}
			if !slices.ContainsFunc(reasons, func(reason error) bool { return errors.Is(err, reason) }) {
				t.Fatalf("refused for no known reason: %v", err)
			}
			if result, err := Verify(hash, ""); err == nil || result.Match {
				t.Fatalf("Verify takes what Import refuses: %v, %v", result, err)
			}
			return
		}
		p, err := parse(stored)
		if err != nil || p.own || p.kind() != kind {
			t.Fatalf("%q does not read back as an imported %s: %v", stored, kind, err)
		}
		if again, _, _ := Import(stored); again != stored {
			t.Fatalf("a second import makes %q of %q", again, stored)
		}
		// The response floor is measured from the kind alone.
		measured, err := parseKind(kind)
		if err != nil || measured.kind() != kind || measured.memoryBytes() != p.memoryBytes() {
			t.Fatalf("the kind %q reads back as %v, %v", kind, measured, err)
		}
		if memory := p.memoryBytes(); memory < 0 || memory > maxMemoryBytes {
			t.Fatalf("%s would take %d bytes", kind, memory)
		}
		if isCheap(p.cost) {
			if result, err := Verify(stored, "a password that no seed was made from"); err != nil || result.Match {
				t.Fatalf("a wrong password gives %v, %v", result, err)
			}
		}
	})
}

// isCheap picks the hashes that take a few milliseconds at most.
func isCheap(c cost) bool {
	switch c := c.(type) {
	case argon2Cost:
		return c.memoryKiB*c.passes <= 2048
	case scryptCost:
		return c.n*c.r*c.p <= 4096
	case pbkdf2Cost:
		return c.rounds <= 2000
	}
	return c == bcryptCost(4)
}
