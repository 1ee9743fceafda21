package auth

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/auth/admission"
)

// resultOf returns the word that the log and the metrics have for an attempt. The secret was:
//
//	accepted, wrong    compared
//	code_asked         a right password from a new browser and address, which must enter a mailed code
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
	case slices.Contains(refusal.Methods, MethodMail):
		return "code_asked"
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

// linesPerSummary is how many refusals of one kind get a line of their own between two summaries.
const linesPerSummary = 20

// floodLog counts the refusals that a botnet can cause at no cost and without limit, so that they cannot fill the log.
type floodLog struct {
	mu   sync.Mutex
	seen map[flood]int
}

// A flood is one kind of refusal: what was asked for, and how it ended.
type flood struct{ of, result string }

// admits reports whether a request with this result gets its own line.
func (f *floodLog) admits(of, result string) bool {
	unlimited := slices.Contains([]string{"besieged", "banned", "overloaded", "abandoned"}, result) ||
		of == secretMailCode && result != "accepted"
	if !unlimited {
		return true
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.seen == nil {
		f.seen = map[flood]int{}
	}
	f.seen[flood{of, result}]++
	return f.seen[flood{of, result}] <= linesPerSummary
}

// SummariseFloods logs how many refusals have gone without a line since it was last called.
func (s *Service) SummariseFloods() {
	s.floods.mu.Lock()
	seen := s.floods.seen
	s.floods.seen = nil
	s.floods.mu.Unlock()

	for kind, count := range seen {
		if count > linesPerSummary {
			s.Log.Info("more refusals", "of", kind.of, "result", kind.result, "count", count-linesPerSummary)
		}
	}
}
