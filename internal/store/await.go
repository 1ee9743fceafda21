package store

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

const retryInterval = time.Second

// Await is Open for a service that may start before its database. While that is not up, it tells waiting why and tries
// again, until ctx ends. An answer that time will not change, such as a wrong password or no schema, is returned at once.
func Await(ctx context.Context, url string, waiting func(cause error)) (*pgxpool.Pool, error) {
	for {
		pool, err := Open(ctx, url)
		if err != nil && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if err == nil || !notUpYet(err) {
			return pool, err
		}
		waiting(err)
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(retryInterval):
		}
	}
}

// notUpYet reports whether a failure to connect may pass by itself. A URL can name several hosts, and pgx joins their
// errors: if one has refused for good, it does not matter that the others are down.
func notUpYet(err error) bool {
	if refusals := refusalsIn(err); len(refusals) > 0 {
		return !slices.ContainsFunc(refusals, lasting)
	}
	if failure, ok := errors.AsType[*net.OpError](err); ok && slices.Contains([]string{"dial", "read", "write"}, failure.Op) {
		return !errors.Is(failure, fs.ErrPermission)
	}
	// A container's name may not resolve until it runs, and a port forwarder hangs up while nothing is behind it.
	_, unresolved := errors.AsType[*net.DNSError](err)
	hungUp := errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
	noPrimary := errors.Is(err, pgconn.ErrReadOnlyConnection) || errors.Is(err, pgconn.ErrStandbyConnection)
	return unresolved || hungUp || noPrimary || errors.Is(err, context.DeadlineExceeded)
}

// poolerOutages are PgBouncer's words for a database that is down. It gives a wrong password the same SQLSTATE.
var poolerOutages = []string{"server_login_retry", "cannot connect to server", "server down"}

func lasting(refusal *pgconn.PgError) bool {
	switch refusal.Code {
	case pgerrcode.CannotConnectNow, pgerrcode.AdminShutdown, pgerrcode.CrashShutdown, pgerrcode.TooManyConnections:
		return false
	case pgerrcode.ProtocolViolation:
		return !slices.ContainsFunc(poolerOutages, func(words string) bool { return strings.Contains(refusal.Message, words) })
	}
	return true
}

// refusalsIn returns every error from PostgreSQL that err wraps, where errors.As would find only the first.
func refusalsIn(err error) (refusals []*pgconn.PgError) {
	switch wrapper := err.(type) { //nolint:errorlint // This walks the tree itself.
	case *pgconn.PgError:
		return []*pgconn.PgError{wrapper}
	case interface{ Unwrap() error }:
		return refusalsIn(wrapper.Unwrap())
	case interface{ Unwrap() []error }:
		for _, each := range wrapper.Unwrap() {
			refusals = append(refusals, refusalsIn(each)...)
		}
	}
	return refusals
}
