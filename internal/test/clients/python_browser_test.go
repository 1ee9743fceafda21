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

var pythonMailedCode = regexp.MustCompile(`(?m)^(\w{4}-\w{4}-\w{4})\r?$`)

// pythonBrowserSettings gives a generated project a database, a mailer that prints, and allauth beside its admin.
const pythonBrowserSettings = `
import os
DATABASES = {"default": {"ENGINE": "django.db.backends.postgresql", "NAME": os.environ["PGDATABASE"]}}
EMAIL_BACKEND = "django.core.mail.backends.console.EmailBackend"
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
INSTALLED_APPS += ["allauth", "allauth.account"]
MIDDLEWARE += ["allauth.account.middleware.AccountMiddleware"]
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_RATE_LIMITS = False
`

// TestPythonInABrowser has a generated project adopt the README's lines.
func TestPythonInABrowser(t *testing.T) {
	t.Parallel()
	python := inCheckout(t, "bin", "python", "bin", "python")
	pythonNeed(t, python, "allauth, psycopg")
	pgtest.Need(t, "chromium")
	db, project := pgtest.New(t), t.TempDir()
	letAppCreateTables(t, db)
	env := append(pgVariables(t, db, pgtest.App), "PYTHONPATH="+inCheckout(t, "db", "clients", "python", "src"),
		"PYTHONDONTWRITEBYTECODE=1", "PYTHONUNBUFFERED=1", "DJANGO_SUPERUSER_PASSWORD="+right)
	run := func(arguments ...string) { pythonRun(t, project, env, python, arguments...) }

	run("-m", "django", "startproject", "shop", ".")
	readme, err := os.ReadFile(inCheckout(t, "db", "clients", "python", "README.md"))
	check.NoError(t, err)
	pythonAppend(t, filepath.Join(project, "shop", "settings.py"),
		pythonBrowserSettings+pythonFind(t, "(?s)```python\n(.*?)```", string(readme)))
	pythonAppend(t, filepath.Join(project, "shop", "urls.py"),
		"from django.urls import include\nurlpatterns.append(path('accounts/', include('allauth.urls')))\n")
	run("manage.py", "migrate")
	run("manage.py", "createsuperuser", "--no-input", "--username=ada", "--email="+ada)
	check.Equal(t, "waivers after createsuperuser", pgtest.Value[int](db, pgtest.Owner, "SELECT count(*) FROM latch.waivers"), 1)

	server := exec.Command(python, "manage.py", "runserver", "--noreload", "127.0.0.1:0")
	server.Dir, server.Env = project, append(os.Environ(), env...)
	site := demoKind{name: "the Django project"}.serve(t, server)
	codes := func(t *testing.T) (codes []string) {
		for _, match := range pythonMailedCode.FindAllStringSubmatch(site.log(t), -1) {
			codes = append(codes, match[1])
		}
		return codes
	}
	for _, app := range []browserApp{
		{name: "django-admin", signInPath: "/admin/login/", loginField: "username", protectedPath: "/admin/auth/group/?q=x", protectedText: "Select group"},
		{name: "django-allauth", signInPath: "/accounts/login/", loginField: "login", protectedPath: "/accounts/email/", protectedText: ada},
	} {
		app.url, app.passwordField, app.login, app.key, app.codes = site.url, "password", "ada", "ada", codes
		t.Run(app.name, func(t *testing.T) { checkInBrowser(t, db, app) })
	}
}
