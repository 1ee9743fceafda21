package console

import (
	"cmp"
	"context"
	"errors"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/operate"
)

// planFor plans an action on the login in the address.
func (c *call) planFor(p *plan, run func(ctx context.Context, queries *db.Queries, login string) (string, error)) (*plan, error) {
	if !c.query.Has("login") {
		return nil, badRequest("No login was given. Search for the person first.")
	}
	login := c.query.Get("login")
	account, err := c.account(login)
	p.Subject, p.Back = login, c.back("")
	if account != nil && account.ID.String() == login {
		p.Subject = account.Email
	}
	p.run = func(ctx context.Context, queries *db.Queries, _ answer) (string, error) {
		return run(ctx, queries, login)
	}
	return p, err
}

// lift runs an unlock, and says what it lifted and what stands. The page that follows has the buttons for that.
func (p *plan) lift(ctx context.Context, queries *db.Queries, login string, at netip.Addr, unlock func() (bool, error)) (string, error) {
	before, err := operate.Diagnose(ctx, queries, login, at)
	if err != nil {
		return "", err
	}
	changed, err := unlock()
	if err != nil {
		return "", err
	}
	after, err := operate.Diagnose(ctx, queries, login, at)
	lifted := slices.DeleteFunc(before.Blocks(), func(was db.Diagnosis) bool {
		return slices.ContainsFunc(after, func(is db.Diagnosis) bool {
			return is.Cause == was.Cause && is.Policy == was.Policy && is.Target == was.Target
		})
	})
	notice := either(changed, "They were not locked. Their failures are dropped.", "There was nothing that Unlock lifts.")
	if len(lifted) > 0 {
		notice = either(after.Unlocked(), "Unlocked. ", "") + "Lifted: " + lifted.Names() + "."
	}
	p.caution = len(after.Unsettled()) > 0
	return notice + remains(after), err
}

// remains is a sentence to follow a notice, or nothing.
func remains(causes operate.Diagnosis) string {
	if blocks := causes.Blocks(); len(blocks) > 0 {
		return " This still stands: " + blocks.Names() + "."
	}
	return either(len(causes.Unsettled()) > 0, " They may still be refused for their address: check it below.", "")
}

func planUnlock(c *call) (*plan, error) {
	p := &plan{Verb: "Unlock", Effect: "This drops their failures and locks under every policy, except a second step " +
		"that is blocked. Whoever is guessing at this login gets fresh attempts too, so make sure who is asking."}
	at, _ := c.at() // The person's page reports a mistyped one.
	return c.planFor(p, func(ctx context.Context, queries *db.Queries, login string) (string, error) {
		return p.lift(ctx, queries, login, at, func() (bool, error) { return queries.UnlockPerson(ctx, login) })
	})
}

func planUnblockStep(c *call) (*plan, error) {
	p := &plan{Verb: "Unblock second step", Danger: true, NeedsReason: true, Effect: "This allows fresh attempts under the policy " +
		text(c.Policy) + ". Whoever blocked it had the password, and may be the caller, so force a reset first."}
	at, _ := c.at()
	return c.planFor(p, func(ctx context.Context, queries *db.Queries, login string) (string, error) {
		return p.lift(ctx, queries, login, at, func() (bool, error) {
			return queries.UnlockLogin(ctx, db.UnlockLoginParams{Login: login, Policy: c.Policy})
		})
	})
}

func planEnable(c *call) (*plan, error) {
	p := &plan{Verb: "Enable account", Effect: "This lets the account sign in again. If its password may be known, force a reset first."}
	return c.planFor(p, func(ctx context.Context, queries *db.Queries, login string) (string, error) {
		changed, err := queries.EnableAccount(ctx, login)
		return either(changed, "The account is enabled.", "The account was not disabled."), err
	})
}

// linkWords says what became of a reset link.
var linkWords = map[string]string{
	"queued":      "A reset link is queued for mailing.",
	"just_queued": "A reset link was queued within the last minute, so no other was.",
	"disabled":    "No link was mailed, because the account is disabled.",
}

func planResetLink(c *call) (*plan, error) {
	p := &plan{Verb: "Send reset link", Effect: "This mails them a link to choose a new password. The present one works until they do."}
	return c.planFor(p, func(ctx context.Context, queries *db.Queries, login string) (string, error) {
		link, err := queries.SendResetLink(ctx, login)
		return linkWords[link], err
	})
}

