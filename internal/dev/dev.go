// Package dev is what --dev supplies in place of settings: a private PostgreSQL, a secret and a demo account, all
// kept in one folder.
package dev

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"

	"github.com/pglatch/pglatch/internal/credential/breach"
	"github.com/pglatch/pglatch/internal/dev/localpg"
	"github.com/pglatch/pglatch/internal/loopback"
	"github.com/pglatch/pglatch/internal/store"
)

// Environment is an open data folder with a migrated database.
type Environment struct {
	Dir string
	// OwnerURL may do anything. The others act as latch_server and latch_admin, where the database is the private one.
	OwnerURL, ServerURL, AdminURL string

	private *privateDatabase
}

// Options says which folder to open, and for what.
type Options struct {
	Dir string
	// URL is a database to use in place of the folder's own.
	URL string
	// Serving is set for a server. It refuses a private PostgreSQL that another process started, since that would stop
	// when the process does.
	Serving bool
	// Notice is told what a migration waits for.
	Notice func(string)
}

// Open migrates the database at options.URL or else the folder's own, which it starts unless it is running. A new
// installation gets a site quota; one that exists keeps its policy.
func Open(ctx context.Context, options Options) (*Environment, error) {
	if err := os.MkdirAll(options.Dir, 0o700); err != nil {
		return nil, fmt.Errorf("cannot make --data-dir: %w", err)
	}
	env := &Environment{Dir: options.Dir, OwnerURL: options.URL, ServerURL: options.URL, AdminURL: options.URL}
	if options.URL == "" {
		var err error
		if env.private, err = openPrivate(ctx, options.Dir, options.Serving); err != nil {
			return nil, err
		}
		env.OwnerURL = env.private.server.URL(localpg.Superuser, "postgres")
		env.ServerURL = env.OwnerURL + "&role=latch_server"
		env.AdminURL = env.OwnerURL + "&role=latch_admin"
	}
	applied, err := store.MigrateReporting(ctx, env.OwnerURL, options.Notice)
	// A named database that is only migrated may be for an app that has no way through a siege.
	if installed := len(applied) == store.Version(); err == nil && installed && (env.private != nil || options.Serving) {
		err = env.setSiteQuota(ctx)
	}
	if err != nil {
		env.Close()
		return nil, err
	}
	return env, nil
}

// Close stops the private PostgreSQL if Open started it.
func (e *Environment) Close() {
	if e.private != nil {
		e.private.close()
	}
}

// Secret returns the folder's LATCH_SECRET.
func (e *Environment) Secret() (string, error) {
	return e.kept("secret", rand.Text()+rand.Text())
}

// kept returns what a file of the folder holds, first writing fresh to it if it is missing.
func (e *Environment) kept(name, fresh string) (string, error) {
	path := filepath.Join(e.Dir, name)
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return fresh, os.WriteFile(path, []byte(fresh+"\n"), 0o600)
	}
	return strings.TrimSpace(string(content)), err
}

// SampleCorpus writes the sample of breached passwords into the data folder, says so, and returns its path.
func SampleCorpus(dir string, notice io.Writer) (string, error) {
	path := filepath.Join(dir, "breach-sample.txt")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", fmt.Errorf("cannot make --data-dir: %w", err)
	}
	// A server on this folder may be reading the file.
	if old, _ := os.ReadFile(path); !bytes.Equal(old, breach.Sample()) {
		if err := os.WriteFile(path, breach.Sample(), 0o600); err != nil {
			return "", err
		}
	}
	fmt.Fprintf(notice, "The breach check uses a small sample, not the real corpus. It knows %q.\n", breach.SamplePassword)
	return path, nil
}

// CheckLoopback refuses an address that other machines could reach.
func CheckLoopback(listen string) error {
	host, _, _ := net.SplitHostPort(listen)
	if !loopback.IsHost(host) {
		return fmt.Errorf("--dev listens on loopback only, such as 127.0.0.1:8080, and not on %q", listen)
	}
	return nil
}
