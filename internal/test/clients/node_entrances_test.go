package clients

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
)

// nodeEntrances drives each way in of testdata/node/entrances.mjs, whose gate is behind PgBouncer.
func nodeEntrances(t *testing.T, app string) {
	t.Parallel()
	db := pgtest.New(t)
	db.SetLoginPolicy("confirm_strangers = false") // As after an upgrade: the app has no `send`, and must keep working.
	site := nodeServe(t, app, db.StartPooler(pgtest.App, 2))

	emails, names := []string{"mary@example.com", "Mary@Example.com"}, []string{"mary", "MARY"}
	for _, way := range []struct {
		name, path, field, unknown string
		logins                     []string
	}{
		{"better-auth by email", "/api/auth/sign-in/email", "email", "nobody@example.com", emails},
		{"better-auth by username", "/api/auth/sign-in/username", "username", "nobody", names},
		{"better-auth with nextCookies", "/action", "email", "nobody@example.com", emails},
		{"Passport with failureRedirect", "/passport", "username", "nobody", []string{"joan", "Joan@example.com"}},
	} {
		t.Run(way.name, func(t *testing.T) {
			try := func(t *testing.T, login, password string) answer {
				browser := site.browser()
				return browser.answer(t, browser.post(t, way.path, way.field, login, "password", password))
			}
			checkEntrance(t, db, entrance{logins: way.logins, unknown: way.unknown, try: try, compared: site.compared("passwords")})
			check.Equal(t, "got a device", try(t, way.logins[0], right).gotDevice, true)
		})
	}

	for _, way := range []struct{ name, path, field, codePath string }{
		{"better-auth's TOTP", "/api/auth/sign-in/email", "email", "/api/auth/two-factor/verify-totp"},
		{"a TOTP after Passport", "/passport", "username", "/passport/code"},
	} {
		t.Run(way.name, func(t *testing.T) {
			try := func(t *testing.T, code string) answer {
				browser := site.browser()
				browser.post(t, way.path, way.field, grace, "password", right)
				return browser.answer(t, browser.post(t, way.codePath, "code", code))
			}
			rightCode := func(t *testing.T) string { return site.get(t, "/code") }
			checkCodeEntrance(t, db, codeEntrance{try: try, rightCode: rightCode, compared: site.compared("codes")})
			check.Equal(t, "got a device", try(t, rightCode(t)).gotDevice, true)
		})
	}
}

// nodeBesideDjango signs up in better-auth with the login of a Django user, and never verifies it.
func nodeBesideDjango(t *testing.T, app string) {
	t.Parallel()
	db := pgtest.New(t)
	django := demoKinds[slices.IndexFunc(demoKinds, func(k demoKind) bool { return k.name == "python" })].start(t, db)
	namesake := nodeServe(t, app, db.URL(pgtest.App)).browser()
	resetGate(db)
	owner := django.knownDevice(t, ada)
	const signedIn = "200 "
	namesake.post(t, "/api/auth/sign-up/email", "email", ada, "name", "Ada", "password", changed)

	expectCompared(t, comparisons{stored: 5, dummy: 11}, func() {
		for range 16 {
			django.login(t, ada, wrong).expect(t, http.StatusUnauthorized)
			seen := namesake.site.browser().post(t, "/api/auth/sign-in/email", "email", ada, "password", changed)
			check.Equal(t, "the namesake signs in", seen[:len(signedIn)], signedIn)
		}
	}, django)

	seen := namesake.post(t, "/api/auth/change-password", "currentPassword", changed, "newPassword", right)
	check.Equal(t, "the namesake changes their password", seen[:len(signedIn)], signedIn)
	check.Equal(t, "the namesake has a device", namesake.cookies[cookieName] != "", true)
	django.login(t, ada, right, "Cookie", cookieName+"="+namesake.cookies[cookieName]).expect(t, http.StatusUnauthorized)
	django.login(t, ada, right, "Cookie", owner).expect(t, http.StatusOK)
}

