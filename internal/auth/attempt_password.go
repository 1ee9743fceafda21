package auth

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/credential/password"
)

const secretPassword = "password"

var (
	signInPassword = secretKind{name: secretPassword, field: "password", wrong: InvalidCredentials, offersUnlock: true}
	// Someone who is signed in may be told of a lock.
	ownerPassword = secretKind{name: secretPassword, field: "password", wrong: InvalidCredentials, locked: AccountLocked}
)

// claimPassword counts the attempt against this browser's budget. A lock is no error yet: comparePassword refuses it,
// so that it takes as long as a wrong password.
func (a *attempt) claimPassword(ctx context.Context) error {
	if err := a.awaitEntry(ctx, parseDevices(a.visit.DeviceCookie).client(a.Keys, a.email)); err != nil {
		return err
	}
	ctx, cancel := stepContext(ctx, stepTimeout)
	defer cancel()
	return a.keepClaim(a.queries(a.visit).ClaimPasswordAttempt(ctx, db.ClaimPasswordAttemptParams{
		Email: a.email, ClientIP: a.visit.Address, DeviceTokens: a.visit.deviceTokens(), LoginSalt: a.loginSalt(),
	}))
}

// checkOwnerPassword claims and compares the password of someone signed in, whom no siege refuses.
func (a *attempt) checkOwnerPassword(ctx context.Context, session db.Session, typed string) error {
	if err := a.awaitEntry(ctx, parseDevices(a.visit.DeviceCookie).client(a.Keys, a.email)); err != nil {
		return err
	}
	ctx, cancel := stepContext(ctx, stepTimeout)
	defer cancel()
	claim, err := a.queries(a.visit).ClaimOwnerAttempt(ctx, db.ClaimOwnerAttemptParams{
		SessionID: session.SessionID, ClientIP: a.visit.Address, DeviceTokens: a.visit.deviceTokens(),
	})
	if errors.Is(err, pgx.ErrNoRows) {
		return notSignedIn()
	}
	if err := a.keepClaim(claim, err); err != nil {
		return err
	}
	return a.comparePassword(ctx, typed)
}

// comparePassword returns nil if the claim was granted and the password is right. Every failure costs one hash: a dummy
// stands in if the login is locked or has no usable hash.
func (a *attempt) comparePassword(ctx context.Context, typed string) error {
	a.startBreachLookup(ctx, typed)
	if !a.claim.Compare {
		return a.failAfterDummy(typed, failure(a.claim.Outcome))
	}
	ctx, cancel := stepContext(ctx, stepTimeout)
	defer cancel()
	stored, err := a.queries(a.visit).ClaimedPasswordHash(ctx, *a.claim.Attempt)
	if err != nil {
		return err
	}
	if stored.Outcome != "compare" {
		return a.failAfterDummy(typed, errUnknown)
	}
	a.hasAccount = true
	// No query may follow in this step: an imported hash, and the wait for a core, can outlast ctx.
	result, err := a.verify(*stored.PasswordHash, typed)
	if err != nil {
		// A 503 here would tell a stranger that the account exists.
		a.Log.Error("a stored password hash is unusable", "account", stored.AccountID, "error", err)
		return a.failAfterDummy(typed, errUnknown)
	}
	if !result.Match {
		return errWrong
	}
	if result.Rehash {
		a.rehash = &db.RehashPasswordParams{AccountID: *stored.AccountID, ComparedHash: *stored.PasswordHash, NewKind: password.LiveKind}
		a.runHash(a.visit, func() { a.rehash.NewHash = password.Hash(typed) })
	}
	return nil
}

func (a *attempt) failAfterDummy(typed string, reason failure) error {
	_, _ = a.verify(password.Dummy(), typed)
	return reason
}

// verify compares a secret with a hash, and tells the floor how fast the machine is just now.
func (a *attempt) verify(hash, secret string) (password.Result, error) {
	kind, err := password.Kind(hash)
	if err != nil {
		return password.Result{}, err
	}
	var result password.Result
	a.runHash(a.visit, func() {
		started := time.Now()
		result, err = password.Verify(hash, secret)
		a.Floor.Observe(kind, time.Since(started))
	})
	if length, moved := a.Floor.Moved(); moved {
		a.Log.Info("response floor", "floor", length.String())
	}
	return result, err
}

// completeNotices follows a failed attempt that started a lock or showed a breached password. It puts the return
// address in the owner's mail, and releases the notice of a lock.
func (a *attempt) completeNotices(ctx context.Context, reason failure) {
	ctx, cancel := stepContext(ctx, stepTimeout)
	defer cancel()
	if a.returnTo != "" && (a.claim.Latched || reason == errBreached) {
		notice := db.SetLockNoticeReturnParams{Attempt: *a.claim.Attempt, ReturnTo: a.returnTo}
		if err := a.queries(a.visit).SetLockNoticeReturn(ctx, notice); err != nil {
			a.Log.Warn("a mailed link will not lead back to the app", "error", err)
		}
	}
	if a.claim.Latched {
		if err := a.queries(a.visit).ConfirmLock(ctx, *a.claim.Attempt); err != nil {
			a.Log.Warn("a lock notice will be late", "error", err)
		}
	}
}

// awaitFloor makes a failed password take the same time, whatever its hash cost and whether or not it was right.
func (a *attempt) awaitFloor() {
	// A right password holds its login's turn until the look-up ends, so a wrong one must too.
	lookup := a.awaitBreachLookup()
	// If stored hashes differ in cost, the next request for this login waits too. If it started as soon as this hash
	// ended, its timing would reveal this hash's cost.
	if !a.Floor.Mixed() {
		a.permit.Release()
	}
	// If queueing for a core counted towards the floor, a long queue would use it up, and timing would reveal the cost.
	// A slow look-up would likewise use it up, and leave bare the query that follows a right password.
	time.Sleep(a.Floor.After(max(a.visit.hashWait, lookup.took)) - time.Since(a.started))
}
