package importer

import (
	"slices"

	"github.com/pglatch/pglatch/internal/cli/accountfile"
)

// Choice is what becomes of an account whose password was not enough to sign in with. The empty one is not made yet.
type Choice string

const (
	// Disable imports the account disabled, with its password.
	Disable Choice = "disable"
	// Reset voids the password, so that only someone who reads the account's mail gets in.
	Reset Choice = "reset"
	// Skip leaves the account out.
	Skip Choice = "skip"
	// Allow lets the password alone sign in.
	Allow Choice = "allow"
)

func (e *entry) apply(state accountfile.State, choice Choice) {
	if e.Is(state) {
		e.heldBack = e.heldBack || choice != Allow
		e.disabled = e.disabled || choice == Disable
		e.mustReset = e.mustReset || choice == Reset
		e.leftOut = e.leftOut || choice == Skip
	}
}

// Marked counts the rows that are in a state, and names the columns that say so.
type Marked struct {
	Rows    int
	Columns []string
}

// Awaits says whether there are rows that the choice does not settle.
func (m *Marked) Awaits(choice Choice) bool {
	return m.Rows > 0 && !slices.Contains([]Choice{Disable, Reset, Skip, Allow}, choice)
}

func (m *Marked) count(column string) {
	if column == "" {
		return
	}
	m.Rows++
	if !slices.Contains(m.Columns, column) {
		m.Columns = append(m.Columns, column)
	}
}
