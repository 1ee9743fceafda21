// Package pgtest gives each test a real PostgreSQL database of its own.
//
// A package's tests share one server: a private one, or the one at DATABASE_URL,
// which must then name a superuser. Latch is installed once, by a role that is no
// superuser, into a template that each test clones. Tests connect as login roles
// that hold nothing but one of Latch's roles. Those logins have random names and
// passwords and are dropped at the end, so packages can share a server.
package pgtest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pglatch/pglatch/internal/dev/localpg"
)

// Role is who a test connects as.
type Role string

// The first five are members of latch_app, latch_server and so on.
const (
	App     Role = "app"
	Server  Role = "server"
	Monitor Role = "monitor"
	Support Role = "support"
	Admin   Role = "admin"
	// Nobody has only what PUBLIC has.
	Nobody Role = "nobody"
	// Owner owns the database and ran the migrations. It has CREATEROLE.
	Owner Role = "owner"
	// Superuser is for looking behind the scenes, as at pg_stat_activity.
	Superuser Role = "superuser"
)

var shared struct {
	inMain  bool
	once    sync.Once
	cluster *cluster
	err     error
}

// Main runs a package's tests and then removes their server. Call it from TestMain.
func Main(m *testing.M) {
	shared.inMain = true
	code := m.Run()
	if shared.cluster != nil {
		if err := shared.cluster.close(); err != nil {
			fmt.Fprintln(os.Stderr, "pgtest: clean up:", err)
			code = 1
		}
	}
	os.Exit(code)
}

func sharedCluster(t testing.TB) *cluster {
	t.Helper()
	if !shared.inMain {
		t.Fatal("pgtest: call pgtest.Main from TestMain")
	}
	shared.once.Do(func() {
		settings := map[string]string{"fsync": "off", "full_page_writes": "off", "max_connections": "400"}
		if _, isBenchmark := t.(*testing.B); !isBenchmark {
			// A chance visit from autovacuum would change plans and page counts in the middle of a test.
			settings["autovacuum_naptime"] = "1d"
		}
		shared.cluster, shared.err = openCluster(os.Getenv("DATABASE_URL"), settings)
	})
	if shared.err != nil {
		t.Fatalf("pgtest: %v", shared.err)
	}
	return shared.cluster
}

// New returns a database with Latch installed, which is dropped when the test ends.
func New(t testing.TB) *DB {
	t.Helper()
	return sharedCluster(t).migratedDB(t)
}

// Empty returns a database without Latch, where only Owner, Nobody and Superuser
// are sure to be what their names say.
func Empty(t testing.TB) *DB {
	t.Helper()
	return sharedCluster(t).newDB(t, "template0")
}

// DurableDB is a database alone on a private server with PostgreSQL's default durability.
type DurableDB struct{ *DB }

// Durable returns a database with Latch installed, on a server that the test may crash.
func Durable(t testing.TB) *DurableDB {
	t.Helper()
	Need(t, "postgres")
	cluster, err := openCluster("", nil)
	if err != nil {
		t.Fatalf("pgtest: %v", err)
	}
	cluster.disposable = true
	t.Cleanup(func() {
		if err := cluster.close(); err != nil {
			t.Errorf("pgtest: clean up: %v", err)
		}
	})
	return &DurableDB{cluster.migratedDB(t)}
}

// Kill crashes the server.
func (db *DurableDB) Kill() { db.cluster.server.Kill() }

// Restart starts the server again after Kill. URLs and pools remain valid.
func (db *DurableDB) Restart() {
	db.t.Helper()
	server, err := localpg.Start(context.Background(), db.cluster.options)
	if err != nil {
		db.t.Fatalf("pgtest: %v", err)
	}
	db.cluster.server = server
	db.mutex.Lock()
	defer db.mutex.Unlock()
	for _, pool := range db.pools {
		pool.Reset()
	}
}

// SQLState returns the code of a PostgreSQL error, or "" for nil and any other error.
func SQLState(err error) string {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		return refusal.Code
	}
	return ""
}

// Need returns the path of a program, from PostgreSQL's own folder or PATH.
// Without it the test is skipped, as by Skip.
func Need(t testing.TB, program string) string {
	t.Helper()
	if binDir, err := localpg.BinDir(); err == nil {
		if path, err := exec.LookPath(filepath.Join(binDir, program)); err == nil {
			return path
		}
	}
	path, err := exec.LookPath(program)
	if err != nil {
		Skip(t, program+" is not installed")
	}
	return path
}

// Skip skips a test for want of something, or fails it if LATCH_TEST_NO_SKIP is 1.
func Skip(t testing.TB, reason string) {
	t.Helper()
	if os.Getenv("LATCH_TEST_NO_SKIP") == "1" {
		t.Fatalf("%s, and LATCH_TEST_NO_SKIP forbids skipping", reason)
	}
	t.Skip(reason)
}
