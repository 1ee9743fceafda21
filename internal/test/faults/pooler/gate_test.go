package pooler

import (
	"errors"
	"net/netip"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

// pooledApp is an application with 30 connections to a pooler that has 3.
func pooledApp(t *testing.T) *pgxpool.Pool {
	t.Helper()
	t.Parallel()
	pool, err := pgxpool.New(t.Context(), startPooler(t, pgtest.New(t), pgtest.App, 3)+execMode+"&pool_max_conns=30")
	must(t, err)
	t.Cleanup(pool.Close)
	return pool
}

// granted sends 30 claims for Bob at once, each from an address of its own.
func granted(t *testing.T, gate *db.Queries, device *string) (count int) {
	t.Helper()
	claims, failures := make([]db.Claim, 30), make([]error, 30)
	servertest.Together(len(claims), func(i int) {
		claims[i], failures[i] = gate.ClaimLoginAttempt(t.Context(), db.ClaimLoginAttemptParams{
			Login: bob, Policy: "login", ClientIP: new(netip.AddrFrom4([4]byte{192, 0, 2, byte(i)})), DeviceToken: device,
		})
	})
	must(t, errors.Join(failures...))
	for _, claim := range claims {
		if claim.Compare {
			count++
		}
	}
	return count
}

func TestABurstHasFiveGrantedAndAKnownDeviceFiveMore(t *testing.T) {
	gate := db.New(pooledApp(t))
	device, err := gate.RememberDevice(t.Context(), db.RememberDeviceParams{Login: bob, Policy: "login"})
	must(t, err)
	equal(t, "granted to strangers", granted(t, gate, nil), 5)
	equal(t, "granted to a made-up device", granted(t, gate, new("made up")), 0)
	equal(t, "granted to the device", granted(t, gate, &device), 5)
}

func TestClearedAttemptsCostNothing(t *testing.T) {
	gate := db.New(pooledApp(t))
	for range 7 {
		claim, err := gate.ClaimLoginAttempt(t.Context(), db.ClaimLoginAttemptParams{Login: bob, Policy: "login"})
		must(t, err)
		if !claim.Compare {
			t.Fatalf("refused: %s", claim.Outcome)
		}
		cleared, err := gate.ClearLoginAttempt(t.Context(), *claim.Attempt)
		must(t, err)
		equal(t, "cleared", cleared, true)
	}
	equal(t, "granted afterwards", granted(t, gate, nil), 5)
}

func TestClearingInTheClaimsTransactionIsRefused(t *testing.T) {
	err := pgx.BeginFunc(t.Context(), pooledApp(t), func(tx pgx.Tx) error {
		claim, err := db.New(tx).ClaimLoginAttempt(t.Context(), db.ClaimLoginAttemptParams{Login: bob, Policy: "login"})
		if err != nil {
			return err
		}
		_, err = db.New(tx).ClearLoginAttempt(t.Context(), *claim.Attempt)
		return err
	})
	equal(t, "SQLSTATE", pgtest.SQLState(err), "25001")
}
