package console

import (
	"net/netip"
	"strings"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/operate/netlist"
	"github.com/pglatch/pglatch/internal/operate/show"
)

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

type bans struct {
	Rows []db.LatchBannedNetwork
	// Operators names who made a ban, where the database user is shared.
	Operators map[netip.Prefix]string
	Allowed   []db.LatchAllowedNetwork
}

func loadBans(c *call) (any, error) {
	network, err := c.networkIfAny()
	if err != nil {
		return nil, err
	}
	rows, err := c.queries.PageOfBans(c.ctx, db.PageOfBansParams{Overlapping: network, MaxRows: c.maxRows(), Skip: c.skip()})
	if err != nil {
		return nil, err
	}
	found := bans{Rows: onePage(c, rows), Operators: map[netip.Prefix]string{}}
	var listed []netip.Prefix
	for _, ban := range found.Rows {
		listed = append(listed, ban.Network)
	}
	operators, err := c.queries.OperatorsOfBans(c.ctx, listed)
	if err != nil {
		return nil, err
	}
	for _, row := range operators {
		found.Operators[row.Network] = row.Operator
	}
	found.Allowed, err = c.queries.AllowedNetworks(c.ctx, network)
	return found, err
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
	search := db.PageOfAdminLogParams{Search: strings.TrimSpace(c.query.Get("search")), MaxRows: c.maxRows(), Skip: c.skip()}
	if network, err := netlist.Parse(search.Search); err == nil {
		search.Overlapping = &network
	}
	rows, err := c.queries.PageOfAdminLog(c.ctx, search)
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
