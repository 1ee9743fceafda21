package console

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/operate"
	"github.com/pglatch/pglatch/internal/operate/duration"
	"github.com/pglatch/pglatch/internal/operate/show"
)

// An action is one SQL function behind a page that asks first. What it acts on is in the page's address and not in
// the form, because a form would rewrite the line breaks in a login.
type action struct {
	function string
	plan     func(*call) (*plan, error)
}

var actions = map[string]action{
	"unlock":          {"unlock_person", planUnlock},
	"send-reset-link": {"send_reset_link", planResetLink},
	"force-reset":     {"force_reset", planForceReset},
	"waive-code":      {"waive_confirmation", planWaiveCode},
	"unlock-address":  {"unlock_address", planUnlockAddress},
	"ban":             {"ban_network", planBan},
	"unban":           {"unban_network", planUnban},
	"begin-siege":     {"begin_siege", planBeginSiege},
	"end-siege":       {"end_siege", planEndSiege},
}

// FormPaths lists the pages that take a form, for the test that walks them all.
func FormPaths() []string { return append(slices.Collect(maps.Keys(actions)), "enter") }

func functionsToAskAbout() []string {
	functions := []string{"annotate_actions", "account_status"}
	for _, a := range actions {
		functions = append(functions, a.function)
	}
	return functions
}

// A plan is an action with its subject: what to ask the operator, and what to do if they agree.
type plan struct {
	Verb, Subject, Effect string
	Danger                bool
	// NeedsReason refuses a form whose reason is blank.
	NeedsReason bool
	// Terms are the lengths of time to choose from, if the action has one. The first is the default.
	Terms []term
	// Evidence is the address of a part that helps to decide.
	Evidence string
	// Back is the page to return to.
	Back string
	// run returns what to tell the operator.
	run func(ctx context.Context, queries *db.Queries, answer answer) (string, error)
}

// A term's Value is a duration, or empty for no end.
type term struct{ Value, Label string }

// answer is the form, filled in.
type answer struct {
	reason string
	term   duration.Duration
}

func either(changed bool, yes, no string) string {
	if changed {
		return yes
	}
	return no
}

// planFor plans an action on the login in the address.
func (c *call) planFor(p plan, run func(ctx context.Context, queries *db.Queries, login string) (string, error)) (*plan, error) {
	if !c.query.Has("login") {
		return nil, badRequest("No login was given. Search for the person first.")
	}
	login := c.query.Get("login")
	p.Subject, p.Back = login, c.Link("person", "login", login)
	p.run = func(ctx context.Context, queries *db.Queries, _ answer) (string, error) {
		return run(ctx, queries, login)
	}
	return &p, nil
}

func planUnlock(c *call) (*plan, error) {
	p := plan{Verb: "Unlock", Effect: "This drops their failures and locks under every policy, except a second step " +
		"that is blocked. Whoever is guessing at this login gets fresh attempts too, so make sure who is asking."}
	return c.planFor(p, func(ctx context.Context, queries *db.Queries, login string) (string, error) {
		changed, err := queries.UnlockPerson(ctx, login)
		return either(changed, "Unlocked.", "There was nothing that Unlock lifts."), err
	})
}

// linkWords says what became of a reset link.
var linkWords = map[string]string{
	"queued":      "A reset link is queued for mailing.",
	"just_queued": "A reset link was queued within the last minute, so no other was.",
	"disabled":    "No link was mailed, because the account is disabled.",
}

func planResetLink(c *call) (*plan, error) {
	p := plan{Verb: "Send reset link", Effect: "This mails them a link to choose a new password. The present one works until they do."}
	return c.planFor(p, func(ctx context.Context, queries *db.Queries, login string) (string, error) {
		link, err := queries.SendResetLink(ctx, login)
		return linkWords[link], err
	})
}

func planForceReset(c *call) (*plan, error) {
	p := plan{Verb: "Force reset", Danger: true, Effect: "This voids their password, ends their sessions, known devices and links, " +
		"and mails them. It cannot be undone: they need their mailbox to get back in."}
	return c.planFor(p, func(ctx context.Context, queries *db.Queries, login string) (string, error) {
		reset, err := operate.ForceReset(ctx, queries, db.ForceResetAndUndoParams{Email: login})
		notice := "The password is void, and every session has ended. " + linkWords[reset.Link]
		if len(reset.FactorsLeft) > 0 {
			notice += " These stay: " + strings.Join(reset.FactorsLeft, ", ") +
				". If an intruder may have added one, run latch account force-reset with --undo-since, or have an admin run latch account reset-factors."
		}
		return notice, err
	})
}

