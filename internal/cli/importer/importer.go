// Package importer turns the rows of an export into accounts, all or none.
//
// Rows go to latch.import_accounts_with_states in batches, within one transaction.
// The database says which emails are addresses and how each folds. This package
// remembers only a digest and a line for each, to name both lines of a
// duplicate. So a file's faults do not depend on which accounts exist.
package importer

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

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

var (
	errNotEmail = errors.New("the email is not one address such as name@example.com")
	// errRepeatDiffers stops even SkipInvalid, which would let in someone whom one of the two rows keeps out.
	errRepeatDiffers = errors.New("in another state: keep only the row that is right")
	errSuperseded    = errors.New("another row has this deleted person's email")
)

// Options says what to do about rows that cannot be imported as they are.
type Options struct {
	// SecondFactor and Unconfirmed say what becomes of accounts in those states. Without a choice, one stops the import.
	SecondFactor, Unconfirmed Choice
	// AllowEmptyHash and DropUnsupportedHashes make accounts without a password from rows that would be bad.
	AllowEmptyHash, DropUnsupportedHashes bool
	// SkipInvalid imports the good rows even if there are bad ones.
	SkipInvalid bool
	// AllowErased adds accounts from a file that was imported before, though some may have been erased since.
	AllowErased bool
	// DryRun checks and counts, and writes nothing.
	DryRun bool
	// Reason is kept in admin_log.
	Reason string
	// Report is called for each bad row, in the file's order, but deleted people come last. A fault that a flag would
	// mend is reported once, at the end, for all its rows. A fault never quotes a hash.
	Report func(line int, fault error)
}

// Summary counts a file's rows. Each is new, existing, left out, or invalid. A row is left out by a choice, or
// because it is a deleted person's and another row has the email.
type Summary struct {
	New, Existing, LeftOut, Invalid int
	// These are the parts of New that have no password, that are disabled, and whose owners must reset their password.
	Passwordless, Disabled, MustReset int
	// NotDisabled is the part of Existing that would have been disabled if it were new.
	NotDisabled int
	// SecondFactor and Unconfirmed count the good rows in those states.
	SecondFactor, Unconfirmed Marked
	// Erasures is how many accounts were erased since an earlier import, if the new ones may be among them.
	Erasures int64
	// Questions asks about the columns that were not understood, if there are any.
	Questions string
	// Refused says that bad rows, or something that was not settled, stopped the import.
	Refused bool
	// Kinds is every kind of hash that is stored once the new accounts are.
	Kinds map[string]bool
}

type entry struct {
	accountfile.Row
	kind                         string
	disabled, mustReset, leftOut bool
	// heldBack says that the row does not make an account in good standing, or may not once a choice is made.
	heldBack bool
}

// firstRow is what is kept of every email. The line is in bytes, since padding would cost a fifth more memory.
type firstRow struct {
	line              [4]byte
	heldBack, leftOut bool
}

type run struct {
	Options
	file      *accountfile.File
	shared    []*sharedFault
	queries   *db.Queries
	summary   Summary
	batch     []entry
	fileKinds map[string]bool
	firstRows map[[14]byte]firstRow
}

// Run imports rows. If it returns an error other than the commit's, nothing has changed.
func Run(ctx context.Context, pool *pgxpool.Pool, file *accountfile.File, options Options) (Summary, error) {
	// Use READ COMMITTED: at a stricter level, a sign-up during the import could make the whole import fail.
	tx, err := pool.BeginTx(ctx, pgx.TxOptions{IsoLevel: pgx.ReadCommitted})
	if err != nil {
		return Summary{}, err
	}
	defer func() { _ = tx.Rollback(ctx) }() // A failed rollback closes the connection, to the same effect.

	r := run{
		Options: options, file: file, queries: db.New(tx), summary: Summary{Kinds: map[string]bool{}},
		fileKinds: map[string]bool{}, firstRows: map[[14]byte]firstRow{},
	}
	if options.Reason != "" {
		if err := r.queries.AnnotateActions(ctx, db.AnnotateActionsParams{Reason: options.Reason}); err != nil {
			return Summary{}, err
		}
	}
	if err := r.load(ctx); err != nil {
		return Summary{}, fmt.Errorf("nothing was imported: %w", cmp.Or(context.Cause(ctx), err))
	}
	if r.writing() {
		if err := tx.Commit(ctx); err != nil {
			return Summary{}, fmt.Errorf("the commit was not confirmed; run the same import again now: %w", err)
		}
	}
	return r.summary, nil
}

func (r *run) writing() bool { return !r.DryRun && !r.summary.Refused }

