package mail

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	gomail "github.com/wneessen/go-mail"
)

// folder keeps each message as a file that only its owner can read.
type folder string

func newFolder(path string) (folder, error) {
	if err := os.MkdirAll(path, 0o700); err != nil {
		return "", fmt.Errorf("--mail-dir must be a folder that Latch can create or write to: %w", err)
	}
	return folder(path), nil
}

func (f folder) deliver(_ context.Context, letter Letter, message *gomail.Msg) error {
	// The name depends only on the letter, so a retry replaces the earlier file.
	name := letter.At.UTC().Format("20060102T150405.000000000Z") + "-" + letter.fingerprint() + ".eml"
	if err := f.write(name, message); err != nil {
		return fmt.Errorf("write to --mail-dir: %w", err)
	}
	return nil
}

func (f folder) write(name string, message *gomail.Msg) error {
	draft, err := os.CreateTemp(string(f), ".draft-*")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = message.WriteTo(draft)
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), filepath.Join(string(f), name))
}
