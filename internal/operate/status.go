package operate

import (
	"context"
	"fmt"
	"net/netip"
	"strings"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/operate/show"
)

const shownAttempts = 10

// Status is all that the role may know of why a login cannot sign in.
type Status struct {
	db.Status
	// AccountChecked is false under another policy than login, and for a role that may not see accounts.
	AccountChecked bool        `json:"account_checked"`
	Account        *db.Account `json:"account"`
	LockedFactors  []db.Status `json:"locked_factors"`
	// BansInForce counts every ban, since an attempt that one refuses leaves no trace of its login.
	BansInForce int64 `json:"bans_in_force"`
	// Diagnosis and Attempts cover every policy, whichever was asked about.
	Diagnosis Diagnosis         `json:"diagnosis"`
	Attempts  []db.LatchAttempt `json:"attempts"`
}

// ReadStatus asks the gate, and under the login policy the accounts layer too. address is where the person
// is, if that is known.
func ReadStatus(ctx context.Context, queries *db.Queries, login, policy string, address netip.Addr) (status Status, err error) {
	typed := login
	status.LockedFactors = []db.Status{}
	if status.BansInForce, err = queries.CountBans(ctx); err != nil {
		return status, err
	}
	if policy == "login" {
		if status.Account, status.AccountChecked, err = FindAccount(ctx, queries, login); err != nil {
			return status, err
		} else if status.Account != nil {
			login = status.Account.Email
		}
	}
	status.Status, err = queries.LoginStatus(ctx, db.LoginStatusParams{Login: login, Policy: policy})
	if err != nil {
		return status, err
	}
	if status.Diagnosis, err = Diagnose(ctx, queries, typed, address); err != nil {
		return status, err
	}
	status.Attempts, err = RecentAttempts(ctx, queries, login, status.Account, shownAttempts)
	if err != nil || status.Account == nil {
		return status, err
	}
	for _, name := range secondSteps {
		factor, err := queries.LoginStatus(ctx, db.LoginStatusParams{Login: status.Account.ID.String(), Policy: name})
		if err != nil {
			return status, err
		}
		if factor.State == "locked" || factor.State == "blocked" {
			status.LockedFactors = append(status.LockedFactors, factor)
		}
	}
	return status, nil
}

// Sentences says it in words, the gravest first.
func (s Status) Sentences() []string {
	var lines sentences
	say := lines.say
	if s.Account != nil {
		say(s.Account.DisabledAt != nil, "The account is disabled, since %s. To undo that: latch account enable", show.Time(s.Account.DisabledAt))
		say(!s.Account.HasPassword, "The account has no password. Its owner can ask for a reset link.")
	}
	say(true, "%s is %s.", show.Text(s.Login), stateInWords(s.Status))
	say(s.State == "locked" || s.State == "blocked", "That stops every browser but its known devices. To lift it: latch unlock")
	say(!s.Enforced, "The policy is a dry run, so no lock or limit refuses anyone.")
	if s.Enforced {
		say(s.BesiegedUntil != nil, "The policy is under siege until %s, so a new browser needs a mailed code or a pass. To see it: latch siege status --policy %s",
			show.Time(s.BesiegedUntil), show.Text(s.Policy))
		for _, network := range s.BannedNetworks {
			say(true, "It has been tried from %[1]s, which is banned but for known devices. To lift that: latch unban %[1]s", network)
		}
		say(s.BansInForce > 0 && len(s.BannedNetworks) == 0,
			"Bans in force: %d, none where it was last tried from. To check another address: latch bans ADDRESS", s.BansInForce)
	}
	for _, factor := range s.LockedFactors {
		say(true, "Its %s factor is %s. To lift that: latch unlock %s --policy %s", factor.Policy, stateInWords(factor), factor.Login, factor.Policy)
	}
	say(len(s.LimitedAddresses) > 0, "Attempts from %v are rate limited, until %s at the latest. To lift that: latch unlock --address",
		s.LimitedAddresses, show.Time(s.LimitedUntil))
	say(s.LastFailureAt != nil, "Failures counted: %d, the last at %s.", s.Failures, show.Time(s.LastFailureAt))
	say(s.KnownDevices > 0, "Known devices: %d, of which %d locked and %d rate limited.", s.KnownDevices, s.LockedDevices, s.LimitedDevices)
	say(s.AccountChecked && s.Account == nil, "No Latch account has this email. An app with its own users may know it.")
	say(!s.AccountChecked && s.Policy == "login", "To see whether its account is disabled or has a factor locked takes latch_support.")
	return lines
}

func stateInWords(s db.Status) string {
	switch s.State {
	case "locked":
		return "locked until " + show.Time(s.LockedUntil)
	case "blocked":
		return fmt.Sprintf("blocked after %d failures in a row, and waiting will not end it", s.ConsecutiveFailures)
	case "exempt":
		return "exempt from locks, though not from rate limits"
	case "invalid":
		return "blank or over 320 characters, so it is always refused"
	case "open":
		return "not locked"
	}
	return s.State
}

// Result is how an attempt ended.
type Result string

// Any other result is "refused: " and the cause.
const (
	Right     Result = "right"
	Breached  Result = "right, but breached"
	AskedCode Result = "right, but no code entered"
	AskedLink Result = "asked for a link"
	Failed    Result = "failed"
)

// ResultOf says how a logged attempt ended.
func ResultOf(attempt db.LatchAttempt) Result {
	switch {
	case attempt.Confirmation != nil && *attempt.Confirmation == "asked":
		return AskedCode
	case attempt.Cleared:
		return Right
	case attempt.Breached:
		return Breached
	case !attempt.Compared:
		return Result("refused: " + strings.ReplaceAll(attempt.Outcome, "_", " "))
	case attempt.Policy == "mail":
		return AskedLink
	}
	return Failed
}
