package breach

import (
	"bufio"
	"crypto/sha1"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// bigRows makes a file that is sampled rather than checked whole.
const bigRows = 110_000

// rowsOf returns the sorted rows of the passwords "0", "1" and so on.
func rowsOf(count int) []string {
	rows := make([]string, count)
	for n := range rows {
		rows[n] = fmt.Sprintf("%s:%d\n", hashOf(strconv.Itoa(n)), 1+n%1000)
	}
	slices.Sort(rows)
	return rows
}

func join(rows ...[]string) string { return strings.Join(slices.Concat(rows...), "") }

func TestEveryRowOfAFileIsFoundAndNoOther(t *testing.T) {
	for name, respell := range map[string]func(string) string{
		"LF":               func(text string) string { return text },
		"CRLF":             strings.NewReplacer("\n", "\r\n").Replace,
		"no last newline":  strings.TrimSpace,
		"lower case":       strings.ToLower,
		"blank lines":      strings.NewReplacer("\n", "\n\n").Replace,
		"byte-order marks": func(text string) string { return "\uFEFF" + strings.ReplaceAll(text, "\n", "\n\uFEFF") },
	} {
		t.Run(name, func(t *testing.T) {
			for _, count := range []int{1, 2, 91, 92, 93, 1500} {
				checker := open(t, write(t, respell(join(rowsOf(count)))))
				for n := range 2 * count {
					expect(t, checker, strconv.Itoa(n), n < count)
				}
			}
		})
	}
}

func TestABigFileIsSearched(t *testing.T) {
	checker := open(t, write(t, join(rowsOf(bigRows))))
	for n := 0; n < 2*bigRows; n += 53 {
		expect(t, checker, strconv.Itoa(n), n < bigRows)
	}
}

func TestWrongFilesAreRefusedWithTheCause(t *testing.T) {
	small, big := rowsOf(20), rowsOf(bigRows)
	for name, c := range map[string]struct{ text, cause string }{
		"empty":               {"", "empty"},
		"blank":               {"\r\n\r\n", "empty"},
		"NTLM":                {strings.Repeat("A", 32) + ":5\n", "NTLM"},
		"plain passwords":     {"password\n123456\n", "line 1: a row is not HASH:COUNT"},
		"UTF-16":              {"\xff\xfe0\x000\x00", "UTF-16"},
		"UTF-16 with no mark": {"0\x000\x00", "UTF-16"},
		"gzip":                {"\x1f\x8b\x08\x00", "unpack"},
		"7z":                  {"7z\xbc\xaf\x27\x1c" + strings.Repeat("x", smallFileBytes), "unpack"},
		"small, unsorted":     {join(small[1:], small[:1]), "line 20: it is not sorted"},
		"big, unsorted":       {join(big[50_000:], big[:50_000]), "not sorted"},
		"small, cut in a row": {join(small) + "FFFFF", "cut short"},
		"big, cut in a row":   {join(big) + "FFFFF", "cut short"},
		"big, cut at a row":   {join(big[:bigRows-200]), "cut short"},
		"head of a big file":  {join(big[:2000]), "cut short"},
		"tail of a big file":  {join(big[200:]), "starts at"},
		"big, ends in zeros":  {join(big) + strings.Repeat("\x00", 1<<20), "HASH:COUNT"},
	} {
		if _, err := Open(write(t, c.text)); err == nil || !strings.Contains(err.Error(), c.cause) {
			t.Errorf("%s: %v; want an error about %q", name, err, c.cause)
		}
	}
}

func TestDamageMetInALookUpIsAnError(t *testing.T) {
	rows := append(rowsOf(3000), hashOf(known)+":1\n")
	slices.Sort(rows)
	at := slices.Index(rows, hashOf(known)+":1\n")
	for cause, damaged := range map[string]string{
		"HASH:COUNT": strings.Replace(join(rows), knownSuffix, strings.Repeat("?", 35), 1),
		"not sorted": strings.Replace(join(rows), hashOf(known), strings.Repeat("0", 40), 1),
		"cut short":  join(rows[:at]),
	} {
		path := write(t, join(rows))
		checker := open(t, path)
		if err := os.WriteFile(path, []byte(damaged), 0o600); err != nil {
			t.Fatal(err)
		}
		expectUnavailable(t, checker, known, cause)
	}
	expectUnavailable(t, open(t, write(t, join(rows[:at-50], rows[at+50:]))), known, "missing")
}

func BenchmarkFile(b *testing.B) {
	for _, rows := range []int{1_000_000, 10_000_000} {
		b.Run(fmt.Sprint(rows, "rows"), func(b *testing.B) {
			checker := open(b, generate(b, rows))
			b.ReportAllocs()
			for n := 0; b.Loop(); n++ {
				// Every other password is listed.
				listed := n%2 == 0
				if found, err := checker.Breached(b.Context(), strconv.Itoa(n/2%rows+n%2*rows)); found != listed || err != nil {
					b.Fatal(n, found, err)
				}
			}
		})
	}
}

// generate writes the hashes of rowsOf without holding their text in memory.
func generate(b *testing.B, rows int) string {
	hashes := make([]digest, rows)
	for n := range hashes {
		hashes[n] = sha1.Sum([]byte(strconv.Itoa(n)))
	}
	slices.SortFunc(hashes, func(x, y digest) int { return slices.Compare(x[:], y[:]) })
	file, err := os.CreateTemp(b.TempDir(), "corpus")
	if err != nil {
		b.Fatal(err)
	}
	defer file.Close()
	out := bufio.NewWriter(file)
	for n := range hashes {
		fmt.Fprintf(out, "%X:%d\r\n", hashes[n][:], 1+n%100)
	}
	if err := out.Flush(); err != nil {
		b.Fatal(err)
	}
	return file.Name()
}
