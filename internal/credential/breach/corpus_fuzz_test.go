package breach

import (
	"crypto/sha1"
	"encoding/hex"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// FuzzCorpusFile puts text among the rows of a corpus that is big enough to be bisected. If the file is accepted,
// a look-up agrees with reading the lines, or else fails: it never calls a breached password clean.
func FuzzCorpusFile(f *testing.F) {
	rows := rowsOf(120)
	f.Add("", uint8(0))
	f.Add("\r\n\uFEFF\n", uint8(60))
	f.Add(strings.ToLower(rows[60]), uint8(60))
	f.Add(rows[60][:hashDigits]+":0\n", uint8(61))
	f.Add(strings.Repeat("F", hashDigits)+":7", uint8(120))
	f.Add(strings.Repeat("0", hashDigits)+":00\r\n", uint8(0))
	f.Add(strings.Repeat(" ", 2*probeBytes), uint8(55))
	f.Add("\x1f\x8b", uint8(0))
	anyRow := regexp.MustCompile(`([0-9A-Fa-f]{40}):([0-9]+)`)
	path := filepath.Join(f.TempDir(), "corpus.txt")

	f.Fuzz(func(t *testing.T, inserted string, place uint8) {
		at := int(place) % (len(rows) + 1)
		text := join(rows[:at], []string{inserted}, rows[at:])
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		corpus, err := openFile(path, int64(len(text)))
		if err != nil {
			if strings.Trim(inserted, "\r\n") == "" {
				t.Fatalf("blank lines are refused: %v", err)
			}
			return
		}
		defer corpus.Close()

		breached := map[digest]bool{sha1.Sum([]byte("in no row")): false}
		nearby := join(rows[max(0, at-3):at], []string{inserted}, rows[at:min(len(rows), at+3)])
		for _, fields := range anyRow.FindAllStringSubmatch(nearby, -1) {
			hash, _ := hex.DecodeString(fields[1]) // It matched.
			breached[digest(hash)] = breached[digest(hash)] || strings.Trim(fields[2], "0") != ""
		}
		for hash, want := range breached {
			// Only lines too long for a probe may fail a look-up.
			if got, err := corpus.search(hash); err == nil && got != want || err != nil && len(inserted) < probeBytes/2 {
				t.Fatalf("%X: got %v, %v; want %v", hash, got, err, want)
			}
		}
	})
}
