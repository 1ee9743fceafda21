package main

import (
	"context"
	"log/slog"
	"os"

	"github.com/pglatch/pglatch/internal/server"
)

type watchCommand struct {
	Config server.WatchConfig `embed:""`
}

func (c *watchCommand) Run(ctx context.Context, target *target) error {
	config := c.Config
	config.Dev, config.Log = target.Dev, slog.New(slog.NewJSONHandler(os.Stderr, nil))
	return target.nameRole("latch_admin", target.withURL(ctx, func(url string) error {
		config.DatabaseURL = url
		return server.Watch(ctx, config)
	}))
}
