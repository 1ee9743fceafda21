package console

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgtype"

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
	// label is on the button of a cause that this fixes, and subject is the parameter that takes the cause's target.
	label, subject string
}

var actions = map[string]action{
	"unlock":          {"unlock_person", planUnlock, "Unlock", "login"},
	"unblock-step":    {"unlock_login", planUnblockStep, "Unblock second step", "login"},
	"enable":          {"enable_account", planEnable, "Enable account", "login"},
	"send-reset-link": {"send_reset_link", planResetLink, "Send reset link", "login"},
	"force-reset":     {"force_reset", planForceReset, "Force reset", "login"},
	"waive-code":      {"waive_confirmation", planWaiveCode, "Waive code", "login"},
	"unlock-address":  {"unlock_address", planUnlockAddress, "Lift limits", "network"},
	"unban":           {"unban_network", planUnban, "Unban", "network"},
	"reset-suspects":  {function: "force_reset", plan: planResetSuspects},
	"ban":             {function: "ban_network", plan: planBan},
	"allow":           {function: "allow_network", plan: planAllow},
	"disallow":        {function: "disallow_network", plan: planDisallow},
	"begin-siege":     {function: "begin_siege", plan: planBeginSiege},
	"end-siege":       {function: "end_siege", plan: planEndSiege},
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
	Terms     []term
	TermLabel string
	// Choices, if there are any, take the place of the one button.
	Choices []choice
	// Warning is something that the operator may not know.
	Warning string
	// Evidence is the address of a part that helps to decide.
	Evidence string
	// Back is the page to return to.
	Back string
	// run returns what to tell the operator.
	run func(ctx context.Context, queries *db.Queries, answer answer) (string, error)
	// caution is set by run if something remains to be done.
	caution bool
	// each takes the place of run in an action on many accounts.
	each []step
}

// A step has a transaction of its own, so that it holds no other account's locks, and fails alone.
type step struct {
	Login, What string
	run         func(context.Context, *db.Queries) error
}

// Steps lists what an action on many accounts will do.
func (p *plan) Steps() []step { return p.each }

type choice struct{ Value, Label, Effect string }

// A term's Value is a duration, or empty for no end.
type term struct{ Value, Label string }

// answer is the form, filled in.
type answer struct {
	reason, choice string
	term           duration.Duration
}

func either(changed bool, yes, no string) string {
	if changed {
		return yes
	}
	return no
}

// back is the page of the person or the address that an action was opened from, or else the page with this name.
func (c *call) back(otherwise string) string {
	at, _ := c.at()
	switch {
	case c.query.Has("login") && at.IsValid():
		return c.Link("person", "login", c.query.Get("login"), "at", at)
	case c.query.Has("login"):
		return c.Link("person", "login", c.query.Get("login"))
	case at.IsValid():
		return c.Link("address", "network", at)
	}
	return c.Link(otherwise)
}

func planUnlockAddress(c *call) (*plan, error) {
	network, err := c.network()
	p := &plan{
		Verb: "Lift limits", Subject: address(network), Back: c.back("addresses"),
		Effect: "This refills the address's rate limits under the policy " + show.Text(c.Policy) + ". Locks and bans stay.",
	}
	p.run = func(ctx context.Context, queries *db.Queries, _ answer) (string, error) {
		changed, err := queries.UnlockAddress(ctx, db.UnlockAddressParams{ClientIP: network.Addr(), Policy: c.Policy})
		if err != nil {
			return "", err
		}
		after, err := operate.Diagnose(ctx, queries, c.query.Get("login"), network.Addr())
		p.caution = len(after.Blocks()) > 0
		return either(changed, "Lifted the limits of "+address(network)+".", "That address had no limits to lift.") + remains(after), err
	}
	return p, err
}

func planBan(c *call) (*plan, error) {
	network, err := c.network()
	if err != nil {
		return nil, err
	}
	err = operate.CheckBan(c.ctx, c.queries, network)
	if _, refused := errors.AsType[operate.Refusal](err); refused {
		return nil, mistypedNetwork(err.Error() + ". To stop every stranger, begin a siege.")
	} else if err != nil {
		return nil, err
	}
	size := "this address"
	if free := network.Addr().BitLen() - network.Bits(); free > 32 {
		size = "every address in this network"
	} else if free > 0 {
		size = "all " + number(int64(1)<<free) + " addresses in this network"
	}
	p := &plan{
		Verb: "Ban", Subject: network.String(), Danger: true, Back: c.Link("bans"), Evidence: c.Link("network", "network", network, "part", ""),
		Effect: "This refuses " + size + " under every policy, honest people included. Only known devices still get in.",
		Terms:  []term{{"1d", "A day"}, {"1h", "An hour"}, {"1w", "A week"}, {"30d", "30 days"}, {"", "No end"}},
		run: func(ctx context.Context, queries *db.Queries, a answer) (string, error) {
			err := operate.Ban{For: a.term, Reason: a.reason, Shorten: a.choice == "replace"}.Network(ctx, queries, network)
			if _, longer := errors.AsType[operate.LongerBanError](err); longer {
				// The form was drawn before that ban was made, so it carried no warning.
				return "", &refusal{http.StatusConflict, "Nothing was changed, because this would end the present ban sooner."}
			} else if err != nil {
				return "", err
			}
			exceptions, err := operate.Exceptions(ctx, queries, network)
			return strings.Join(append([]string{"Banned " + network.String() + "."}, exceptions...), " "), err
		},
	}
	// Every ban in force outlasts one of no length.
	present, err := c.queries.LongerBan(c.ctx, db.LongerBanParams{Network: network, Duration: pgtype.Interval{Valid: true}})
	if len(present) > 0 {
		p.Warning = operate.LongerBanError(present[0]).Error() + "."
		p.Choices = []choice{{"replace", "Replace the ban", "This replaces the present ban, even if that would last longer. A blank reason keeps the old one."}}
	}
	return p, err
}

func planUnban(c *call) (*plan, error) {
	network, err := c.network()
	return &plan{
		Verb: "Unban", Subject: network.String(), Back: c.back("bans"),
		Effect: "This lifts the ban of exactly this network. A ban of a wider or narrower one stays.",
		run: func(ctx context.Context, queries *db.Queries, _ answer) (string, error) {
			unbanned, err := operate.Unban(ctx, queries, network)
			return either(unbanned.Lifted, "Unbanned "+network.String()+".", "That network had no ban of its own.") +
				either(len(unbanned.Wider) > 0, " A wider ban still covers it.", ""), err
		},
	}, err
}

func planAllow(c *call) (*plan, error) {
	network, err := c.network()
	return &plan{
		Verb: "Allow", Subject: network.String(), Back: c.back("bans"),
		Effect: "No ban will apply to this network, now or later. Its quotas, pauses and sieges still do.",
		run: func(ctx context.Context, queries *db.Queries, a answer) (string, error) {
			said, err := operate.Allow(ctx, queries, network, a.reason)
			return strings.Join(said, " "), err
		},
	}, err
}

func planDisallow(c *call) (*plan, error) {
	network, err := c.network()
	return &plan{
		Verb: "Stop allowing", Subject: network.String(), Back: c.Link("bans"),
		Effect: "Bans will apply to this network again, unless a wider one is allowed.",
		run: func(ctx context.Context, queries *db.Queries, _ answer) (string, error) {
			said, err := operate.Disallow(ctx, queries, network)
			return strings.Join(said, " "), err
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
