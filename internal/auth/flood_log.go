package auth

import "sync"

// linesPerSummary is how many refusals of one kind get a line of their own between two summaries.
const linesPerSummary = 20

// floodLog counts the refusals that a botnet can cause at no cost and without limit, so that they cannot fill the log.
type floodLog struct {
	mu   sync.Mutex
	seen map[flood]int
}

// A flood is one kind of refusal: what was asked for, and how it ended.
type flood struct{ of, result string }

// admits reports whether a request with this result gets its own line.
func (f *floodLog) admits(of, result string) bool {
	switch result {
	case "besieged", "banned", "overloaded", "abandoned":
	default:
		return true
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.seen == nil {
		f.seen = map[flood]int{}
	}
	f.seen[flood{of, result}]++
	return f.seen[flood{of, result}] <= linesPerSummary
}

// SummariseFloods logs how many refusals have gone without a line since it was last called.
func (s *Service) SummariseFloods() {
	s.floods.mu.Lock()
	seen := s.floods.seen
	s.floods.seen = nil
	s.floods.mu.Unlock()

	for kind, count := range seen {
		if count > linesPerSummary {
			s.Log.Info("more refusals", "of", kind.of, "result", kind.result, "count", count-linesPerSummary)
		}
	}
}
