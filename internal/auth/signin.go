package auth

import (
	"context"
	"slices"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/keyring/token"
)

// SignIn trades an email and password for a session. Every failure gets the same refusal after the same time.
func (s *Service) SignIn(ctx context.Context, visit *Visit, email, password string) (token.Access, error) {
	return s.SignInOnTheWay(ctx, visit, email, password, "")
}

// SignInOnTheWay is SignIn for someone who is going to returnTo, a checked address. If this attempt starts a lock or
// shows a breached password, the link that is mailed leads there too.
func (s *Service) SignInOnTheWay(ctx context.Context, visit *Visit, email, password, returnTo string) (_ token.Access, err error) {
	a := s.newAttempt(visit, signInPassword, email)
	a.returnTo, a.breachCheck = returnTo, neededBreachCheck
	defer a.finish(ctx, &err)

	// Claim: PostgreSQL counts the attempt as a failure before the password is looked at.
	if err := a.claimPassword(ctx); err != nil {
		return token.Access{}, err
	}

	// Compare, and meanwhile look the password up in breaches.
	if err := a.comparePassword(ctx, password); err != nil {
		return token.Access{}, err
	}

	// Clear: unless the password is in a breach, PostgreSQL takes the failure back and says what the password has earned.
	ctx = a.beginClear(ctx)
	checked, err := a.checkBreaches(ctx)
	if err != nil {
		return token.Access{}, err
	}
	signIn, err := s.queries(visit).SignInWithPassword(ctx, db.SignInWithPasswordParams{
		Attempt: *a.claim.Attempt, BreachChecked: checked, ClientIP: visit.Address, UserAgent: visit.UserAgent,
		PresentedSession: visit.SessionCookie, DeviceTokens: visit.deviceTokens(),
		CanMail: s.CanMail, TrustedIP: visit.trustedAddress(),
	})
	if err != nil {
		return token.Access{}, err
	}
	if err := unfinished(signIn); err != nil {
		return token.Access{}, err
	}
	return s.admit(visit, signIn)
}

// unfinished returns why a right secret has not earned a session or a proof, or nil if it has.
func unfinished(signIn db.SignIn) error {
	switch signIn.Outcome {
	case "signed_in", "proved":
		return nil
	case "second_step_due":
		detail := "Take the second step to go on."
		if slices.Contains(signIn.SecondSteps, MethodMail) {
			detail = "This browser is new to us. Enter the code that we have emailed you."
		}
		return &Refusal{Code: SecondFactorRequired, Detail: detail, PendingToken: *signIn.PendingToken, Methods: signIn.SecondSteps}
	case "counter_went_back":
		return errCounter
	case "breach_check_due":
		return errUnchecked
	default: // An outcome of a newer schema.
		return NotAvailable()
	}
}

// admit hands the browser what a sign-in earned.
func (s *Service) admit(visit *Visit, signIn db.SignIn) (token.Access, error) {
	s.setCookies(visit, signIn)
	return s.Tokens.Issue(token.Claims{
		Account: signIn.AccountID, Session: *signIn.SessionID, Methods: signIn.Methods, SignedInAt: *signIn.SignedInAt,
	})
}

// setCookies stores whichever of a session token and a device token the database gave.
func (s *Service) setCookies(visit *Visit, signIn db.SignIn) {
	if signIn.SessionToken != nil {
		visit.SessionCookie, visit.SessionExpires = *signIn.SessionToken, *signIn.SessionExpiresAt
	}
	s.rememberDevice(visit, signIn.Email, signIn.DeviceToken)
}
