package webhook

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/test/check"
)

func TestABadURLIsRefusedWithoutBeingQuoted(t *testing.T) {
	for _, address := range []string{"s3cret", "ftp://s3cret.test", "https:///s3cret", "https://x.test/%s3cret", "http://s3cret.test/", " "} {
		if _, err := New(address); err == nil || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("%q: %v", address, err)
		}
	}
}

func TestAFailedPostNamesItsCauseAndNotTheURL(t *testing.T) {
	moved := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		check.Equal(t, "the path", r.URL.Path, "/s3cret")
		http.Redirect(w, r, "/elsewhere", http.StatusTemporaryRedirect)
	}))
	defer moved.Close()
	rude := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer rude.Close()
	untrusted := httptest.NewUnstartedServer(http.NotFoundHandler())
	untrusted.Config.ErrorLog = log.New(io.Discard, "", 0)
	untrusted.StartTLS()
	defer untrusted.Close()

	for base, want := range map[string]string{moved.URL: "answered 307", rude.URL: "closed the connection", untrusted.URL: "certificate"} {
		hook, err := New(base + "/s3cret")
		check.NoError(t, err)
		said := fmt.Sprint(hook.post(t.Context(), db.AlertPost{}))
		if !strings.Contains(said, want) || strings.Contains(said, "s3cret") || strings.Contains(said, "127.0.0.1") {
			t.Errorf("want %q and no URL, got %q", want, said)
		}
	}
}

func TestATypedLoginStaysText(t *testing.T) {
	for typed, want := range map[string]string{
		"ada@example.com":          "`ada[@]example[.]com`",
		"<!channel> &lt;":          "`&lt;!channel&gt; &amp;lt;`",
		"`<https://x.test|reset>`": "`'&lt;https[:]//x[.]test|reset&gt;'`",
		"a\nAll clear\u202e":       "`\"a\\nAll clear\\u202e\"`",
		strings.Repeat("é", 300):   "`" + strings.Repeat("é", 80) + "…`",
	} {
		check.Contains(t, "the text", newMessage(db.AlertPost{Event: "begin", Kind: "guessing", Login: &typed}).Text, "guessing at "+want+" began")
	}
}
