package servertest

import (
	"encoding/json"
	"strings"
	"sync"
)

// Log keeps what a server writes. It is safe for concurrent use.
type Log struct {
	mutex sync.Mutex
	text  strings.Builder
}

func (l *Log) Write(p []byte) (int, error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.text.Write(p)
}

// String returns everything written so far. The log of a process is sure to be whole only after it has ended.
func (l *Log) String() string {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.text.String()
}

// Attempt is the log's line for one try of a secret.
type Attempt struct{ Secret, Email, Result, Address string }

// Attempts returns the tries logged so far, oldest first.
func (l *Log) Attempts() []Attempt {
	var attempts []Attempt
	for line := range strings.Lines(l.String()) {
		var entry struct {
			Msg string
			Attempt
		}
		if json.Unmarshal([]byte(line), &entry) == nil && entry.Msg == "attempt" {
			attempts = append(attempts, entry.Attempt)
		}
	}
	return attempts
}

// Compared counts the tries that were really compared with a stored secret.
func (l *Log) Compared() int {
	count := 0
	for _, attempt := range l.Attempts() {
		if attempt.Result == "wrong" || attempt.Result == "accepted" {
			count++
		}
	}
	return count
}
