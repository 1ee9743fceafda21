package pages_test

import (
	"bytes"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/pquerna/otp/totp"
	"golang.org/x/net/html"

	"github.com/pglatch/pglatch/internal/server"
	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

const (
	bob   = servertest.Bob
	right = servertest.RightPassword
	fresh = "a kettle full of paper moons"
	wrong = servertest.WrongPassword
	app   = "https://app.x.test"
)

// site adds this package's steps to the shared fixture.
type site struct{ *servertest.Site }

// newSite returns a running site where Bob has an account, and which may send people on to the app.
func newSite(t *testing.T, options ...func(*server.Config)) *site {
	t.Helper()
	return &site{servertest.NewSite(t, append(options, func(c *server.Config) { c.AllowedOrigins = []string{app} })...)}
}

// tab reads pages as a browser without JavaScript does, and checks each one that it is shown.
type tab struct {
	*servertest.Browser
	servertest.Reply
	site *site
	// at is the last address fetched or, if that led off the site, where it led.
	at       string
	elements []*html.Node
}

func (s *site) open(address string) *tab {
	s.T.Helper()
	return (&tab{Browser: s.Browser(), site: s}).open(address)
}

func (s *site) signedIn() *tab {
	s.T.Helper()
	return s.open("/sign-in").signIn(bob, right).shows(200, "Account security")
}

func (b *tab) signIn(email, password string) *tab {
	b.site.T.Helper()
	return b.press("Sign in", "Email", email, "Password", password)
}

func (b *tab) open(address string) *tab {
	b.site.T.Helper()
	b.at = strings.TrimPrefix(address, b.site.Origin)
	if !strings.HasPrefix(b.at, "/") {
		return b
	}
	return b.load(b.Get(b.at))
}

func (b *tab) post(path, form string) *tab {
	b.site.T.Helper()
	b.Browser.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	reply := b.Post(path, form)
	b.Browser.Header.Del("Content-Type")
	b.at = path
	return b.load(reply)
}

var formID = regexp.MustCompile(`name="once" value="\w+"`)

func (b *tab) load(reply servertest.Reply) *tab {
	b.site.T.Helper()
	b.Reply, b.elements = reply, nil
	if reply.Status == http.StatusSeeOther {
		return b.open(reply.Header.Get("Location"))
	}
	document, err := html.Parse(bytes.NewReader(reply.Body))
	if err != nil {
		b.site.T.Fatal(err)
	}
	for node := range document.Descendants() {
		if node.Type == html.ElementNode {
			b.elements = append(b.elements, node)
		}
	}
	b.checkHeaders()
	b.checkMarkup()
	// Tests compare whole pages, which differ in each form's random id.
	b.Body = formID.ReplaceAll(b.Body, nil)
	return b
}

func (b *tab) checkHeaders() {
	t := b.site.T
	t.Helper()
	images := "'self'"
	if bytes.Contains(b.Body, []byte("data:image/png")) {
		images += " data:"
	}
	for name, want := range map[string]string{
		"Content-Type": "text/html; charset=utf-8", "Cache-Control": "no-store",
		"X-Content-Type-Options": "nosniff", "Referrer-Policy": "strict-origin",
		"Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src " + images +
			"; form-action 'self' " + app + "; frame-ancestors 'none'; base-uri 'none'",
	} {
		check.Equal(t, b.at+" "+name, b.Reply.Header.Get(name), want)
	}
}

func (b *tab) checkMarkup() {
	t := b.site.T
	t.Helper()
	for _, secret := range []string{right, fresh, wrong} {
		check.Equal(t, b.at+" echoes a password", bytes.Contains(b.Body, []byte(secret)), false)
	}
	for _, node := range b.elements {
		if node.Data == "style" || node.Data == "script" && node.FirstChild != nil {
			t.Errorf("%s has an inline %s", b.at, node.Data)
		}
		if node.Data == "form" && attr(node, "method") == "post" && valuesOf(node).Get("once") == "" {
			t.Errorf("%s has a form without the template \"stamp\"", b.at)
		}
		for _, a := range node.Attr {
			if a.Key == "style" || strings.HasPrefix(a.Key, "on") {
				t.Errorf("%s has the attribute %s", b.at, a.Key)
			}
		}
		for id := range strings.FieldsSeq(attr(node, "aria-describedby") + " " + attr(node, "for")) {
			b.byID(id)
		}
	}
}

func (b *tab) find(what string, matches func(*html.Node) bool) *html.Node {
	b.site.T.Helper()
	for _, node := range b.elements {
		if matches(node) {
			return node
		}
	}
	b.site.T.Fatalf("%s has no %s:\n%s", b.at, what, b.Body)
	return nil
}

func (b *tab) byID(id string) *html.Node {
	b.site.T.Helper()
	return b.find("#"+id, func(n *html.Node) bool { return attr(n, "id") == id })
}

func (b *tab) byText(tag, words string) *html.Node {
	b.site.T.Helper()
	return b.find(tag+" "+words, func(n *html.Node) bool { return n.Data == tag && text(n) == words })
}

func (b *tab) field(label string) *html.Node {
	b.site.T.Helper()
	return b.byID(attr(b.byText("label", label), "for"))
}

func (b *tab) follow(link string) *tab {
	b.site.T.Helper()
	return b.open(attr(b.byText("a", link), "href"))
}

// press sends a button's form. typed is pairs of a label and a value.
func (b *tab) press(button string, typed ...string) *tab {
	b.site.T.Helper()
	return b.post(b.filled(button, typed...))
}

// filled returns where a button's form goes, and what it sends.
func (b *tab) filled(button string, typed ...string) (path, body string) {
	b.site.T.Helper()
	form := b.byText("button", button)
	for form.Data != "form" {
		form = form.Parent
	}
	values := valuesOf(form)
	for i := 0; i < len(typed); i += 2 {
		values.Set(attr(b.field(typed[i]), "name"), typed[i+1])
	}
	return attr(form, "action"), values.Encode()
}

func valuesOf(form *html.Node) url.Values {
	values := url.Values{}
	for node := range form.Descendants() {
		if name := attr(node, "name"); name != "" {
			values.Set(name, attr(node, "value"))
		}
	}
	return values
}

func (b *tab) says(words string) bool { return strings.Contains(text(b.elements[0]), words) }

func (b *tab) shows(status int, words string) *tab {
	b.site.T.Helper()
	if b.elements == nil {
		b.site.T.Fatalf("left the site for %s", b.at)
	}
	if b.Status != status || !b.says(words) {
		b.site.T.Fatalf("%s: want %d %q, got %d %s", b.at, status, words, b.Status, text(b.elements[0]))
	}
	return b
}

// refuses expects a problem beside one field.
func (b *tab) refuses(status int, label, words string) *tab {
	b.site.T.Helper()
	input := b.shows(status, words).field(label)
	check.Equal(b.site.T, label+" is invalid", attr(input, "aria-invalid"), "true")
	if problem := text(b.byID(attr(input, "id") + "-problem")); problem == "" || !strings.Contains(problem, words) {
		b.site.T.Errorf("beside %s: got %q, want %q", label, problem, words)
	}
	return b
}

// addApp returns the app's secret and the recovery codes.
func (b *tab) addApp() (secret string, codes []string) {
	b.site.T.Helper()
	secret = text(b.open("/account").follow("Set up authenticator app").press("Continue", "Password", right).byID("secret"))
	b.press("Turn on", "Code from your app", b.site.code(secret, 0)).shows(200, "Save your recovery codes")
	return secret, strings.Fields(text(b.byID("recovery-codes")))
}

func (s *site) code(secret string, ahead time.Duration) string {
	code, err := totp.GenerateCode(secret, time.Now().Add(ahead))
	if err != nil {
		s.T.Fatal(err)
	}
	return code
}

// addPasskey stores one that is good for listing only.
func (s *site) addPasskey(name string) {
	s.DB.Exec(pgtest.Owner, `INSERT INTO latch.passkeys (id, account_id, sign_count, backup_eligible, backed_up, public_key, transports, verifies_user, name)
		SELECT sha256(random()::text::bytea), id, 0, true, true, 'key', '{}', true, $1 FROM latch.accounts WHERE email = $2`, name, bob)
}

func attr(node *html.Node, key string) string {
	for _, a := range node.Attr {
		if a.Key == key {
			return a.Val
		}
	}
	return ""
}

func text(node *html.Node) string {
	var words []string
	for inner := range node.Descendants() {
		if inner.Type == html.TextNode {
			words = append(words, strings.Fields(inner.Data)...)
		}
	}
	return strings.Join(words, " ")
}
