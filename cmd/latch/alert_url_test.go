package main

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

func TestServersShareOneAlertURL(t *testing.T) {
	t.Parallel()
	var mutex sync.Mutex
	var posts []map[string]any
	channel := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mutex.Lock()
		defer mutex.Unlock()
		var post map[string]any
		if err := json.NewDecoder(r.Body).Decode(&post); err != nil || r.Header.Get("Content-Type") != "application/json" {
			t.Errorf("not JSON: %v", err)
		}
		if posts = append(posts, post); len(posts) == 1 {
			http.Error(w, r.URL.String(), http.StatusServiceUnavailable)
		}
	}))
	t.Cleanup(channel.Close)
	await := func(count int) (last map[string]any) {
		servertest.Eventually(t, "a post", func() bool {
			mutex.Lock()
			defer mutex.Unlock()
			if len(posts) >= count {
				last = posts[count-1]
			}
			return last != nil
		})
		return last
	}
	address, file := channel.URL+"/s3cret", filepath.Join(t.TempDir(), "url")
	check.NoError(t, os.WriteFile(file, []byte(address+"\n"), 0o600))

	db := pgtest.New(t)
	refuses(t, as(t, db, pgtest.Monitor, "watch", "--alert-url", address), "", "GRANT latch_app")
	refuses(t, as(t, db, pgtest.App, "watch", "--alert-url", address), "", "GRANT latch_monitor")
	db.Exec(pgtest.Admin, "SELECT latch.begin_siege('1 hour')")
	server := servertest.StartProcess(t, db, "--alert-url", address)
	refused := await(1)
	watcher := watch(t, db, pgtest.Admin, "--alert-url-file", file)

	began := await(2)
	check.Equal(t, "the second try's id", began["id"], refused["id"])
	check.Contains(t, "the text", began["text"].(string), "policy `login`: an operator's siege began at 20")
	db.Exec(pgtest.Admin, "SELECT latch.end_siege()")
	ended := await(3)
	check.Equal(t, "the next post", [3]any{ended["id"], ended["event"], ended["kind"]}, [3]any{began["id"], "end", "siege"})

	servertest.Eventually(t, "the refusal to be logged", func() bool { return strings.Contains(server.String(), "it answered 503") })
	logs := server.String() + watcher.String()
	check.Equal(t, "the URL is in a log", strings.Contains(logs, "s3cret"), false)
}
