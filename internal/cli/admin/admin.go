// Package admin does the command line's jobs that take more than one query,
// and puts their answers into words. It decides nothing: SQL does.
package admin

import (
	"context"
	"io"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/cli/output"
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
			return []string{a.ID.String(), output.Time(&a.CreatedAt), disabled, a.Email}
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
