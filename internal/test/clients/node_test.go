package clients

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
)

// TestNodePackage installs the package into an app from express-generator, and runs testdata/node there.
func TestNodePackage(t *testing.T) {
	t.Parallel()
	source := inCheckout(t, "db", "clients", "node")
	tools := filepath.Join(source, "node_modules", ".bin")
	nodeNeed(t, source)
	app := t.TempDir()
	nodeRun(t, app, nil, filepath.Join(tools, "express"), "--no-view", "--force", ".")
	install := []string{"npm", "install", "--prefer-offline", "--ignore-scripts", "--no-audit", "--no-fund"}
	install = append(install, nodeVersions(t, source, "express", "express-session", "passport", "passport-local",
		"better-auth", "hibp", "@types/express", "@types/node")...)
	nodeRun(t, app, nil, append(install, "--install-links", source)...)
	check.NoError(t, os.CopyFS(app, os.DirFS(filepath.Join("testdata", "node"))))
	check.NoError(t, os.Rename(filepath.Join(app, "next-stand-in"), filepath.Join(app, "node_modules", "next")))
	nodeAdopt(t, source, app)

	t.Run("entrances", func(t *testing.T) { nodeEntrances(t, app) })
	t.Run("in a browser", func(t *testing.T) { nodeInBrowser(t, app) })
	t.Run("beside Django", func(t *testing.T) { nodeBesideDjango(t, app) })
	t.Run("failover", func(t *testing.T) { nodeFailover(t, app) })

	t.Run("types", func(t *testing.T) {
		t.Parallel()
		nodeRun(t, app, nil, filepath.Join(tools, "tsc"), "--noEmit", "--strict", "--skipLibCheck",
			"--module", "nodenext", "--target", "es2022", "consumer.mts")
	})
	for _, suite := range []string{
		"client", "express", "express-mail", "express-sessions",
		"better-auth", "better-auth-codes", "better-auth-mail", "better-auth-next",
	} {
		t.Run(suite, func(t *testing.T) {
			t.Parallel()
			db := pgtest.New(t)
			letAppCreateTables(t, db)
			nodeRun(t, app, []string{
				"APP_URL=" + db.URL(pgtest.App), "ADMIN_URL=" + db.URL(pgtest.Admin),
				"OWNER_URL=" + db.URL(pgtest.Owner), "MONITOR_URL=" + db.URL(pgtest.Monitor),
				"EMPTY_URL=" + pgtest.Empty(t).URL(pgtest.Owner),
			}, "node", "--test-reporter=spec", suite+".test.mjs")
		})
	}
}

// nodeNewest returns the newest Node, which node-install adds on a machine that has micromamba, or else the system's.
func nodeNewest(t *testing.T) string {
	if newest, err := exec.LookPath(inCheckout(t, "bin", "node-newest", "bin", "node")); err == nil {
		return newest
	}
	return "node"
}

// nodeNeed skips the test unless Node is new enough for the package, and node-install has run.
func nodeNeed(t *testing.T, source string) {
	t.Helper()
	const probe = `if (!process.features.require_module) process.exit(1);
		for (const name in require("./package.json").devDependencies) require("fs").statSync("node_modules/" + name)`
	cmd := exec.Command(pgtest.Need(t, "node"), "-e", probe)
	cmd.Dir = source
	pgtest.Need(t, "npm")
	if cmd.Run() != nil {
		pgtest.Skip(t, "the Node package needs Node 20.19 or 22.12 and its tools; run .ci/clients/node-install")
	}
}

func nodeRun(t *testing.T, folder string, env []string, words ...string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), words[0], words[1:]...)
	cmd.Dir, cmd.Env = folder, append(os.Environ(), env...)
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, output)
	}
}

// nodeVersions returns each name with the version against which the package is developed.
func nodeVersions(t *testing.T, source string, names ...string) (specs []string) {
	text, err := os.ReadFile(filepath.Join(source, "package.json"))
	check.NoError(t, err)
	var manifest struct{ DevDependencies map[string]string }
	check.NoError(t, json.Unmarshal(text, &manifest))
	for _, name := range names {
		specs = append(specs, name+"@"+manifest.DevDependencies[name])
	}
	return specs
}

// nodeAdopt writes a module for each block of the README, in which it finds what the app had before.
func nodeAdopt(t *testing.T, source, app string) {
	readme, err := os.ReadFile(filepath.Join(source, "README.md"))
	check.NoError(t, err)
	blocks := regexp.MustCompile("(?s)```js\n(.*?)```").FindAllStringSubmatch(string(readme), -1)
	modules := []struct{ name, had, gains string }{
		{"better-auth", "app, betterAuth, database, options, send, toNodeHandler", "auth"},
		{"express", "app, database, dummyHash, find, LocalStrategy, passport, send, verify", "gate"},
		{"better-auth-breaches", "database, latch, send", "plugins"},
	}
	if len(blocks) != len(modules) {
		t.Fatalf("the README has %d blocks of JavaScript, want %d", len(blocks), len(modules))
	}
	for i, m := range modules {
		lines := blocks[i][1]
		check.Equal(t, m.name+" takes at most five lines", strings.Count(lines, "\n") <= 5, true)
		text := "import { " + m.had + " } from './" + m.name + "-app.mjs';\n" + lines + "export { " + m.gains + " };\n"
		check.NoError(t, os.WriteFile(filepath.Join(app, m.name+"-adopted.mjs"), []byte(text), 0o600))
	}
}