func planWaiveCode(c *call) (*plan, error) {
	p := &plan{Verb: "Waive code", Danger: true, NeedsReason: true, Effect: "This lets someone who has lost their mailbox sign in once " +
		"without a mailed code, within a day. " + operate.WaiverWarning}
	return c.planFor(p, func(ctx context.Context, queries *db.Queries, login string) (string, error) {
		err := operate.WaiveCode(ctx, queries, login)
		if _, refused := errors.AsType[operate.Refusal](err); refused {
			return "", badRequest("Nothing was waived: " + err.Error() + ".")
		}
		return "They may sign in once without a mailed code, within a day.", err
	})
}

// keepEmail is the choice to leave a new email in place. Any other is the time to undo since.
const keepEmail = "keep"

func planForceReset(c *call) (*plan, error) {
	p, err := c.planFor(&plan{Verb: "Force reset", Danger: true, Effect: "This voids their password, ends their sessions, known devices " +
		"and links, and mails them. It cannot be undone: they need their mailbox to get back in."}, nil)
	if err != nil {
		return nil, err
	}
	request := db.ForceResetAndUndoParams{Email: c.query.Get("login")}
	account, err := c.account(request.Email)
	if err == nil && account != nil {
		err = c.describeReset(p, account)
	}
	p.run = func(ctx context.Context, queries *db.Queries, a answer) (string, error) {
		request.KeepEmail = a.choice == keepEmail
		if a.choice != "" && !request.KeepEmail {
			since, err := time.Parse(time.RFC3339, a.choice)
			if err != nil {
				return "", badRequest("Choose one of the buttons.")
			}
			request.UndoSince = &since
		} else if a.term != 0 && (request.KeepEmail || len(p.Choices) == 0) { // A term alone must not settle a change of email.
			request.UndoSince = new(c.User.Now.Add(-time.Duration(a.term)))
		}
		reset, err := operate.ForceReset(ctx, queries, request)
		if err != nil {
			return "", err
		}
		now, err := queries.AccountStatus(ctx, request.Email)
		p.Back = c.Link("person", "login", now.Email)
		notice := "The password is void, and every session has ended. " + linkWords[reset.Link] + " Its email is " + text(now.Email) + "."
		if len(reset.FactorsLeft) > 0 {
			notice += " These stay: " + strings.Join(reset.FactorsLeft, ", ") +
				". If an intruder may have added one, force a reset again and undo what changed."
		}
		return notice, err
	}
	return p, err
}

// describeReset offers to undo what an intruder may have changed, and warns if a colleague has already acted.
func (c *call) describeReset(p *plan, account *db.Account) error {
	done, err := c.actionsOn("", account)
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(done, func(a db.RecentActionsRow) bool { return a.Action == "force_reset" }); i >= 0 {
		p.Warning = text(cmp.Or(done[i].Operator, done[i].Actor)) + " already forced a reset at " + c.When(done[i].At) + " UTC." +
			either(account.HasPassword, " A new password has been chosen since, which this would void.", "")
	}
	causes, err := operate.Diagnose(c.ctx, c.queries, account.Email, netip.Addr{})
	changes := causes.Undoable()
	slices.SortFunc(changes, func(a, b db.Diagnosis) int { return a.UndoSince.Compare(*b.UndoSince) })
	p.TermLabel = "Also remove the factors added in"
	p.Terms = []term{{"", "Remove none"}, {"1h", "The last hour"}, {"1d", "The last day"}, {"1w", "The last week"}, {"30d", "The last 30 days"}}
	if !changes.Has("email_changed") {
		return err
	}
	p.TermLabel = "If you keep the new email, remove the factors added in"
	for _, change := range changes {
		if change.Cause == "email_changed" {
			p.Choices = append(p.Choices, choice{change.UndoSince.UTC().Format(time.RFC3339Nano), "Undo the change and reset",
				change.Explanation + " If its owner did not change it, this restores the earlier email, mails the link there, and removes the factors added since."})
		}
	}
	p.Choices = append(p.Choices, choice{keepEmail, "Keep the new email and reset",
		"The link goes to " + account.Email + ". If that is an intruder’s, they keep the account."})
	return err
}
