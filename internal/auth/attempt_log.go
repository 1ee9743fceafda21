package auth

import (
	"context"
	"errors"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/auth/admission"
)

// resultOf returns the word that the log and the metrics have for an attempt. The secret was:
//
//	accepted, wrong    compared
//	unknown            given for no account, or a disabled one
//	breached           right, but is in a breach
//	withdrawn          right, but the password or account changed meanwhile
//	replayed           a TOTP code that is already spent
//	not_offered        a code of a kind that this sign-in does not take
//	abandoned          never tried: the client hung up, or its session ended, while it waited
//	overloaded, error  answered with 503
//
// A refusal by the gate keeps the claim's outcome: locked, blocked, rate_limited, besieged, banned or invalid.
//
// A refused passkey is logged with its account, if that is known. Besides wrong and unknown, it can be:
//
//	stale_challenge    too late
//	counter_went_back  from a possible clone
//	wrong_origin       for another site
//	other_account      for another account
//	disabled           for a disabled account
//	user_absent        not touched
//	user_unverified    unable to sign in alone
//	malformed          against the protocol
func resultOf(claim db.Claim, err error) string {
	if reason, failed := errors.AsType[failure](err); failed {
		return string(reason)
	}
	refusal, refused := errors.AsType[*Refusal](err)
	switch {
	case err == nil:
		return "accepted"
	case errors.Is(err, admission.ErrOverloaded):
		return "overloaded"
	case errors.Is(err, context.Canceled):
		return "abandoned"
	case !refused || refusal.Code == Unavailable:
		return "error"
	case claim.Outcome == "": // The session ended before the claim.
		return "abandoned"
	case claim.Outcome == "invalid" || !claim.Compare:
		return claim.Outcome
	}
	return "accepted" // The secret was right, but the action that it was given for was refused.
}

func (s *Service) logAttempt(visit *Visit, secret, email, result string) {
	s.Metrics.Attempt(secret, result)
	if s.floods.admits(secret, result) {
		s.Log.Info("attempt", "secret", secret, "email", loggable(email), "result", result, "address", visit.Address)
	}
}
