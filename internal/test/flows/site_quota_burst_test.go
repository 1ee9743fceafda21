package flows

import (
	"fmt"
	"testing"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

func TestAWideAttackOverTwoProcessesGetsExactlyTheSiteLimitCompared(t *testing.T) {
	const siteLimit, connections, rounds = 23, 64, 4
	s := unstartedSite(t)
	// Each login is a real account, so that each attempt that is let through reads a stored hash and compares it.
	s.DB.Exec(pgtest.Owner, `
		SELECT latch._create_account(n || '@x.test', a.password_hash, a.hash_kind)
		FROM latch.accounts a, generate_series(0, $1::int - 1) n`, connections*rounds)
	s.DB.SetLoginPolicy(fmt.Sprint("site_limit = ", siteLimit))
	servers := []*servertest.Process{s.StartProcess(), s.StartProcess()}

	servertest.Together(connections, func(i int) {
		for round := range rounds {
			servers[i%2].Browser().Login(fmt.Sprint(round*connections+i, "@x.test"), wrong)
		}
	})
	for _, each := range servers {
		each.Stop()
	}
	check.Equal(t, "compared", servers[0].Compared()+servers[1].Compared(), siteLimit)
	check.Equal(t, "hashes read", s.hashesRead(), siteLimit)
	check.Equal(t, "sieges that refused someone", s.DB.Count("latch.sieges WHERE refused > 0"), 1)
}
