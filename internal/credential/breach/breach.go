// Package breach tells whether a password is in Have I Been Pwned's Pwned Passwords, by its SHA-1 hash.
//
// The source is a range API, which is sent the first five hex digits of the hash, or a corpus on disk in either
// layout of the official downloader, which is searched in place. Whatever cannot be read in full is an error and
// never "clean". Look-up errors are logged beside logins, so they hold no part of a hash and nothing a source sent.
//
// # The range API
//
// A request names Latch in its User-Agent, sends Add-Padding: true, and has 3 seconds. At most 16 run at once, and
// look-ups of one prefix share a request. Good replies are cached for 24 hours in at most 16 MiB; failures are not.
// These are errors: any status but 200, redirects included; a body that is empty, all padding, malformed, cut short or
// over 2 MiB; and a reply whose end is marked only by closing the connection.
//
// # A corpus
//
// LF or CRLF, byte-order marks and lower-case hashes are accepted, and rows with a count of 0 are ignored. Open refuses
// a corpus that is NTLM, not sorted by hash, cut short, empty, UTF-16 or compressed, and a folder that lacks a range.
//
// Open checks a file of up to 4 MiB whole, and a bigger one at 256 places. It lists a folder whole and reads 64 ranges.
// A bad row, disorder, missing stretch of hashes or missing range file that is met later fails that look-up.
//
// A file over about 45 KB must span 00000 to FFFFF. A smaller one is taken for the operator's own list, so a cut between
// two of its rows goes unnoticed, as does one in a folder's range file.
package breach

import (
	"context"
	"crypto/sha1"
	"errors"
	"fmt"
	"os"
	"strings"

	"golang.org/x/text/unicode/norm"
)

const (
	// DefaultSource is Have I Been Pwned's own range API.
	DefaultSource = "https://api.pwnedpasswords.com"
	// Off is the source in which no password is breached.
	Off = "off"
)

type source interface {
	contains(ctx context.Context, hash digest) (bool, error)
	Close() error
}

// Checker looks passwords up in one source. It is safe for concurrent use.
type Checker struct {
	source source
}

// Open takes Off, the base URL of a range API, or the path of a corpus file or folder.
// It checks a corpus, but sends no request to an API.
func Open(source string) (*Checker, error) {
	opened, err := openSource(source)
	if err != nil {
		return nil, fmt.Errorf("breach source: %w", err)
	}
	return &Checker{source: opened}, nil
}

func openSource(name string) (source, error) {
	const choices = `give the http(s) URL of a range API, the path of a corpus, or "off"`
	switch {
	case name == "":
		return nil, errors.New("it is empty: " + choices)
	case name == Off:
		return nothing{}, nil
	case strings.Contains(name, "://"):
		return openRangeAPI(name)
	}
	info, err := os.Stat(name)
	if err != nil {
		return nil, fmt.Errorf("%q: %w: %s", name, withoutPath(err), choices)
	}
	var corpus source
	switch {
	case info.IsDir():
		corpus, err = openFolder(os.DirFS(name))
	case info.Mode().IsRegular():
		corpus, err = openFile(name, info.Size())
	default:
		err = errors.New("it is neither a file nor a folder: " + choices)
	}
	if err != nil {
		return nil, fmt.Errorf("%q: %w", name, err)
	}
	return corpus, nil
}

// Breached reports whether the password, as typed or in NFC, is in the source. After an error the answer is unknown.
func (c *Checker) Breached(ctx context.Context, password string) (bool, error) {
	if err := ctx.Err(); err != nil {
		return false, err
	}
	forms := []string{password}
	if composed := norm.NFC.String(password); composed != password {
		forms = append(forms, composed)
	}

	// The forms are looked up side by side, so that two take no longer than one.
	type answer struct {
		found bool
		err   error
	}
	answers := make(chan answer, len(forms))
	for _, form := range forms {
		go func() {
			found, err := c.source.contains(ctx, sha1.Sum([]byte(form)))
			answers <- answer{found, err}
		}()
	}
	var failure error
	for range forms {
		select {
		case got := <-answers:
			if got.err != nil {
				failure = got.err
			} else if got.found {
				return true, nil
			}
		case <-ctx.Done():
			return false, ctx.Err()
		}
	}
	return false, failure
}

// Close releases the source's file or connections.
func (c *Checker) Close() error {
	return c.source.Close()
}

type nothing struct{}

func (nothing) contains(context.Context, digest) (bool, error) { return false, nil }
func (nothing) Close() error                                   { return nil }

// withoutPath keeps only the cause of a file error, because a range file is named after its prefix.
func withoutPath(err error) error {
	if failed, ok := errors.AsType[*os.PathError](err); ok {
		return failed.Err
	}
	return err
}
