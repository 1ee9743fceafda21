package main

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"os"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/cli"
	"github.com/pglatch/pglatch/internal/operate"
	"github.com/pglatch/pglatch/internal/operate/duration"
	"github.com/pglatch/pglatch/internal/operate/netlist"
)

// networkArgument is a network or a bare address. It is invalid if none was given.
type networkArgument struct{ netip.Prefix }

func (n *networkArgument) UnmarshalText(text []byte) (err error) {
	n.Prefix, err = netlist.Parse(string(text))
	return err
}

type banCommand struct {
	Network      networkArgument   `arg:"" optional:"" help:"An address, or a network such as 203.0.113.0/24."`
	From         string            `placeholder:"FILE" help:"Ban a list with one network a line, or - for standard input."`
	SkipInvalid  bool              `help:"Ban the list's good lines even if some are bad or too wide."`
	IgnoreColumn []string          `placeholder:"NAME" help:"Columns of the list that say nothing about what to ban."`
	Shorten      bool              `help:"Replace the network's ban even if that would last longer."`
	For          duration.Duration `placeholder:"TIME" help:"How long from now: 30m, 2h, 7d, 1w. Unset: no end."`
	reasonFlag   `embed:""`
}

// Validate is called by the parser.
func (c *banCommand) Validate() error {
	if c.Network.IsValid() == (c.From != "") {
		return errors.New("give either a network or --from")
	} else if c.Shorten && c.From != "" {
		return errors.New("a list never shortens a ban, so --shorten needs one network")
	}
	return nil
}

func (c *banCommand) Run(ctx context.Context, target *target) error {
	if c.From != "" {
		return c.banList(ctx, target)
	}
	return c.act(ctx, target, "latch_admin", func(queries *db.Queries) ([]string, error) {
		err := c.terms().Network(ctx, queries, c.Network.Prefix)
		if _, refused := errors.AsType[operate.Refusal](err); refused {
			err = fmt.Errorf("%w. To stop every stranger: latch siege begin", err)
		} else if _, longer := errors.AsType[operate.LongerBanError](err); longer {
			err = fmt.Errorf("%w. To end that ban sooner, add --shorten", err)
		}
		if err != nil {
			return nil, err
		}
		exceptions, err := operate.Exceptions(ctx, queries, c.Network.Prefix)
		return append([]string{fmt.Sprintf("Banned %s %s.", c.Network, c.terms())}, exceptions...), err
	})
}

func (c *banCommand) banList(ctx context.Context, target *target) error {
	file, err := cli.OpenInput(ctx, c.From)
	if err != nil {
		return err
	}
	defer file.Close()
	input := cli.UntilStopped(ctx, file)
	defer input.Close()

	report := func(fault netlist.Fault) { fmt.Fprintln(os.Stderr, fault) }
	list, err := netlist.Read(input, c.IgnoreColumn)
	if err != nil {
		return fmt.Errorf("nothing was banned: %w", err)
	}
	return c.act(ctx, target, "latch_admin", func(queries *db.Queries) ([]string, error) {
		return c.terms().List(ctx, queries, list, c.SkipInvalid, report)
	})
}

func (c *banCommand) terms() operate.Ban {
	return operate.Ban{For: c.For, Reason: c.Reason, Shorten: c.Shorten}
}

type unbanCommand struct {
	Network    networkArgument `arg:"" help:"The address or network, as latch bans lists it."`
	reasonFlag `embed:""`
}

func (c *unbanCommand) Run(ctx context.Context, target *target) error {
	return c.act(ctx, target, "latch_admin", func(queries *db.Queries) ([]string, error) {
		unbanned, err := operate.Unban(ctx, queries, c.Network.Prefix)
		return unbanned.Sentences(), err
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
		return cli.ListBans(ctx, queries, overlapping, os.Stdout, c.JSON)
	})
}
