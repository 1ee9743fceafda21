package admin

import (
	"context"
	"fmt"
	"io"
	"net/netip"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/cli/output"
)

// ListBans prints the bans in force that share an address with a network, or all if it is nil.
func ListBans(ctx context.Context, queries *db.Queries, overlapping *netip.Prefix, w io.Writer, asJSON bool) error {
	bans, err := queries.BannedNetworks(ctx, overlapping)
	if err != nil {
		return err
	}
	list := output.List[db.LatchBannedNetwork]{
		To: w, AsJSON: asJSON, Empty: "No network is banned.",
		Header: []string{"NETWORK", "SINCE", "UNTIL", "BY", "REASON"},
		Cells: func(ban db.LatchBannedNetwork) []string {
			reason := "-"
			if ban.Reason != nil {
				reason = *ban.Reason
			}
			return []string{ban.Network.String(), output.Time(&ban.BannedAt), output.Time(ban.Until), ban.Actor, reason}
		},
	}
	if overlapping != nil {
		list.Empty = fmt.Sprintf("No ban touches %s.", overlapping)
	}
	return list.Finish(bans)
}

// Unban lifts the ban of exactly this network, and returns sentences on that and on the bans that still touch it.
func Unban(ctx context.Context, queries *db.Queries, network netip.Prefix) ([]string, error) {
	lifted, err := queries.UnbanNetwork(ctx, network)
	if err != nil {
		return nil, err
	}
	remaining, err := queries.BannedNetworks(ctx, &network)
	if err != nil {
		return nil, err
	}
	var lines sentences
	lines.say(lifted, "Lifted the ban of %s.", network)
	lines.say(!lifted, "%s had no ban of its own.", network)
	narrower := 0
	for _, ban := range remaining {
		if ban.Network.Bits() > network.Bits() {
			narrower++
		} else {
			lines.say(true, "The ban of %[1]s still covers it. To lift that: latch unban %[1]s", ban.Network)
		}
	}
	lines.say(narrower > 0, "Bans within it that stay: %d. To list them: latch bans %s", narrower, network)
	return lines, nil
}
