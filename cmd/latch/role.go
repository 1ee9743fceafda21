package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/store"
)

// withRole runs queries that need one of Latch's roles.
func (t *target) withRole(ctx context.Context, role string, use func(*db.Queries) error) error {
	return t.nameRole(role, t.withPool(ctx, func(pool *pgxpool.Pool) error { return use(db.New(pool)) }))
}

// nameRole replaces a "permission denied" error with one that names the GRANT to run.
func (t *target) nameRole(role string, err error) error {
	if store.State(err) != pgerrcode.InsufficientPrivilege {
		return err
	}
	if _, atConnect := errors.AsType[*pgconn.ConnectError](err); atConnect {
		// No role of Latch's would help: the user may not enter the database at all.
		return fmt.Errorf("%w; have the database's owner GRANT CONNECT on it to this user", err)
	}
	config, unparsed := pgx.ParseConfig(t.DatabaseURL)
	if unparsed != nil {
		return err
	}
	return fmt.Errorf("permission denied: %s", store.GrantAdvice(role, config.User))
}
