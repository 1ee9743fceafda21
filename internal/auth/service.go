// Package auth holds the sign-in flows that the JSON routes and the pages share.
//
// PostgreSQL decides and this package computes. Every secret goes through Service.try, which claims before it
// compares, so no flow can forget the gate. What a right secret earns is done by a SQL function that takes the
// attempt and clears it, so there is no session without a counted attempt either.
//
// A flow returns a *Refusal when the answer is no. Any other error means that Latch could not decide.
package auth

import (
	"log/slog"
	"net/netip"
	"time"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/auth/admission"
	"github.com/pglatch/pglatch/internal/auth/floor"
	"github.com/pglatch/pglatch/internal/credential/passkey"
	"github.com/pglatch/pglatch/internal/keyring"
	"github.com/pglatch/pglatch/internal/keyring/token"
	"github.com/pglatch/pglatch/internal/metrics"
)

// Service runs the flows.
type Service struct {
	DB        *db.Queries
	Keys      *keyring.Ring
	Tokens    *token.Issuer
	Admission *admission.Scheduler
	Floor     *floor.Floor
	Log       *slog.Logger
	Metrics   *metrics.Metrics
	Passwords PasswordRules
	// Passkeys is nil where the origin cannot have them.
	Passkeys *passkey.Party
	// Name is what an authenticator app calls this service.
	Name string

	SignUpDisabled bool
}

// Visit is one request's browser. Flows change its cookies and set Quota, and the edge sends back what changed.
type Visit struct {
	Address   netip.Addr
	UserAgent string
	Bearer    string

	SessionCookie  string
	SessionExpires time.Time
	DeviceCookie   string

	// Quota is the rate limit that this request was counted against, if any.
	Quota *Quota
}

// Quota is an address's own allowance, never an account's. Times are in seconds.
type Quota struct {
	Limit, Remaining, Reset, Window int
}

func (v *Visit) noteQuota(claim db.Claim) {
	if claim.RateLimit != nil {
		v.Quota = &Quota{
			Limit: int(*claim.RateLimit), Remaining: int(*claim.RateRemaining),
			Reset: int(*claim.RateReset), Window: int(*claim.RateWindow),
		}
	}
}
