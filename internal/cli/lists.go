// Package cli shows in a terminal what the package operate finds and does, and reads what an operator types or pipes in.
package cli

import (
	"context"
	"fmt"
	"io"
	"net/netip"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/cli/output"
	"github.com/pglatch/pglatch/internal/operate"
	"github.com/pglatch/pglatch/internal/operate/show"
)

const pageSize = 2000

// ListAccounts prints every account, holding one page at a time.
func ListAccounts(ctx context.Context, queries *db.Queries, w io.Writer, asJSON bool) error {
	list := output.List[db.Account]{
		To: w, AsJSON: asJSON, Empty: "There are no accounts.",
		Header: []string{"ID", "CREATED", "DISABLED", "EMAIL"},
		Cells: func(a db.Account) []string {
			disabled := "no"
			if a.DisabledAt != nil {
				disabled = "yes"
			}
			return []string{a.ID.String(), show.Time(&a.CreatedAt), disabled, a.Email}
		},
	}
	for after := ""; ; {
		page, err := queries.ListAccounts(ctx, db.ListAccountsParams{AfterEmail: after, PageSize: pageSize})
		if err != nil {
			return err
		}
		if len(page) < pageSize {
			return list.Finish(page)
		}
		if err := list.Add(page); err != nil {
			return err
		}
		after = page[len(page)-1].Email
	}
}

// ListBans prints the bans in force that share an address with a network, or all if it is nil.
// For people, the allowed networks follow.
func ListBans(ctx context.Context, queries *db.Queries, overlapping *netip.Prefix, w io.Writer, asJSON bool) error {
	bans, err := queries.BannedNetworks(ctx, overlapping)
	if err != nil {
		return err
	}
	list := output.List[db.LatchBannedNetwork]{
		To: w, AsJSON: asJSON, Empty: "No network is banned.",
		Header: []string{"NETWORK", "SINCE", "UNTIL", "REFUSED", "BY", "REASON"},
		Cells: func(ban db.LatchBannedNetwork) []string {
			return []string{ban.Network.String(), show.Time(&ban.BannedAt), show.Time(ban.Until), show.Number(ban.Refused), ban.Actor, orDash(ban.Reason)}
		},
	}
	if overlapping != nil {
		list.Empty = fmt.Sprintf("No ban touches %s.", overlapping)
	}
	if err := list.Finish(bans); err != nil || asJSON {
		return err
	}
	allowed, err := queries.AllowedNetworks(ctx, overlapping)
	if err != nil || len(allowed) == 0 {
		return err
	}
	fmt.Fprintln(w, "\nNo ban applies in these allowed networks:")
	return printAllowed(allowed, w, false)
}

// ListAllowed prints the networks in which no ban applies.
func ListAllowed(ctx context.Context, queries *db.Queries, w io.Writer, asJSON bool) error {
	allowed, err := queries.AllowedNetworks(ctx, nil)
	if err != nil {
		return err
	}
	return printAllowed(allowed, w, asJSON)
}

func printAllowed(allowed []db.LatchAllowedNetwork, w io.Writer, asJSON bool) error {
	list := output.List[db.LatchAllowedNetwork]{
		To: w, AsJSON: asJSON, Empty: "No network is exempt from bans.",
		Header: []string{"NETWORK", "SINCE", "BY", "REASON"},
		Cells: func(a db.LatchAllowedNetwork) []string {
			return []string{a.Network.String(), show.Time(&a.AllowedAt), a.Actor, orDash(a.Reason)}
		},
	}
	return list.Finish(allowed)
}

func orDash(text *string) string {
	if text == nil {
		return "-"
	}
	return *text
}

// ListLocks prints the locks of a policy, or of all if it is "". A second step is locked under its account's id, so
// for people the email follows, if the role may see it.
func ListLocks(ctx context.Context, queries *db.Queries, policy string, w io.Writer, asJSON bool) error {
	locks, err := operate.Locks(ctx, queries, policy)
	if err != nil {
		return err
	}
	owners := map[string]string{}
	for _, lock := range locks {
		if asJSON || !operate.IsSecondStep(lock.Policy) {
			continue
		}
		account, checked, err := operate.FindAccount(ctx, queries, lock.Login)
		if err != nil {
			return err
		} else if !checked {
			break
		} else if account != nil {
			owners[lock.Login] = " (" + account.Email + ")"
		}
	}
	list := output.List[db.LatchLockedLogin]{
		To: w, AsJSON: asJSON, Empty: "No login is locked.",
		Header: []string{"POLICY", "STATE", "UNTIL", "FAILURES", "FOR", "LOGIN"},
		Cells: func(lock db.LatchLockedLogin) []string {
			budget := "strangers"
			if lock.KnownDevice {
				budget = "one device"
			}
			return []string{lock.Policy, lock.State, show.Time(lock.LockedUntil), fmt.Sprint(lock.Failures), budget, lock.Login + owners[lock.Login]}
		},
	}
	return list.Finish(locks)
}
