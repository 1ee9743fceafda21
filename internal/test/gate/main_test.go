package gate

import (
	"flag"
	"testing"

	"github.com/pglatch/pglatch/internal/test/pgtest"
)

func TestMain(m *testing.M) {
	// Defaults for the model's random histories. The command line is parsed later, so it overrides these.
	for name, value := range map[string]string{"seed": "1", "checks": "20", "steps": "90", "nofailfile": "true"} {
		if err := flag.Set("rapid."+name, value); err != nil {
			panic(err)
		}
	}
	pgtest.Main(m)
}
