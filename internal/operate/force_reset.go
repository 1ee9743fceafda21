package operate

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/operate/show"
)

// ErrEmailTaken says that a forced reset cannot restore an earlier email.
const ErrEmailTaken Refusal = "the email that the account had then now belongs to another. " +
	"Give it one with latch account set-email, and then add --keep-email"

// ForceReset voids a password. If the link might go to an intruder, its error is an EmailChange.
func ForceReset(ctx context.Context, queries *db.Queries, request db.ForceResetAndUndoParams) (db.ForcedReset, error) {
	reset, err := queries.ForceResetAndUndo(ctx, request)
	failure, fromSQL := errors.AsType[*pgconn.PgError](err)
	switch {
	case !fromSQL:
	case failure.Code == pgerrcode.ObjectNotInPrerequisiteState:
		var change EmailChange
		if json.Unmarshal([]byte(failure.Detail), &change) == nil {
			err = change
		}
	case failure.Code == pgerrcode.InsufficientPrivilege && failure.Hint != "": // A missing grant has no hint.
		err = Refusal(failure.Message + ". " + failure.Hint)
	case failure.Code == pgerrcode.UniqueViolation:
		err = ErrEmailTaken
	}
	return reset, err
}

// EmailChange is force_reset's error about a change of email, which the operator must undo or keep.
type EmailChange struct {
	From      string    `json:"from"`
	To        string    `json:"to"`
	At        time.Time `json:"at"`
	UndoSince time.Time `json:"undo_since"`
}

// Error gives the commands to choose from.
func (c EmailChange) Error() string {
	command := func(email, flag string) string {
		if line, safe := show.ShellLine(show.WithOperand([]string{"account", "force-reset"}, email, flag)); safe {
			return "latch " + line
		}
		return "latch account force-reset EMAIL " + flag
	}
	return fmt.Sprintf("nothing was done: the account's email was %s until %s and is now %s, so the link might go to an intruder.\n"+
		"If its owner did not change it:\n  %s\nIf the new email is right:\n  %s",
		show.Text(c.From), show.Time(&c.At), show.Text(c.To),
		command(c.From, "--undo-since="+c.UndoSince.UTC().Format(time.RFC3339Nano)), command(c.To, "--keep-email"))
}

// ForcedResetInWords says what a forced reset did and what it left, to follow the email that was given.
// email is the one that the account has now.
func ForcedResetInWords(reset db.ForcedReset, undoSince *time.Time, email string) string {
	var lines sentences
	lines.say(true, "has no password now. Its sessions, known devices and earlier links are ended.")
	lines.say(undoSince != nil, "Any factor added since %s is removed.", show.Time(undoSince))
	lines.say(true, "%s Its email is %s.", linkInWords(reset.Link), show.Text(email))
	lines.say(len(reset.FactorsLeft) == 0, "It has no passkey, authenticator app or PIN that an intruder could have added.")
	lines.say(len(reset.FactorsLeft) > 0, "Left in place: %s.", strings.Join(reset.FactorsLeft, ", "))
	lines.say(len(reset.FactorsLeft) > 0 && undoSince == nil,
		"An intruder may have added them: a passkey signs in by itself, and an authenticator app keeps the owner out.\n"+
			"To remove the new ones, add --undo-since TIME. To remove them all, as latch_admin: latch account reset-factors")
	return strings.Join(lines, "\n")
}
