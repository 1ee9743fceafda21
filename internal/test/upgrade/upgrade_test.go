package upgrade

import (
	"bytes"
	"context"
	"database/sql"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"testing"

	"github.com/jackc/pgerrcode"
	"github.com/pressly/goose/v3"

	"github.com/pglatch/pglatch/internal/store"
	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/mailtest"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

// migrateWithGoose runs what `goose -table ... postgres URL up` runs.
func migrateWithGoose(t *testing.T, db *pgtest.DB) {
	db.Exec(pgtest.Owner, BeforeGoose)
	goose.SetTableName(store.VersionTable)
	goose.SetLogger(goose.NopLogger())
	conn, err := sql.Open("pgx", db.URL(pgtest.Owner))
	check.NoError(t, err)
	defer conn.Close()
	check.NoError(t, goose.RunContext(t.Context(), "up", conn, repository+"/sql/migrations"))
}

func migrateWithPsql(t *testing.T, db *pgtest.DB) {
	psql := exec.Command(pgtest.Need(t, "psql"), "-Xq", db.URL(pgtest.Owner))
	psql.Stdin = bytes.NewReader(output(t, current(t, nil, "migrate", "--print")))
	output(t, psql)
}

// underLoad calls migrate amid claims, clears, refusals and sign-ins. It counts their lock timeouts, and allows no other
// failure. A nil server is a stopped one.
func underLoad(t *testing.T, db *pgtest.DB, server *servertest.Server, late *timeouts, migrate func()) {
	t.Helper()
	const regular, guessed = "regular@example.com", "guessed@example.com"
	servertest.AddAccount(db, regular, right)
	db.Exec(pgtest.App, "SELECT FROM generate_series(1, 5) n, latch.claim_login_attempt($1, '192.0.2.0'::inet + n)", guessed)
	app := db.Pool(pgtest.App)

	streams := []*Stream{
		StartStream(t, 2, late.counting(Claims(db, "failing", false))),
		StartStream(t, 2, late.counting(Claims(db, "succeeding", true))),
		StartStream(t, 1, late.counting(func(int) error {
			var outcome string
			err := app.QueryRow(context.Background(), "SELECT outcome FROM latch.claim_login_attempt($1)", guessed).Scan(&outcome)
			if err == nil && outcome != "locked" {
				return fmt.Errorf("a guess at a locked login had the outcome %s", outcome)
			}
			return err
		})),
	}
	if server != nil {
		browser := server.Browser()
		streams = append(streams, StartStream(t, 1, late.counting(func(int) error {
			switch reply := browser.Login(regular, right); reply.Status {
			case 200:
				return nil
			case 503: // The log is searched below for any other cause.
				return errTimedOut
			default:
				return fmt.Errorf("sign-in: %d %s", reply.Status, reply.Body)
			}
		})))
	}
	migrate()
	for _, stream := range streams {
		stream.Await(4)
	}
	failures, _ := streams[0].Stop()
	for _, stream := range streams[1:] {
		stream.Stop()
	}
	if server != nil {
		for _, failure := range regexp.MustCompile(`.*SQLSTATE (\w{5})`).FindAllStringSubmatch(server.String(), -1) {
			check.Equal(t, "the server logged "+failure[0], failure[1], pgerrcode.LockNotAvailable)
		}
	}
	check.NoError(t, store.Check(t.Context(), db.Pool(pgtest.Server)))
	if counted := pgtest.Value[int](db, pgtest.Owner, "SELECT sum(failures) FROM latch.budgets WHERE login_key LIKE 'failing%'"); counted != failures && late.Load() == 0 {
		t.Errorf("%d of the stream's %d failures were counted", counted, failures)
	}
}

func TestEveryWayOfMigratingLetsSignInsGoOn(t *testing.T) {
	forEachRelease(t, func(t *testing.T, release Release) {
		for name, migrate := range map[string]func(*testing.T, *pgtest.DB){
			"latch": migrateWithLatch, "goose": migrateWithGoose, "psql": migrateWithPsql,
		} {
			t.Run(name, func(t *testing.T) {
				withoutTimeouts(t, func(late *timeouts) {
					db := release.database(t)
					var running *servertest.Server
					if release == lastRelease {
						running = release.program(t).serve(t, db)
					}
					underLoad(t, db, running, late, func() { migrate(t, db) })
				})
			})
		}
	})
}

func TestWhatAReleaseStoredWorksAfterTheUpgrade(t *testing.T) {
	forEachRelease(t, func(t *testing.T, release Release) {
		released, db, mail := release.program(t), pgtest.New(t), mailtest.Dir(t)
		db.Exec(pgtest.Owner, Uninstall)
		output(t, released.as(t, db, pgtest.Owner, "migrate"))
		db.Exec(pgtest.Admin, editPolicy)

		sender := released.serve(t, db, "--mail-dir", mail.Path)
		forNew, forOld := storeEverything(t, sender, mail, "new"), storeEverything(t, sender, mail, "old")
		sender.Stop()

		// This server sends no mail, so what it queues stays queued.
		const queued = "queued@example.com"
		running := released.serve(t, db)
		running.Browser().Post("/register", object{"email": queued}).Expect(202, "")
		if release != lastRelease {
			running.Stop()
			running = nil
		}
		underLoad(t, db, running, new(timeouts), func() { migrateWithLatch(t, db) }) // The test above allows no timeout.
		if waiting := pgtest.Value[int](db, pgtest.Owner, "SELECT count(*) FROM latch.mail WHERE recipient = $1 AND tries = 0", queued); waiting != 1 {
			t.Fatalf("%d mails came through the upgrade unsent, want 1", waiting)
		}
		if running != nil {
			forOld.use(t, running, db)
		}

		upgraded := current.serve(t, db, "--mail-dir", mail.Path)
		forNew.use(t, upgraded, db)
		upgraded.Browser().Post("/password/set", object{"token": mail.Await(queued, 1).Token(), "password": right}).Expect(204, "")
	})
}

// During a rolling restart, either server may meet what the other stored.
func TestTheLastReleasesServerStartsAndWorksBesideTheCurrentOne(t *testing.T) {
	released, db, mail := lastRelease.program(t), lastRelease.database(t), mailtest.Dir(t)
	migrateWithLatch(t, db)
	db.Exec(pgtest.Admin, editPolicy)
	old, upgraded := released.serve(t, db, "--mail-dir", mail.Path), current.serve(t, db)
	storeEverything(t, old, mail, "old").use(t, upgraded, db)
	storeEverything(t, upgraded, mail, "new").use(t, old, db)
}

func TestDevSignsInOnAReleasesDataFolder(t *testing.T) {
	pgtest.Need(t, "postgres")
	forEachRelease(t, func(t *testing.T, release Release) {
		// Not t.TempDir, which the postgres user cannot enter when the tests run as root.
		dir, err := os.MkdirTemp("", "latch-dev")
		check.NoError(t, err)
		t.Cleanup(func() { _ = os.RemoveAll(dir) })
		serve := func(latch program) *servertest.Server {
			return servertest.Launch(t, latch(t, nil, "serve", "--dev", "--data-dir", dir, "--listen=127.0.0.1:0")).Server
		}

		old := serve(release.program(t))
		demo := regexp.MustCompile(`Demo account +(\S+)\s+Password +(\S+)`).FindStringSubmatch(old.String())
		if demo == nil {
			t.Fatalf("no demo account in:\n%s", old)
		}
		browser := old.Browser()
		browser.Login(demo[1], demo[2]).Expect(200, "")
		old.Stop()

		upgraded := serve(current)
		browser.At(upgraded).Get("/me").Expect(200, "")
		upgraded.Browser().Login(demo[1], demo[2]).Expect(200, "")
	})
}
