package console

import (
	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/operate"
	"github.com/pglatch/pglatch/internal/operate/show"
)

type person struct {
	Login    string
	Causes   []db.Diagnosis
	Blocked  bool
	Attempts []db.LatchAttempt
	// Account is nil if there is none, as where only the gate is used, or if the database user may not ask.
	Account *db.Account
}

func loadPerson(c *call) (any, error) {
	p := person{Login: c.query.Get("login")}
	if !c.query.Has("login") {
		return nil, nil
	}
	c.Title = "A person"
	var err error
	if p.Causes, err = c.queries.DiagnoseLogin(c.ctx, p.Login); err != nil {
		return nil, err
	}
	p.Blocked = len(p.Causes) > 0 && p.Causes[0].Blocks
	if c.mayCall("account_status") {
		if p.Account, _, err = operate.FindAccount(c.ctx, c.queries, p.Login); err != nil {
			return nil, err
		}
	}
	c.size = 20
	rows, err := c.queries.RecentAttempts(c.ctx, db.RecentAttemptsParams{Login: p.Login, MaxRows: c.maxRows(), Skip: c.skip()})
	p.Attempts = onePage(c, rows)
	return p, err
}

func loadLocks(c *call) (any, error) {
	rows, err := c.queries.LockedLogins(c.ctx, db.LockedLoginsParams{MaxRows: c.maxRows(), Skip: c.skip()})
	return onePage(c, rows), err
}

func loadAddresses(c *call) (any, error) {
	network, err := c.networkIfAny()
	if err != nil {
		return nil, err
	}
	rows, err := c.queries.PageOfLimitedAddresses(c.ctx, db.PageOfLimitedAddressesParams{Overlapping: network, MaxRows: c.maxRows(), Skip: c.skip()})
	return onePage(c, rows), err
}

func loadBans(c *call) (any, error) {
	network, err := c.networkIfAny()
	if err != nil {
		return nil, err
	}
	rows, err := c.queries.PageOfBans(c.ctx, db.PageOfBansParams{Overlapping: network, MaxRows: c.maxRows(), Skip: c.skip()})
	return onePage(c, rows), err
}

// loadNetwork tells someone who is about to ban a network whom that would shut out.
func loadNetwork(c *call) (any, error) {
	network, err := c.network()
	if err != nil {
		return nil, err
	}
	return c.queries.NetworkLastDay(c.ctx, network)
}

func loadPolicy(c *call) (any, error) { return c.queries.PolicySettings(c.ctx, c.Policy) }

func adminLog(c *call) ([]db.PageOfAdminLogRow, error) {
	rows, err := c.queries.PageOfAdminLog(c.ctx, db.PageOfAdminLogParams{MaxRows: c.maxRows(), Skip: c.skip()})
	return onePage(c, rows), err
}

func loadLog(c *call) (any, error) { return adminLog(c) }

func downloadLog(c *call) ([][]string, error) {
	rows, err := adminLog(c)
	table := [][]string{{"at", "actor", "operator", "action", "policy", "login", "client_ip", "detail", "reason"}}
	for _, row := range rows {
		table = append(table, cells(show.Time(&row.At), row.Actor, row.Operator, row.Action, row.Policy,
			orEmpty(row.Login), row.Address, row.Detail, row.Reason))
	}
	return table, err
}
