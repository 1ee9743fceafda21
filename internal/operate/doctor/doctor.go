// Package doctor finds what is wrong with an installation, and how to fix it.
//
// The rules are the latch.check_* functions; those of check_notes are only advice. Go adds what a function cannot
// know: the schema version and the grants that this program ships with, and whether a commit returns.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/store"
)

const commitTimeout = 5 * time.Second

// Examine changes no count or setting, and needs only latch_monitor.
func Examine(ctx context.Context, pool *pgxpool.Pool) (Report, error) {
	schema, usable, err := checkSchema(ctx, pool)
	if err != nil {
		return nil, err
	}
	report := Report{schema}
	if !usable {
		// The other checks are functions of the schema that is not there.
		return report, nil
	}
	queries := db.New(pool)
	installed, err := queries.SchemaVersion(ctx)
	if err != nil {
		return nil, err
	}
	grants := shippedGrants()
	if int(installed) > store.Version() {
		report[0].Findings = append(report[0].Findings, db.Finding{
			Problem: fmt.Sprintf("the schema is version %d, newer than this program's %d, so function grants were not compared", installed, store.Version()),
			Fix:     "Upgrade the latch command",
		})
		grants = db.CheckGrantsParams{Signatures: []string{}, Grantees: []string{}}
	}

	for _, check := range []struct {
		name string
		run  func(context.Context) ([]db.Finding, error)
	}{
		{"grants", func(ctx context.Context) ([]db.Finding, error) { return queries.CheckGrants(ctx, grants) }},
		{"durability", queries.CheckDurability},
		{"policies", queries.CheckPolicies},
		{"backlogs", queries.CheckBacklogs},
	} {
		findings, err := check.run(ctx)
		if err != nil {
			return nil, fmt.Errorf("check %s: %w", check.name, err)
		}
		report = append(report, newCheck(check.name, findings...))
	}
	if report, err = addNotes(ctx, queries, report); err != nil {
		return nil, err
	}
	// This comes last, since a refused write makes the pool leave a standby.
	return report, checkCommit(ctx, pool, &report[0])
}

func addNotes(ctx context.Context, queries *db.Queries, report Report) (Report, error) {
	notes, err := queries.CheckNotes(ctx)
	if err != nil {
		return nil, fmt.Errorf("check for notes: %w", err)
	}
	for _, note := range notes {
		// A newer schema may name a check that this program lacks. Its notes go under the first.
		check := &report[max(0, slices.IndexFunc(report, func(c Check) bool { return c.Name == note.CheckName }))]
		check.Notes = append(check.Notes, db.Finding{Problem: note.Problem, Fix: note.Fix})
	}
	return report, nil
}

// checkCommit adds a finding if a claim could not be committed now.
func checkCommit(ctx context.Context, pool *pgxpool.Pool, check *Check) error {
	// A dashboard's user is often made read-only, which says nothing about the database.
	const onlyThisUser = `SELECT setting = 'on' AND source IN ('user', 'database user', 'client') AND NOT pg_is_in_recovery()
		FROM pg_settings WHERE name = 'default_transaction_read_only'`
	var userIsReadOnly bool
	if err := pool.QueryRow(ctx, onlyThisUser).Scan(&userIsReadOnly); err != nil {
		return fmt.Errorf("check for a read-only user: %w", err)
	}
	if userIsReadOnly {
		check.Notes = append(check.Notes, db.Finding{
			Problem: "this user is read-only, so no claim was rehearsed",
			Fix:     "Run latch doctor as a user without default_transaction_read_only",
		})
		return nil
	}
	bounded, cancel := context.WithTimeout(ctx, commitTimeout)
	defer cancel()
	err := store.RehearseClaim(bounded, pool)
	switch store.State(err) {
	case pgerrcode.InsufficientPrivilege, pgerrcode.UndefinedFunction, pgerrcode.InvalidParameterValue:
		return nil // Another check has reported the missing grant, function or policy, with its fix.
	}
	if err != nil {
		check.Findings = append(check.Findings, db.Finding{
			Problem: err.Error(),
			Fix:     "Connect to the primary, and see that it is not read-only, has disk space and has its synchronous standbys",
		})
	}
	return ctx.Err()
}

// checkSchema also says whether the schema is new enough for the other checks.
func checkSchema(ctx context.Context, pool *pgxpool.Pool) (check Check, usable bool, err error) {
	check = newCheck("schema")
	outdated := store.Check(ctx, pool)
	if errors.Is(outdated, store.ErrOutdated) {
		check.Findings = append(check.Findings, db.Finding{Problem: outdated.Error(), Fix: "Run latch migrate as the database's owner"})
	} else if outdated != nil {
		return check, false, outdated
	}
	switch mismatch, err := store.CompareVersions(ctx, pool); {
	case errors.Is(err, store.ErrVersionsUnreadable):
		check.Notes = append(check.Notes, db.Finding{
			Problem: err.Error() + ", so it was not compared with the schema", Fix: "Run latch doctor as the database's owner",
		})
	case err != nil:
		return check, false, fmt.Errorf("check the version table: %w", err)
	case mismatch != nil:
		check.Findings = append(check.Findings, db.Finding{Problem: mismatch.Problem, Fix: mismatch.Fix})
		return check, outdated == nil && mismatch.IsMendable(), nil
	}
	return check, outdated == nil, nil
}

// shippedGrants pairs each public function with each role that this program expects to execute it.
func shippedGrants() (grants db.CheckGrantsParams) {
	for _, function := range store.Grants {
		for _, role := range function.Roles {
			grants.Signatures = append(grants.Signatures, function.Signature)
			grants.Grantees = append(grants.Grantees, role)
		}
	}
	return grants
}
