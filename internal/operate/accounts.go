package operate

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/operate/show"
	"github.com/pglatch/pglatch/internal/store"
)

// linkInWords says what became of a reset link that an operator asked for.
func linkInWords(link string) string {
	switch link {
	case "queued":
		return "A reset link is queued for its owner."
	case "just_queued":
		return "A reset link was queued in the last minute, and still works."
	case "disabled":
		return "The account is disabled, so its reset link is mailed when it is enabled."
	}
	return link
}

// ResetFactors removes an account's factors, and says how it can sign in now, in words that follow its email.
func ResetFactors(ctx context.Context, queries *db.Queries, email string) (string, error) {
	if err := queries.ResetFactors(ctx, email); err != nil {
		return "", err
	}
	account, err := queries.AccountStatus(ctx, email)
	const done = "and is signed out everywhere. A mail to its owner is queued."
	var lines sentences
	lines.say(account.HasPassword, "has only its password now, "+done)
	lines.say(!account.HasPassword, "has no factor and no password now, "+done)
	lines.say(!account.HasPassword && account.DisabledAt == nil,
		"Its owner needs a new reset link. After a forced reset one is queued too; otherwise: latch account send-reset")
	lines.say(account.DisabledAt != nil, "It is disabled, so it cannot sign in until: latch account enable")
	return strings.Join(lines, "\n"), err
}

// FindAccount returns the account with this email, or nil. checked is false if the role may not see accounts.
// Attempts are counted under the stored email, which may have the other form of an international domain.
func FindAccount(ctx context.Context, queries *db.Queries, email string) (account *db.Account, checked bool, err error) {
	switch found, err := queries.AccountStatus(ctx, email); {
	case err == nil:
		return &found, true, nil
	case errors.Is(err, pgx.ErrNoRows):
		return nil, true, nil
	case store.State(err) == pgerrcode.InsufficientPrivilege:
		return nil, false, nil
	default:
		return nil, false, err
	}
}

// SendResetLink queues a reset link, and says what became of it in words that follow the email.
func SendResetLink(ctx context.Context, queries *db.Queries, email string) (string, error) {
	link, err := queries.SendResetLink(ctx, email)
	if store.State(err) == pgerrcode.ObjectNotInPrerequisiteState {
		return "", Refusal("that is a former email of the account, and the link would go to its present one. See: latch status")
	}
	if link == "disabled" {
		return "", Refusal("the account is disabled, so no link would work. First: latch account enable")
	}
	return "is unchanged. " + linkInWords(link), err
}

// WaiverWarning is for whoever is about to waive a code, or just has.
const WaiverWarning = "Whoever gives the right password first gets in and stays known. " +
	"A thief who has the password would ask for exactly this, so check who is asking."

// WaiveCode lets the account's next right password within a day sign in without a mailed code.
func WaiveCode(ctx context.Context, queries *db.Queries, email string) error {
	account, err := queries.AccountStatus(ctx, email)
	if errors.Is(err, pgx.ErrNoRows) {
		return Refusal("no account has the email " + show.Text(email))
	} else if err != nil {
		return err
	}
	// A waiver fits one exact spelling, and sign-ins use the stored one.
	return queries.WaiveConfirmation(ctx, db.WaiveConfirmationParams{
		Login: account.Email, Duration: pgtype.Interval{Days: 1, Valid: true}, Policy: "login",
	})
}

// Invite queues an invitation, and says what became of it in words that follow the email.
func Invite(ctx context.Context, queries *db.Queries, email string) (string, error) {
	link, err := queries.InviteAccount(ctx, email)
	return map[string]string{
		"queued":       "is invited. The mail is queued, and says when its link expires.",
		"queued_again": "is invited again. The mail is queued, and the earlier link still works.",
		"just_queued":  "was invited in the last minute, so no second mail is queued.",
	}[link], explainUnusable(email, err)
}

// WithdrawInvitation ends an email's invitations, and says so in words that follow the email.
func WithdrawInvitation(ctx context.Context, queries *db.Queries, email string) (string, error) {
	outcome, err := queries.WithdrawInvitation(ctx, email)
	switch outcome {
	case "not_invited":
		return "", Refusal(show.Text(email) + " has no invitation that still works")
	case "has_account":
		return "", Refusal(show.Text(email) + " already has an account. To keep them out: latch account disable")
	}
	return "is no longer invited. The link has stopped working.", err
}

// SetEmail changes an account's email, and says what that did in words that follow the old one.
func SetEmail(ctx context.Context, queries *db.Queries, email, newEmail string) (string, error) {
	changed, err := queries.SetEmail(ctx, db.SetEmailParams{Email: email, NewEmail: newEmail})
	if !changed {
		return "has that email already.", explainUnusable(newEmail, err)
	}
	return "is now " + show.Text(newEmail) + ". Its links are ended, but for any that take the account back, and a mail to the old address is queued.\n" +
		"Its password, factors and sessions stay. If someone else may have them: latch account force-reset", nil
}

// explainUnusable names the email in an error that says why no account can be given it.
func explainUnusable(email string, err error) error {
	switch store.State(err) {
	case pgerrcode.UniqueViolation:
		return fmt.Errorf("%s already has an account, in this or a similar spelling, or had one that can still be taken back", show.Text(email))
	case pgerrcode.InvalidParameterValue:
		return fmt.Errorf("%s is not an address that mail can reach: give one such as name@example.com", show.Text(email))
	}
	return err
}
