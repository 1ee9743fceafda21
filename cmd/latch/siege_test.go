package main

import (
	"strings"
	"testing"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
)

func outcomeFrom(db *pgtest.DB, address string) string {
	return pgtest.Value[string](db, pgtest.App, "SELECT outcome FROM latch.claim_login_attempt($1, $2::text::inet)", ada, address)
}

func TestASiegeByHand(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	prints(t, db, pgtest.Monitor, "not under siege", "siege", "status")
	refuses(t, as(t, db, pgtest.Support, "siege", "begin"), "", "GRANT latch_admin")
	refuses(t, as(t, db, pgtest.Admin, "siege", "begin", "--for="), "", "such as 30m")
	refuses(t, as(t, db, pgtest.Admin, "siege", "begin", "--reason", strings.Repeat("x", 1001)), "", "over 1,000")
	refuses(t, as(t, db, pgtest.Monitor, "siege", "status", "--policy=logn"), "", "logn")
	expectRows(t, db, 0, "sieges")

	prints(t, db, pgtest.Admin, "under siege until", "siege", "begin", "--for=1w", "--reason=stuffing")
	expectRows(t, db, 1, "sieges WHERE ends_at - started_at BETWEEN '167 hours' AND '169 hours'")
	check.Equal(t, "a stranger", outcomeFrom(db, "192.0.2.1"), "besieged")
	prints(t, db, pgtest.Monitor, "under siege until", "status", ada)
	prints(t, db, pgtest.Monitor, "by hand: 1 refused", "siege", "status")
	prints(t, db, pgtest.Admin, "There was no siege", "siege", "end", "--policy=pin")
	prints(t, db, pgtest.Admin, "The siege is over", "siege", "end", "--reason=calm")
	check.Equal(t, "a stranger afterwards", outcomeFrom(db, "192.0.2.1"), "compare")
	expectRows(t, db, 1, "admin_log WHERE (action, reason) = ('begin_siege', 'stuffing')",
		"admin_log WHERE (action, reason) = ('end_siege', 'calm')", "admin_log WHERE policy = 'pin' AND action = 'end_siege' AND reason IS NULL")
	if said := prints(t, db, pgtest.Monitor, "not locked", "status", ada); strings.Contains(said, "siege") {
		t.Errorf("status names a siege that is over: %s", said)
	}
}

func TestASiegeByQuota(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	db.SetLoginPolicy("site_limit = 2")
	failTimes(db, 3, ada, "login")
	prints(t, db, pgtest.Monitor, "used: 2 of 2. It refills every 1h.", "siege", "status")
	prints(t, db, pgtest.Monitor, `"refused":1,"by_hand":false`, "siege", "status", "--json")
	prints(t, db, pgtest.Admin, "refilled", "siege", "end")
	prints(t, db, pgtest.Monitor, `"used":0,"enforced":true,"besieged_until":null`, "siege", "status", "--json")
	db.SetLoginPolicy("site_limit = 0")
	prints(t, db, pgtest.Admin, "for as long as its site_limit is 0", "siege", "end")
	db.SetLoginPolicy("enforced = false")
	prints(t, db, pgtest.Admin, "refuses nobody", "siege", "begin")
}

func TestDoctorSuggestsASiteLimit(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	const words = "has no site_limit"
	early := advice(db, words)
	if len(early) != 1 || strings.Contains(early[0], "UPDATE") {
		t.Fatalf("want one note, with no number yet, got %q", early)
	}
	failTimes(db, 1, ada, "login")
	db.Exec(pgtest.Owner, "UPDATE latch.attempt_log SET at = at - interval '7 days'")
	_, fix, _ := strings.Cut(advice(db, "'login' "+words)[0], "suggests: ")
	db.Exec(pgtest.Admin, fix)
	expectRows(t, db, 1, "policies WHERE site_limit = 50")
	check.Equal(t, "notes after the fix", len(advice(db, words)), 0)
	db.Exec(pgtest.Admin, "INSERT INTO latch.policies (name) VALUES ('staff')")
	check.Equal(t, "notes on a policy of one's own", len(advice(db, "'staff' "+words)), 1)
}
