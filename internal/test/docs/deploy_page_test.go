package docs

import (
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/pglatch/pglatch/internal/dev/localpg"
	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/mailtest"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/porttest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

const (
	deployExamples   = "../../../docs/examples/deploy/"
	databasePassword = "not-the-placeholder"
)

var shellBlock = regexp.MustCompile("(?ms)^```sh\n(.*?)^```$")

func TestDeployPageLeadsToASignIn(t *testing.T) {
	t.Parallel()
	root, relay, postgres := t.TempDir(), mailtest.Start(t), freshPostgres(t)
	server, serverMetrics, watchMetrics, console := porttest.Reserve(t), porttest.Reserve(t), porttest.Reserve(t), porttest.Reserve(t)
	proxy := httptest.NewTLSServer(httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: server}))
	defer proxy.Close()
	writeFile(t, root+"/proxy.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: proxy.Certificate().Raw})))
	socket, err := pgx.ParseConfig(postgres.URL("owner", "app"))
	check.NoError(t, err)
	database := fmt.Sprintf("@/app?host=%s&port=%d", socket.Host, socket.Port)

	// Only places and passwords are changed, in the page and in the units that it installs.
	here := strings.NewReplacer(
		"@db.example.com/app?sslmode=verify-full", database,
		"smtp://latch:CHANGE-ME@smtp.example.com", relay.URL,
		"CHANGE-ME", databasePassword,
		"/etc/ssl/certs/ca-certificates.crt", root+"/proxy.pem",
		"https://login.example.com", proxy.URL,
		"127.0.0.1:8080", server, "127.0.0.1:8081", console, "127.0.0.1:9464", watchMetrics, "127.0.0.1:9465", serverMetrics,
		"/etc/", root+"/etc/", "/usr/local/bin/", root+"/usr/local/bin/", " bin/latch", " "+root+"/latch",
		"cp docs/examples/deploy/", "cp "+root+"/",
	).Replace
	for _, unit := range units {
		writeFile(t, root+"/"+unit, here(readPage(t, deployExamples+unit)))
	}
	script := readPage(t, "testdata/deploy_machine.bash")
	for _, block := range shellBlock.FindAllStringSubmatch(readPage(t, "../../../docs/deploy.md"), -1) {
		script += here(block[1])
	}
	if host := regexp.MustCompile(`(://|@)\w+\.example\.com`).FindString(script); host != "" {
		t.Fatalf("the page names a host that has no stand-in: %s", host)
	}
	output := runOnMachine(t, root, script)

	const you, password = "you@example.com", "seven herons stand in the weir"
	// The browser that follows the link is known, so it is asked for no code.
	proxy.Client().Jar, err = cookiejar.New(nil)
	check.NoError(t, err)
	post := func(path, body string, status int) string {
		response, err := proxy.Client().Post(proxy.URL+path, "application/json", strings.NewReader(body))
		check.NoError(t, err)
		check.Equal(t, "the status of "+path, response.StatusCode, status)
		return bodyOf(t, response)
	}
	post("/password/set", fmt.Sprintf(`{"token": %q, "password": %q}`, relay.Await(you, 1).Token(), password), 204)
	check.Contains(t, "the sign-in", post("/login", fmt.Sprintf(`{"email": %q, "password": %q}`, you, password), 200), "accessToken")

	for _, address := range []string{serverMetrics, watchMetrics} {
		servertest.Eventually(t, "metrics with the database up", func() bool {
			response, err := http.Get("http://" + address + "/metrics")
			return err == nil && strings.Contains(bodyOf(t, response), "\nlatch_database_up 1\n")
		})
	}
	servertest.Eventually(t, "the console's link", func() bool { return strings.Contains(readPage(t, output), "http://"+console+"/") })

	ask := func(user, query string) (answer bool, err error) {
		conn, err := pgx.Connect(t.Context(), "postgres://"+user+":"+databasePassword+database)
		if err != nil {
			return false, err
		}
		defer conn.Close(t.Context())
		err = conn.QueryRow(t.Context(), query).Scan(&answer)
		return answer, err
	}
	for user, query := range map[string]string{
		"shop":   "SELECT compare FROM latch.claim_login_attempt('ada')",
		"oncall": "SELECT enforced AND site_limit = 100 FROM latch.policies WHERE name = 'login'",
	} {
		if answer, err := ask(user, query); !answer {
			t.Errorf("as %s, %s is not true: %v", user, query, err)
		}
	}
	_, err = ask("neighbour", "SELECT true")
	check.Equal(t, "another database's server", pgtest.SQLState(err), "42501")
	_, err = ask("platform", "SELECT true")
	check.NoError(t, err)
}

