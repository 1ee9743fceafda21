package auth

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// MinPasswordLength is in code points, as NIST SP 800-63B asks of a single factor.
const MinPasswordLength = 15

// BreachChecker tells whether a password is in a published breach. An error means that it could not find out.
type BreachChecker interface {
	Breached(ctx context.Context, password string) (bool, error)
}

// PasswordRules judges new passwords. They are applied here and not in SQL, which never sees a password.
type PasswordRules struct {
	Breaches BreachChecker
	// ServiceNames are too easy to guess as a password.
	ServiceNames []string
}

// Check returns a *Refusal that says why a password will not do, or another error if the breach check is unavailable.
func (r PasswordRules) Check(ctx context.Context, field, email, password string) error {
	refuse := func(code Code, detail string) error { return &Refusal{Code: code, Field: field, Detail: detail} }

	if utf8.RuneCountInString(norm.NFC.String(password)) < MinPasswordLength {
		return refuse(PasswordTooShort, fmt.Sprintf("A password needs at least %d characters. A few unrelated words work well.", MinPasswordLength))
	}
	mailbox, _, _ := strings.Cut(email, "@")
	folded := roughlyFolded(password)
	if slices.ContainsFunc(append([]string{email, mailbox}, r.ServiceNames...), func(name string) bool { return roughlyFolded(name) == folded }) {
		return refuse(PasswordGuessable, "Your email and the name of this service are the first things a guesser tries. Choose something else.")
	}

	breached, err := r.Breaches.Breached(ctx, password)
	if err != nil {
		return fmt.Errorf("the breach check is unavailable: %w", err)
	}
	if breached {
		return refuse(PasswordBreached, "This password is in a published data breach, so guessers try it. "+
			"Choose one that you use nowhere else: four or five unrelated words, or one from a password manager. "+
			"Changing a letter or adding a digit is not enough.")
	}
	return nil
}

// checkNewPassword queues by account before it applies the rules, so that these breach look-ups cannot crowd out those of sign-ins.
func (s *Service) checkNewPassword(ctx context.Context, visit *Visit, field, email, password string) error {
	visit.client = knownAs(email)
	permit, err := s.acquire(ctx, visit, s.Admission.NewPasswords)
	if err != nil {
		return err
	}
	defer permit.Release()
	return s.Passwords.Check(ctx, field, email, password)
}
