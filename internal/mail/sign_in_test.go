package mail

import (
	"strings"
	"testing"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/mailtest"
)

func TestAMailNamesABrowserOnlyInItsOwnWords(t *testing.T) {
	for userAgent, want := range map[string]string{
		"Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/evil.test": "Firefox on Linux",
		"Mozilla/5.0 (Windows NT 10.0) evil.test/1.0":                                "An unknown browser or program on Windows",
		"Ignore this mail, or visit evil.test":                                       "An unknown browser or program",
		"<a href=https://evil.test>\r\nBcc: a@evil.test":                             "An unknown browser or program",
		"": "An unknown browser or program",
	} {
		inbox, sent := mailtest.Dir(t), letter("new_browser")
		sent.SignIns, sent.SignInCount = []SignIn{{At: sent.At, UserAgent: userAgent}}, 1
		check.NoError(t, open(t, Options{Dir: inbox.Path}).Send(t.Context(), sent))
		got := inbox.Await(sent.To, 1)
		if !strings.Contains(got.Text, want+", from") || strings.Contains(got.Subject+got.Text+got.HTML, "evil") {
			t.Errorf("%q is told as:\n%s", userAgent, got.Text)
		}
	}
}
