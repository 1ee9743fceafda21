package doctor

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pglatch/pglatch/db"
)

var checkNames = []string{"schema", "grants", "durability", "policies", "backlogs"}

// Waiver covers a whole check, or those of its findings that begin with some words.
type Waiver struct{ check, words string }

// UnmarshalText reads CHECK or CHECK:WORDS.
func (w *Waiver) UnmarshalText(text []byte) error {
	check, words, narrowed := strings.Cut(string(text), ":")
	w.check, w.words = strings.TrimSpace(check), strings.TrimSpace(words)
	if !slices.Contains(checkNames, w.check) {
		return fmt.Errorf("%q is not a check; the checks are %s", w.check, strings.Join(checkNames, ", "))
	}
	if narrowed && w.words == "" {
		return fmt.Errorf("%q needs the first words of a finding after its colon", text)
	}
	return nil
}

// covers matches whole words, so that a waiver for the user bob does not cover bobby.
func (w Waiver) covers(check string, finding db.Finding) bool {
	rest, begins := strings.CutPrefix(finding.Problem, w.words)
	return w.check == check && begins && (w.words == "" || rest == "" || strings.ContainsAny(rest[:1], " ,:"))
}

// Waive moves what the waivers cover out of the problems and notes.
func (r Report) Waive(waivers []Waiver) {
	for i := range r {
		check := &r[i]
		waive := func(finding db.Finding) bool {
			covered := slices.ContainsFunc(waivers, func(w Waiver) bool { return w.covers(check.Name, finding) })
			if covered {
				check.Waived = append(check.Waived, finding)
			}
			return covered
		}
		check.Findings = slices.DeleteFunc(check.Findings, waive)
		check.Notes = slices.DeleteFunc(check.Notes, waive)
	}
}