func (r *run) load(ctx context.Context) error {
	defer r.reportShared()
	stored, err := r.queries.HashKinds(ctx)
	if err != nil {
		return err
	}
	for _, kind := range stored {
		r.summary.Kinds[kind] = true
	}
	for row, err := range deletedLast(r.file.Rows()) {
		r.summary.Refused = r.summary.Refused || r.file.InDoubt()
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
	if r.file.InDoubt() {
		r.summary.Questions = r.file.Questions()
	}
	if err := r.send(ctx, true); err != nil {
		return err
	}
	// An erasure keeps no email. All that can be known is that there was one, and that this file is not wholly new.
	if s := &r.summary; s.New > 0 && s.Existing > 0 && !r.AllowErased {
		s.Erasures, err = r.queries.CountErasuresSinceImport(ctx)
		s.Refused = s.Refused || s.Erasures > 0
	}
	return err
}

func (r *run) add(row accountfile.Row) error {
	e := entry{Row: row, disabled: row.Is(accountfile.Disabled) || row.Is(accountfile.Deleted), mustReset: row.Is(accountfile.MustReset)}
	e.heldBack = e.disabled || e.mustReset
	e.apply(accountfile.SecondFactor, r.SecondFactor)
	e.apply(accountfile.Unconfirmed, r.Unconfirmed)
	if len(e.Email) > maxEmailBytes {
		e.Email, e.Fault = "", errNotEmail
	}
	if e.Fault == nil && !e.mustReset && !e.leftOut {
		e.Hash, e.kind, e.Fault = r.readHash(&row)
	}
	if e.Fault != nil && e.heldBack {
		e.leftOut = true // Its email is remembered, so that a second row cannot bring the person in.
	} else if e.Fault != nil {
		e.Email = ""
	}
	if e.kind == "" {
		e.Hash = ""
	} else {
		r.fileKinds[e.kind] = true
	}
	if len(r.fileKinds) > MaxKinds {
		return fmt.Errorf("%s: the file has more than %d kinds of hash, counting each algorithm and cost", r.file.Place(row.Line), MaxKinds)
	}
	r.batch = append(r.batch, e)
	return nil
}

func (r *run) send(ctx context.Context, last bool) error {
	answers, err := r.ask(ctx, false, last)
	leftOut := answers
	if err == nil && slices.ContainsFunc(r.batch, func(e entry) bool { return e.leftOut }) {
		// Their emails are folded too, so that a second row cannot bring in someone who was left out.
		leftOut, err = r.ask(ctx, true, last)
	}
	if err != nil {
		return err
	}
	for i, e := range r.batch {
		if e.leftOut {
			answers[i] = leftOut[i]
		}
		if err := r.count(e, answers[i]); err != nil {
			return err
		}
	}
	r.batch = r.batch[:0]
	return nil
}

// ask passes the rows that are left out, or the others. The rest go with an empty email, so that the answers line up
// with the batch.
func (r *run) ask(ctx context.Context, leftOut, last bool) ([]db.ImportAccountsWithStatesRow, error) {
	size := len(r.batch)
	params := db.ImportAccountsWithStatesParams{
		Emails: make([]string, size), PasswordHashes: make([]string, size), HashKinds: make([]string, size),
		Disabled: make([]bool, size), MustReset: make([]bool, size), DryRun: leftOut || !r.writing(), LastBatch: last,
	}
	for i, e := range r.batch {
		if e.leftOut == leftOut {
			params.Emails[i], params.PasswordHashes[i], params.HashKinds[i] = e.Email, e.Hash, e.kind
			params.Disabled[i], params.MustReset[i] = e.disabled, e.mustReset
		}
	}
	return r.queries.ImportAccountsWithStates(ctx, params)
}

func (r *run) count(e entry, answer db.ImportAccountsWithStatesRow) error {
	s := &r.summary
	if e.Fault == nil {
		e.Fault = r.remember(e, answer.FoldedEmail)
	} else if err := r.remember(e, answer.FoldedEmail); errors.Is(err, errRepeatDiffers) {
		e.Fault = err
	}
	if errors.Is(e.Fault, errSuperseded) {
		s.LeftOut++
		return nil
	}
	if errors.Is(e.Fault, errRepeatDiffers) {
		return fmt.Errorf("%s: %w", r.file.Place(e.Line), e.Fault)
	}
	if e.Fault != nil {
		s.Invalid++
		s.Refused = s.Refused || !r.SkipInvalid
		r.report(e.Line, e.Fault)
		return nil
	}
	s.SecondFactor.count(e.Marks[accountfile.SecondFactor])
	s.Unconfirmed.count(e.Marks[accountfile.Unconfirmed])
	s.Refused = s.Refused || s.SecondFactor.Awaits(r.SecondFactor) || s.Unconfirmed.Awaits(r.Unconfirmed)
	switch {
	case e.leftOut:
		s.LeftOut++
	case !answer.IsNew:
		s.Existing++
		s.NotDisabled += oneIf(e.disabled)
	default:
		s.New++
		s.Disabled += oneIf(e.disabled)
		s.MustReset += oneIf(e.mustReset)
		s.Passwordless += oneIf(e.kind == "")
		if e.kind != "" {
			s.Kinds[e.kind] = true
		}
	}
	return nil
}

func oneIf(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

// remember records a row's email, and refuses one that is repeated or is not an address. It does not quote the latter,
// which may be a secret in the wrong column.
func (r *run) remember(e entry, foldedEmail string) error {
	if foldedEmail == "" {
		return errNotEmail
	}
	digest := sha256.Sum256([]byte(foldedEmail))
	key := [14]byte(digest[:])
	this := firstRow{heldBack: e.heldBack, leftOut: e.leftOut}
	first, seen := r.firstRows[key]
	if !seen {
		binary.BigEndian.PutUint32(this.line[:], uint32(e.Line))
		r.firstRows[key] = this
		return nil
	}
	if e.Is(accountfile.Deleted) {
		return errSuperseded
	}
	err := fmt.Errorf("%q repeats the email of %s", e.Email, r.file.Place(int(binary.BigEndian.Uint32(first.line[:]))))
	if this.heldBack && !first.heldBack || first.leftOut && !this.leftOut {
		return fmt.Errorf("%w, %w", err, errRepeatDiffers)
	}
	return err
}
