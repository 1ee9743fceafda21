package auth

import (
	"context"
	"time"

	"github.com/google/uuid"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/credential/password"
)

// passwordTrial is a try of an account's password against this browser's budget.
// accept runs if the password is right.
func (s *Service) passwordTrial(visit *Visit, email, typed string, accept func(context.Context, uuid.UUID) error) trial {
	devices := parseDevices(visit.DeviceCookie)
	decoy := func(ctx context.Context) { _, _ = s.verify(ctx, password.Dummy(), typed) }
	var rehash *db.RehashPasswordParams

	return trial{
		secret: "password", email: email, field: "password",
		line:       new(devices.line(s.Keys, email)),
		wrong:      InvalidCredentials,
		decoy:      decoy,
		lockStands: s.DB.ConfirmLock,
		claim: func(ctx context.Context) (db.Claim, error) {
			return s.DB.ClaimPasswordAttempt(ctx, db.ClaimPasswordAttemptParams{
				Email: email, ClientIP: visit.Address, DeviceTokens: devices.tokens(),
			})
		},
		compare: func(ctx context.Context, attempt uuid.UUID) error {
			stored, err := s.DB.ClaimedPasswordHash(ctx, attempt)
			if err != nil {
				return err
			}
			if stored.Outcome != "compare" {
				decoy(ctx)
				return errUnknown
			}
			// No query may follow: the wait for a slot and an imported hash can outlast ctx.
			result, err := s.verify(ctx, *stored.PasswordHash, typed)
			if err != nil {
				// A 503 here would tell a stranger that the account exists.
				s.Log.Error("a stored password hash is unusable", "account", stored.AccountID, "error", err)
				decoy(ctx)
				return errUnknown
			}
			if !result.Match {
				return errWrong
			}
			if result.Rehash {
				rehash = &db.RehashPasswordParams{AccountID: *stored.AccountID, ComparedHash: *stored.PasswordHash, NewKind: password.LiveKind}
				s.inSlot(ctx, func() { rehash.NewHash = password.Hash(typed) })
			}
			return nil
		},
		accept: func(ctx context.Context, attempt uuid.UUID) error {
			if rehash != nil {
				// The password is right whether or not this is stored: another sign-in may have rehashed first.
				// If the password was changed instead, the attempt is withdrawn and accept fails.
				if _, err := s.DB.RehashPassword(ctx, *rehash); err != nil {
					s.Log.Warn("an imported hash stays until the next sign-in", "account", rehash.AccountID, "error", err)
				}
			}
			return accept(ctx, attempt)
		},
	}
}

// screen looks up a password that has just verified. If it is breached, the owner is mailed and the attempt fails.
// checked is false if the look-up was unavailable.
func (s *Service) screen(ctx context.Context, attempt uuid.UUID, typed string) (checked bool, err error) {
	breached, err := s.Passwords.Breaches.Breached(ctx, typed)
	if err != nil {
		s.Log.Error("the breach check is unavailable", "error", err)
		return false, nil
	}
	if !breached {
		return true, nil
	}
	// The answer must be the usual refusal even if this fails, or it would confirm the password.
	if err := s.DB.ReportBreachedPassword(ctx, attempt); err != nil {
		s.Log.Error("the owner of a breached password could not be mailed", "error", err)
	}
	return true, errBreached
}

// verify compares a secret with a hash in a hash slot, and tells the floor how fast the machine is just now.
func (s *Service) verify(ctx context.Context, hash, secret string) (password.Result, error) {
	kind, err := password.Kind(hash)
	if err != nil {
		return password.Result{}, err
	}
	var result password.Result
	s.inSlot(ctx, func() {
		started := time.Now()
		result, err = password.Verify(hash, secret)
		s.Floor.Observe(kind, time.Since(started))
	})
	if length, moved := s.Floor.Moved(); moved {
		s.Log.Info("response floor", "floor", length.String())
	}
	return result, err
}
