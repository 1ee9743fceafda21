package pgtest

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/pglatch/pglatch/internal/dev/localpg"
	"github.com/pglatch/pglatch/internal/store"
)

var (
	memberRoles = []Role{App, Server, Monitor, Support, Admin}
	loginRoles  = append([]Role{Nobody, Owner}, memberRoles...)
)

// cluster is a server with one set of test logins and one template.
type cluster struct {
	server     *localpg.Server // Nil for DATABASE_URL's.
	options    localpg.Options
	disposable bool // It serves one test, which may leave it stopped.

	superuserURL url.URL
	prefix       string // Of every role and database made here.
	password     string
	databases    atomic.Int64
	template     func() (string, error)
}

// openCluster starts a private server with the settings, unless there is a databaseURL.
func openCluster(databaseURL string, settings map[string]string) (_ *cluster, err error) {
	c := &cluster{prefix: "pgtest_" + strings.ToLower(rand.Text()[:10]) + "_", password: rand.Text()}
	c.template = sync.OnceValues(c.buildTemplate)
	if databaseURL == "" {
		c.options.Settings = settings
		if c.options.Dir, err = os.MkdirTemp("", "latch-test-"); err != nil {
			return nil, err
		}
		if c.server, err = localpg.Start(context.Background(), c.options); err != nil {
			return nil, errors.Join(err, os.RemoveAll(c.options.Dir))
		}
		databaseURL = c.server.URL(localpg.Superuser, "postgres")
	}
	parsed, err := url.Parse(databaseURL)
	if err != nil || !strings.HasPrefix(parsed.Scheme, "postgres") {
		return nil, errors.New("DATABASE_URL must be a postgres:// URL")
	}
	c.superuserURL = *parsed

	var create strings.Builder
	for _, role := range loginRoles {
		fmt.Fprintf(&create, "CREATE ROLE %s LOGIN PASSWORD '%s';", c.login(role), c.password)
	}
	if err := c.exec(create.String() + "ALTER ROLE " + c.login(Owner) + " CREATEROLE"); err != nil {
		return nil, fmt.Errorf("create the tests' roles, which takes a superuser: %w", err)
	}
	return c, nil
}

func (c *cluster) login(role Role) string { return c.prefix + string(role) }

func (c *cluster) url(role Role, database string) string {
	address := c.superuserURL
	query := address.Query()
	query.Del("dbname")
	address.Path = "/" + database
	if role != Superuser {
		query.Del("user")
		query.Del("password")
		address.User = url.UserPassword(c.login(role), c.password)
	}
	address.RawQuery = strings.ReplaceAll(query.Encode(), "+", "%20") // psql does not read + as a space.
	return address.String()
}

// exec runs each statement as the superuser, outside any test's database.
func (c *cluster) exec(statements ...string) error {
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, c.superuserURL.String())
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(ctx) }()
	for _, statement := range statements {
		if _, err := conn.Exec(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}

func (c *cluster) createDatabase(name, template string) error {
	return c.exec(fmt.Sprintf("CREATE DATABASE %s TEMPLATE %s OWNER %s ENCODING 'UTF8' LOCALE 'C'", name, template, c.login(Owner)))
}

func dropDatabase(name string) string { return "DROP DATABASE IF EXISTS " + name + " WITH (FORCE)" }

func (c *cluster) buildTemplate() (string, error) {
	name := c.prefix + "template"
	if err := c.createDatabase(name, "template0"); err != nil {
		return "", err
	}
	if _, err := store.Migrate(context.Background(), c.url(Owner, name)); err != nil {
		return "", fmt.Errorf("migrate: %w", err)
	}
	var grants []string
	for _, role := range memberRoles {
		grants = append(grants, fmt.Sprintf("GRANT latch_%s TO %s", role, c.login(role)))
	}
	return name, c.exec(grants...)
}

func (c *cluster) migratedDB(t testing.TB) *DB {
	t.Helper()
	template, err := c.template()
	if err != nil {
		t.Fatalf("pgtest: %v", err)
	}
	return c.newDB(t, template)
}

func (c *cluster) newDB(t testing.TB, template string) *DB {
	t.Helper()
	db := &DB{t: t, cluster: c, name: fmt.Sprint(c.prefix, c.databases.Add(1)), pools: map[Role]*pgxpool.Pool{}}
	if err := c.createDatabase(db.name, template); err != nil {
		t.Fatalf("pgtest: %v", err)
	}
	t.Cleanup(db.close)
	return db
}

func (c *cluster) close() error {
	if c.server != nil {
		c.server.Kill()
		return os.RemoveAll(c.options.Dir)
	}
	failures := []error{c.exec(dropDatabase(c.prefix + "template"))}
	for _, role := range loginRoles {
		failures = append(failures, c.exec("DROP ROLE "+c.login(role)))
	}
	return errors.Join(failures...)
}
