package main

import (
	"context"
	"fmt"
	"log/slog"
	"os"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/pglatch/pglatch/internal/console"
)

type consoleCommand struct {
	Config console.Config `embed:""`
}

func (c *consoleCommand) Run(ctx context.Context, target *target) error {
	config := c.Config
	config.Log = slog.New(slog.NewTextHandler(os.Stderr, nil))
	config.OnNewLink = printConsoleLink
	return target.nameRole("latch_monitor", target.withPool(ctx, func(pool *pgxpool.Pool) error {
		listening, err := console.Listen(ctx, pool, config)
		if err != nil {
			return err
		}
		if config.OperatorHeader == "" {
			printConsoleLink(listening.Link)
		} else {
			fmt.Printf("The console listens at %s for your sign-in proxy.\n", listening.Link)
		}
		return listening.Run(ctx)
	}))
}

func printConsoleLink(link string) {
	fmt.Printf("Open the console with this link, which admits one browser:\n  %s\n", link)
}
