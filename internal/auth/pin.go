package auth

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"regexp"

	"github.com/google/uuid"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/credential/otp"
	"github.com/pglatch/pglatch/internal/credential/password"
	"github.com/pglatch/pglatch/internal/keyring/token"
)

// There are only a million PINs, so a stolen hash alone would be cracked quickly. Each PIN is therefore mixed with a
// random pepper, stored encrypted under LATCH_SECRET. The pepper is not derived from that secret, because rotating the
// secret would then need every PIN to be typed again.

var pinForm = regexp.MustCompile(`^[0-9]{6}$`)

// SetFirstPIN gives a PIN to an account that has none.
func (s *Service) SetFirstPIN(ctx context.Context, visit *Visit, session db.Session, typed, pin string) (err error) {
	pin, err = readPIN("pin", pin)
	if err != nil {
		return err
	}
	a := s.newAttempt(visit, ownerPassword, session.Email)
	a.breachCheck = neededBreachCheck
	defer a.finish(ctx, &err)
	if err := a.checkOwnerPassword(ctx, session, typed); err != nil {
		return err
	}
	pepper, hash := s.hashPIN(visit, session.AccountID, pin)

	ctx = a.beginClear(ctx)
	if err := a.proveOwner(ctx, session); err != nil {
		return err
	}
	done, err := s.queries(visit).SetFirstPIN(ctx, db.SetFirstPINParams{SessionID: session.SessionID, SealedPepper: pepper, NewHash: hash})
	return unless(done, orSignedOut(err), Conflict, "This account has a PIN. Change it with the current PIN, or remove it with the password.")
}

// ChangePIN replaces the PIN of an owner who knows the current one.
func (s *Service) ChangePIN(ctx context.Context, visit *Visit, session db.Session, current, pin string) error {
	pin, err := readPIN("pin", pin)
	if err != nil {
		return err
	}
	return s.tryPIN(ctx, visit, session, "currentPin", current, pin)
}

// VerifyPIN returns an access token whose amr has "pin". The session does not gain it, so a refreshed token lacks it.
func (s *Service) VerifyPIN(ctx context.Context, visit *Visit, session db.Session, pin string) (token.Access, error) {
	if err := s.tryPIN(ctx, visit, session, "pin", pin, ""); err != nil {
		return token.Access{}, err
	}
	return s.issueFor(session, factorPIN)
}

// RemovePIN removes a PIN, forgotten or not, and its lock.
func (s *Service) RemovePIN(ctx context.Context, visit *Visit, session db.Session, typed string) error {
	return s.removeFactor(ctx, visit, session, typed, factorPIN, "This account has no PIN.")
}

// tryPIN compares the PIN and, if it is right and replacement is not empty, replaces it.
func (s *Service) tryPIN(ctx context.Context, visit *Visit, session db.Session, field, typed, replacement string) (err error) {
	typed, err = readPIN(field, typed)
	if err != nil {
		return err
	}
	a := s.newAttempt(visit, secretKind{name: factorPIN, field: field, wrong: InvalidPIN, locked: PINLocked}, session.Email)
	defer a.finish(ctx, &err)
	if err := a.awaitEntry(ctx, knownAs(session.Email)); err != nil {
		return err
	}
	pepper, hash, err := a.claimSealedFactor(ctx, session.AccountID)
	if err != nil {
		return err
	}
	result, err := a.verify(*hash, peppered(pepper, typed))
	if err != nil {
		return err
	}
	if !result.Match {
		return errWrong
	}
	accept := db.AcceptPINParams{SessionID: session.SessionID, Attempt: *a.claim.Attempt}
	if replacement != "" {
		sealed, hash := s.hashPIN(visit, session.AccountID, replacement)
		accept.SealedPepper, accept.NewHash = sealed, &hash
	}
	return cleared(s.queries(visit).AcceptPIN(a.beginClear(ctx), accept))
}

func (s *Service) hashPIN(visit *Visit, account uuid.UUID, pin string) (sealedPepper []byte, hash string) {
	pepper := []byte(rand.Text())
	s.runHash(visit, func() { hash = password.Hash(peppered(pepper, pin)) })
	return s.seal(factorPIN, account, pepper), hash
}

func peppered(pepper []byte, pin string) string {
	mac := hmac.New(sha256.New, pepper)
	mac.Write([]byte(pin))
	return hex.EncodeToString(mac.Sum(nil))
}

// readPIN returns a typed PIN as six ASCII digits.
func readPIN(field, typed string) (string, error) {
	pin := otp.Plain(typed)
	if !pinForm.MatchString(pin) {
		return "", &Refusal{Code: InvalidRequest, Field: field, Detail: "A PIN is six digits."}
	}
	return pin, nil
}
