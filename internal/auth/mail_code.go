package auth

import (
	"context"
	"errors"
	"net/netip"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/keyring/token"
)

// MethodMail is the step of a pending sign-in that a mailed code completes.
const MethodMail = "mail"

// secretMailCode names a mailed code in the log and the metrics. It is too long to guess, so it has no claim and no lock.
const secretMailCode = "mail_code"

// SignInWithMailCode completes a pending sign-in with a mailed code. A wrong code leaves the pending token good.
func (s *Service) SignInWithMailCode(ctx context.Context, visit *Visit, pendingToken, code string) (token.Access, error) {
	pending, err := s.Pending(ctx, visit, pendingToken)
	if err != nil {
		return token.Access{}, err
	}
	// The visit stays in the strangers' queue: it has shown only a password, which may be stolen.
	signIn, err := s.queries(visit).TryMailCode(ctx, db.TryMailCodeParams{
		PendingToken: pendingToken, Code: code, ClientIP: visit.Address, TrustedIP: visit.trustedAddress(),
		UserAgent: visit.UserAgent, PresentedSession: visit.SessionCookie, DeviceTokens: visit.deviceTokens(),
	})
	if errors.Is(err, pgx.ErrNoRows) {
		return token.Access{}, signInEnded()
	}
	if err := s.mailCodeTried(visit, pending.Email, stepResult(signIn, err)); err != nil {
		return token.Access{}, err
	}
	return s.admit(visit, signIn)
}

// ResendSignInCode mails another code for a pending sign-in. sent is false if enough were mailed, which still work.
func (s *Service) ResendSignInCode(ctx context.Context, visit *Visit, pendingToken string) (sent bool, err error) {
	outcome, err := s.queries(visit).ResendSignInCode(ctx, db.ResendSignInCodeParams{
		PendingToken: pendingToken, ClientIP: visit.Address, UserAgent: visit.UserAgent,
	})
	switch outcome {
	case "not_pending":
		err = signInEnded()
	case "banned":
		err = rateLimited(0)
	}
	return outcome == "queued", err
}

// UnlockWithCode spends a mailed code: this browser becomes a known device. It signs nobody in, and a wrong code gets
// the same refusal after the same time whoever the email belongs to.
func (s *Service) UnlockWithCode(ctx context.Context, visit *Visit, email, code string) error {
	visit.client = parseDevices(visit.DeviceCookie).client(s.Keys, email)
	started := time.Now()
	spent, err := s.queries(visit).UnlockByCode(ctx, db.UnlockByCodeParams{Email: email, Code: code, TrustedIP: visit.trustedAddress()})
	if errors.Is(err, pgx.ErrNoRows) {
		err = errWrong
		time.Sleep(s.Floor.Length() - time.Since(started))
	}
	return s.linkSpent(visit, "browser unlocked", spent, s.mailCodeTried(visit, ifEmail(email), err))
}

// mailCodeTried logs one try of a code, and replaces a failure with the refusal that the client sees.
func (s *Service) mailCodeTried(visit *Visit, email string, err error) error {
	s.logAttempt(visit, secretMailCode, email, resultOf(db.Claim{}, err))
	if _, failed := errors.AsType[failure](err); failed {
		return &Refusal{Code: InvalidCode, Field: "code", Detail: "That code is wrong, has been used or has expired. Check it against the email, or ask for a new one."}
	}
	return err
}

// trustedAddress returns the address that may be, or become, familiar to an account. It is nil if that may be a proxy's.
func (v *Visit) trustedAddress() *netip.Addr {
	if !v.AddressIsOwn {
		return nil
	}
	return &v.Address
}
