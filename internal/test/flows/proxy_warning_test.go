package flows

import (
	"strings"
	"testing"

	"github.com/pglatch/pglatch/internal/server"
	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

func TestTheLogWarnsOfAProxyThatIsNotTrusted(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	for proxy, warnings := range map[string]int{"127.0.0.1": 0, "10.0.0.1": 1} {
		running := servertest.Start(t, db, func(config *server.Config) { config.TrustedProxies = []string{proxy} })
		for range 50 {
			running.Browser().Get("/me").Expect(401, "UNAUTHENTICATED")
		}
		check.Equal(t, "warnings when trusting "+proxy, strings.Count(running.String(), "seems to come from one proxy"), warnings)
	}
}
