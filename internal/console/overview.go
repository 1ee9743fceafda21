package console

import (
	"encoding/json"
	"fmt"
	"net/netip"
	"slices"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/operate"
	"github.com/pglatch/pglatch/internal/operate/duration"
	"github.com/pglatch/pglatch/internal/operate/report"
)

type alerts struct {
	Site   operate.SiegeStatus
	Rows   []db.UnderAttackRow
	Sieges []operate.Siege
	// Unchecked says which attack could be under way unseen.
	Unchecked string
}

// loadAlerts shows the attacks and sieges under every policy, so that none hides behind the one that is chosen.
func loadAlerts(c *call) (_ any, err error) {
	var found alerts
	if found.Site, err = operate.ReadSiegeStatus(c.ctx, c.queries, c.Policy); err != nil {
		return nil, err
	}
	if found.Sieges, err = operate.ReadSieges(c.ctx, c.queries); err != nil {
		return nil, err
	}
	detection, err := c.queries.DetectionStatus(c.ctx)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(detection, func(d db.Detection) bool { return d.Policy == c.Policy }); i >= 0 {
		found.Unchecked = report.Unchecked(detection[i])
	}
	if c.Part {
		c.size = 3
	}
	rows, err := c.queries.UnderAttack(c.ctx, db.UnderAttackParams{MaxRows: c.maxRows(), Skip: c.skip()})
	found.Rows = onePage(c, rows)
	for i, siege := range found.Sieges {
		// An attack that still raises an alert is not hidden.
		if siege.Before != nil && slices.ContainsFunc(found.Rows, func(row db.UnderAttackRow) bool {
			return row.Policy == siege.Policy && row.Kind == siege.Before.Kind
		}) {
			found.Sieges[i].Before = nil
		}
	}
	return found, err
}

type activity struct {
	Rows   []db.Activity
	Total  db.Activity
	Sieges []db.LatchSiege
	// Chart is JSON for the script, and Summary says in words what it shows.
	Chart, Summary string
}

// chart has its times in Unix seconds.
type chart struct {
	Bucket    int64      `json:"bucket"`
	At        []int64    `json:"at"`
	Succeeded []int64    `json:"succeeded"`
	Failed    []int64    `json:"failed"`
	Refused   []int64    `json:"refused"`
	Sieges    [][2]int64 `json:"sieges"`
}

func loadActivity(c *call) (any, error) {
	rows, err := c.queries.Activity(c.ctx, db.ActivityParams{
		Since: c.since(), Until: c.until(), Bucket: duration.Duration(c.Span.bucket).Interval(), Policy: c.Policy})
	if err != nil {
		return nil, err
	}
	sieges, err := c.queries.SiegesBetween(c.ctx, db.SiegesBetweenParams{Policy: c.Policy, Since: c.since(), Until: c.until()})
	if err != nil {
		return nil, err
	}

	drawn := chart{Bucket: int64(c.Span.bucket.Seconds()), Sieges: [][2]int64{}}
	var total, worst db.Activity
	for _, row := range rows {
		drawn.At = append(drawn.At, row.At.Unix())
		drawn.Succeeded = append(drawn.Succeeded, row.Succeeded)
		drawn.Failed = append(drawn.Failed, row.Failed)
		drawn.Refused = append(drawn.Refused, row.Refused)
		total.Succeeded += row.Succeeded
		total.Failed += row.Failed
		total.Refused += row.Refused
		if row.Failed > worst.Failed {
			worst = row
		}
	}
	for _, siege := range sieges {
		drawn.Sieges = append(drawn.Sieges, [2]int64{siege.StartedAt.Unix(), siege.EndsAt.Unix()})
	}
	summary := fmt.Sprintf("Attempts in %s: %s succeeded, %s failed, %s refused, with %s.", c.Span.Words(),
		number(total.Succeeded), number(total.Failed), number(total.Refused), counted(len(sieges), "siege", "sieges"))
	if worst.Failed > 0 {
		summary += fmt.Sprintf(" Failures peaked at %s in the %s from %s UTC.", number(worst.Failed), c.Span.Per, c.When(worst.At))
	}
	encoded, err := json.Marshal(drawn)
	slices.Reverse(rows)
	slices.Reverse(sieges)
	return activity{rows, total, sieges, string(encoded), summary}, err
}

func loadAttacks(c *call) (any, error) {
	rows, err := c.queries.Attacks(c.ctx, db.AttacksParams{
		Policy: c.Policy, Since: c.since(), Until: c.until(), MaxRows: c.maxRows(), Skip: c.skip()})
	return onePage(c, rows), err
}

func topNetworks(c *call) ([]db.Network, error) {
	rows, err := c.queries.TopNetworks(c.ctx, db.TopNetworksParams{
		Since: c.since(), Until: c.until(), Policy: c.Policy, MaxRows: c.maxRows(), Skip: c.skip()})
	return onePage(c, rows), err
}

type networks struct {
	Rows   []db.Network
	Banned map[netip.Prefix]bool
}

func loadNetworks(c *call) (any, error) {
	rows, err := topNetworks(c)
	if err != nil {
		return nil, err
	}
	var listed []netip.Prefix
	for _, row := range rows {
		listed = append(listed, row.Narrowest)
	}
	banned, err := c.queries.BannedAmong(c.ctx, listed)
	found := networks{rows, map[netip.Prefix]bool{}}
	for _, network := range banned {
		found.Banned[network] = true
	}
	return found, err
}

func downloadNetworks(c *call) ([][]string, error) {
	rows, err := topNetworks(c)
	table := [][]string{{"network", "failures", "logins", "addresses", "succeeded", "narrowest"}}
	for _, row := range rows {
		table = append(table, cells(row.Network, row.Failures, row.Logins, row.Addresses, row.Succeeded, row.Narrowest))
	}
	return table, err
}

func loadCodes(c *call) (any, error) {
	return c.queries.CountConfirmations(c.ctx, db.CountConfirmationsParams{Since: c.since(), Until: c.until(), Policy: c.Policy})
}

func loadStaleClients(c *call) (any, error) {
	rows, err := c.queries.StaleClients(c.ctx, db.StaleClientsParams{
		Policy: c.Policy, Since: c.since(), Until: c.until(), MaxRows: c.maxRows(), Skip: c.skip()})
	return onePage(c, rows), err
}
