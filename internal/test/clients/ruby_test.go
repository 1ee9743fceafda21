package clients

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
)

// A rubyShell runs programs in a folder, with settings as NAME=value.
type rubyShell struct {
	dir string
	env []string
}

// connected names only the database in the URL, since Rails cannot parse one that has a user and no host.
func (s rubyShell) connected(t *testing.T, db *pgtest.DB, role pgtest.Role) rubyShell {
	env := append(pgVariables(t, db, role), "DATABASE_URL=postgresql:///"+connectionOf(t, db, role).Database)
	return rubyShell{s.dir, append(env, s.env...)}
}

func (s rubyShell) with(settings ...string) rubyShell {
	return rubyShell{s.dir, slices.Concat(s.env, settings)}
}

func (s rubyShell) try(t *testing.T, words ...string) (string, error) {
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Minute) // Ends a server that should not have started.
	defer cancel()
	cmd := exec.CommandContext(ctx, words[0], words[1:]...)
	cmd.Dir, cmd.Env = s.dir, append(os.Environ(), s.env...)
	output, err := cmd.CombinedOutput()
	return string(output), err
}

func (s rubyShell) run(t *testing.T, words ...string) string {
	t.Helper()
	output, err := s.try(t, words...)
	if err != nil {
		t.Fatalf("%s: %v\n%s", words, err, output)
	}
	return output
}

// minitest fails unless some tests ran and all of them passed.
func (s rubyShell) minitest(t *testing.T, words ...string) {
	t.Helper()
	output := s.run(t, words...)
	if !regexp.MustCompile(`[1-9]\d* assertions, 0 failures, 0 errors, 0 skips`).MatchString(output) {
		t.Fatalf("%s:\n%s", words, output)
	}
	t.Log(output)
}

// addLine puts a line at the end of a file, or inside the class or block that ends it.
func (s rubyShell) addLine(t *testing.T, file, line string) {
	path := filepath.Join(s.dir, file)
	text, err := os.ReadFile(path)
	check.NoError(t, err)
	body := strings.TrimSuffix(string(text), "end\n")
	check.NoError(t, os.WriteFile(path, []byte(body+line+"\n"+string(text[len(body):])), 0o600))
}

// rubyStockApp generates an app with Devise and a scaffold, and gives it the tests in testdata/ruby/test.
func rubyStockApp(t *testing.T, parent string) rubyShell {
	generate := []string{"rails", "new", "shop", "--database=postgresql"}
	for part := range strings.FieldsSeq(`bundle git javascript webpack-install sprockets spring listen bootsnap jbuilder
		system-test action-cable active-storage action-mailbox action-text`) {
		generate = append(generate, "--skip-"+part)
	}
	rubyShell{dir: parent}.run(t, generate...)
	app := rubyShell{filepath.Join(parent, "shop"), []string{"RAILS_ENV=test", "PARALLEL_WORKERS=1", "SEED=1"}}
	app.addLine(t, "Gemfile", `gem "devise"`)
	app.run(t, "bundle", "install", "--local")
	for _, generator := range []string{"devise:install", "devise User", "scaffold Note title"} {
		app.run(t, strings.Fields("bin/rails generate "+generator)...)
	}
	app.addLine(t, "config/routes.rb", `root "notes#index"`)
	app.addLine(t, "config/initializers/devise.rb", "config.http_authenticatable = true")
	app.addLine(t, "config/environments/test.rb", `config.action_mailer.default_url_options = { host: "example.com" }`)
	app.run(t, "cp", "-R", inCheckout(t, "internal/test/clients/testdata/ruby/test"), ".")
	return app
}

