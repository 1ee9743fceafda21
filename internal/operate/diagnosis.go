package operate

import (
	"cmp"
	"context"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/operate/show"
)

// A Diagnosis is the causes that SQL found, with those that block first.
type Diagnosis []db.Diagnosis

// Diagnose says why a login cannot sign in. An address, if valid, stands in for those that the login has used.
// With no login, it says what refuses the address.
func Diagnose(ctx context.Context, queries *db.Queries, login string, address netip.Addr) (Diagnosis, error) {
	if !address.IsValid() {
		return queries.DiagnoseLogin(ctx, login)
	} else if login == "" {
		return queries.DiagnoseAddress(ctx, db.DiagnoseAddressParams{ClientIP: address})
	}
	ofLogin, err := queries.DiagnoseLogin(ctx, login)
	if err != nil {
		return nil, err
	}
	if account, _, err := FindAccount(ctx, queries, login); err != nil {
		return nil, err
	} else if account != nil {
		login = account.Email
	}
	ofAddress, err := queries.DiagnoseAddress(ctx, db.DiagnoseAddressParams{ClientIP: address, Login: login})
	found := slices.Concat(
		Diagnosis(ofAddress).where(isAboutAddress),
		Diagnosis(ofLogin).where(func(c db.Diagnosis) bool { return !isAboutAddress(c) && c.Cause != "none" }))
	first := found.Blocks()
	if len(first) == 0 {
		first = Diagnosis{{Cause: "none", Explanation: "Nothing that was checked stands in the way."}}
	}
	return slices.Concat(first, found.where(func(c db.Diagnosis) bool { return !c.Blocks })), err
}

func isAboutAddress(c db.Diagnosis) bool {
	return c.Cause == "banned" || c.Cause == "allowed" || strings.HasPrefix(c.Cause, "address_")
}

func (d Diagnosis) where(holds func(db.Diagnosis) bool) Diagnosis {
	return slices.DeleteFunc(slices.Clone(d), func(c db.Diagnosis) bool { return !holds(c) })
}

// Has reports whether any of these causes was found.
func (d Diagnosis) Has(causes ...string) bool {
	return slices.ContainsFunc(d, func(c db.Diagnosis) bool { return slices.Contains(causes, c.Cause) })
}

// Blocks returns the causes that refuse a sign-in now.
func (d Diagnosis) Blocks() Diagnosis { return d.where(func(c db.Diagnosis) bool { return c.Blocks }) }

// Unsettled returns the causes that refuse a sign-in, or may.
func (d Diagnosis) Unsettled() Diagnosis {
	return d.where(func(c db.Diagnosis) bool { return c.Blocks || c.Cause == "address_unchecked" })
}

// Unlocked is true if no lock, limit, ban or siege can be refusing them. They may still lack a password that works.
func (d Diagnosis) Unlocked() bool {
	return !slices.ContainsFunc(d.Unsettled(), func(c db.Diagnosis) bool { return c.Action != "send_reset_link" })
}

// Undoable returns the changes to an account that a forced reset could undo.
func (d Diagnosis) Undoable() Diagnosis {
	return d.where(func(c db.Diagnosis) bool { return c.UndoSince != nil })
}

var causeNames = map[string]string{
	"invalid": "a login that is not valid", "former_email": "a change of email", "disabled": "a disabled account",
	"reset_forced": "a forced reset", "no_password": "no password", "blocked": "a block", "locked": "a lock",
	"breached_password": "a breached password", "device_locked": "a known device's lock", "device_limited": "a known device's limit",
	"banned": "a ban", "address_limited": "an address's limit", "logins_limited": "an address's limit",
	"address_besieged": "an address's part of the site quota", "login_besieged": "too many failures in a row",
	"besieged": "a siege", "awaiting_code": "a code that has not been entered",
}

// Names lists causes that block, in a few words each.
func (d Diagnosis) Names() string {
	var names []string
	for _, cause := range d {
		name := cmp.Or(causeNames[cause.Cause], cause.Cause)
		if cause.Policy != "" && cause.Policy != "login" {
			name += " under " + show.Text(cause.Policy)
		}
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return strings.Join(names, ", ")
}

// A Standing sums up a login's diagnosis.
type Standing string

// Only Clear means that all is well.
const (
	Blocked       Standing = "Something stands in their way"
	PasswordKnown Standing = "Someone else may know their password"
	Unchecked     Standing = "No cause was found, but not everything was checked"
	Troubled      Standing = "Nothing refuses them, but see the notes"
	Clear         Standing = "Nothing that was checked stands in their way"
)

var harmless = []string{"none", "allowed", "passkey_used"}

// Standing returns the gravest that holds.
func (d Diagnosis) Standing() Standing {
	switch {
	case len(d.Blocks()) > 0:
		return Blocked
	case d.Has("password_known"):
		return PasswordKnown
	case d.Has("address_unchecked", "account_unchecked", "nothing_tried"):
		return Unchecked
	case slices.ContainsFunc(d, func(c db.Diagnosis) bool { return !slices.Contains(harmless, c.Cause) }):
		return Troubled
	}
	return Clear
}

// Command returns the command that carries out a cause's fix, or "" if there is none. A name that a shell could
// misread is left as LOGIN.
func Command(cause db.Diagnosis) string {
	var words []string
	switch cause.Action {
	case "unlock_person":
		words = []string{"unlock", "--all-policies"}
	case "unlock_login":
		words = []string{"unlock", "--policy=" + cause.Policy}
	case "unlock_address":
		words = []string{"unlock", "--address"}
	case "unban_network":
		words = []string{"unban"}
	case "enable_account":
		words = []string{"account", "enable"}
	case "send_reset_link":
		words = []string{"account", "send-reset"}
	case "waive_confirmation":
		words = []string{"account", "waive-code", "--reason=TEXT"}
	case "force_reset":
		words = []string{"account", "force-reset"}
		if cause.UndoSince != nil {
			words = append(words, "--undo-since="+cause.UndoSince.UTC().Format(time.RFC3339Nano))
		}
	default:
		if cause.Cause == "address_unchecked" {
			return "latch status LOGIN --address IP"
		}
		return ""
	}
	if line, safe := show.ShellLine(show.WithOperand(words, cause.Target)); safe {
		return "latch " + line
	}
	return "latch " + strings.Join(words, " ") + " LOGIN"
}

// IsSecondStep reports whether a policy counts attempts under an account's id, and not its email.
func IsSecondStep(policy string) bool { return slices.Contains(secondSteps, policy) }

var secondSteps = []string{"totp", "recovery", "pin"}

// RecentAttempts returns a person's newest attempts, with those at their account's second steps. account may be nil.
func RecentAttempts(ctx context.Context, queries *db.Queries, login string, account *db.Account, maxRows int32) ([]db.LatchAttempt, error) {
	if account == nil {
		return queries.RecentAttempts(ctx, db.RecentAttemptsParams{Login: login, MaxRows: maxRows})
	}
	attempts := []db.LatchAttempt{}
	for _, name := range []string{account.Email, account.ID.String()} {
		found, err := queries.RecentAttempts(ctx, db.RecentAttemptsParams{Login: name, MaxRows: maxRows})
		if err != nil {
			return nil, err
		}
		attempts = append(attempts, found...)
	}
	slices.SortStableFunc(attempts, func(a, b db.LatchAttempt) int { return b.At.Compare(a.At) })
	return attempts[:min(len(attempts), int(maxRows))], nil
}
