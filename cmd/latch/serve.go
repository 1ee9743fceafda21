package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/pglatch/pglatch/internal/dev"
	"github.com/pglatch/pglatch/internal/server"
)

type serveCommand struct {
	Config           server.Config `embed:""`
	SecretFile       string        `placeholder:"FILE" help:"A file whose one line is the secret, in place of the variable LATCH_SECRET, which has no flag. The secret is 32 characters or more, from 'openssl rand -hex 32', and the same on every server. To rotate it, list several with commas: the first signs and all verify. With neither, the server refuses to start, except with --dev."`
	SMTPURLFile      string        `name:"smtp-url-file" placeholder:"FILE" help:"A file whose one line is --smtp-url. Setting both is an error."`
	alertURLFileFlag `embed:""`
	ConsoleListen    string `default:"127.0.0.1:8081" placeholder:"HOST:PORT" help:"Where --dev starts the console, as an admin, on loopback. If that is busy, it takes a free port. Unset: 127.0.0.1:8081."`
}

func (c *serveCommand) Run(ctx context.Context, target *target) (err error) {
	server.TuneRuntime()
	config := c.Config
	if target.Dev {
		if err := dev.CheckLoopback(config.Listen); err != nil {
			return err
		}
		if err := dev.CheckLoopback(c.ConsoleListen); err != nil {
			return fmt.Errorf("--console-listen: %w", err)
		}
	}
	if config.BreachSource, err = target.breachSource(config.BreachSource); err != nil {
		return err
	}
	if config.Secret, err = settingOrFile(os.Getenv("LATCH_SECRET"), "LATCH_SECRET", c.SecretFile, "LATCH_SECRET_FILE"); err != nil {
		return err
	}
	if config.SMTPURL, err = settingOrFile(config.SMTPURL, "--smtp-url (or LATCH_SMTP_URL)", c.SMTPURLFile, "LATCH_SMTP_URL_FILE"); err != nil {
		return err
	}
	if config.AlertURL, err = c.alertURL(config.AlertURL); err != nil {
		return err
	}
	if target.Dev {
		return c.serveDev(ctx, target, config)
	}
	config.Log = slog.New(slog.NewJSONHandler(os.Stderr, nil))
	return target.withURL(ctx, func(url string) error {
		config.DatabaseURL = url
		listening, err := server.New(ctx, config)
		if errors.Is(err, server.ErrStopped) {
			return nil
		} else if err != nil {
			return err
		}
		return listening.Run(ctx)
	})
}

func (c *serveCommand) serveDev(ctx context.Context, target *target, config server.Config) error {
	if err := target.readURLFile(); err != nil {
		return err
	}
	env, err := dev.Open(ctx, dev.Options{Dir: target.DataDir, URL: target.DatabaseURL, Serving: true, Notice: printNotice})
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
	config.Dev, config.Links = true, os.Stdout
	if len(config.TrustedProxies) == 0 {
		// The greeting's stranger names its address in X-Forwarded-For.
		config.TrustedProxies = []string{"127.0.0.0/8", "::1"}
	}
	if config.SMTPURL == "" && config.MailDir == "" {
		config.MailDir = filepath.Join(env.Dir, "mail")
	}
	demo, err := env.Demo(ctx)
	if err != nil {
		return err
	}
	listening, err := server.New(ctx, config)
	if err != nil {
		return err
	}
	link, stopConsole := startDevConsole(ctx, env, c.ConsoleListen, config.Log)
	defer stopConsole()
	if err := env.Greet(os.Stdout, listening.Origin.String(), listening.Address().String(), link, demo); err != nil {
		return err
	}
	return listening.Run(ctx)
}
