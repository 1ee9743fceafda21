package auth

import (
	"context"
	"strings"
	"time"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/keyring/link"
)

// RequestEmailChange mails the new address a link, given the owner's proof, and returns what to tell them. The answer
// is the same whoever has that address.
func (s *Service) RequestEmailChange(ctx context.Context, visit *Visit, session db.Session, password, email string) (string, error) {
	// Check the address before the claim, so that a typo costs no attempt and no second step.
	if fault := EmailFault(email); fault != "" {
		return "", &Refusal{Code: InvalidRequest, Field: "email", Detail: fault}
	}
	if strings.TrimSpace(email) == session.Email {
		return "", &Refusal{Code: InvalidRequest, Field: "email", Detail: "That is this account's email already."}
	}
	var claim db.Claim
	var started time.Time
	err := s.asOwner(ctx, visit, session, password, ordinaryChange, func(ctx context.Context) (err error) {
		started = time.Now()
		claim, err = s.queries(visit).AskForEmailChange(ctx, db.AskForEmailChangeParams{
			SessionID: session.SessionID, NewEmail: email, ClientIP: visit.Address, DeviceTokens: visit.deviceTokens(),
			LoginSalt: s.loginSalt(),
		})
		return err
	})
	if err != nil {
		return "", err
	}
	message, err := s.linkRequested(visit, email, link.EmailChange, claim, started)
	if claim.Compare || claim.Outcome == "invalid" {
		return message, err
	}
	refusal := &Refusal{Code: RateLimited, Detail: "No link was sent, because too many were asked for. Try again later. Nothing has changed."}
	if claim.RetryAfter != nil {
		refusal.RetryAfter = int(*claim.RetryAfter)
	}
	return "", refusal
}

// PendingEmail returns the new email that the account has asked for and not confirmed, or "".
func (s *Service) PendingEmail(ctx context.Context, visit *Visit, session db.Session) (string, error) {
	return s.queries(visit).PendingEmail(ctx, session.AccountID)
}

// CancelEmailChange ends the link that went to the new address.
func (s *Service) CancelEmailChange(ctx context.Context, visit *Visit, session db.Session) error {
	done, err := s.queries(visit).CancelEmailChange(ctx, session.SessionID)
	return unless(done, err, NotFound, "No change of email is waiting. It has been confirmed or cancelled already.")
}

// ConfirmEmailChange spends the link that went to the new address. It signs nobody in or out.
// Other browsers stay known devices, but their cookies are tagged with the old email, so under overload they queue with
// strangers until they next sign in.
func (s *Service) ConfirmEmailChange(ctx context.Context, visit *Visit, token string) error {
	id, signed := s.verifyLink(visit, token)
	if !signed {
		return badLink()
	}
	spent, err := s.queries(visit).ChangeEmailByLink(ctx, db.ChangeEmailByLinkParams{Link: id, DeviceTokens: visit.deviceTokens()})
	return s.linkSpent(visit, "email changed", spent, err)
}
