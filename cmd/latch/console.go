package main

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"sync"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/pglatch/pglatch/internal/console"
	"github.com/pglatch/pglatch/internal/dev"
	"github.com/pglatch/pglatch/internal/store"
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

// startDevConsole runs the console beside `serve --dev`, until stop is called. The sign-in server does not need it, so
// it moves to a free port if it cannot have this one, and any other failure is only logged. The link is then empty.
func startDevConsole(ctx context.Context, env *dev.Environment, listen string, log *slog.Logger) (link string, stop func()) {
	pool, err := store.Connect(ctx, env.AdminURL)
	if err != nil {
		log.Warn("there is no console", "error", err)
		return "", func() {}
	}
	config := console.Config{Listen: listen, Log: log, OnNewLink: printConsoleLink}
	listening, err := console.Listen(ctx, pool, config)
	if err != nil {
		log.Info("trying a free port for the console", "wanted", listen)
		config.Listen = "127.0.0.1:0"
		listening, err = console.Listen(ctx, pool, config)
	}
	if err != nil {
		log.Warn("there is no console", "error", err)
		return "", pool.Close
	}

	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() {
		if err := listening.Run(ctx); err != nil {
			log.Warn("the console has stopped", "error", err)
		}
	})
	return listening.Link, func() {
		cancel()
		running.Wait()
		pool.Close()
	}
}
