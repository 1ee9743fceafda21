package auth

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/credential/otp"
)

// EnrolTOTP returns a new secret, which is not used for sign-in until this session confirms it.
func (s *Service) EnrolTOTP(ctx context.Context, visit *Visit, session db.Session, password string) (otp.Enrolment, error) {
	secret := otp.NewSecret()
	err := s.asOwner(ctx, visit, session, password, ordinaryChange, func(ctx context.Context) error {
		return s.queries(visit).BeginTOTP(ctx, db.BeginTOTPParams{SessionID: session.SessionID, SealedSecret: s.seal(factorTOTP, session.AccountID, secret)})
	})
	if err != nil {
		return otp.Enrolment{}, err
	}
	return otp.Enrol(secret, s.Name, session.Email)
}

// TOTPEnrolment shows again the secret that this session has yet to confirm.
func (s *Service) TOTPEnrolment(ctx context.Context, visit *Visit, session db.Session) (otp.Enrolment, error) {
	enrolment, err := s.queries(visit).FindTOTPEnrolment(ctx, session.SessionID)
	if err != nil {
		return otp.Enrolment{}, orNotFound(err, "This set-up has expired. Start it again.")
	}
	secret, err := s.open(factorTOTP, session.AccountID, enrolment.Sealed)
	if err != nil {
		return otp.Enrolment{}, err
	}
	return otp.Enrol(secret, s.Name, session.Email)
}

// ConfirmTOTP turns TOTP on, and returns recovery codes in place of any earlier ones.
func (s *Service) ConfirmTOTP(ctx context.Context, visit *Visit, session db.Session, code string) (_ []string, err error) {
	// Look for the enrolment before claiming. A stolen session could otherwise lock the owner's TOTP by sending wrong
	// codes with no enrolment under way.
	enrolment, err := s.queries(visit).FindTOTPEnrolment(ctx, session.SessionID)
	if errors.Is(err, pgx.ErrNoRows) {
		err = &Refusal{Code: InvalidCode, Field: "code", Detail: "This set-up has expired or is finished. Start it again."}
	}
	if err != nil {
		return nil, err
	}
	// Decrypt before claiming too, so that a server that lacks the key counts nothing.
	secret, err := s.open(factorTOTP, session.AccountID, enrolment.Sealed)
	if err != nil {
		return nil, err
	}
	a := s.newAttempt(visit, totpCode, session.Email)
	defer a.finish(ctx, &err)
	if err := a.claimFactor(ctx, session.AccountID); err != nil {
		return nil, err
	}
	step, matched := otp.Step(secret, code, time.Now())
	if !matched {
		return nil, errWrong
	}
	codes, hashes := otp.NewRecoveryCodes()
	confirm := db.ConfirmTOTPParams{SessionID: session.SessionID, Attempt: *a.claim.Attempt, Step: step, Compared: enrolment.Sealed, CodeHashes: hashes}
	if err := cleared(s.queries(visit).ConfirmTOTP(a.beginClear(ctx), confirm)); err != nil {
		return nil, err
	}
	return codes, nil
}

// RemoveTOTP turns TOTP off.
func (s *Service) RemoveTOTP(ctx context.Context, visit *Visit, session db.Session, password string) error {
	return s.removeFactor(ctx, visit, session, password, factorTOTP, "This account has no authenticator app.")
}

// ReplaceRecoveryCodes returns new codes, and ends the old ones.
func (s *Service) ReplaceRecoveryCodes(ctx context.Context, visit *Visit, session db.Session, password string) ([]string, error) {
	codes, hashes := otp.NewRecoveryCodes()
	err := s.asOwner(ctx, visit, session, password, ordinaryChange, func(ctx context.Context) error {
		done, err := s.queries(visit).ReplaceRecoveryCodes(ctx, db.ReplaceRecoveryCodesParams{SessionID: session.SessionID, CodeHashes: hashes})
		return unless(done, err, Conflict, "Recovery codes stand in for a second step, and this account has none.")
	})
	if err != nil {
		return nil, err
	}
	return codes, nil
}

// RecoveryCodesAreUnused reports whether all of a set that the account was given still work.
func (s *Service) RecoveryCodesAreUnused(ctx context.Context, visit *Visit, session db.Session, codes []string) (bool, error) {
	asked := db.RecoveryCodesAreUnusedParams{Account: session.AccountID}
	for _, code := range codes {
		asked.CodeHashes = append(asked.CodeHashes, otp.HashRecoveryCode(code))
	}
	return s.queries(visit).RecoveryCodesAreUnused(ctx, asked)
}