// rubyAdopt builds the gem, unpacks it where the README expects a clone, and adds the README's lines to the app.
// It returns a function that takes them out again.
func rubyAdopt(t *testing.T, app rubyShell) (remove func(*testing.T)) {
	source, built := inCheckout(t, "db/clients/ruby"), filepath.Join(t.TempDir(), "ruby.gem")
	rubyShell{dir: source}.run(t, "gem", "build", "pglatch.gemspec", "--output", built)
	app.run(t, "gem", "unpack", built, "--target", "../latch/db/clients")

	readme, err := os.ReadFile(filepath.Join(source, "README.md"))
	check.NoError(t, err)
	lines := regexp.MustCompile(`(?m)^(.+) # (Gemfile|\S+\.rb)$`).FindAllStringSubmatch(string(readme), -1)
	lines = lines[:3] // The later ones are for an app without Devise.
	for _, line := range lines {
		app.addLine(t, line[2], line[1])
	}
	app.run(t, "bundle", "install", "--local")
	return func(t *testing.T) {
		for _, line := range lines {
			path := filepath.Join(app.dir, line[2])
			text, err := os.ReadFile(path)
			check.NoError(t, err)
			check.NoError(t, os.WriteFile(path, []byte(strings.Replace(string(text), line[1], "", 1)), 0o600))
		}
		app.run(t, "bundle", "install", "--local")
	}
}

func TestRubyGemInAStockApp(t *testing.T) {
	t.Parallel()
	const gems = "rails bundler devise pg connection_pool puma byebug web-console rbs"
	if exec.Command("ruby", "-e", "%w["+gems+"].each { gem _1 }").Run() != nil {
		pgtest.Skip(t, "Ruby or one of these gems is missing: "+gems+"; run .ci/clients/ruby-install on Debian")
	}
	pgtest.Need(t, "rails")
	pgtest.Need(t, "bundle")
	db, bare := pgtest.New(t), pgtest.Empty(t)
	letAppCreateTables(t, db)
	app := rubyStockApp(t, t.TempDir())
	withLatch := app.connected(t, db, pgtest.App)
	withLatch.env = append(withLatch.env, "SUPERUSER_URL="+db.URL(pgtest.Superuser), "NOBODY_URL="+db.URL(pgtest.Nobody))
	withoutLatch := app.connected(t, bare, pgtest.Owner)
	withoutLatch.run(t, "bin/rails", "db:migrate", "db:schema:load")
	withLatch.run(t, "bin/rails", "db:schema:load")
	withLatch.run(t, "bin/rails", "runner", "test/latch/sign_in_before_adoption.rb")
	remove := rubyAdopt(t, app)

	t.Run("the app's own tests pass without the schema", func(t *testing.T) {
		withoutLatch.minitest(t, "bin/rails", "test", "test/controllers", "test/integration", "test/models")
	})
	t.Run("the stock pages are gated, and every call fits its signature", func(t *testing.T) {
		checked := withLatch.with("RUBYOPT=-rrbs/test/setup", "RBS_TEST_LOGLEVEL=error",
			"RBS_TEST_TARGET=Pglatch::*,Devise::Models::Latchable,Devise::Models::Latchable::*",
			"RBS_TEST_OPT=-r ipaddr -I ../latch/db/clients/ruby/sig")
		checked.minitest(t, "bin/rails", "test", "test/latch")
	})
	t.Run("a server without the schema names the fix", func(t *testing.T) {
		output, err := withoutLatch.with("RAILS_ENV=development").try(t, "bin/rails", "server", "-b", "127.0.0.1", "-p", "0")
		check.Equal(t, "the server failed", err != nil, true)
		check.Contains(t, "its output", output, "the schema latch is missing: run `latch migrate`")
	})
	t.Run("in a browser", func(t *testing.T) { rubyCheckInBrowser(t, db, withLatch) })
	t.Run("taking the lines out keeps a live session", func(t *testing.T) {
		remove(t)
		page := withoutLatch.run(t, "bin/rails", "runner", "test/latch/session_after_removal.rb")
		check.Contains(t, "the account's page", page, `value="late@example.com"`)
	})
}

func TestRubyAddressAndCookieUnderRack3(t *testing.T) {
	t.Parallel()
	racks, err := filepath.Glob(inCheckout(t, "bin/ruby-rack/*/*/gems/rack-3*/lib"))
	check.NoError(t, err)
	if _, err := os.Stat(inCheckout(t, "bin/ruby/bin/ruby")); err != nil || len(racks) == 0 {
		pgtest.Skip(t, "Ruby 4 or Rack 3 is missing; run .ci/clients/ruby-install on Debian")
	}
	rubyShell{dir: "testdata/ruby"}.minitest(t, inCheckout(t, "bin/ruby/bin/ruby"),
		"-I", racks[0], "-I", inCheckout(t, "db/clients/ruby/lib"), "rack3_test.rb")
}
