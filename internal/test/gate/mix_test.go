package gate

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
)

// grantedFunction is read from the catalog, so that a new function joins the mix by itself.
type grantedFunction struct {
	Name      string
	Role      pgtest.Role
	Arguments []string
	Types     []string
}

const grantedFunctions = `
SELECT DISTINCT ON (p.proname) p.proname::text, replace(r.rolname, 'latch_', ''), coalesce(p.proargnames[:p.pronargs], '{}'),
       ARRAY(SELECT format_type(type, NULL) FROM unnest(p.proargtypes) type)
FROM pg_proc p, aclexplode(p.proacl) a JOIN pg_roles r ON r.oid = a.grantee
WHERE p.pronamespace = 'latch'::regnamespace AND a.grantee <> p.proowner
ORDER BY p.proname, r.rolname`

// mixSettings makes counters run out within the test, and makes each write linger so that calls overlap.
const mixSettings = `
DO $$
DECLARE
  v_table regclass;
BEGIN
  EXECUTE format('ALTER DATABASE %I SET deadlock_timeout = 10', current_database());
  UPDATE latch.policies SET delays = '{0,0,30 ms}', forget_after = '500 ms', rate_window = '500 ms';
  UPDATE latch.policies SET pair_limit = 4, address_limit = 8, max_devices = 3 WHERE name = 'login';
  CREATE FUNCTION public.linger() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(0.001); RETURN NULL; END';
  FOR v_table IN SELECT oid FROM pg_class WHERE relnamespace = 'latch'::regnamespace AND relkind = 'r' LOOP
    EXECUTE format('CREATE TRIGGER linger AFTER INSERT OR UPDATE OR DELETE ON %s EXECUTE FUNCTION public.linger()', v_table);
  END LOOP;
END
$$`

// refusals are what a call may rightly end in when others change its account at the same moment.
var refusals = []string{
	pgerrcode.NoDataFound, pgerrcode.InvalidAuthorizationSpecification, pgerrcode.LockNotAvailable,
}

// inconsistencies lists the counters that disagree with themselves, their policy or the log.
const inconsistencies = `
SELECT 'budget ' || b::text FROM latch.budgets b JOIN latch.policies p ON p.name = b.policy,
  LATERAL (SELECT sum(s.failures), sum(s.streak), max(s.last_at) FROM unnest(b.spellings) s) s (failures, streak, last_at)
WHERE (b.failures, b.streak) IS DISTINCT FROM (s.failures, s.streak) OR b.last_failure_at > s.last_at + interval '1 s'
   OR b.failures NOT BETWEEN 0 AND least(b.streak, cardinality(p.delays))
   OR b.streak > (SELECT count(*) FROM latch.attempt_log t
                  WHERE (t.login_key, t.policy, t.device_id) = (b.login_key, b.policy, b.device_id)
                    AND t.compared AND t.cleared_at IS NULL)
UNION ALL
SELECT 'quota ' || q::text FROM latch.quotas q JOIN latch.policies p ON p.name = q.policy
WHERE q.used < 0 OR q.used > CASE WHEN q.login_key = '' OR q.named THEN p.address_limit ELSE p.pair_limit END
UNION ALL
SELECT 'part ' || a::text FROM latch.site_addresses a WHERE a.used NOT BETWEEN 0 AND 10
UNION ALL
SELECT 'earned codes of ' || c.login FROM latch.codes c WHERE c.kind = 'earned' GROUP BY c.login, c.policy HAVING count(*) > 3
UNION ALL
SELECT 'devices of ' || d.login FROM latch.devices d JOIN latch.policies p ON p.name = d.policy
GROUP BY d.login, p.name HAVING count(*) > p.max_devices`

// TestAMixOfEveryFunctionNeverDeadlocks takes another seed from LATCH_MIX_SEED, and more rounds from LATCH_MIX_ROUNDS.
func TestAMixOfEveryFunctionNeverDeadlocks(t *testing.T) {
	t.Parallel()
	const workers = 8
	seed, _ := strconv.ParseUint(os.Getenv("LATCH_MIX_SEED"), 10, 64)
	rounds, _ := strconv.Atoi(os.Getenv("LATCH_MIX_ROUNDS"))
	g := newGate(t)
	g.Exec(pgtest.Superuser, mixSettings)
	g.SetLoginPolicy("site_limit = 20")
	rows, _ := g.Pool(pgtest.Owner).Query(t.Context(), grantedFunctions) // Collecting reports the error.
	functions, err := pgx.CollectRows(rows, pgx.RowToStructByPos[grantedFunction])
	check.NoError(t, err)

	var succeeded sync.Map
	var mix sync.WaitGroup
	for worker := range uint64(workers) {
		mix.Go(func() {
			random := rand.New(rand.NewPCG(seed, worker))
			for range max(rounds, 3) {
				for _, i := range random.Perm(len(functions)) {
					err := newScene(g, random, functions[i].Name).call(functions[i])
					if err == nil {
						succeeded.Store(functions[i].Name, true)
					} else if !mayEndIn(functions[i].Name, err) {
						t.Errorf("%s: %s", functions[i].Name, explain(err))
					}
				}
				for _, found := range pgtest.Values[string](g.DB, pgtest.Owner, inconsistencies) {
					t.Errorf("inconsistent: %s", found)
				}
			}
		})
	}
	mix.Wait()

	for _, function := range functions {
		if _, ran := succeeded.Load(function.Name); ran {
			continue
		}
		// By chance, other calls may have got in the way of each of its own. Alone, it has no such excuse.
		if err := newScene(g, rand.New(rand.NewPCG(seed, workers)), function.Name).call(function); err != nil {
			t.Errorf("%s is missing from the mix: no call of it succeeded: %s", function.Name, explain(err))
		}
	}
}

func mayEndIn(function string, err error) bool {
	state := pgtest.SQLState(err)
	return slices.Contains(refusals, state) || function == "add_account" && state == pgerrcode.UniqueViolation
}

func explain(err error) string {
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok {
		return fmt.Sprintf("%v\n%s\n%s", err, failure.Detail, failure.Where)
	}
	return err.Error()
}

// call runs the function as a role that it is granted to, with the scene's value for each argument.
func (s *scene) call(function grantedFunction) error {
	var places []string
	var values []any
	for i, name := range function.Arguments {
		value, known := s.argument(name)
		if !known {
			return fmt.Errorf("missing from the mix: scene.argument has no value for %s", name)
		}
		places, values = append(places, fmt.Sprintf("$%d::text::%s", i+1, function.Types[i])), append(values, value)
	}
	if s.failure != nil {
		return s.failure
	}
	_, err := s.Pool(function.Role).Exec(s.t.Context(),
		fmt.Sprintf("SELECT latch.%s(%s)", function.Name, strings.Join(places, ", ")), values...)
	return err
}
