package mailtest

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
)

// Folder is a mail folder that is removed when the test ends.
type Folder struct {
	Path string // for --mail-dir
	t    testing.TB
}

// Dir returns an empty folder.
func Dir(t testing.TB) *Folder { return &Folder{Path: t.TempDir(), t: t} }

// Messages returns the messages in the order of their files' names.
func (f *Folder) Messages() []Message {
	f.t.Helper()
	entries, err := os.ReadDir(f.Path)
	if err != nil {
		f.t.Fatal(err)
	}
	var messages []Message
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".eml" {
			continue
		}
		raw, err := os.ReadFile(filepath.Join(f.Path, entry.Name()))
		if err != nil {
			f.t.Fatal(err)
		}
		message, err := parse(bytes.NewReader(raw))
		if err != nil {
			f.t.Fatalf("%s: %v", entry.Name(), err)
		}
		messages = append(messages, message)
	}
	return messages
}

// Await waits for the nth message to an address, counting from 1.
func (f *Folder) Await(to string, n int) Message {
	f.t.Helper()
	return await(f.t, f.Messages, to, n)
}
