package mail

import (
	"net/netip"
	"time"

	"github.com/pglatch/pglatch/internal/browsername"
)

// SignIn is one sign-in from a new browser. Its tags are the keys that the queue stores.
type SignIn struct {
	At        time.Time  `json:"at"`
	Address   netip.Addr `json:"address"`
	UserAgent string     `json:"user_agent"`
}

// Browser names the browser and its system, such as "Firefox on Windows".
func (s SignIn) Browser() string { return browsername.ForMail(s.UserAgent) }
