package auth

import (
	"context"
	"errors"
	"strings"
	"unicode"

	"github.com/go-webauthn/webauthn/protocol"
	"github.com/jackc/pgx/v5"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/credential/otp"
	"github.com/pglatch/pglatch/internal/credential/passkey"
)

const errNotStored failure = "known_or_too_many"

// CheckRoomForPasskey refuses if the account may have no more, so that no device makes one that cannot be stored.
func (s *Service) CheckRoomForPasskey(ctx context.Context, visit *Visit, session db.Session) error {
	room, err := s.queries(visit).HasRoomForPasskey(ctx, session.AccountID)
	return unless(room, err, Conflict, "This account has as many passkeys as it may. Remove one before you add another.")
}

// BeginPasskey returns the options with which this session's browser can make a passkey.
func (s *Service) BeginPasskey(ctx context.Context, visit *Visit, session db.Session, password string) (*protocol.CredentialCreation, error) {
	if s.Passkeys == nil {
		return nil, noPasskeys()
	}
	if err := s.CheckRoomForPasskey(ctx, visit, session); err != nil {
		return nil, err
	}
	held, err := s.queries(visit).ListPasskeys(ctx, session.AccountID)
	if err != nil {
		return nil, err
	}
	options, err := s.Passkeys.CreationOptions(session.AccountID, session.Email, held)
	if err != nil {
		return nil, err
	}
	err = s.asOwner(ctx, visit, session, password, ordinaryChange, func(ctx context.Context) error {
		return s.queries(visit).BeginPasskey(ctx, db.BeginPasskeyParams{SessionID: session.SessionID, Challenge: options.Response.Challenge.String()})
	})
	if err != nil {
		return nil, err
	}
	return options, nil
}

// FinishPasskey stores the credential that the browser made, given as JSON. The name may be empty.
func (s *Service) FinishPasskey(ctx context.Context, visit *Visit, session db.Session, name string, credential []byte) (db.Passkey, error) {
	response, err := protocol.ParseCredentialCreationResponseBytes(credential)
	if err != nil {
		s.logNotAdded(session, passkey.Malformed)
		return db.Passkey{}, notWebAuthn()
	}
	if s.Passkeys == nil {
		return db.Passkey{}, noPasskeys()
	}
	stored, err := s.addPasskey(ctx, visit, session, name, response)
	if reason, failed := errors.AsType[failure](err); failed {
		s.logNotAdded(session, reason)
	}
	if errors.Is(err, errNotStored) {
		if err = s.CheckRoomForPasskey(ctx, visit, session); err == nil {
			err = &Refusal{Code: Conflict, Detail: "That passkey is already registered."}
		}
	}
	return stored, orBadPasskey(err)
}

func (s *Service) logNotAdded(session db.Session, reason error) {
	s.Log.Info("a passkey was not added", "email", session.Email, "result", reason.Error())
}

func (s *Service) addPasskey(ctx context.Context, visit *Visit, session db.Session, name string, response *protocol.ParsedCredentialCreationData) (db.Passkey, error) {
	challenge := response.Response.CollectedClientData.Challenge
	if err := s.takeChallenge(ctx, visit, challenge, &session.SessionID); err != nil {
		return db.Passkey{}, err
	}
	made, err := s.Passkeys.Register(session.AccountID, response)
	if err != nil {
		return db.Passkey{}, failure(err.Error())
	}
	stored, err := s.queries(visit).AddPasskey(ctx, db.AddPasskeyParams{
		SessionID: session.SessionID, Challenge: challenge, CredentialID: made.ID, PublicKey: made.PublicKey, Name: name,
		SignCount: made.SignCount, BackupEligible: made.BackupEligible, BackedUp: made.BackedUp,
		VerifiesUser: made.VerifiesUser, Transports: made.Transports,
	})
	if errors.Is(err, pgx.ErrNoRows) {
		err = errNotStored
	}
	return stored, err
}

// RenamePasskey changes what one passkey is called.
func (s *Service) RenamePasskey(ctx context.Context, visit *Visit, session db.Session, password string, id []byte, name string) error {
	if strings.TrimFunc(name, isBlank) == "" {
		return &Refusal{Code: InvalidRequest, Field: "name", Detail: "Enter a name for the passkey."}
	}
	return s.asOwner(ctx, visit, session, password, ordinaryChange, func(ctx context.Context) error {
		done, err := s.queries(visit).RenamePasskey(ctx, db.RenamePasskeyParams{SessionID: session.SessionID, CredentialID: id, Name: name})
		return unless(done, err, NotFound, "This account has no such passkey.")
	})
}

// isBlank is true of spaces, and of characters that show as nothing.
func isBlank(r rune) bool { return unicode.In(r, unicode.White_Space, unicode.Cc, unicode.Cf) }

// RemovePasskey removes one passkey. Removing the last also turns off the requirement to use one.
func (s *Service) RemovePasskey(ctx context.Context, visit *Visit, session db.Session, password string, id []byte) error {
	return s.asOwner(ctx, visit, session, password, revokingChange, func(ctx context.Context) error {
		done, err := s.queries(visit).RemovePasskey(ctx, db.RemovePasskeyParams{SessionID: session.SessionID, CredentialID: id})
		return unless(done, err, NotFound, "This account has no such passkey.")
	})
}

// RequirePasskey sets whether the password must be followed by a passkey.
// It returns recovery codes if the account now needs them and had none.
func (s *Service) RequirePasskey(ctx context.Context, visit *Visit, session db.Session, password string, required bool) ([]string, error) {
	codes, hashes := otp.NewRecoveryCodes()
	var outcome string
	err := s.asOwner(ctx, visit, session, password, ordinaryChange, func(ctx context.Context) (err error) {
		outcome, err = s.queries(visit).RequirePasskey(ctx, db.RequirePasskeyParams{SessionID: session.SessionID, Required: required, CodeHashes: hashes})
		return unless(outcome != "no_passkey", err, Conflict, "Add a passkey before requiring one.")
	})
	if err != nil || outcome != "codes_stored" {
		return []string{}, err
	}
	return codes, nil
}
