package faults

import (
	"errors"
	"net/netip"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

// execMode is the documented setting, to be added to a pooler's URL.
const execMode = "&default_query_exec_mode=exec"

// pooledApp is an application with 30 connections to a pooler that has 3.
func pooledApp(t *testing.T) *pgxpool.Pool {
	t.Helper()
	database := pgtest.New(t)
	database.WaitLongForLocks()
	pool, err := pgxpool.New(t.Context(), database.StartPooler(pgtest.App, 3)+execMode+"&pool_max_conns=30")
	check.NoError(t, err)
	t.Cleanup(pool.Close)
	return pool
}

// grantedOfBurst sends 30 claims for Bob at once, each from an address of its own.
func grantedOfBurst(t *testing.T, gate *db.Queries, device *string) (count int) {
	t.Helper()
	claims, failures := make([]db.Claim, 30), make([]error, 30)
	servertest.Together(len(claims), func(i int) {
		claims[i], failures[i] = gate.ClaimLoginAttempt(t.Context(), db.ClaimLoginAttemptParams{
			Login: bob, Policy: "login", ClientIP: new(netip.AddrFrom4([4]byte{192, 0, 2, byte(i)})), DeviceToken: device,
		})
	})
	check.NoError(t, errors.Join(failures...))
	for _, claim := range claims {
		if claim.Compare {
			count++
		}
	}
	return count
}

func TestABurstHasFiveGrantedAndAKnownDeviceFiveMore(t *testing.T) {
	t.Parallel()
	gate := db.New(pooledApp(t))
	device, err := gate.RememberDevice(t.Context(), db.RememberDeviceParams{Login: bob, Policy: "login"})
	check.NoError(t, err)
	check.Equal(t, "granted to strangers", grantedOfBurst(t, gate, nil), 5)
	check.Equal(t, "granted to a made-up device", grantedOfBurst(t, gate, new("made up")), 0)
	check.Equal(t, "granted to the device", grantedOfBurst(t, gate, &device), 5)
}

func TestClearedAttemptsCostNothing(t *testing.T) {
	t.Parallel()
	gate := db.New(pooledApp(t))
	for range 7 {
		claim, err := gate.ClaimLoginAttempt(t.Context(), db.ClaimLoginAttemptParams{Login: bob, Policy: "login"})
		check.NoError(t, err)
		if !claim.Compare {
			t.Fatalf("refused: %s", claim.Outcome)
		}
		cleared, err := gate.ClearLoginAttempt(t.Context(), *claim.Attempt)
		check.NoError(t, err)
		check.Equal(t, "cleared", cleared, true)
	}
	check.Equal(t, "granted afterwards", grantedOfBurst(t, gate, nil), 5)
}

func TestClearingInTheClaimsTransactionIsRefused(t *testing.T) {
	t.Parallel()
	err := pgx.BeginFunc(t.Context(), pooledApp(t), func(tx pgx.Tx) error {
		claim, err := db.New(tx).ClaimLoginAttempt(t.Context(), db.ClaimLoginAttemptParams{Login: bob, Policy: "login"})
		if err != nil {
			return err
		}
		_, err = db.New(tx).ClearLoginAttempt(t.Context(), *claim.Attempt)
		return err
	})
	check.Equal(t, "SQLSTATE", pgtest.SQLState(err), "25001")
}
