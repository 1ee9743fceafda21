package operate

import (
	"context"
	"fmt"
	"net/netip"
	"slices"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/operate/duration"
	"github.com/pglatch/pglatch/internal/operate/netlist"
)

// Ban is the terms on which networks are banned. With no For, it has no end.
type Ban struct {
	For    duration.Duration
	Reason string
}

// String says how long it lasts.
func (b Ban) String() string {
	if b.For == 0 {
		return "with no end"
	}
	return "for " + b.For.String()
}

func (b Ban) reason() *string {
	if b.Reason == "" {
		return nil
	}
	return &b.Reason
}

// CheckBan returns a Refusal if the database would not ban the network.
func CheckBan(ctx context.Context, queries *db.Queries, network netip.Prefix) error {
	problems, err := queries.CheckBans(ctx, []netip.Prefix{network})
	if len(problems) > 0 {
		return Refusal(problems[0].Problem)
	}
	return err
}

// Network bans one network.
func (b Ban) Network(ctx context.Context, queries *db.Queries, network netip.Prefix) error {
	if err := CheckBan(ctx, queries, network); err != nil {
		return err
	}
	return queries.BanNetwork(ctx, db.BanNetworkParams{Network: network, Duration: b.For.Interval(), Reason: b.reason()})
}

// List bans a block list, and reports each line that the database refuses. Unless skipInvalid, one bad line stops it.
func (b Ban) List(ctx context.Context, queries *db.Queries, list netlist.List, skipInvalid bool, report func(line int, fault error)) ([]string, error) {
	problems, err := queries.CheckBans(ctx, list.Networks)
	if err != nil {
		return nil, err
	}
	refused := map[netip.Prefix]bool{}
	for _, p := range problems {
		report(list.Lines[p.Place-1], Refusal(p.Problem))
		refused[list.Networks[p.Place-1]] = true
	}
	networks := slices.DeleteFunc(list.Networks, func(network netip.Prefix) bool { return refused[network] })
	bad := list.BadLines + len(problems)
	if len(networks) == 0 {
		// A download that failed looks like this, and a scheduled job should hear of it.
		return nil, Refusal("nothing was banned: the list holds no network to ban")
	} else if bad > 0 && !skipInvalid {
		return nil, fmt.Errorf("nothing was banned: bad lines, %d of %d. Correct them, or pass --skip-invalid", bad, bad+len(networks))
	}

	count, err := queries.BanNetworks(ctx, db.BanNetworksParams{Networks: networks, Duration: b.For.Interval(), Reason: b.reason()})
	var lines sentences
	lines.say(true, "Networks banned %s: %d.", b, count)
	lines.say(bad > 0, "Lines skipped: %d.", bad)
	// Lists made for a firewall's outer side name these, but here they can be an office or a proxy.
	if i := slices.IndexFunc(networks, func(n netip.Prefix) bool { return n.Addr().IsPrivate() || n.Addr().IsLoopback() }); i >= 0 {
		lines.say(true, "The list has private or loopback networks, such as %s. Unban any that your people come from.", networks[i])
	}
	return lines, err
}

// Allow exempts a network from every ban.
func Allow(ctx context.Context, queries *db.Queries, network netip.Prefix, reason string) ([]string, error) {
	err := queries.AllowNetwork(ctx, db.AllowNetworkParams{Network: network, Reason: Ban{Reason: reason}.reason()})
	return []string{fmt.Sprintf("No ban applies to %s now. Its quotas, pauses and sieges still do.", network)}, err
}

// Disallow lets bans apply to exactly this network again, and says what that comes to.
func Disallow(ctx context.Context, queries *db.Queries, network netip.Prefix) ([]string, error) {
	wasAllowed, err := queries.DisallowNetwork(ctx, network)
	if err != nil {
		return nil, err
	}
	bans, err := queries.BannedNetworks(ctx, &network)
	if err != nil {
		return nil, err
	}
	var lines sentences
	lines.say(wasAllowed, "Removed %s from the allowed networks. Bans that touch it: %d.", network, len(bans))
	lines.say(!wasAllowed, "%s was not on the list of allowed networks.", network)
	exceptions, err := Exceptions(ctx, queries, network)
	return append(lines, exceptions...), err
}

// Exceptions says where a ban of this network would refuse nobody, because that is allowed.
func Exceptions(ctx context.Context, queries *db.Queries, network netip.Prefix) ([]string, error) {
	allowed, err := queries.AllowedNetworks(ctx, &network)
	if len(allowed) == 0 {
		return nil, err
	}
	// Each comes before those within it, so one that covers the whole network is first.
	first := allowed[0].Network
	if first.Bits() <= network.Bits() {
		return []string{fmt.Sprintf("%s is allowed, so no ban refuses anyone in %s.", first, network)}, nil
	}
	return []string{fmt.Sprintf("Allowed networks within it, where no ban applies: %d, such as %s.", len(allowed), first)}, nil
}

// Unbanned is what an unban did, and the bans that still touch its network.
type Unbanned struct {
	Network  netip.Prefix
	Lifted   bool
	Wider    []netip.Prefix
	Narrower int
}

// Unban lifts the ban of exactly this network.
func Unban(ctx context.Context, queries *db.Queries, network netip.Prefix) (u Unbanned, err error) {
	u.Network = network
	if u.Lifted, err = queries.UnbanNetwork(ctx, network); err != nil {
		return u, err
	}
	remaining, err := queries.BannedNetworks(ctx, &network)
	for _, ban := range remaining {
		if ban.Network.Bits() > network.Bits() {
			u.Narrower++
		} else {
			u.Wider = append(u.Wider, ban.Network)
		}
	}
	return u, err
}

// Sentences says it in words.
func (u Unbanned) Sentences() []string {
	var lines sentences
	lines.say(u.Lifted, "Lifted the ban of %s.", u.Network)
	lines.say(!u.Lifted, "%s had no ban of its own.", u.Network)
	for _, wider := range u.Wider {
		lines.say(true, "The ban of %[1]s still covers it. To lift that: latch unban %[1]s", wider)
	}
	lines.say(u.Narrower > 0, "Bans within it that stay: %d. To list them: latch bans %s", u.Narrower, u.Network)
	return lines
}
