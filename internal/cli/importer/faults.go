package importer

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pglatch/pglatch/internal/cli/accountfile"
)

// maxNamedRows is how many of the rows that share a fault are named.
const maxNamedRows = 5

// mendable is a fault that a flag would mend. It is likely to be on many rows, so it is reported once.
type mendable string

func (m mendable) Error() string { return string(m) }

type sharedFault struct {
	fault mendable
	rows  int
	lines []int
}

func (r *run) report(line int, fault error) {
	kind, isShared := errors.AsType[mendable](fault)
	if errors.Is(fault, accountfile.ErrNoColumn) {
		kind = mendable(fault.Error())
	} else if !isShared {
		r.Report(line, fault)
		return
	}
	at := slices.IndexFunc(r.shared, func(s *sharedFault) bool { return s.fault == kind })
	if at < 0 {
		at, r.shared = len(r.shared), append(r.shared, &sharedFault{fault: kind})
	}
	s := r.shared[at]
	if s.rows++; s.rows <= maxNamedRows {
		s.lines = append(s.lines, line)
	}
}

func (r *run) reportShared() {
	for _, s := range r.shared {
		var fault error = s.fault
		if s.rows > 1 {
			var others []string
			for _, line := range s.lines[1:] {
				others = append(others, r.file.Place(line))
			}
			if s.rows > maxNamedRows {
				others = append(others, "and more")
			}
			fault = fmt.Errorf("%w (%d rows: also %s)", fault, s.rows, strings.Join(others, ", "))
		}
		r.Report(s.lines[0], fault)
	}
}
