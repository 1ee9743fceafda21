// Package auth holds the sign-in flows that the JSON routes and the pages share.
//
// PostgreSQL decides and this package computes. A flow that takes a secret has three steps: claim, which has the SQL gate
// count the attempt; compare; and clear. SignInOnTheWay shows them. The SQL function that acts on a right secret takes
// the claimed attempt and clears it, so no session opens without a counted attempt.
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
	// Pool is for the method queries, which makes each query of a request wait for its share of the connections.
	Pool      db.DBTX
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
	// CanMail is set if this server sends mail. Without it nobody is asked for a mailed code.
	CanMail bool

	floods floodLog
}

// Visit describes the client of one request. Flows update its cookies and Quota, and package web sends the changes
// back.
type Visit struct {
	Address   netip.Addr
	UserAgent string
	Bearer    string
	// AddressIsOwn is set unless something suggests that Address is a proxy's, which many people share.
	AddressIsOwn bool

	SessionCookie  string
	SessionExpires time.Time
	DeviceCookie   string
	// DomainCookies are the domain cookies that came. There can be several, since any host of the domain can set one.
	DomainCookies []string
	// CookieIsLive is set once SessionCookie has been found to belong to a live session.
	CookieIsLive bool

	// Quota is the rate limit that this request was counted against, if any.
	Quota *Quota

	// client says whose share of the queues this request uses. Only the request's own goroutine may use a Visit.
	client admission.Client
	// counted is set by a claim. From then on the queues never refuse the request, since that would cost an attempt.
	counted bool
	// hashWait is how long the request has queued for cores.
	hashWait time.Duration
}

// Quota is the rate limit of the client's address. An account's limits are never shown. Times are in seconds.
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
