package upgrade

import (
	"os"
	"regexp"
	"testing"

	"github.com/pressly/goose/v3"

	"github.com/pglatch/pglatch/internal/store"
	"github.com/pglatch/pglatch/internal/test/check"
)

func TestANewMigrationIsTestedFromTheLastRelease(t *testing.T) {
	list, err := os.ReadFile(repository + "/sql/migrations/released.sha256")
	check.NoError(t, err)
	migrations := regexp.MustCompile(`\b\d{5}_\w+\.sql`).FindAllString(string(list), -1)
	released, err := goose.NumericComponent(migrations[len(migrations)-1])
	check.NoError(t, err)

	if store.Version() > int(released) && Releases[len(Releases)-1].Schema != int(released) {
		t.Errorf("schema %d follows the release of schema %d: add that release's commit to Releases", store.Version(), released)
	}
}