// nodeFailover lists a standby before its primary, and then loses the primary.
func nodeFailover(t *testing.T, app string) {
	t.Parallel()
	primary := pgtest.Durable(t)
	primary.SetLoginPolicy("confirm_strangers = false")
	standby := primary.AddStandby()
	first, second := connectionOf(t, standby.DB, pgtest.App), connectionOf(t, primary.DB, pgtest.App)
	site := nodeServe(t, app, fmt.Sprintf("postgres://%s@%s:%d,%s:%d/%s?target_session_attrs=read-write",
		url.UserPassword(first.User, first.Password), url.PathEscape(first.Host), first.Port,
		url.PathEscape(second.Host), second.Port, first.Database))
	signIn := func() string { return site.browser().post(t, "/passport", "username", "joan", "password", right) }

	check.Equal(t, "with the standby first", signIn(), "200 Signed in.")
	primary.Kill()
	check.Contains(t, "with no primary", signIn(), "503 ")
	standby.Exec(pgtest.Superuser, "ALTER SYSTEM RESET synchronous_standby_names")
	standby.Promote()
	check.Equal(t, "after the promotion", signIn(), "200 Signed in.")
}

// A nodeSite is the URL of a running entrances.mjs.
type nodeSite string

func nodeServe(t *testing.T, app, gateURL string) nodeSite {
	cmd := exec.CommandContext(t.Context(), nodeNewest(t), "entrances.mjs")
	log := &bytes.Buffer{} // Read only once Node has ended.
	cmd.Dir, cmd.Env, cmd.Stderr = app, append(os.Environ(), "GATE_URL="+gateURL), log
	output, err := cmd.StdoutPipe()
	check.NoError(t, err)
	check.NoError(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Wait() // It ends by being killed.
		if t.Failed() {
			t.Logf("Node's log:\n%s", log)
		}
	})
	line, err := bufio.NewReader(output).ReadString('\n')
	check.NoError(t, err)
	return nodeSite(strings.TrimSpace(line))
}

func (s nodeSite) browser() nodeBrowser { return nodeBrowser{site: s, cookies: map[string]string{}} }

func (s nodeSite) get(t *testing.T, path string) string {
	return strings.TrimPrefix(s.browser().send(t, http.MethodGet, path, nil), "200 ")
}

func (s nodeSite) compared(kind string) func(*testing.T) int {
	return func(t *testing.T) int {
		count, err := strconv.Atoi(s.get(t, "/compared/"+kind))
		check.NoError(t, err)
		return count
	}
}

// A nodeBrowser keeps cookies, Secure ones too, and follows redirects.
type nodeBrowser struct {
	site    nodeSite
	cookies map[string]string
}

// post sends pairs of name and value as JSON, and returns the last reply's status and body.
func (b nodeBrowser) post(t *testing.T, path string, pairs ...string) string {
	fields := map[string]string{}
	for pair := range slices.Chunk(pairs, 2) {
		fields[pair[0]] = pair[1]
	}
	body, _ := json.Marshal(fields) // Strings always encode.
	return b.send(t, http.MethodPost, path, body)
}

func (b nodeBrowser) send(t *testing.T, method, path string, body []byte) string {
	request, err := http.NewRequest(method, string(b.site)+path, bytes.NewReader(body))
	if err != nil {
		t.Error(err)
		return ""
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Origin", "http://127.0.0.1")
	for name, value := range b.cookies {
		request.AddCookie(&http.Cookie{Name: name, Value: value})
	}
	response, err := demoClient.Transport.RoundTrip(request)
	if err != nil {
		t.Error(err)
		return ""
	}
	defer response.Body.Close()
	for _, cookie := range response.Cookies() {
		b.cookies[cookie.Name] = cookie.Value
	}
	if response.StatusCode == http.StatusFound {
		return b.send(t, http.MethodGet, response.Header.Get("Location"), nil)
	}
	text, err := io.ReadAll(response.Body)
	if err != nil {
		t.Error(err)
	}
	return fmt.Sprintf("%d %s", response.StatusCode, text)
}

// answer asks better-auth and Passport whether the browser is now signed in.
func (b nodeBrowser) answer(t *testing.T, seen string) answer {
	signedIn := strings.Contains(b.send(t, http.MethodGet, "/api/auth/get-session", nil), `"user"`) ||
		b.send(t, http.MethodGet, "/passport", nil) == "200 Signed in."
	return answer{seen: seen, signedIn: signedIn, gotDevice: b.cookies[cookieName] != ""}
}
