package operate

import (
	"context"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/operate/duration"
	"github.com/pglatch/pglatch/internal/operate/netlist"
	"github.com/pglatch/pglatch/internal/operate/show"
)

// Ban is the terms on which networks are banned. With no For, it has no end.
type Ban struct {
	For    duration.Duration
	Reason string
	// Shorten lets the ban of one network replace a ban that would have lasted longer.
	Shorten bool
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
	problems, err := queries.CheckBan(ctx, network)
	if len(problems) > 0 {
		return Refusal(problems[0].Problem)
	}
	return err
}

// LongerBanError is the ban that a new one would have cut short.
type LongerBanError db.LatchBannedNetwork

func (e LongerBanError) Error() string {
	term := "with no end"
	if e.Until != nil {
		term = "until " + e.Until.UTC().Format("2 Jan 2006, 15:04 UTC")
	}
	if e.Reason != nil {
		term += " (" + show.Text(*e.Reason) + ")"
	}
	return fmt.Sprintf("%s is already banned %s", e.Network, term)
}

// Network bans one network. Unless b.Shorten, it returns a LongerBanError rather than cut a ban short.
func (b Ban) Network(ctx context.Context, queries *db.Queries, network netip.Prefix) error {
	if err := CheckBan(ctx, queries, network); err != nil {
		return err
	}
	if !b.Shorten {
		longer, err := queries.LongerBan(ctx, db.LongerBanParams{Network: network, Duration: b.For.Interval()})
		if err != nil {
			return err
		} else if len(longer) > 0 {
			return LongerBanError(longer[0])
		}
	}
	return queries.BanNetwork(ctx, db.BanNetworkParams{Network: network, Duration: b.For.Interval(), Reason: b.reason()})
}

// List bans a block list, and reports each bad line. Unless skipInvalid, one bad line stops it. It needs a transaction.
func (b Ban) List(ctx context.Context, queries *db.Queries, list netlist.List, skipInvalid bool, report func(netlist.Fault)) ([]string, error) {
	problems, err := queries.CheckBans(ctx, list.Networks)
	if err != nil {
		return nil, err
	}
	tooWide := map[int]error{}
	for _, p := range problems {
		tooWide[list.Lines[p.Place-1]] = Refusal(p.Problem)
	}
	list.Refuse(tooWide)
	bad := len(list.Faults)
	if len(list.Networks) == 0 {
		// A download that failed looks like this, and a scheduled job should hear of it.
		var said sentences
		said.say(true, "nothing was banned: the list holds no network to ban")
		if bad > 0 {
			said.say(true, "Bad lines: %d. The first is %v", bad, list.Faults[0])
		}
		return nil, Refusal(strings.Join(said, ". "))
	}
	for _, fault := range list.Faults {
		report(fault)
	}
	if bad > 0 && !skipInvalid {
		return nil, fmt.Errorf("nothing was banned: bad lines, %d of %d. Correct them, or pass --skip-invalid", bad, bad+len(slices.Compact(list.Lines)))
	}
	lines, err := b.store(ctx, queries, list.Networks)
	lines.say(bad > 0, "Lines skipped: %d.", bad)
	lines.say(list.Counts > 0, "Lines where the number after the address was ignored as a count: %d.", list.Counts)
	return lines, err
}

// store bans the networks of a list, and says what the database left out or left alone.
func (b Ban) store(ctx context.Context, queries *db.Queries, networks []netip.Prefix) (sentences, error) {
	slices.SortFunc(networks, netip.Prefix.Compare)
	networks = slices.Compact(networks)
	banned, err := queries.BanNetworks(ctx, db.BanNetworksParams{Networks: networks, Duration: b.For.Interval(), Reason: b.reason()})
	if err != nil {
		return nil, err
	} else if banned == 0 {
		return nil, Refusal("nothing was banned: the list holds only private, shared or special networks. To ban one: latch ban NETWORK")
	}
	after, err := queries.AfterBanList(ctx, networks)
	leftOut, example := int64(len(networks))-banned, ""
	if len(after.NotBanned) > 0 {
		example = ", such as " + after.NotBanned[0].String()
	}
	var lines sentences
	lines.say(true, "Networks banned %s: %d.", b, after.Stored)
	lines.say(banned > after.Stored, "Already banned for at least as long, and unchanged: %d.", banned-after.Stored)
	lines.say(leftOut > 0, "Left out as private, shared or special: %d%s.", leftOut, example)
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
