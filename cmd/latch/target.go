package main

import (
	"cmp"
	"context"
	"errors"
	"os"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/pglatch/pglatch/internal/credential/breach"
	"github.com/pglatch/pglatch/internal/dev"
	"github.com/pglatch/pglatch/internal/store"
)

// target is the flags that choose a database.
type target struct {
	DatabaseURL string `name:"database-url" env:"LATCH_DATABASE_URL,DATABASE_URL" placeholder:"URL" help:"The PostgreSQL database. Required without --dev."`
	Dev         bool   `help:"Use the private PostgreSQL under --data-dir, unless --database-url names another, and keep it migrated."`
	DataDir     string `default:".latch" placeholder:"DIR" help:"Where --dev keeps everything. Unset: .latch."`
}

var errNoDatabase = errors.New("no database: set DATABASE_URL or --database-url, or pass --dev for a private one")

func (t *target) withURL(ctx context.Context, use func(url string) error) error {
	if !t.Dev {
		if t.DatabaseURL == "" {
			return errNoDatabase
		}
		return use(t.DatabaseURL)
	}
	env, err := dev.Open(ctx, dev.Options{Dir: t.DataDir, URL: t.DatabaseURL, Notice: printNotice})
	if err != nil {
		return err
	}
	defer env.Close()
	return use(env.OwnerURL)
}

func (t *target) withPool(ctx context.Context, use func(*pgxpool.Pool) error) error {
	return t.withURL(ctx, func(url string) error {
		pool, err := store.Open(ctx, url)
		if err != nil {
			return err
		}
		defer pool.Close()
		return use(pool)
	})
}

// breachSource fills in an unset --breach-source.
func (t *target) breachSource(chosen string) (string, error) {
	if chosen == "" && t.Dev {
		return dev.SampleCorpus(t.DataDir, os.Stderr)
	}
	return cmp.Or(chosen, breach.DefaultSource), nil
}
