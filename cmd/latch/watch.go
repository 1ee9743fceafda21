package main

import (
	"context"
	"log/slog"
	"os"

	"github.com/pglatch/pglatch/internal/server"
)

type watchCommand struct {
	Config           server.WatchConfig `embed:""`
	alertURLFileFlag `embed:""`
}

func (c *watchCommand) Run(ctx context.Context, target *target) (err error) {
	config := c.Config
	if config.AlertURL, err = c.alertURL(config.AlertURL); err != nil {
		return err
	}
	config.Dev, config.Log = target.Dev, slog.New(slog.NewJSONHandler(os.Stderr, nil))
	return target.nameRole("latch_admin", target.withURL(ctx, func(url string) error {
		config.DatabaseURL = url
		return server.Watch(ctx, config)
	}))
}