func planWaiveCode(c *call) (*plan, error) {
	p := plan{Verb: "Waive code", Danger: true, NeedsReason: true, Effect: "This lets someone who has lost their mailbox sign in once " +
		"without a mailed code, within a day. " + operate.WaiverWarning}
	return c.planFor(p, func(ctx context.Context, queries *db.Queries, login string) (string, error) {
		err := operate.WaiveCode(ctx, queries, login)
		if _, refused := errors.AsType[operate.Refusal](err); refused {
			return "", badRequest("Nothing was waived: " + err.Error() + ".")
		}
		return "They may sign in once without a mailed code, within a day.", err
	})
}

func planUnlockAddress(c *call) (*plan, error) {
	network, err := c.network()
	return &plan{
		Verb: "Lift limits", Subject: address(network), Back: c.Link("addresses"),
		Effect: "This refills the address's rate limits under the policy " + show.Text(c.Policy) + ". Locks and bans stay.",
		run: func(ctx context.Context, queries *db.Queries, _ answer) (string, error) {
			changed, err := queries.UnlockAddress(ctx, db.UnlockAddressParams{ClientIP: network.Addr(), Policy: c.Policy})
			return either(changed, "Lifted the limits of "+address(network)+".", "That address had no limits to lift."), err
		},
	}, err
}

func planBan(c *call) (*plan, error) {
	network, err := c.network()
	if err != nil {
		return nil, err
	}
	err = operate.CheckBan(c.ctx, c.queries, network)
	if _, refused := errors.AsType[operate.Refusal](err); refused {
		return nil, badRequest(err.Error() + ". To stop every stranger, begin a siege.")
	} else if err != nil {
		return nil, err
	}
	size := "this address"
	if free := network.Addr().BitLen() - network.Bits(); free > 32 {
		size = "every address in this network"
	} else if free > 0 {
		size = "all " + number(int64(1)<<free) + " addresses in this network"
	}
	return &plan{
		Verb: "Ban", Subject: network.String(), Danger: true, Back: c.Link("bans"), Evidence: c.Link("network", "network", network, "part", ""),
		Effect: "This refuses " + size + " under every policy, honest people included. Only known devices still get in.",
		Terms:  []term{{"1d", "A day"}, {"1h", "An hour"}, {"1w", "A week"}, {"30d", "30 days"}, {"", "No end"}},
		run: func(ctx context.Context, queries *db.Queries, a answer) (string, error) {
			return fmt.Sprintf("Banned %s.", network), operate.Ban{For: a.term, Reason: a.reason}.Network(ctx, queries, network)
		},
	}, nil
}

func planUnban(c *call) (*plan, error) {
	network, err := c.network()
	return &plan{
		Verb: "Unban", Subject: network.String(), Back: c.Link("bans"),
		Effect: "This lifts the ban of exactly this network. A ban of a wider or narrower one stays.",
		run: func(ctx context.Context, queries *db.Queries, _ answer) (string, error) {
			unbanned, err := operate.Unban(ctx, queries, network)
			return either(unbanned.Lifted, "Unbanned "+network.String()+".", "That network had no ban of its own.") +
				either(len(unbanned.Wider) > 0, " A wider ban still covers it.", ""), err
		},
	}, err
}

func planBeginSiege(c *call) (*plan, error) {
	return &plan{
		Verb: "Begin siege", Subject: "Policy " + c.Policy, Danger: true, Back: c.Link("overview"),
		Effect: "This refuses every browser that has not signed in before. Known devices, passes and exempt networks go on as usual.",
		Terms:  []term{{"1h", "An hour"}, {"15m", "15 minutes"}, {"6h", "6 hours"}, {"1d", "A day"}},
		run: func(ctx context.Context, queries *db.Queries, a answer) (string, error) {
			until, err := queries.BeginSiege(ctx, db.BeginSiegeParams{Duration: a.term.Interval(), Policy: c.Policy})
			return "The siege has begun. It ends at " + c.When(until) + " UTC.", err
		},
	}, nil
}

func planEndSiege(c *call) (*plan, error) {
	return &plan{
		Verb: "End siege", Subject: "Policy " + c.Policy, Back: c.Link("overview"),
		Effect: "This lets new browsers in again, and refills the site quota. An attack that is still going on gets more guesses.",
		run: func(ctx context.Context, queries *db.Queries, _ answer) (string, error) {
			end, err := operate.EndSiege(ctx, queries, c.Policy)
			return either(end.GoesOn(), "The siege goes on, because the policy's site_limit is 0.",
				either(end.Ended, "The siege has ended.", "There was no siege.")), err
		},
	}, nil
}
