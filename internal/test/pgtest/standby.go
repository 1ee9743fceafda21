package pgtest

import (
	"context"
	"net/url"
	"os"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/pglatch/pglatch/internal/dev/localpg"
)

// AddStandby starts a copy of the server, and returns the same database there once every commit waits for it.
func (db *DurableDB) AddStandby() *DurableDB {
	t, primary := db.t, db.cluster
	t.Helper()
	Need(t, "pg_basebackup")
	dir, err := os.MkdirTemp("", "latch-test-")
	if err != nil {
		t.Fatalf("pgtest: %v", err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	copied := &cluster{
		options: localpg.Options{
			Dir: dir, StandbyOf: primary.superuserURL.String(),
			Settings: map[string]string{"wal_retrieve_retry_interval": "100ms"},
		},
		disposable: true, prefix: primary.prefix, password: primary.password,
	}
	if copied.server, err = localpg.Start(context.Background(), copied.options); err != nil {
		t.Fatalf("pgtest: %v", err)
	}
	t.Cleanup(func() { copied.server.Kill() })
	address, err := url.Parse(copied.server.URL(localpg.Superuser, "postgres"))
	if err != nil {
		t.Fatalf("pgtest: %v", err)
	}
	copied.superuserURL = *address
	standby := &DurableDB{&DB{t: t, cluster: copied, name: db.name, pools: map[Role]*pgxpool.Pool{}}}
	t.Cleanup(standby.close)

	// A restart, since after a reload there is no telling when commits begin to wait.
	db.Exec(Superuser, "ALTER SYSTEM SET synchronous_standby_names = '*'")
	primary.server.Stop()
	db.Restart()
	const synchronous = "SELECT EXISTS (SELECT FROM pg_stat_replication WHERE sync_state = 'sync')"
	for deadline := time.Now().Add(time.Minute); !Value[bool](db.DB, Superuser, synchronous); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("pgtest: the standby never became synchronous")
		}
	}
	return standby
}

// Promote makes a standby a primary.
func (db *DurableDB) Promote() {
	db.t.Helper()
	if !Value[bool](db.DB, Superuser, "SELECT pg_promote()") {
		db.t.Fatal("pgtest: the standby was not promoted in time")
	}
}
