package store_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"

	queries "github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/store"
	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
)

// notesIn lists the rows of admin_log that have a note.
func notesIn(db *pgtest.DB) string {
	return strings.Join(pgtest.Values[string](db, pgtest.Monitor, `
		SELECT concat_ws('/', action, login, reason, operator) FROM latch.admin_log
		WHERE num_nonnulls(reason, operator) > 0 ORDER BY at`), "; ")
}

func TestANoteReachesItsOwnTransactionOnly(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	config, err := pgxpool.ParseConfig(db.URL(pgtest.Support))
	check.NoError(t, err)
	config.MaxConns = 1
	pool, err := pgxpool.NewWithConfig(t.Context(), config)
	check.NoError(t, err)
	defer pool.Close()
	unlock := func(q *queries.Queries) error {
		_, err := q.UnlockLogin(t.Context(), queries.UnlockLoginParams{Login: "ada", Policy: "login"})
		return err
	}

	check.NoError(t, store.WithNote(t.Context(), pool, store.Note{Reason: "she called", Operator: "desk"}, func(q *queries.Queries) error {
		return errors.Join(unlock(q), unlock(q))
	}))
	check.NoError(t, unlock(queries.New(pool)))
	check.NoError(t, store.WithNote(t.Context(), pool, store.Note{}, unlock))
	failure := errors.New("undone")
	err = store.WithNote(t.Context(), pool, store.Note{Reason: "lost"}, func(q *queries.Queries) error { return errors.Join(unlock(q), failure) })
	check.Equal(t, "the action's error is returned", errors.Is(err, failure), true)
	for _, note := range []store.Note{{Reason: strings.Repeat("x", 1001)}, {Operator: strings.Repeat("x", 321)}} {
		check.Equal(t, "a note that is too long", store.State(store.WithNote(t.Context(), pool, note, unlock)), "22023")
	}

	check.Equal(t, "notes", notesIn(db), "unlock_login/ada/she called/desk; unlock_login/ada/she called/desk")
	check.Equal(t, "rows by the database user", pgtest.Value[int](db, pgtest.Support,
		"SELECT count(*) FROM latch.admin_log WHERE action = 'unlock_login' AND actor = session_user"), 4)
}

func TestANoteReachesPolicyChangesAndYieldsToABansReason(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	db.Exec(pgtest.Admin, `SELECT latch.annotate_actions('attack', 'desk');
		UPDATE latch.policies SET site_limit = 9 WHERE name = 'login'; SELECT latch.ban_network('192.0.2.0/24', NULL, 'own')`)
	check.Equal(t, "notes", notesIn(db), "update_policy/attack/desk; ban_network/own/desk")

	db.Exec(pgtest.Admin, "SELECT set_config('latch.action_reason', repeat('x', 5000), true); SELECT latch.end_siege()")
	check.Equal(t, "the longest reason", pgtest.Value[int](db, pgtest.Monitor, "SELECT max(length(reason)) FROM latch.admin_log"), 1000)
}

func TestErasureLeavesNoLoginInANote(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	db.Exec(pgtest.Admin, "SELECT latch.annotate_actions('Zoë called'); SELECT latch.unlock_login('zoë'), latch.unlock_login('bob')")
	db.Exec(pgtest.Admin, "SELECT latch.annotate_actions('ZOË asked', 'desk'); SELECT latch.forget_login(' Zoë')")
	db.Exec(pgtest.Admin, "SELECT latch.annotate_actions('ticket 7'); SELECT latch.forget_login('zoë')")
	const kept = "unlock_login/bob/Zoë called; forget_login/desk; forget_login/ticket 7"
	check.Equal(t, "notes", notesIn(db), kept)

	for _, naming := range []string{"upper(email)", "id"} {
		db.Exec(pgtest.Owner, "SELECT latch._create_account('ada@x.test', 'hash', 'kind'); INSERT INTO latch.policies (name) VALUES ('gone')")
		db.Exec(pgtest.Admin, `SELECT latch.annotate_actions('ada@x.test called');
			SELECT latch.unlock_login('ada@x.test', 'gone'), latch.disable_account('ada@x.test')`)
		db.Exec(pgtest.Owner, "DELETE FROM latch.policies WHERE name = 'gone'")
		db.Exec(pgtest.Owner, "SELECT latch.annotate_actions('for ' || "+naming+") FROM latch.accounts; SELECT latch.remove_account('ada@x.test')")
		check.Equal(t, "notes after a removal that names "+naming, notesIn(db), kept)
	}
}
