package auth

import (
	"context"
	"errors"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/credential/password"
	"github.com/pglatch/pglatch/internal/keyring/link"
)

// A LinkRequest is a flow that mails a link, and returns what to tell whoever asked. returnTo is empty, or a checked
// address that is kept with the link, so that it leads there from any browser.
type LinkRequest func(ctx context.Context, visit *Visit, email, returnTo string) (string, error)

// SignUp mails a link behind which the password is chosen.
func (s *Service) SignUp(ctx context.Context, visit *Visit, email, returnTo string) (string, error) {
	if s.SignUpDisabled {
		return "", &Refusal{Code: SignUpDisabled, Detail: "This service does not take sign-ups."}
	}
	return s.requestLink(ctx, visit, email, returnTo, link.SignUp)
}

// RequestReset mails a reset link if the email has an account.
func (s *Service) RequestReset(ctx context.Context, visit *Visit, email, returnTo string) (string, error) {
	return s.requestLink(ctx, visit, email, returnTo, link.Reset)
}

// RequestUnlock mails a link that makes a browser a known device, if the email has an account.
func (s *Service) RequestUnlock(ctx context.Context, visit *Visit, email, returnTo string) (string, error) {
	return s.requestLink(ctx, visit, email, returnTo, link.Unlock)
}

func (s *Service) requestLink(ctx context.Context, visit *Visit, email, returnTo, purpose string) (string, error) {
	visit.client = parseDevices(visit.DeviceCookie).client(s.Keys, email)
	started := time.Now()
	claim, err := s.queries(visit).AskForLink(ctx, db.AskForLinkParams{
		Email: email, Purpose: purpose, ClientIP: visit.Address, DeviceTokens: visit.deviceTokens(), ReturnTo: returnTo,
		LoginSalt: s.loginSalt(),
	})
	if err != nil {
		return "", err
	}
	return s.linkRequested(visit, email, purpose, claim, started)
}

// linkRequested logs a counted request for a link, and returns what to tell whoever asked.
func (s *Service) linkRequested(visit *Visit, email, purpose string, claim db.Claim, started time.Time) (string, error) {
	if s.floods.admits("link", claim.Outcome) {
		s.Log.Info("link requested", "email", loggable(ifEmail(email)), "purpose", purpose, "sign_up", purpose == link.SignUp,
			"result", claim.Outcome, "address", visit.Address)
	}
	visit.noteQuota(claim)
	if refusal := (secretKind{}).openRefusal(claim); refusal != nil {
		return "", refusal
	}
	// Wait for the floor: queueing a mail takes a little time, which would reveal that the email has an account.
	time.Sleep(s.Floor.Length() - time.Since(started))
	return claim.Message, nil
}

// FindLink returns the email and return address of a live link with one of these purposes. It spends nothing.
func (s *Service) FindLink(ctx context.Context, visit *Visit, token string, purposes ...string) (db.Link, error) {
	id, signed := s.verifyLink(visit, token)
	if !signed {
		return db.Link{}, badLink()
	}
	found, err := s.queries(visit).FindLink(ctx, db.FindLinkParams{Link: id, Purposes: purposes})
	return found, orBadLink(err)
}

// EndedLink returns what is still known of a link that FindLink has refused. It only saves typing, so a failure gives
// an empty link.
func (s *Service) EndedLink(ctx context.Context, visit *Visit, token string) db.Link {
	id, signed := s.verifyLink(visit, token)
	if !signed {
		return db.Link{}
	}
	ended, _ := s.queries(visit).FindEndedLink(ctx, id)
	return ended
}

// PasswordLinks are the purposes that SetPassword takes.
func (s *Service) PasswordLinks() []string {
	if s.SignUpDisabled {
		return []string{link.Reset, link.Invite}
	}
	return []string{link.Reset, link.Invite, link.SignUp}
}

// SetPassword spends a sign-up, invite or reset link. It signs nobody in, and a refused password leaves the link good.
func (s *Service) SetPassword(ctx context.Context, visit *Visit, token, chosen string) error {
	found, err := s.FindLink(ctx, visit, token, s.PasswordLinks()...)
	if err != nil {
		return err
	}
	hash, err := s.hashForLink(ctx, visit, found.Email, chosen)
	if err != nil {
		return err
	}
	id, _ := link.Verify(s.Keys, token)
	spent, err := s.queries(visit).SetPasswordByLink(ctx, db.SetPasswordByLinkParams{Link: id, NewHash: hash, NewKind: password.LiveKind})
	return s.linkSpent(visit, "password set", spent, err)
}

// hashForLink checks and hashes the password that the holder of a live link has chosen.
func (s *Service) hashForLink(ctx context.Context, visit *Visit, email, chosen string) (hash string, err error) {
	if err := s.checkNewPassword(ctx, visit, "password", email, chosen); err != nil {
		return "", err
	}
	// Queue with the known devices, so that a flood of guesses cannot keep the owner from setting a password.
	permit, err := s.enter(ctx, visit, knownAs(email))
	if err != nil {
		return "", err
	}
	defer permit.Release()
	s.runHash(visit, func() { hash = password.Hash(chosen) })
	return hash, nil
}

// Unlock spends an unlock link: this browser becomes a known device, with a budget of its own.
func (s *Service) Unlock(ctx context.Context, visit *Visit, token string) error {
	id, signed := s.verifyLink(visit, token)
	if !signed {
		return badLink()
	}
	spent, err := s.queries(visit).UnlockByLink(ctx, id)
	return s.linkSpent(visit, "browser unlocked", spent, err)
}

// verifyLink checks a link's signature, which is enough to take its holder out of the strangers' queues.
func (s *Service) verifyLink(visit *Visit, token string) (id uuid.UUID, signed bool) {
	if id, signed = link.Verify(s.Keys, token); signed {
		visit.client = knownAs(id.String())
	}
	return id, signed
}

func (s *Service) linkSpent(visit *Visit, event string, spent db.Link, err error) error {
	if err != nil {
		return orBadLink(err)
	}
	s.rememberDevice(visit, spent.Email, spent.DeviceToken)
	s.Log.Info(event, "email", spent.Email, "address", visit.Address)
	return nil
}

func orBadLink(err error) error {
	if errors.Is(err, pgx.ErrNoRows) {
		return badLink()
	}
	return err
}
