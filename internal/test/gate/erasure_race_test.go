package gate

import (
	"fmt"
	"testing"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
)

func TestAnErasureAndAPruneAtOnceLeaveNoLoginInAttacks(t *testing.T) {
	t.Parallel()
	const prune, forget = "SELECT latch.prune()", "SELECT latch.forget_login('ada')"
	for _, calls := range [][2]string{{prune, forget}, {forget, prune}} {
		g := newGate(t)
		for i := range 12 {
			g.claim(try{login: "ada", ip: fmt.Sprint("203.0.113.", i)})
		}
		first, err := g.Pool(pgtest.Admin).Begin(t.Context())
		check.NoError(t, err)
		defer func() { _ = first.Rollback(t.Context()) }()
		_, err = first.Exec(t.Context(), calls[0])
		check.NoError(t, err)

		_, err = g.Pool(pgtest.Admin).Exec(t.Context(), calls[1])
		check.NoError(t, first.Commit(t.Context()))
		if pgtest.SQLState(err) == "55P03" {
			_, err = g.Pool(pgtest.Admin).Exec(t.Context(), calls[1])
		}
		check.NoError(t, err)
		g.pruneAll()
		g.shows("SELECT count(login) FROM latch.attacks", "(0)")
	}
}
