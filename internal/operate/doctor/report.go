package doctor

import (
	"github.com/pglatch/pglatch/db"
)

// Check is one area, and what was found in it.
type Check struct {
	Name string `json:"check"`
	// Findings are the problems. Only they change the exit code.
	Findings []db.Finding `json:"findings"`
	// Notes are advice, or name a part of the check that could not be made.
	Notes []db.Finding `json:"notes"`
	// Waived holds the problems and notes that a waiver covers.
	Waived []db.Finding `json:"waived"`
}

func newCheck(name string, findings ...db.Finding) Check {
	return Check{Name: name, Findings: append([]db.Finding{}, findings...), Notes: []db.Finding{}, Waived: []db.Finding{}}
}

// Report is the checks that could be made.
type Report []Check

// Problems counts the findings.
func (r Report) Problems() int {
	var count int
	for _, check := range r {
		count += len(check.Findings)
	}
	return count
}
