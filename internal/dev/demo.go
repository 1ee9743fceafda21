package dev

import (
	"context"
	"crypto/rand"
	"strings"

	"github.com/jackc/pgerrcode"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/credential/password"
	"github.com/pglatch/pglatch/internal/store"
)

// newSiteLimit is the site quota of a database that --dev installs. One address may use a tenth of it, which is
// more than its address_limit, so a newcomer meets locks and rate limits first.
const newSiteLimit = 1500

// Demo is an account to try things with, and the site quota that they will meet.
type Demo struct {
	Email, Password string
	// SiteLimit is nil if the quota is off.
	SiteLimit *int
}

// Demo makes the demo account, with a random password, unless an earlier run did. It makes loopback familiar to the
// account, so that this machine needs no code. A waiver would not do: the greeting's stranger could spend it.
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
	if err != nil && store.State(err) != pgerrcode.UniqueViolation {
		return demo, err
	}
	_, err = pool.Exec(ctx, `SELECT latch._make_familiar(latch._policy_named('login'), $1, loopback)
		FROM unnest('{127.0.0.1, ::1}'::inet[]) loopback`, demo.Email)
	if err != nil {
		return demo, err
	}
	err = pool.QueryRow(ctx, "SELECT site_limit FROM latch.policies WHERE name = 'login'").Scan(&demo.SiteLimit)
	return demo, err
}

func (e *Environment) setSiteQuota(ctx context.Context) error {
	pool, err := store.Open(ctx, e.OwnerURL)
	if err != nil {
		return err
	}
	defer pool.Close()
	_, err = pool.Exec(ctx, "UPDATE latch.policies SET site_limit = $1 WHERE name = 'login'", newSiteLimit)
	return err
}
