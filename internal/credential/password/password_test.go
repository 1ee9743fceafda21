package password

import (
	"runtime"
	"strings"
	"testing"
)

// The digests are of composed, from Python's cryptography.
const (
	composed   = "caf\u00e9 au lait, no sugar"
	decomposed = "cafe\u0301 au lait, no sugar"
	testSalt   = "c2l4dGVlbiBieXRlIHNsdA"
	liveHash   = "$argon2id$v=19$m=19456,t=2,p=1$" + testSalt + "$LWgTbarcpQ6hqc2AWfwaja87x0aAowDaYh5BlJlU5lA"
	cheapHash  = "$argon2id$v=19$m=64,p=4,t=3$" + testSalt + "$Ewsctz5kPPhZsDsZCgAXwA"
)

func TestVerify(t *testing.T) {
	long := strings.Repeat("x", MaxLength)
	for name, test := range map[string]struct {
		hash, secret string
		want         Result
	}{
		"right":               {liveHash, composed, Result{Match: true}},
		"wrong":               {liveHash, composed + " ", Result{}},
		"typed decomposed":    {liveHash, decomposed, Result{Match: true}},
		"set decomposed":      {Hash(decomposed), composed, Result{Match: true}},
		"NFC and not NFKC":    {Hash("\ufb01sh"), "fish", Result{}},
		"not truncated":       {Hash(long), long[1:] + "y", Result{}},
		"another cost, right": {cheapHash, composed, Result{Match: true, Rehash: true}},
		"another cost, wrong": {cheapHash, "", Result{Rehash: true}},
		"dummy":               {Dummy(), "", Result{}},
	} {
		if got, err := Verify(test.hash, test.secret); err != nil || got != test.want {
			t.Errorf("%s: got %+v, %v; want %+v", name, got, err, test.want)
		}
	}
}

func TestHashIsSalted(t *testing.T) {
	if first, second := Hash(composed), Hash(composed); first == second {
		t.Errorf("hashed twice to %s", first)
	}
}

func TestKind(t *testing.T) {
	for hash, want := range map[string]string{Hash(""): LiveKind, Dummy(): LiveKind, cheapHash: "argon2id m=64,t=3,p=4"} {
		if got, err := Kind(hash); err != nil || got != want {
			t.Errorf("Kind(%s) = %q, %v; want %q", hash, got, err, want)
		}
	}
}

// computations counts live argon2 runs by the memory that each allocates.
func computations(work func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return (after.TotalAlloc - before.TotalAlloc) / (uint64(live.memoryKiB) << 10)
}

func TestEveryComparisonHashesOnce(t *testing.T) {
	for _, hash := range []string{liveHash, Dummy()} {
		for i, secret := range []string{composed, decomposed + "!", "", "\xff\x00", strings.Repeat("\u0301", 2*MaxLength)} {
			var err error
			if got := computations(func() { _, err = Verify(hash, secret) }); got != 1 || err != nil {
				t.Errorf("%s, secret %d: %d computations, %v", hash, i, got, err)
			}
		}
	}
	if got := computations(func() { Dummy() }); got != 0 {
		t.Errorf("Dummy made %d computations", got)
	}
}

func TestBadHashesAreRefused(t *testing.T) {
	hashes := []string{
		"", "$", "$argon2id$v=19$", liveHash + "$", liveHash + "!", liveHash + strings.Repeat("A", maxHashBytes),
		strings.Replace(liveHash, "argon2id", "argon2d", 1),
		strings.Replace(liveHash, "v=19$", "", 1),
		strings.Replace(liveHash, testSalt, "AAAA", 1),
		"$argon2id$v=19$m=64,t=1,p=1$" + testSalt + "$",
		"$argon2id$v=19$m=64,t=1,p=1$" + testSalt + "$AAAA",
	}
	for _, parameters := range []string{
		"", "m=64,t=1", "m=64,t=1,x=1", "m=64,t=1,p=1,p=1", "m=64,t=1,p=1,data=1", "m=64,t=-1,p=1",
		"m=0,t=1,p=1", "m=64,t=0,p=1", "m=64,t=1,p=0", "m=15,t=1,p=2", "m=4096,t=1,p=256",
		"m=262145,t=1,p=1", "m=4294967360,t=1,p=1", "m=64,t=33,p=1", "m=262144,t=5,p=1",
	} {
		hashes = append(hashes, strings.Replace(liveHash, "m=19456,t=2,p=1", parameters, 1))
		if _, err := Measure("argon2id " + parameters); err == nil {
			t.Errorf("measured %q", parameters)
		}
	}
	for _, hash := range hashes {
		if got, err := Verify(hash, composed); err == nil || got != (Result{}) || strings.Contains(err.Error(), testSalt) {
			t.Errorf("Verify(%q) = %+v, %v", hash, got, err)
		}
		if kind, err := Kind(hash); err == nil {
			t.Errorf("Kind(%q) = %q", hash, kind)
		}
	}
}

func TestMeasureRunsTheKindItIsGiven(t *testing.T) {
	for kind, want := range map[string]uint64{LiveKind: 3, "argon2id m=1024,t=1,p=1": 0} {
		got := computations(func() {
			if cost, err := Measure(kind); err != nil || cost <= 0 {
				t.Errorf("Measure(%q) = %v, %v", kind, cost, err)
			}
		})
		if got != want {
			t.Errorf("%s: the memory of %d live hashes, want %d", kind, got, want)
		}
	}
	if _, err := Measure("md5"); err == nil {
		t.Error("measured an unknown kind")
	}
}

func BenchmarkVerify(b *testing.B) {
	for b.Loop() {
		if _, err := Verify(liveHash, composed); err != nil {
			b.Fatal(err)
		}
	}
}
