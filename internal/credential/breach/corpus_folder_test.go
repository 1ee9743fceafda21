package breach

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
)

// wholeFolder shows one body under all range names but the absent one, as a million real files take too long to make.
type wholeFolder struct{ body, absent string }

func (f wholeFolder) Open(name string) (fs.File, error) {
	file, err := fstest.MapFS{name: {Data: []byte(f.body)}}.Open(name)
	return &listing{File: file, absent: f.absent}, err
}

type listing struct {
	fs.File
	absent string
	next   uint32
}

func (l *listing) ReadDir(limit int) ([]fs.DirEntry, error) {
	if l.next == rangeCount {
		return nil, io.EOF
	}
	var entries []fs.DirEntry
	for ; l.next < rangeCount && len(entries) < limit; l.next++ {
		name := rangeFileName(l.next)
		if name == l.absent {
			name += ".tmp"
		}
		entries = append(entries, entry{name: name})
	}
	return entries, nil
}

type entry struct {
	fs.DirEntry
	name string
}

func (e entry) Name() string { return e.name }

func TestAFolderIsCheckedWhenOpened(t *testing.T) {
	if _, err := openFolder(wholeFolder{body: knownSuffix + ":1"}); err != nil {
		t.Error(err)
	}
	for cause, files := range map[string]wholeFolder{
		"missing 1 of 1048576 range files, first 7A3B1.txt": {body: knownSuffix + ":1", absent: "7A3B1.txt"},
		"00000.txt: it holds NTLM":                          {body: knownSuffix[:27] + ":1"},
	} {
		if _, err := openFolder(files); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%v; want an error about %q", err, cause)
		}
	}
}

func folderWithKnownRange(t testing.TB, body string) *Checker {
	t.Helper()
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "21BD1.txt"), []byte(body), 0o600); err != nil {
		t.Fatal(err)
	}
	return &Checker{source: &corpusFolder{files: os.DirFS(folder)}}
}

func TestAFolderIsSearched(t *testing.T) {
	other := strings.Repeat("A", 35) + ":1"
	expect(t, folderWithKnownRange(t, "\uFEFF"+knownSuffix+":9\r\n"+other), known, true)
	expect(t, folderWithKnownRange(t, other), known, false)
	expectUnavailable(t, folderWithKnownRange(t, ""), known, "empty")
	expectUnavailable(t, folderWithKnownRange(t, other), clean, "no such file")
}

func BenchmarkFolder(b *testing.B) {
	var body strings.Builder
	for _, row := range rowsOf(2500) {
		body.WriteString(row[prefixDigits:])
	}
	checker := folderWithKnownRange(b, body.String())
	b.ReportAllocs()
	for b.Loop() {
		if found, err := checker.Breached(b.Context(), known); found || err != nil {
			b.Fatal(found, err)
		}
	}
}