// freshPostgres is what the page starts from: a server that asks for passwords, an owner and an empty database.
// It has two other users: the host's own, and the server of another database.
func freshPostgres(t *testing.T) *localpg.Server {
	t.Helper()
	pgtest.Need(t, "postgres")
	// Not t.TempDir, which the postgres user cannot enter when the tests run as root.
	dir, err := os.MkdirTemp("", "latch-deploy")
	check.NoError(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	check.NoError(t, os.Chmod(dir, 0o755))
	writeFile(t, dir+"/hba", "local all postgres trust\nlocal all all scram-sha-256\n")
	server, err := localpg.Start(t.Context(), localpg.Options{Dir: dir + "/postgres", Settings: map[string]string{"hba_file": dir + "/hba"}})
	check.NoError(t, err)
	t.Cleanup(server.Kill)
	conn, err := pgx.Connect(t.Context(), server.URL(localpg.Superuser, "postgres"))
	check.NoError(t, err)
	defer conn.Close(t.Context())
	for _, statement := range []string{
		"CREATE USER owner CREATEROLE PASSWORD '" + databasePassword + "'",
		"CREATE USER platform PASSWORD '" + databasePassword + "'",
		"CREATE ROLE latch_server ADMIN owner",
		"CREATE USER neighbour IN ROLE latch_server PASSWORD '" + databasePassword + "'",
		"CREATE DATABASE app OWNER owner",
	} {
		_, err := conn.Exec(t.Context(), statement)
		check.NoError(t, err)
	}
	return server
}

// runOnMachine runs a script from the root of the clone. What it leaves running goes on until the test ends, writing to
// the file whose path is returned.
func runOnMachine(t *testing.T, root, script string) (outputPath string) {
	t.Helper()
	pgtest.Need(t, "curl")
	pgtest.Need(t, "openssl")
	check.NoError(t, os.MkdirAll(root+"/usr/local/bin", 0o755))
	check.NoError(t, os.MkdirAll(root+"/etc/systemd/system", 0o755))
	writeFile(t, root+"/psqlrc", `\set ON_ERROR_STOP on`)
	output, err := os.Create(root + "/output")
	check.NoError(t, err)
	defer output.Close()

	shell := exec.Command(pgtest.Need(t, "bash"), "-c", script)
	shell.Dir, shell.Stdout, shell.Stderr = "../../..", output, output
	shell.Env = append(servertest.Environment(),
		"ROOT="+root, "PSQLRC="+root+"/psqlrc", "PGPASSWORD="+databasePassword, "CURL_CA_BUNDLE="+root+"/proxy.pem", "no_proxy=127.0.0.1",
		"PATH="+root+"/usr/local/bin:"+filepath.Dir(pgtest.Need(t, "psql"))+":"+os.Getenv("PATH"))
	shell.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	check.NoError(t, shell.Start())
	t.Cleanup(func() {
		_ = syscall.Kill(-shell.Process.Pid, syscall.SIGKILL) // Nothing may be left running.
		if t.Failed() {
			t.Log(readPage(t, output.Name()))
		}
	})
	check.NoError(t, shell.Wait())
	return output.Name()
}

func writeFile(t *testing.T, path, content string) {
	t.Helper()
	check.NoError(t, os.WriteFile(path, []byte(content), 0o644))
}

func bodyOf(t *testing.T, response *http.Response) string {
	t.Helper()
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	check.NoError(t, err)
	return string(body)
}
