package main

import (
	"context"
	"errors"
	"os"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/cli"
	"github.com/pglatch/pglatch/internal/operate"
)

type allowCommand struct {
	Network    networkArgument `arg:"" optional:"" help:"An address, or a network such as 203.0.113.0/24. Unset: list the allowed networks."`
	reasonFlag `embed:""`
	jsonFlag   `embed:""`
}

// Validate is called by the parser.
func (c *allowCommand) Validate() error {
	if c.Network.IsValid() && c.JSON {
		return errors.New("--json is for the list: leave out the network")
	} else if !c.Network.IsValid() && c.Reason != "" {
		return errors.New("give the network to allow")
	}
	return nil
}

func (c *allowCommand) Run(ctx context.Context, target *target) error {
	if !c.Network.IsValid() {
		return target.withRole(ctx, "latch_monitor", func(queries *db.Queries) error {
			return cli.ListAllowed(ctx, queries, os.Stdout, c.JSON)
		})
	}
	return c.act(ctx, target, "latch_admin", func(queries *db.Queries) ([]string, error) {
		return operate.Allow(ctx, queries, c.Network.Prefix, c.Reason)
	})
}

type disallowCommand struct {
	Network    networkArgument `arg:"" help:"The address or network, as latch allow lists it."`
	reasonFlag `embed:""`
}

func (c *disallowCommand) Run(ctx context.Context, target *target) error {
	return c.act(ctx, target, "latch_admin", func(queries *db.Queries) ([]string, error) {
		return operate.Disallow(ctx, queries, c.Network.Prefix)
	})
}
