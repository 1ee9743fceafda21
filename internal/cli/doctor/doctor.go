// Package doctor finds what is wrong with an installation, and how to fix it.
//
// The rules are the latch.check_* functions. Go adds only what a database
// cannot know: the schema version and the grants that this program ships with.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/cli/output"
	"github.com/pglatch/pglatch/internal/store"
)

// Check is one area, and what is wrong in it.
type Check struct {
	Name     string       `json:"check"`
	Findings []db.Finding `json:"findings"`
	// Note names a part of the check that could not be made. It is no problem.
	Note string `json:"note,omitempty"`
}

// Report is the checks that could be made.
type Report []Check

// Examine changes nothing, and needs only latch_monitor.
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
		report = append(report, Check{Name: check.name, Findings: findings})
	}
	return report, nil
}

// checkSchema also says whether the schema is new enough for the other checks.
func checkSchema(ctx context.Context, pool *pgxpool.Pool) (check Check, usable bool, err error) {
	check = Check{Name: "schema", Findings: []db.Finding{}}
	outdated := store.Check(ctx, pool)
	if errors.Is(outdated, store.ErrOutdated) {
		check.Findings = append(check.Findings, db.Finding{Problem: outdated.Error(), Fix: "Run latch migrate as the database's owner"})
	} else if outdated != nil {
		return check, false, outdated
	}
	switch mismatch, err := store.CompareVersions(ctx, pool); {
	case errors.Is(err, store.ErrVersionsUnreadable):
		check.Note = err.Error() + ", so it was not compared with the schema; the database's owner may"
	case err != nil:
		return check, false, fmt.Errorf("check the version table: %w", err)
	case mismatch != nil:
		check.Findings = append(check.Findings, db.Finding{Problem: mismatch.Problem, Fix: mismatch.Fix})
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

// Problems counts the findings.
func (r Report) Problems() int {
	var count int
	for _, check := range r {
		count += len(check.Findings)
	}
	return count
}

// Print writes the report for people.
func (r Report) Print(w io.Writer) error {
	var text strings.Builder
	for _, check := range r {
		if len(check.Findings) == 0 {
			fmt.Fprintf(&text, "%-10s  ok\n", check.Name)
		}
		for _, finding := range check.Findings {
			fmt.Fprintf(&text, "%-10s  problem: %s\n%-10s  fix:     %s\n", check.Name, output.Text(finding.Problem), "", output.Text(finding.Fix))
		}
		if check.Note != "" {
			fmt.Fprintf(&text, "%-10s  note:    %s\n", "", check.Note)
		}
	}
	_, err := io.WriteString(w, text.String())
	return err
}
