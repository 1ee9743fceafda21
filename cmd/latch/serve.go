package main

import (
	"context"
	"log/slog"
	"os"

	"github.com/pglatch/pglatch/internal/dev"
	"github.com/pglatch/pglatch/internal/server"
)

type serveCommand struct {
	Config server.Config `embed:""`
}

func (c *serveCommand) Run(ctx context.Context, target *target) error {
	config := c.Config
	config.Secret = os.Getenv("LATCH_SECRET")
	if target.Dev {
		return serveDev(ctx, target, config)
	}
	config.Log = slog.New(slog.NewJSONHandler(os.Stderr, nil))
	return target.withURL(ctx, func(url string) error {
		config.DatabaseURL = url
		listening, err := server.New(ctx, config)
		if err != nil {
			return err
		}
		return listening.Run(ctx)
	})
}

func serveDev(ctx context.Context, target *target, config server.Config) error {
	if err := dev.CheckLoopback(config.Listen); err != nil {
		return err
	}
	env, err := dev.Open(ctx, target.DataDir, target.DatabaseURL)
	if err != nil {
		return err
	}
	defer env.Close()

	config.Log = slog.New(slog.NewTextHandler(os.Stderr, nil))
	config.DatabaseURL = env.ServerURL
	if config.Secret == "" {
		if config.Secret, err = env.Secret(); err != nil {
			return err
		}
	}
	demo, err := env.Demo(ctx)
	if err != nil {
		return err
	}
	listening, err := server.New(ctx, config)
	if err != nil {
		return err
	}
	if err := env.Greet(os.Stdout, listening.Origin.String(), demo); err != nil {
		return err
	}
	return listening.Run(ctx)
}
