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
func (s *Service) SetFirstPIN(ctx context.Context, visit *Visit, session db.Session, typed, pin string) error {
	pin, err := readPIN("pin", pin)
	if err != nil {
		return err
	}
	first := db.SetFirstPINParams{SessionID: session.SessionID}
	t := s.ownerTrial(visit, session, typed, func(ctx context.Context) error {
		done, err := s.DB.SetFirstPIN(ctx, first)
		return unless(done, err, Conflict, "This account has a PIN. Change it with the current PIN, or remove it with the password.")
	})
	t.whileAdmitted = func() { first.SealedPepper, first.NewHash = s.hashPIN(session.AccountID, pin) }
	return s.try(ctx, visit, t)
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
func (s *Service) tryPIN(ctx context.Context, visit *Visit, session db.Session, field, typed, replacement string) error {
	typed, err := readPIN(field, typed)
	if err != nil {
		return err
	}
	accept := db.AcceptPINParams{SessionID: session.SessionID}
	t := s.sealedFactorTrial(visit, factorPIN, session.AccountID, session.Email)
	t.field, t.wrong, t.locked = field, InvalidPIN, PINLocked
	t.line = new(knownAs(session.Email))
	t.compare = func(ctx context.Context, attempt uuid.UUID) error {
		pepper, hash, err := s.openClaimed(ctx, attempt, factorPIN, session.AccountID)
		if err != nil {
			return err
		}
		result, err := s.verify(ctx, *hash, peppered(pepper, typed))
		if err == nil && !result.Match {
			return errWrong
		}
		return err
	}
	if replacement != "" {
		t.whileAdmitted = func() {
			sealed, hash := s.hashPIN(session.AccountID, replacement)
			accept.SealedPepper, accept.NewHash = sealed, &hash
		}
	}
	t.accept = func(ctx context.Context, attempt uuid.UUID) error {
		accept.Attempt = attempt
		return cleared(s.DB.AcceptPIN(ctx, accept))
	}
	return s.try(ctx, visit, t)
}

func (s *Service) hashPIN(account uuid.UUID, pin string) (sealedPepper []byte, hash string) {
	pepper := []byte(rand.Text())
	return s.seal(factorPIN, account, pepper), password.Hash(peppered(pepper, pin))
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
