package auth

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/auth/admission"
)

// stepTimeout bounds each step of a trial, so that a database that hangs cannot keep its place for long.
const stepTimeout = 5 * time.Second

// A failure is why a secret was not accepted. It goes to the log, and the client is not told which it was, except that
// a page owns up to a spent code.
type failure string

func (f failure) Error() string { return string(f) }

const (
	errWrong     failure = "wrong"
	errUnknown   failure = "unknown"
	errBreached  failure = "breached"
	errWithdrawn failure = "withdrawn"
	errReplayed  failure = "replayed"
)

// A trial describes one attempt at one secret: how to count it, compare it and act on a match.
type trial struct {
	// secret and email are for the log.
	secret, email string
	// field is the input that held the secret.
	field string
	// line is where it waits to enter. A secret that needs no hash has none, and its account is already known.
	line *admission.Request

	claim func(context.Context) (db.Claim, error)
	// compare runs only on a granted claim. It returns nil if the secret is right.
	compare func(ctx context.Context, attempt uuid.UUID) error
	// whileAdmitted, if set, runs in a hash slot after a right secret.
	whileAdmitted func()
	// accept runs only after compare, and calls the SQL function that clears the attempt.
	// No row from that function means that the attempt was no longer good.
	accept func(ctx context.Context, attempt uuid.UUID) error
	// lockStands, if set, runs when an attempt that started a pause has failed.
	lockStands func(ctx context.Context, attempt uuid.UUID) error
	// decoy, if set, hashes in place of compare when the claim is refused, so that a lock takes as long as a wrong
	// secret. Setting it also makes every failure last until the response floor ends.
	decoy func(context.Context)

	wrong Code
	// locked is the code for a pause, when the caller is known. Left empty, a pause looks like a wrong secret.
	locked Code
	// offersUnlock is set if an unlock link gets the caller through a siege. Otherwise a siege is a plain rate limit.
	offersUnlock bool
}

// try takes a secret through claim, compare and clear.
func (s *Service) try(ctx context.Context, visit *Visit, t trial) error {
	// Enter before claiming, so that a request refused for overload is not counted as an attempt.
	var ticket *admission.Ticket
	var err error
	if t.line == nil {
		queueAs(ctx, knownAs(t.email))
	} else if ticket, err = s.enter(ctx, *t.line); err != nil {
		s.logAttempt(visit, t, resultOf(db.Claim{}, err))
		return err
	}
	defer ticket.Leave()
	started := time.Now()

	// Ignore a client that hangs up from here on: a right secret must still be cleared, or it would count as a failure,
	// and the owner must still be told of a lock.
	ctx = context.WithoutCancel(ctx)
	claim, err := s.decide(ctx, visit, t, ticket)
	s.logAttempt(visit, t, resultOf(claim, err))
	if _, failed := errors.AsType[failure](err); !failed {
		return err
	}

	if claim.Latched {
		s.Metrics.LockStarted(t.secret)
	}
	if claim.Latched && t.lockStands != nil {
		noticeCtx, cancel := context.WithTimeout(ctx, stepTimeout)
		defer cancel()
		if err := t.lockStands(noticeCtx, *claim.Attempt); err != nil {
			s.Log.Warn("a lock notice will be late", "error", err)
		}
	}
	if t.decoy != nil {
		// If stored hashes differ in cost, hold this login's turn until the floor ends. If the next request started
		// sooner, its timing would reveal this hash's cost.
		if !s.Floor.Mixed() {
			ticket.Leave()
		}
		// The wait for a slot is left out. Otherwise a long one would use up the floor, and leave the hash's cost bare.
		time.Sleep(s.Floor.Length() + standingOf(ctx).slotWait - time.Since(started))
	}
	return t.failureRefusal(claim, err)
}

// failureRefusal words a failed attempt with the message of its policy.
func (t trial) failureRefusal(claim db.Claim, reason error) *Refusal {
	refusal := &Refusal{Code: t.wrong, Detail: claim.Message, Field: t.field}
	if t.locked == AccountLocked {
		// Someone signed in has typed no email.
		refusal.Detail = strings.Replace(claim.Message, "Invalid email or password.", "That password was not accepted.", 1)
	}
	if errors.Is(reason, errReplayed) {
		// This gives nothing away: the caller has passed the password, and the code will not work again.
		refusal.OnPage = "That code has already been used. Wait for your app to show the next one."
	}
	return refusal
}

func (s *Service) decide(ctx context.Context, visit *Visit, t trial, ticket *admission.Ticket) (db.Claim, error) {
	defer ticket.StepAside()

	claimCtx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	claim, err := t.claim(claimCtx)
	if err != nil {
		return claim, err
	}
	standingOf(ctx).counted = true
	visit.noteQuota(claim)
	if refusal := t.openRefusal(claim); refusal != nil {
		return claim, refusal
	}
	if !claim.Compare {
		if t.decoy != nil {
			t.decoy(ctx)
		}
		return claim, failure(claim.Outcome)
	}

	compareCtx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	if err := t.compare(compareCtx, *claim.Attempt); err != nil {
		return claim, err
	}
	if t.whileAdmitted != nil {
		s.inSlot(ctx, t.whileAdmitted)
	}
	ticket.StepAside()

	acceptCtx, cancel := context.WithTimeout(ctx, 2*stepTimeout)
	defer cancel()
	if err = t.accept(acceptCtx, *claim.Attempt); errors.Is(err, pgx.ErrNoRows) {
		err = errWithdrawn
	}
	return claim, err
}

// cleared is accept's result for a SQL function that answers whether the attempt was still good.
func cleared(good bool, err error) error {
	if err == nil && !good {
		return errWithdrawn
	}
	return err
}

// openRefusal returns the refusal of a claim that the client may be told of, or nil.
func (t trial) openRefusal(claim db.Claim) *Refusal {
	switch {
	case claim.Outcome == "invalid":
		return invalidEmail()
	case claim.Compare:
		return nil
	case t.locked != "" && claim.Outcome == "blocked":
		return &Refusal{Code: Blocked, Field: t.field, Detail: "Too many failed attempts in a row. Waiting will not help: use another way in."}
	case t.locked != "" && claim.Outcome == "locked":
		return &Refusal{Code: t.locked, Field: t.field, Detail: "Too many failed attempts. Try again later.", RetryAfter: int(*claim.LockedFor), LockedUntil: *claim.LockedUntil}
	case claim.NeedsPass && t.offersUnlock:
		return verificationRequired(*claim.RetryAfter)
	case claim.RetryAfter != nil:
		return rateLimited(*claim.RetryAfter)
	}
	return nil
}
