package main

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"slices"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/cli/admin"
	"github.com/pglatch/pglatch/internal/cli/duration"
	"github.com/pglatch/pglatch/internal/cli/netlist"
)

// networkArgument is a network or a bare address. It is invalid if none was given.
type networkArgument struct{ netip.Prefix }

func (n *networkArgument) UnmarshalText(text []byte) (err error) {
	n.Prefix, err = netlist.Parse(string(text))
	return err
}

type banCommand struct {
	Network     networkArgument   `arg:"" optional:"" help:"An address, or a network such as 203.0.113.0/24."`
	From        string            `placeholder:"FILE" help:"Ban a list with one network a line, or - for standard input."`
	SkipInvalid bool              `help:"Ban the list's good lines even if some are bad or too wide."`
	For         duration.Duration `placeholder:"TIME" help:"How long from now: 30m, 2h, 7d, 1w. Unset: no end."`
	reasonFlag  `embed:""`
}

// Validate is called by the parser.
func (c *banCommand) Validate() error {
	if c.Network.IsValid() == (c.From != "") {
		return errors.New("give either a network or --from")
	}
	return nil
}

func (c *banCommand) Run(ctx context.Context, target *target) error {
	if c.From != "" {
		return c.banList(ctx, target)
	}
	return c.act(ctx, target, "latch_admin", func(queries *db.Queries) ([]string, error) {
		problems, err := queries.CheckBans(ctx, []netip.Prefix{c.Network.Prefix})
		if err != nil {
			return nil, err
		} else if len(problems) > 0 {
			return nil, fmt.Errorf("%s. To stop every stranger: latch siege begin", problems[0].Problem)
		}
		err = queries.BanNetwork(ctx, db.BanNetworkParams{Network: c.Network.Prefix, Duration: c.For.Interval(), Reason: c.reason()})
		return []string{fmt.Sprintf("Banned %s %s.", c.Network, c.term())}, err
	})
}

func (c *banCommand) banList(ctx context.Context, target *target) error {
	file, err := openInput(ctx, c.From)
	if err != nil {
		return err
	}
	defer file.Close()
	input := untilStopped(ctx, file)
	defer input.Close()

	bad := 0
	report := func(line int, fault error) {
		bad++
		fmt.Fprintf(os.Stderr, "line %d: %v\n", line, fault)
	}
	list, err := netlist.Read(input, report)
	if err != nil {
		return fmt.Errorf("nothing was banned: %w", err)
	}

	return c.act(ctx, target, "latch_admin", func(queries *db.Queries) ([]string, error) {
		networks, err := bannable(ctx, queries, list, report)
		switch {
		case err != nil:
			return nil, err
		case len(networks) == 0:
			// A download that failed looks like this, and a scheduled job should hear of it.
			return nil, errors.New("nothing was banned: the list holds no network to ban")
		case bad > 0 && !c.SkipInvalid:
			return nil, fmt.Errorf("nothing was banned: bad lines, %d of %d. Correct them, or pass --skip-invalid", bad, bad+len(networks))
		}

		count, err := queries.BanNetworks(ctx, db.BanNetworksParams{Networks: networks, Duration: c.For.Interval(), Reason: c.reason()})
		lines := []string{fmt.Sprintf("Networks banned %s: %d.", c.term(), count)}
		if bad > 0 {
			lines = append(lines, fmt.Sprintf("Lines skipped: %d.", bad))
		}
		// Lists made for a firewall's outer side name these, but here they can be an office or a proxy.
		if i := slices.IndexFunc(networks, isLocal); i >= 0 {
			lines = append(lines, fmt.Sprintf("The list has private or loopback networks, such as %s. Unban any that your people come from.", networks[i]))
		}
		return lines, err
	})
}

// bannable returns the networks of a list that the database would ban, and reports the line of each other one.
func bannable(ctx context.Context, queries *db.Queries, list netlist.List, report func(line int, fault error)) ([]netip.Prefix, error) {
	problems, err := queries.CheckBans(ctx, list.Networks)
	if err != nil {
		return nil, err
	}
	refused := map[netip.Prefix]bool{}
	for _, p := range problems {
		report(list.Lines[p.Place-1], errors.New(p.Problem))
		refused[list.Networks[p.Place-1]] = true
	}
	return slices.DeleteFunc(list.Networks, func(network netip.Prefix) bool { return refused[network] }), nil
}

func isLocal(network netip.Prefix) bool {
	return network.Addr().IsPrivate() || network.Addr().IsLoopback()
}

func (c *banCommand) reason() *string {
	if c.Reason == "" {
		return nil
	}
	return &c.Reason
}

func (c *banCommand) term() string {
	if c.For == 0 {
		return "with no end"
	}
	return "for " + c.For.String()
}

type unbanCommand struct {
	Network    networkArgument `arg:"" help:"The address or network, as latch bans lists it."`
	reasonFlag `embed:""`
}

func (c *unbanCommand) Run(ctx context.Context, target *target) error {
	return c.act(ctx, target, "latch_admin", func(queries *db.Queries) ([]string, error) {
		return admin.Unban(ctx, queries, c.Network.Prefix)
	})
}

type bansCommand struct {
	Network  networkArgument `arg:"" optional:"" help:"Only the bans that touch this address or network."`
	jsonFlag `embed:""`
}

func (c *bansCommand) Run(ctx context.Context, target *target) error {
	var overlapping *netip.Prefix
	if c.Network.IsValid() {
		overlapping = &c.Network.Prefix
	}
	return target.withRole(ctx, "latch_monitor", func(queries *db.Queries) error {
		return admin.ListBans(ctx, queries, overlapping, os.Stdout, c.JSON)
	})
}
