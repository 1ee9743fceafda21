// Package importer turns the rows of an export into accounts, all or none.
//
// Rows go to latch.import_accounts in batches, within one transaction. The
// database says which emails are addresses and how each folds. This package
// remembers only a digest and a line for each, to name both lines of a
// duplicate. So a file's faults do not depend on which accounts exist.
package importer

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"iter"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/cli/accountfile"
)

const (
	// BatchRows is how many rows are held at once.
	BatchRows = 5000
	// MaxKinds bounds the kinds of hash in a file, since every server times each of them.
	MaxKinds = 100
	// maxEmailBytes only bounds a batch. The database's own limit is tighter.
	maxEmailBytes = 2048
)

var errNotEmail = errors.New("the email is not one address such as name@example.com")

// Options says what to do about bad rows.
type Options struct {
	// SkipInvalid imports the good rows even if there are bad ones.
	SkipInvalid bool
	// DryRun checks and counts, and writes nothing.
	DryRun bool
	// Reason is kept in admin_log.
	Reason string
	// Report is called for each bad row, in the file's order. A fault never quotes a hash.
	Report func(line int, fault error)
}

// Summary counts a file's rows. Each is new, existing or invalid.
type Summary struct {
	New, Existing, Invalid int
	// Passwordless is the part of New that has no password.
	Passwordless int
	// Refused says that bad rows stopped the import.
	Refused bool
	// Kinds is every kind of hash that is stored once the new accounts are.
	Kinds map[string]bool
}

type entry struct {
	accountfile.Row
	kind string
}

type run struct {
	Options
	queries    *db.Queries
	summary    Summary
	batch      []entry
	fileKinds  map[string]bool
	firstLines map[[16]byte]uint32
}

// Run imports rows. If it returns an error other than the commit's, nothing has changed.
func Run(ctx context.Context, pool *pgxpool.Pool, rows iter.Seq2[accountfile.Row, error], options Options) (Summary, error) {
	// Use READ COMMITTED: at a stricter level, a sign-up during the import could make the whole import fail.
	tx, err := pool.BeginTx(ctx, pgx.TxOptions{IsoLevel: pgx.ReadCommitted})
	if err != nil {
		return Summary{}, err
	}
	defer func() { _ = tx.Rollback(ctx) }() // A failed rollback closes the connection, to the same effect.

	r := run{
		Options: options, queries: db.New(tx), summary: Summary{Kinds: map[string]bool{}},
		fileKinds: map[string]bool{}, firstLines: map[[16]byte]uint32{},
	}
	if options.Reason != "" {
		if err := r.queries.AnnotateActions(ctx, db.AnnotateActionsParams{Reason: options.Reason}); err != nil {
			return Summary{}, err
		}
	}
	if err := r.load(ctx, rows); err != nil {
		return Summary{}, fmt.Errorf("nothing was imported: %w", cmp.Or(context.Cause(ctx), err))
	}
	if r.writing() {
		if err := tx.Commit(ctx); err != nil {
			return Summary{}, fmt.Errorf("the commit was not confirmed; it is safe to run the import again: %w", err)
		}
	}
	return r.summary, nil
}

func (r *run) writing() bool { return !r.DryRun && !r.summary.Refused }

func (r *run) load(ctx context.Context, rows iter.Seq2[accountfile.Row, error]) error {
	stored, err := r.queries.HashKinds(ctx)
	if err != nil {
		return err
	}
	for _, kind := range stored {
		r.summary.Kinds[kind] = true
	}
	for row, err := range rows {
		if err == nil {
			err = r.add(row)
		}
		if err != nil {
			// The faults above this line are still worth listing.
			r.summary.Refused = true
			return errors.Join(err, r.send(ctx, false))
		}
		if len(r.batch) == BatchRows {
			if err := r.send(ctx, false); err != nil {
				return err
			}
		}
	}
	return r.send(ctx, true)
}

func (r *run) add(row accountfile.Row) error {
	var kind string
	if len(row.Email) > maxEmailBytes {
		row.Fault = errNotEmail
	}
	if row.Fault == nil {
		row.Hash, kind, row.Fault = readHash(row.Hash)
	}
	if row.Fault != nil {
		row.Email, row.Hash = "", ""
	} else if kind != "" {
		r.fileKinds[kind] = true
	}
	if len(r.fileKinds) > MaxKinds {
		return fmt.Errorf("line %d: the file has more than %d kinds of hash, counting each algorithm and cost", row.Line, MaxKinds)
	}
	r.batch = append(r.batch, entry{row, kind})
	return nil
}

// send passes bad rows too, with an empty email, so that the answers line up with the batch.
func (r *run) send(ctx context.Context, last bool) error {
	size := len(r.batch)
	params := db.ImportAccountsParams{
		Emails: make([]string, size), PasswordHashes: make([]string, size), HashKinds: make([]string, size),
		DryRun: !r.writing(), LastBatch: last,
	}
	for i, e := range r.batch {
		params.Emails[i], params.PasswordHashes[i], params.HashKinds[i] = e.Email, e.Hash, e.kind
	}
	answers, err := r.queries.ImportAccounts(ctx, params)
	if err != nil {
		return err
	}
	for i, e := range r.batch {
		r.count(e, answers[i])
	}
	r.batch = r.batch[:0]
	return nil
}

func (r *run) count(e entry, answer db.ImportAccountsRow) {
	if e.Fault == nil {
		e.Fault = r.remember(e.Row, answer.FoldedEmail)
	}
	switch {
	case e.Fault != nil:
		r.summary.Invalid++
		r.summary.Refused = r.summary.Refused || !r.SkipInvalid
		r.Report(e.Line, e.Fault)
	case !answer.IsNew:
		r.summary.Existing++
	case e.kind == "":
		r.summary.New++
		r.summary.Passwordless++
	default:
		r.summary.New++
		r.summary.Kinds[e.kind] = true
	}
}

// remember records a row's email, and refuses one that is repeated or is not an address. It does not quote the latter,
// which may be a secret in the wrong column.
func (r *run) remember(row accountfile.Row, foldedEmail string) error {
	if foldedEmail == "" {
		return errNotEmail
	}
	digest := sha256.Sum256([]byte(foldedEmail))
	key := [16]byte(digest[:])
	if first, seen := r.firstLines[key]; seen {
		return fmt.Errorf("%q repeats the email of line %d", row.Email, first)
	}
	r.firstLines[key] = uint32(row.Line)
	return nil
}
