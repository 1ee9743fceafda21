package auth

import (
	"context"
	"errors"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/credential/otp"
	"github.com/pglatch/pglatch/internal/keyring/token"
)

// Pending returns the sign-in that a pending token stands for.
func (s *Service) Pending(ctx context.Context, visit *Visit, pendingToken string) (db.Pending, error) {
	pending, err := s.DB.FindPending(ctx, pendingToken)
	if errors.Is(err, pgx.ErrNoRows) {
		err = &Refusal{Code: InvalidToken, Detail: "This sign-in has expired or is finished. Start again with your password."}
	}
	return pending, err
}

// SignInWithTOTP completes a pending sign-in with a code from an authenticator app.
func (s *Service) SignInWithTOTP(ctx context.Context, visit *Visit, pendingToken, code string) (token.Access, error) {
	pending, err := s.Pending(ctx, visit, pendingToken)
	if err != nil {
		return token.Access{}, err
	}
	var step int64
	var signIn db.SignIn
	t := s.sealedFactorTrial(visit, factorTOTP, pending.AccountID, pending.Email)
	t.compare = func(ctx context.Context, attempt uuid.UUID) error {
		secret, _, err := s.openClaimed(ctx, attempt, factorTOTP, pending.AccountID)
		if err != nil {
			return err
		}
		step, err = matchTOTP(secret, code)
		return err
	}
	t.accept = func(ctx context.Context, attempt uuid.UUID) (err error) {
		signIn, err = s.DB.TryTOTP(ctx, db.TryTOTPParams{
			Attempt: attempt, PendingToken: pendingToken, Step: step, ClientIP: visit.Address, UserAgent: visit.UserAgent,
			PresentedSession: visit.SessionCookie, DeviceTokens: visit.deviceTokens(),
		})
		return stepResult(signIn, err)
	}
	if err := s.try(ctx, visit, t); err != nil {
		return token.Access{}, err
	}
	return s.admit(visit, signIn)
}

// SignInWithRecoveryCode completes a pending sign-in with a recovery code, which it spends.
func (s *Service) SignInWithRecoveryCode(ctx context.Context, visit *Visit, pendingToken, code string) (token.Access, error) {
	pending, err := s.Pending(ctx, visit, pendingToken)
	if err != nil {
		return token.Access{}, err
	}
	var signIn db.SignIn
	t := s.factorTrial(visit, factorRecovery, pending.AccountID, pending.Email)
	// One statement compares the code and spends it, which leaves nothing for accept.
	t.compare = func(ctx context.Context, attempt uuid.UUID) (err error) {
		signIn, err = s.DB.TryRecoveryCode(ctx, db.TryRecoveryCodeParams{
			Attempt: attempt, PendingToken: pendingToken, TypedHash: otp.HashRecoveryCode(code), ClientIP: visit.Address,
			UserAgent: visit.UserAgent, PresentedSession: visit.SessionCookie, DeviceTokens: visit.deviceTokens(),
		})
		return stepResult(signIn, err)
	}
	t.accept = func(context.Context, uuid.UUID) error { return nil }
	if err := s.try(ctx, visit, t); err != nil {
		return token.Access{}, err
	}
	return s.admit(visit, signIn)
}

func matchTOTP(secret []byte, code string) (int64, error) {
	step, matched := otp.Step(secret, code, time.Now())
	if !matched {
		return 0, errWrong
	}
	return step, nil
}
