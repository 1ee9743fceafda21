package auth

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/auth/admission"
)

// stepTimeout bounds each step of an attempt, so that a database that hangs cannot hold up the queues for long.
const stepTimeout = 5 * time.Second

// A failure is why a secret was not accepted. Only the log says which, except that a page tells of a used code.
type failure string

func (f failure) Error() string { return string(f) }

const (
	errWrong     failure = "wrong"
	errUnknown   failure = "unknown"
	errBreached  failure = "breached"
	errWithdrawn failure = "withdrawn"
	errReplayed  failure = "replayed"
)

// A secretKind says how attempts at one kind of secret are logged and refused.
type secretKind struct {
	// name is for the log, and field is the input that holds the secret.
	name, field string
	// wrong and locked are the codes of those refusals. If locked is empty, a lock looks like a wrong secret.
	wrong, locked Code
	// offersUnlock is set if an unlock link gets the caller through a siege. Otherwise a siege is a plain rate limit.
	offersUnlock bool
}

// An attempt is one try at one secret. A flow defers finish, and then claims, compares and clears.
type attempt struct {
	*Service
	visit *Visit
	kind  secretKind
	email string
	// hasAccount is set once email is known to be an account's, and so no password in the wrong field.
	hasAccount bool
	// returnTo, if set, is where a link leads that this attempt causes to be mailed.
	returnTo    string
	breachCheck breachCheck

	permit  *admission.Permit
	started time.Time
	claim   db.Claim
	lookup  *breachLookup
	rehash  *db.RehashPasswordParams
	// endClear is nil until beginClear.
	endClear context.CancelFunc
}

func (s *Service) newAttempt(visit *Visit, kind secretKind, email string) *attempt {
	return &attempt{Service: s, visit: visit, kind: kind, email: email, hasAccount: kind != signInPassword}
}

// stepContext ignores a client that hangs up. Once an attempt is counted, a right secret must still be cleared, and the
// owner must still be told of a lock.
func stepContext(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), timeout)
}

// awaitEntry waits until the server has room for this attempt's hash. It comes before the claim, so that a request
// refused for overload is not counted.
func (a *attempt) awaitEntry(ctx context.Context, client admission.Client) (err error) {
	a.permit, err = a.enter(ctx, a.visit, client)
	a.started = time.Now()
	return err
}

// keepClaim takes the result of a claim's query, and returns the refusal if it is one that the client may be told of.
func (a *attempt) keepClaim(claim db.Claim, err error) error {
	if err != nil {
		return err
	}
	a.claim, a.visit.counted = claim, true
	a.visit.noteQuota(claim)
	return a.kind.openRefusal(claim)
}

// beginClear follows a right secret and the attempt's last hash. It lets the next request start hashing, and returns
// the context for the SQL function that clears the attempt.
func (a *attempt) beginClear(ctx context.Context) context.Context {
	a.permit.ReleaseAllButLogin()
	ctx, a.endClear = stepContext(ctx, 2*stepTimeout)
	if a.rehash != nil {
		// The password is right whether or not this is stored: another sign-in may have rehashed first.
		// If the password was changed instead, clearing will fail.
		if _, err := a.queries(a.visit).RehashPassword(ctx, *a.rehash); err != nil {
			a.Log.Warn("an imported hash stays until the next sign-in", "account", a.rehash.AccountID, "error", err)
		}
	}
	return ctx
}

// finish logs the attempt with the flow's error, and replaces a failure with the refusal that the client sees.
func (a *attempt) finish(ctx context.Context, err *error) {
	defer a.permit.Release()
	a.permit.ReleaseAllButLogin()
	if a.endClear != nil {
		a.endClear()
		if errors.Is(*err, pgx.ErrNoRows) { // SQL found nothing to clear: the password or account has changed.
			*err = errWithdrawn
		}
	} else if *err == nil {
		*err = errors.New("the attempt was never cleared")
	}
	email := a.email
	if !a.hasAccount {
		email = ifEmail(email)
	}
	a.logAttempt(a.visit, a.kind.name, email, resultOf(a.claim, *err))
	if errors.Is(*err, errUnchecked) {
		a.awaitFloor()
		*err = NotAvailable()
	}
	reason, failed := errors.AsType[failure](*err)
	if !failed {
		return
	}

	if a.claim.Latched {
		a.Metrics.LockStarted(a.kind.name)
	}
	if a.kind.name == secretPassword {
		a.completeNotices(ctx, reason)
		a.awaitFloor()
	}
	if a.breachCheck == neededBreachCheck && a.awaitBreachLookup().failed {
		*err = NotAvailable()
		return
	}
	refusal := &Refusal{Code: a.kind.wrong, Detail: a.claim.Message, Field: a.kind.field}
	if reason == errReplayed {
		// This gives nothing away: the caller has passed the password, and the code will not work again.
		refusal.OnPage = "That code has already been used. Wait for your app to show the next one."
	}
	*err = refusal
}

// cleared returns the error for a SQL function that answers whether the attempt was still good.
func cleared(good bool, err error) error {
	if err == nil && !good {
		return errWithdrawn
	}
	return err
}

// openRefusal returns the refusal of a claim that the client may be told of, or nil.
func (k secretKind) openRefusal(claim db.Claim) error {
	switch {
	case claim.Outcome == "invalid":
		return invalidEmail()
	case claim.Compare:
		return nil
	case k.locked != "" && claim.Outcome == "blocked":
		return &Refusal{Code: Blocked, Field: k.field, Detail: "Too many failed attempts in a row. Waiting will not help: use another way in."}
	case k.locked != "" && claim.Outcome == "locked":
		return &Refusal{Code: k.locked, Field: k.field, Detail: "Too many failed attempts. Try again later.", RetryAfter: int(*claim.LockedFor), LockedUntil: *claim.LockedUntil}
	case claim.NeedsPass && k.offersUnlock:
		return verificationRequired(*claim.RetryAfter)
	case claim.RetryAfter != nil:
		return rateLimited(*claim.RetryAfter)
	}
	return nil
}
