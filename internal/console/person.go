package console

import (
	"net/netip"
	"slices"
	"strings"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/operate"
	"github.com/pglatch/pglatch/internal/operate/netlist"
)

const (
	attemptsInPage = 20
	actionsShown   = 10
)

type person struct {
	Login    string
	Causes   operate.Diagnosis
	Standing verdict
	// AtProblem says what is wrong with the address that was typed for them.
	AtProblem string
	Attempts  []db.LatchAttempt
	Actions   []db.RecentActionsRow
	// Account is nil if there is none, as where only the gate is used, or if the database user may not ask.
	Account *db.Account
}

var standingClasses = map[operate.Standing]string{
	operate.Blocked: "bad", operate.PasswordKnown: "bad", operate.Unchecked: "warn", operate.Troubled: "warn", operate.Clear: "on",
}

func loadPerson(c *call) (any, error) {
	p := person{Login: c.query.Get("login")}
	if !c.query.Has("login") {
		return nil, nil
	}
	c.Title = "A person"
	at, err := c.at()
	if err != nil {
		p.AtProblem = err.Error()
	}
	if p.Causes, err = operate.Diagnose(c.ctx, c.queries, p.Login, at); err != nil {
		return nil, err
	}
	p.Standing = verdict{string(p.Causes.Standing()), standingClasses[p.Causes.Standing()]}
	if p.Account, err = c.account(p.Login); err != nil {
		return nil, err
	}
	if p.Actions, err = c.actionsOn(p.Login, p.Account); err != nil {
		return nil, err
	}
	c.size = attemptsInPage
	rows, err := operate.RecentAttempts(c.ctx, c.queries, p.Login, p.Account, c.skip()+c.maxRows())
	p.Attempts = pageOfAll(c, rows)
	return p, err
}

// at is where the person is, if the operator has said.
func (c *call) at() (netip.Addr, error) {
	typed := strings.TrimSpace(c.query.Get("at"))
	if typed == "" {
		return netip.Addr{}, nil
	}
	network, err := netlist.Parse(typed)
	if err != nil || !network.IsSingleIP() {
		return netip.Addr{}, badRequest("That is not one address, such as 203.0.113.7.")
	}
	return network.Addr(), nil
}

func (c *call) account(login string) (*db.Account, error) {
	if !c.mayCall("account_status") {
		return nil, nil
	}
	account, _, err := operate.FindAccount(c.ctx, c.queries, login)
	return account, err
}

// actionsOn returns what operators last did to a person, newest first.
func (c *call) actionsOn(login string, account *db.Account) (done []db.RecentActionsRow, err error) {
	names := []string{login}
	if account != nil {
		names = []string{account.Email, account.ID.String()}
	}
	for _, name := range names {
		rows, err := c.queries.RecentActions(c.ctx, db.RecentActionsParams{Login: name, MaxRows: actionsShown})
		if err != nil {
			return nil, err
		}
		done = append(done, rows...)
	}
	slices.SortStableFunc(done, func(a, b db.RecentActionsRow) int { return b.At.Compare(a.At) })
	return done[:min(len(done), actionsShown)], nil
}

// Whose returns the email of the account whose id a second step is counted under. Any other login stays as it is.
func (c *call) Whose(policy, login string) (string, error) {
	if !operate.IsSecondStep(policy) {
		return login, nil
	}
	account, err := c.account(login)
	if account == nil {
		return login, err
	}
	return account.Email, nil
}

// place is an address or a network. Only an address, or as much IPv6 as counts as one, has causes.
type place struct {
	Network netip.Prefix
	Checked bool
	Causes  operate.Diagnosis
}

func loadAddress(c *call) (any, error) {
	network, err := c.network()
	if err != nil {
		return nil, err
	}
	p := place{Network: network, Checked: network.IsSingleIP() || network.Bits() >= 56}
	if p.Checked {
		p.Causes, err = operate.Diagnose(c.ctx, c.queries, "", network.Addr())
	}
	return p, err
}

func isNetwork(typed string) bool {
	_, err := netlist.Parse(strings.TrimSpace(typed))
	return err == nil
}

// A button leads to the action that carries out a cause's fix. Its Address is empty if the database user may not.
type button struct{ Label, Address string }

// Fix returns a cause's button, or nil if it has none.
func (c *call) Fix(cause db.Diagnosis) *button {
	for name, a := range actions {
		if a.function != cause.Action || a.label == "" {
			continue
		} else if !c.May(name) {
			return &button{Label: a.label}
		}
		pairs := []any{a.subject, cause.Target}
		if cause.Policy != "" {
			pairs = append(pairs, "policy", cause.Policy)
		}
		// These lead back to this page.
		if a.subject != "login" && c.Name == "person" {
			pairs = append(pairs, "login", c.query.Get("login"))
		}
		if at, _ := c.at(); at.IsValid() {
			pairs = append(pairs, "at", at)
		} else if p, ok := c.Data.(place); ok {
			pairs = append(pairs, "at", p.Network.Addr())
		}
		return &button{a.label, c.Link(name, pairs...)}
	}
	return nil
}
