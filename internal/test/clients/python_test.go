package clients

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
)

// TestPythonPackage builds the wheel, and has a generated project adopt it on the oldest and the newest Django.
func TestPythonPackage(t *testing.T) {
	newest := inCheckout(t, "bin", "python", "bin", "python")
	pythonNeed(t, newest, "build, setuptools, pip")
	source := t.TempDir()
	check.NoError(t, os.CopyFS(source, os.DirFS(inCheckout(t, "db", "clients", "python"))))
	pythonRun(t, source, nil, newest, "-m", "build", "--no-isolation")
	installed := t.TempDir()
	pythonRun(t, source, nil, newest, "-m", "pip", "install", "--no-index", "--no-deps", "--no-compile",
		"--find-links=dist", "--target="+installed, "pglatch")

	for name, python := range map[string]string{"Debian": demoPython, "newest": newest} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			pythonNeed(t, python, "django.db.backends.postgresql.base, psycopg, rest_framework")
			pythonAdopt(t, python, installed)
		})
	}
}

func pythonAdopt(t *testing.T, python, installed string) {
	db, project := pgtest.New(t), t.TempDir()
	letAppCreateTables(t, db)
	db.SetLoginPolicy("confirm_strangers = false") // Until a test turns it on.
	env := append(pgVariables(t, db, pgtest.App), "PYTHONPATH="+installed)
	run := func(arguments ...string) string { return pythonRun(t, project, env, python, arguments...) }

	run("-m", "django", "startproject", "shop", ".")
	shop := filepath.Join(project, "shop")
	settings := filepath.Join(shop, "settings.py")
	check.NoError(t, os.CopyFS(shop, os.DirFS(filepath.Join("testdata", "python"))))
	check.NoError(t, os.Rename(settings, filepath.Join(shop, "generated.py")))
	check.NoError(t, os.Rename(filepath.Join(shop, "site_settings.py"), settings))
	run("manage.py", "migrate")
	signIn := func() string {
		return pythonFind(t, `session=(\w+)`, run("manage.py", "shell", "-c", "import shop.new_session"))
	}
	session := signIn()

	unadopted, err := os.ReadFile(settings)
	check.NoError(t, err)
	readme, err := os.ReadFile(inCheckout(t, "db", "clients", "python", "README.md"))
	check.NoError(t, err)
	pythonAppend(t, settings, pythonFind(t, "(?s)```python\n(.*?)```", string(readme)))
	env = append(env, "OLD_SESSION="+session,
		"APP_URL="+db.URL(pgtest.App), "ADMIN_URL="+db.URL(pgtest.Admin), "OWNER_URL="+db.URL(pgtest.Owner),
		"EMPTY_URL="+pgtest.Empty(t).URL(pgtest.App))
	t.Log(pythonFind(t, `(Ran [1-9]\d* tests)`, run("manage.py", "test", "--testrunner=shop.runner.InPlace")))

	current := signIn()

	// The project's own tests get a database without Latch, which is made here since the app's user may make none.
	bare := pgtest.Empty(t)
	letAppCreateTables(t, bare)
	pythonAppend(t, settings, "LATCH_ENABLED = False\n"+
		`DATABASES["default"]["TEST"] = {"NAME": "`+connectionOf(t, bare, pgtest.App).Database+"\"}\n")
	t.Log(pythonFind(t, `(Ran [1-9]\d* tests)`, run("manage.py", "test", "--keepdb", "shop.own_tests")))

	// Removing the package's lines keeps the sessions that began before it and under it.
	check.NoError(t, os.WriteFile(settings, unadopted, 0o600))
	env = append(env, "NEW_SESSION="+current)
	run("manage.py", "shell", "-c", "import shop.after_removal")
}

func pythonNeed(t *testing.T, python, modules string) {
	t.Helper()
	if exec.Command(python, "-c", "import "+modules).Run() != nil {
		pgtest.Skip(t, python+" needs "+modules+"; run .ci/clients/python-install on Debian")
	}
}

func pythonRun(t *testing.T, folder string, env []string, python string, arguments ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), python, arguments...)
	cmd.Dir, cmd.Env = folder, append(os.Environ(), env...)
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, output)
	}
	return string(output)
}

// pythonFind returns the pattern's first group.
func pythonFind(t *testing.T, pattern, text string) string {
	t.Helper()
	match := regexp.MustCompile(pattern).FindStringSubmatch(text)
	if match == nil {
		t.Fatalf("%s is not in:\n%s", pattern, text)
	}
	return match[1]
}

func pythonAppend(t *testing.T, path, lines string) {
	text, err := os.ReadFile(path)
	check.NoError(t, err)
	check.NoError(t, os.WriteFile(path, append(text, lines...), 0o600))
}
