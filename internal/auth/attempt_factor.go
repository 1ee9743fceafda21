package auth

import (
	"context"
	"errors"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/pglatch/pglatch/db"
)

// The factors besides the password. Each name is also the policy that its attempts are claimed under.
const (
	factorTOTP     = "totp"
	factorRecovery = "recovery"
	factorPIN      = "pin"
)

var (
	totpCode     = secretKind{name: factorTOTP, field: "code", wrong: InvalidCode, locked: CodeLocked}
	recoveryCode = secretKind{name: factorRecovery, field: "code", wrong: InvalidCode, locked: CodeLocked}
)

// claimFactor counts the attempt, by account and not by device. It returns nil only if the secret may be compared.
func (a *attempt) claimFactor(ctx context.Context, account uuid.UUID) error {
	a.visit.client = knownAs(a.email)
	ctx, cancel := stepContext(ctx, stepTimeout)
	defer cancel()
	err := a.keepClaim(a.queries(a.visit).ClaimFactorAttempt(ctx, db.ClaimFactorAttemptParams{
		AccountID: account, Factor: a.kind.name, ClientIP: a.visit.Address, DeviceTokens: a.visit.deviceTokens(),
	}))
	if err == nil && !a.claim.Compare {
		return failure(a.claim.Outcome)
	}
	return err
}

// claimSealedFactor is claimFactor for a factor that is stored encrypted, which it then reads and decrypts: an app's
// secret, or a PIN's pepper and hash.
func (a *attempt) claimSealedFactor(ctx context.Context, account uuid.UUID) (secret []byte, pinHash *string, err error) {
	// Claim nothing if this server lacks the key. No code could be found right, so each would count against the owner.
	a.visit.client = knownAs(a.email)
	if err := a.checkKey(ctx, a.visit, a.kind.name, account); err != nil {
		return nil, nil, err
	}
	if err := a.claimFactor(ctx, account); err != nil {
		return nil, nil, err
	}
	ctx, cancel := stepContext(ctx, stepTimeout)
	defer cancel()
	stored, err := a.queries(a.visit).ClaimedFactor(ctx, db.ClaimedFactorParams{Attempt: *a.claim.Attempt, Factor: a.kind.name})
	if err != nil {
		return nil, nil, orUnknown(err)
	}
	secret, err = a.open(a.kind.name, account, stored.Sealed)
	return secret, stored.PINHash, err
}

// stepResult returns why SQL refused a code or a passkey, or nil if it signed the person in.
func stepResult(signIn db.SignIn, err error) error {
	switch {
	case errors.Is(err, pgx.ErrNoRows):
		return errWithdrawn
	case err != nil:
		return err
	}
	switch signIn.Outcome {
	case "wrong", "replayed", "not_offered", "disabled", "other_account", "user_unverified":
		return failure(signIn.Outcome)
	}
	return unfinished(signIn)
}

// orUnknown turns "this account has no such factor" into an ordinary failed attempt.
func orUnknown(err error) error {
	if errors.Is(err, pgx.ErrNoRows) {
		return errUnknown
	}
	return err
}
