package report

import (
	"context"
	"net/netip"
	"slices"

	"github.com/pglatch/pglatch/db"
)

const (
	mostBans          = 3
	fewestBanFailures = 20
)

// carrierNAT is private in effect: behind it stands a proxy or a VPN, or a provider's many customers.
var carrierNAT = netip.MustParsePrefix("100.64.0.0/10")

// A ban is a network worth refusing, and what came from it.
type ban struct {
	network netip.Prefix
	// failures are those of the attack. succeeded counts from a day before it.
	failures, succeeded int64
}

// sensibleBans returns the networks that carry a tenth or more of an attack under way, and few honest people.
// Each is the narrowest that holds its failures. Against an attack from everywhere, there are none.
func sensibleBans(ctx context.Context, queries *db.Queries, now Verdict, exempt []netip.Prefix) ([]ban, error) {
	if !now.UnderAttack {
		return nil, nil
	}
	policy := now.site.Policy
	networks, err := queries.TopNetworks(ctx, db.TopNetworksParams{Since: *now.Since, Until: now.At, Policy: policy, MaxRows: everyRow})
	if err != nil {
		return nil, err
	}
	var total int64
	for _, wide := range networks {
		total += wide.Failures
	}

	var bans []ban
	for _, wide := range networks {
		if len(bans) == mostBans || wide.Failures < fewestBanFailures || wide.Failures*10 < total {
			break
		}
		found, err := queries.WeighBan(ctx, db.WeighBanParams{Within: wide.Network, Since: *now.Since, Policy: policy})
		if err != nil {
			return nil, err
		}
		// An office or a CDN can carry an attack, and everyone else too.
		shared := found.Succeeded*10 > wide.Failures || found.SucceededBefore*10 > found.AllSucceededBefore
		if !shared && !found.Banned && isPublic(found.Network) && !slices.ContainsFunc(exempt, found.Network.Overlaps) {
			bans = append(bans, ban{found.Network, wide.Failures, found.Succeeded})
		}
	}
	return bans, nil
}

// isPublic is false for what is likely to be the operator's own proxy.
func isPublic(network netip.Prefix) bool {
	address := network.Addr()
	return address.IsGlobalUnicast() && !address.IsPrivate() && !carrierNAT.Contains(address)
}
