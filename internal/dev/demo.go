package dev

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"strings"

	"github.com/jackc/pgerrcode"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/credential/password"
	"github.com/pglatch/pglatch/internal/store"
)

// Demo is an account to try things with.
type Demo struct{ Email, Password string }

// Demo makes the demo account, with a random password, unless an earlier run did.
func (e *Environment) Demo(ctx context.Context) (demo Demo, err error) {
	random := func() string { return strings.ToLower(rand.Text()) }
	demo.Email = "demo@example.com"
	if e.private == nil {
		// Other data folders may have used this database, each with its own password.
		if demo.Email, err = e.kept("demo-email", "demo-"+random()[:6]+"@example.com"); err != nil {
			return demo, err
		}
	}
	if demo.Password, err = e.kept("demo-password", random()); err != nil {
		return demo, err
	}

	pool, err := store.Open(ctx, e.OwnerURL)
	if err != nil {
		return demo, err
	}
	defer pool.Close()
	_, err = db.New(pool).AddAccount(ctx, db.AddAccountParams{
		Email: demo.Email, PasswordHash: password.Hash(demo.Password), HashKind: password.LiveKind,
	})
	if store.State(err) == pgerrcode.UniqueViolation {
		err = nil
	}
	return demo, err
}

// Greet tells a newcomer what to paste.
func (e *Environment) Greet(w io.Writer, origin string, demo Demo) error {
	psql := `psql "$DATABASE_URL"`
	if e.private != nil {
		psql = "psql '" + strings.ReplaceAll(e.OwnerURL, "'", "%27") + "'"
	}
	_, err := fmt.Fprintf(w, `
Latch is running at %[1]s in development mode. Ctrl-C stops it.
Open %[1]s/sign-in in a browser. Mailed links are also printed here.

  Demo account  %[2]s
  Password      %[3]s

Sign in:
  curl -s %[1]s/login -H 'Content-Type: application/json' -d '{"email":"%[2]s","password":"%[3]s"}'

Send 100 wrong passwords together:
  seq 100 | xargs -P 100 -I{} curl -s -o /dev/null -w '%%{http_code}\n' %[1]s/login -H 'Content-Type: application/json' -d '{"email":"%[2]s","password":"guess {}"}' | sort | uniq -c

See that five were compared, then unlock:
  %[4]s -c "SELECT outcome, count(*) FROM latch.attempts WHERE NOT cleared GROUP BY 1" -c "SELECT latch.unlock_login('%[2]s'), latch.unlock_address('127.0.0.1')"

`, origin, demo.Email, demo.Password, psql)
	return err
}
