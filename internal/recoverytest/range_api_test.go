package recoverytest

import (
	"crypto/sha1"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/pglatch/pglatch/internal/breach"
)

// rangeAPI returns the URL of a stand-in that behaves as named. Padded, it knows only the sample password.
func rangeAPI(t *testing.T, behaviour string) string {
	t.Helper()
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch behaviour {
		case "slow":
			<-r.Context().Done()
		case "404":
			http.NotFound(w, r)
		case "garbage":
			fmt.Fprint(w, "<html>Sign in to this network</html>")
		default:
			for n := range 2500 {
				fmt.Fprintf(w, "%035X:%d\r\n", n, n%5)
			}
			// A count of 0 is padding, even for a hash that matches.
			for password, count := range map[string]int{breach.SamplePassword: 7, fresh: 0} {
				hash := fmt.Sprintf("/range/%X", sha1.Sum([]byte(password)))
				if suffix, found := strings.CutPrefix(hash, r.URL.Path); found {
					fmt.Fprintf(w, "%s:%d\r\n", suffix, count)
				}
			}
		}
	}))
	t.Cleanup(api.Close)
	if behaviour == "down" {
		api.Close()
	}
	return api.URL
}
