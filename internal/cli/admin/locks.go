package admin

import (
	"context"
	"fmt"
	"io"
	"math"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/cli/output"
)

// ListLocks prints the locks of a policy, or of all if it is "".
func ListLocks(ctx context.Context, queries *db.Queries, policy string, w io.Writer, asJSON bool) error {
	filter := db.LockedLoginsParams{MaxRows: math.MaxInt32}
	if policy != "" {
		// Check the policy's name through LoginStatus: the view alone would answer a mistyped one with "no locks".
		if _, err := queries.LoginStatus(ctx, db.LoginStatusParams{Policy: policy}); err != nil {
			return err
		}
		filter.Policy = &policy
	}
	locks, err := queries.LockedLogins(ctx, filter)
	if err != nil {
		return err
	}
	list := output.List[db.LatchLockedLogin]{
		To: w, AsJSON: asJSON, Empty: "No login is locked.",
		Header: []string{"POLICY", "STATE", "UNTIL", "FAILURES", "FOR", "LOGIN"},
		Cells: func(lock db.LatchLockedLogin) []string {
			budget := "strangers"
			if lock.KnownDevice {
				budget = "one device"
			}
			return []string{lock.Policy, lock.State, output.Time(lock.LockedUntil), fmt.Sprint(lock.Failures), budget, lock.Login}
		},
	}
	return list.Finish(locks)
}
