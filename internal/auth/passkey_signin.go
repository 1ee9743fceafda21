package auth

import (
	"context"
	"errors"
	"regexp"

	"github.com/go-webauthn/webauthn/protocol"
	"github.com/google/uuid"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/credential/passkey"
	"github.com/pglatch/pglatch/internal/keyring/token"
)

// A passkey cannot be guessed, so it meets no budget, and works while the password is locked.

const (
	errChallenge failure = "stale_challenge"
	errCounter   failure = "counter_went_back"
)

// PasskeyOptions starts a sign-in with any passkey or, given a pending token, with one of that account's.
func (s *Service) PasskeyOptions(ctx context.Context, visit *Visit, pendingToken string) (*protocol.CredentialAssertion, error) {
	if s.Passkeys == nil {
		return nil, noPasskeys()
	}
	var allowed []db.Passkey
	if pendingToken != "" {
		pending, err := s.Pending(ctx, visit, pendingToken)
		if err != nil {
			return nil, err
		}
		if allowed, err = s.queries(visit).ListPasskeys(ctx, pending.AccountID); err != nil {
			return nil, err
		}
	}
	options, err := s.Passkeys.RequestOptions(allowed)
	if err != nil {
		return nil, err
	}
	claim, err := s.queries(visit).RequestChallenge(ctx, db.RequestChallengeParams{
		Challenge: options.Response.Challenge.String(), ClientIP: visit.Address, DeviceTokens: visit.deviceTokens(),
	})
	if err != nil {
		return nil, err
	}
	visit.noteQuota(claim)
	if !claim.Compare {
		return nil, rateLimited(*claim.RetryAfter)
	}
	return options, nil
}

// SignInWithPasskey takes a browser's assertion, as JSON. pendingToken is empty unless this is a second step.
func (s *Service) SignInWithPasskey(ctx context.Context, visit *Visit, pendingToken string, assertion []byte) (token.Access, error) {
	response, err := protocol.ParseCredentialRequestResponseBytes(assertion)
	if err != nil {
		s.logAttempt(visit, "passkey", "", string(passkey.Malformed))
		return token.Access{}, notWebAuthn()
	}
	if s.Passkeys == nil {
		return token.Access{}, noPasskeys()
	}
	signIn, err := s.acceptAssertion(ctx, visit, pendingToken, response)
	if _, failed := errors.AsType[failure](err); failed && signIn.Email == "" {
		// The email is only for the log, so the refusal stands without it.
		signIn.Email, _ = s.queries(visit).PasskeyEmail(ctx, db.PasskeyEmailParams{CredentialID: response.RawID, PendingToken: pendingToken})
	}
	s.logAttempt(visit, "passkey", signIn.Email, resultOf(db.Claim{Compare: true}, err))
	if errors.Is(err, errCounter) {
		s.Log.Warn("a passkey's counter went back: it may have been cloned", "email", signIn.Email, "address", visit.Address)
	}
	if err != nil {
		return token.Access{}, orBadPasskey(err)
	}
	return s.admit(visit, signIn)
}

func (s *Service) acceptAssertion(ctx context.Context, visit *Visit, pendingToken string, response *protocol.ParsedCredentialAssertionData) (db.SignIn, error) {
	challenge := response.Response.CollectedClientData.Challenge
	if err := s.takeChallenge(ctx, visit, challenge, nil); err != nil {
		return db.SignIn{}, err
	}
	stored, err := s.queries(visit).FindPasskey(ctx, response.RawID)
	if err != nil {
		return db.SignIn{}, orUnknown(err)
	}
	if err := s.Passkeys.Verify(stored, response); err != nil {
		return db.SignIn{}, failure(err.Error())
	}

	signed := response.Response.AuthenticatorData
	signIn, err := s.queries(visit).TryPasskey(ctx, db.TryPasskeyParams{
		Challenge: challenge, CredentialID: stored.ID, Counter: int64(signed.Counter), PendingToken: pendingToken,
		IsBackedUp: signed.Flags.HasBackupState(), UserVerified: signed.Flags.HasUserVerified(),
		ClientIP: visit.Address, UserAgent: visit.UserAgent, PresentedSession: visit.SessionCookie, DeviceTokens: visit.deviceTokens(),
	})
	return signIn, stepResult(signIn, err)
}

func (s *Service) takeChallenge(ctx context.Context, visit *Visit, challenge string, session *uuid.UUID) error {
	// The client chose this text, so refuse what PostgreSQL would raise an error for, such as a NUL.
	if !urlSafe.MatchString(challenge) {
		return errChallenge
	}
	taken, err := s.queries(visit).TakeChallenge(ctx, db.TakeChallengeParams{Challenge: challenge, SessionID: session})
	if err == nil && !taken {
		return errChallenge
	}
	return err
}

func orBadPasskey(err error) error {
	if _, failed := errors.AsType[failure](err); failed {
		return &Refusal{Code: InvalidPasskey, Detail: "That passkey was not accepted. Try again, or use your password."}
	}
	return err
}

func notWebAuthn() *Refusal {
	return &Refusal{Code: InvalidRequest, Detail: "The body is not a WebAuthn response in JSON."}
}

func noPasskeys() *Refusal {
	return &Refusal{Code: NotFound, Detail: "This service does not offer passkeys."}
}

var urlSafe = regexp.MustCompile(`^[\w-]{1,100}$`)
