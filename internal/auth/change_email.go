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
		})
		return err
	})
	if err != nil {
		return "", err
	}
	return s.linkRequested(visit, email, link.EmailChange, claim, started)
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
