package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/credential/breach"
	"github.com/pglatch/pglatch/internal/dev"
	"github.com/pglatch/pglatch/internal/store"
)

// target is the flags that choose a database.
type target struct {
	DatabaseURL     string `name:"database-url" env:"LATCH_DATABASE_URL,DATABASE_URL" placeholder:"URL" help:"The PostgreSQL database, as postgres://user:password@host/database. For serve it must be migrated, and the user a member of latch_server. pool_max_conns in the URL sizes the pool, which is otherwise 8 more than the CPUs that the process may use. Required without --dev or --database-url-file."`
	DatabaseURLFile string `name:"database-url-file" placeholder:"FILE" help:"A file whose one line is the database URL, which keeps its password out of the process list. Setting the URL as well is an error."`
	Dev             bool   `help:"For trying Latch out. Use the private PostgreSQL under --data-dir, unless --database-url names another, and keep it migrated. With serve, also supply a secret, a mail folder, a sample breach corpus, a demo account and the console; print each mailed link; give a new database a site_limit of 1500; and listen on loopback only."`
	DataDir         string `default:".latch" placeholder:"DIR" help:"Where --dev keeps everything. One server at a time uses its PostgreSQL; other commands can join it. Unset: .latch."`
}

var errNoDatabase = errors.New("no database: set DATABASE_URL, --database-url or LATCH_DATABASE_URL_FILE, or pass --dev for a private one")

// readURLFile moves the URL from --database-url-file, if that is set, to DatabaseURL.
func (t *target) readURLFile() (err error) {
	t.DatabaseURL, err = settingOrFile(t.DatabaseURL, "--database-url (or LATCH_DATABASE_URL or DATABASE_URL)", t.DatabaseURLFile, "LATCH_DATABASE_URL_FILE")
	t.DatabaseURLFile = ""
	return err
}

func (t *target) withURL(ctx context.Context, use func(url string) error) error {
	if err := t.readURLFile(); err != nil {
		return err
	}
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

// withRole runs queries that need one of Latch's roles.
func (t *target) withRole(ctx context.Context, role string, use func(*db.Queries) error) error {
	return t.nameRole(role, t.withPool(ctx, func(pool *pgxpool.Pool) error { return use(db.New(pool)) }))
}

// nameRole replaces a "permission denied" error with one that names the GRANT to run.
func (t *target) nameRole(role string, err error) error {
	if store.State(err) != pgerrcode.InsufficientPrivilege {
		return err
	}
	if _, atConnect := errors.AsType[*pgconn.ConnectError](err); atConnect {
		// No role of Latch's would help: the user may not enter the database at all.
		return fmt.Errorf("%w; have the database's owner GRANT CONNECT on it to this user", err)
	}
	config, unparsed := pgx.ParseConfig(t.DatabaseURL)
	if unparsed != nil {
		return err
	}
	return fmt.Errorf("permission denied: %s", store.GrantAdvice(role, config.User))
}
