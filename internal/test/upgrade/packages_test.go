package upgrade

import (
	"encoding/json"
	"go/types"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/jackc/pgerrcode"
	"golang.org/x/exp/apidiff"
	"golang.org/x/tools/go/packages"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

func loadPackage(t *testing.T, module, name string) *types.Package {
	t.Helper()
	loaded, err := packages.Load(&packages.Config{Mode: packages.NeedTypes, Dir: module, Env: append(os.Environ(), "GOWORK=off")}, "./"+name)
	check.NoError(t, err)
	if packages.PrintErrors(loaded) > 0 || len(loaded[0].Types.Scope().Names()) == 0 {
		t.Fatalf("cannot load %s in %s", name, module)
	}
	return loaded[0].Types
}

// removedQueries matches the Go names of the queries of the functions that sql/removed.txt lists, and of their types.
func removedQueries(t *testing.T) *regexp.Regexp {
	list, err := os.ReadFile(repository + "/sql/removed.txt")
	check.NoError(t, err)
	names := strings.Join(regexp.MustCompile(`(?m)^\w+`).FindAllString(string(list), -1), "|")
	return regexp.MustCompile(`(?i)^(\(\*Queries\)\.)?(` + strings.ReplaceAll(names, "_", "") + `)(Params|Row)?(: removed)?$`)
}

// presentationQueries matches the queries that only fed the console and the report. They call no function of their
// name, so the docs never offered them.
var presentationQueries = regexp.MustCompile(`^(\(\*Queries\)\.)?(PageOf\w+|SiteStanding|LoginsTakenBack)(Params|Row)?[:.]`)

func TestThePublicPackagesKeepTheirReleasedAPI(t *testing.T) {
	forEachRelease(t, func(t *testing.T, release Release) {
		for _, name := range []string{"db", "sql"} {
			for _, change := range apidiff.Changes(loadPackage(t, release.source(t), name), loadPackage(t, repository, name)).Changes {
				if !change.Compatible && !removedQueries(t).MatchString(change.Message) && !presentationQueries.MatchString(change.Message) {
					t.Errorf("%s: %s", name, change.Message)
				}
			}
		}
	})
}

// Every query of a release's db package takes and returns the same types, and ends the same way, after the upgrade.
// The exceptions are those whose function was removed on purpose.
func TestAReleasedDBPackageWorksAfterTheUpgrade(t *testing.T) {
	type call struct{ Types, Outcome string }
	forEachRelease(t, func(t *testing.T, release Release) {
		source, err := filepath.Abs("testdata/queries/main.go")
		check.NoError(t, err)
		caller, db := release.build(t, "queries", source), release.database(t)
		servertest.AddAccount(db, "ada@example.com", right)
		db.Exec(pgtest.App, "SELECT FROM generate_series(1, 12) n, latch.claim_login_attempt('bob@example.com', '192.0.2.0'::inet + n)")
		callAll := func() map[pgtest.Role]map[string]call {
			all := map[pgtest.Role]map[string]call{}
			for _, role := range []pgtest.Role{pgtest.App, pgtest.Server, pgtest.Monitor, pgtest.Support, pgtest.Admin} {
				var calls map[string]call
				check.NoError(t, json.Unmarshal(output(t, exec.Command(caller, db.URL(role))), &calls))
				all[role] = calls
			}
			return all
		}

		before := callAll()
		migrateWithLatch(t, db)
		after := callAll()

		compared, removed := map[string]bool{}, removedQueries(t)
		for role, calls := range before {
			for query, want := range calls {
				if want.Outcome == pgerrcode.InsufficientPrivilege {
					continue
				}
				compared[query] = true
				if removed.MatchString(query) {
					want = call{Outcome: pgerrcode.UndefinedFunction}
				}
				if got := after[role][query]; got != want {
					t.Errorf("%s as %s: got %+v, want %+v", query, role, got, want)
				}
			}
		}
		for query := range before[pgtest.Admin] {
			if !compared[query] {
				t.Errorf("no role could call %s", query)
			}
		}
		if claim := after[pgtest.App]["ClaimLoginAttempt"]; claim.Outcome != "ok" {
			t.Errorf("the claim: %+v", claim)
		}
	})
}
