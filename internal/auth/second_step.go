package auth

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/credential/otp"
	"github.com/pglatch/pglatch/internal/keyring/token"
)

// Pending returns the sign-in that a pending token stands for.
func (s *Service) Pending(ctx context.Context, visit *Visit, pendingToken string) (db.Pending, error) {
	pending, err := s.queries(visit).FindPending(ctx, pendingToken)
	if errors.Is(err, pgx.ErrNoRows) {
		err = signInEnded()
	}
	return pending, err
}

// SignInWithTOTP completes a pending sign-in with a code from an authenticator app.
func (s *Service) SignInWithTOTP(ctx context.Context, visit *Visit, pendingToken, code string) (_ token.Access, err error) {
	pending, err := s.Pending(ctx, visit, pendingToken)
	if err != nil {
		return token.Access{}, err
	}
	a := s.newAttempt(visit, totpCode, pending.Email)
	defer a.finish(ctx, &err)
	secret, _, err := a.claimSealedFactor(ctx, pending.AccountID)
	if err != nil {
		return token.Access{}, err
	}
	step, matched := otp.Step(secret, code, time.Now())
	if !matched {
		return token.Access{}, errWrong
	}
	signIn, err := s.queries(visit).TryTOTP(a.beginClear(ctx), db.TryTOTPParams{
		Attempt: *a.claim.Attempt, PendingToken: pendingToken, Step: step, ClientIP: visit.Address, UserAgent: visit.UserAgent,
		PresentedSession: visit.SessionCookie, DeviceTokens: visit.deviceTokens(),
	})
	if err := stepResult(signIn, err); err != nil {
		return token.Access{}, err
	}
	return s.admit(visit, signIn)
}

// SignInWithRecoveryCode completes a pending sign-in with a recovery code, which it spends.
func (s *Service) SignInWithRecoveryCode(ctx context.Context, visit *Visit, pendingToken, code string) (_ token.Access, err error) {
	pending, err := s.Pending(ctx, visit, pendingToken)
	if err != nil {
		return token.Access{}, err
	}
	a := s.newAttempt(visit, recoveryCode, pending.Email)
	defer a.finish(ctx, &err)
	if err := a.claimFactor(ctx, pending.AccountID); err != nil {
		return token.Access{}, err
	}
	// One statement compares the code, spends it and clears the attempt.
	ctx, cancel := context.WithTimeout(a.beginClear(ctx), stepTimeout)
	defer cancel()
	signIn, err := s.queries(visit).TryRecoveryCode(ctx, db.TryRecoveryCodeParams{
		Attempt: *a.claim.Attempt, PendingToken: pendingToken, TypedHash: otp.HashRecoveryCode(code), ClientIP: visit.Address,
		UserAgent: visit.UserAgent, PresentedSession: visit.SessionCookie, DeviceTokens: visit.deviceTokens(),
	})
	if err := stepResult(signIn, err); err != nil {
		return token.Access{}, err
	}
	return s.admit(visit, signIn)
}
