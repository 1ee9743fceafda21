package password

import (
	"encoding/base64"
	"encoding/binary"
	"errors"
	"strings"
	"testing"
	"testing/synctest"
)

var (
	hexTail    = "$" + testSalt + "$" + strings.Repeat("ab", 32)
	phcTail    = "$" + testSalt + "$" + testSalt
	bcryptTail = "$" + testSalt + strings.Repeat(".", 31)
)

func identityV3(digest, rounds, saltLength uint32, rest int) string {
	raw := []byte{1}
	for _, number := range []uint32{digest, rounds, saltLength} {
		raw = binary.BigEndian.AppendUint32(raw, number)
	}
	return base64.StdEncoding.EncodeToString(append(raw, make([]byte, rest)...))
}

func TestImportNamesTheCauseWithoutHashing(t *testing.T) {
	for want, hashes := range map[error][]string{
		nil: {
			"pbkdf2:sha256:1500000" + hexTail, "pbkdf2:sha256:3000000" + hexTail, "pbkdf2:sha512:2000000" + hexTail,
			"$2b$15" + bcryptTail, "scrypt:131072:8:1" + hexTail, "scrypt:262144:8:2" + hexTail,
			"argon2$argon2id$v=19$m=102400,t=2,p=8" + phcTail, identityV3(2, 100000, 16, 48),
		},
		ErrNoPassword: {"", "!", "!" + testSalt},
		ErrUnsupported: {
			testSalt, "md5" + hexTail, "{noop}" + testSalt, "$2x$05" + bcryptTail, "pbkdf2:md5:1" + hexTail,
			"$argon2d$v=19$m=64,t=1,p=1" + phcTail, "$argon2i$m=64,t=1,p=1" + phcTail, identityV3(3, 1, 16, 48),
		},
		ErrMalformed: {
			"$2b$03" + bcryptTail, "$2b$05" + bcryptTail + ".", "bcrypt$", "{argon2}", "AA==", "AQ==", liveHash + "\n",
			"pbkdf2:sha256:0" + hexTail, "pbkdf2:sha256" + hexTail, "pbkdf2:sha256:1$salt$", "pbkdf2_sha256$1$salt$",
			"pbkdf2:sha256:1" + hexTail + strings.Repeat("ab", 97), "pbkdf2:sha256:1$\xff" + hexTail[1:],
			"scrypt:1000:8:1" + hexTail, "scrypt:1024:0:1" + hexTail, "scrypt$1024$salt$8$1$",
			identityV3(1, 0, 16, 48), identityV3(1, 1, 1<<32-1, 48), identityV3(1, 1, 48, 48), identityV3(1, 1, 8, 48),
		},
		ErrTooCostly: {
			"$2b$16" + bcryptTail, "pbkdf2:sha256:3000001" + hexTail, "pbkdf2:sha1:1500001" + hexTail,
			"scrypt:524288:8:1" + hexTail, "scrypt:262144:8:3" + hexTail, "scrypt:4611686018427387904:8:1" + hexTail,
			"scrypt:2:33:1" + hexTail, "scrypt:2:1:17" + hexTail, "$argon2i$v=19$m=262145,t=1,p=1" + phcTail,
			identityV3(2, 1<<32-1, 16, 48),
		},
	} {
		for _, hash := range hashes {
			var err error
			if computations(func() { _, _, err = Import(hash) }) != 0 || !errors.Is(err, want) {
				t.Errorf("Import(%q) hashed, or gave %v; want %v", hash, err, want)
			}
			if err != nil && strings.Contains(err.Error(), testSalt) {
				t.Errorf("%q quotes the hash", err)
			}
		}
	}
}

func TestMeasureKeepsToTheBounds(t *testing.T) {
	for _, kind := range []string{"bcrypt cost=31", "pbkdf2-sha256 i=3000001", "scrypt n=524288,r=8,p=1"} {
		if _, err := Measure(kind); !errors.Is(err, ErrTooCostly) {
			t.Errorf("Measure(%q): %v", kind, err)
		}
	}
}

func TestOnlyHungryHashesWaitForMemory(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		largest := argon2Cost{memoryKiB: maxMemoryBytes >> 10}
		first, second := reserveMemory(largest), reserveMemory(largest)
		defer second()
		done := make(chan error, 2)
		for _, hash := range []string{liveHash, "scrypt:32768:8:1" + hexTail} {
			go func() {
				_, err := Verify(hash, composed)
				done <- err
			}()
		}
		synctest.Wait()
		if len(done) != 1 {
			t.Errorf("%d comparisons ran with the budget spent, want the live one only", len(done))
		}
		first()
		if err := errors.Join(<-done, <-done); err != nil {
			t.Error(err)
		}
	})
}

func BenchmarkSlowestAccepted(b *testing.B) {
	for name, hash := range map[string]string{
		"bcrypt": "$2b$15" + bcryptTail, "scrypt": "scrypt:262144:8:2" + hexTail,
		"argon2": "$argon2id$v=19$m=262144,t=4,p=1" + phcTail, "sha1": "pbkdf2:sha1:1500000" + hexTail,
		"sha256": "pbkdf2:sha256:3000000" + hexTail, "sha512": "pbkdf2:sha512:2000000" + hexTail,
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := Verify(hash, composed); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
