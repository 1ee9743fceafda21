package web

import (
	"fmt"
	"net/http"
	"strconv"

	"github.com/pglatch/pglatch/internal/auth"
)

// writeLimits sends Retry-After, and the RateLimit headers of draft-ietf-httpapi-ratelimit-headers-08.
func writeLimits(header http.Header, quota *auth.Quota, refusal *auth.Refusal) {
	mustWait := refusal != nil && refusal.RetryAfter > 0
	if mustWait {
		header.Set("Retry-After", strconv.Itoa(refusal.RetryAfter))
	}
	if quota == nil {
		return
	}
	remaining, reset := quota.Remaining, quota.Reset
	if mustWait {
		// The draft forbids a Retry-After earlier than t.
		reset = min(reset, refusal.RetryAfter)
		if refusal.Code == auth.RateLimited {
			remaining = 0
		}
	}
	name := fmt.Sprintf("%d-in-%dsec", quota.Limit, quota.Window)
	if quota.Window%60 == 0 {
		name = fmt.Sprintf("%d-in-%dmin", quota.Limit, quota.Window/60)
	}
	header.Set("RateLimit", fmt.Sprintf("%q; r=%d; t=%d", name, remaining, reset))
	header.Set("RateLimit-Policy", fmt.Sprintf("%q; q=%d; w=%d", name, quota.Limit, quota.Window))
}
