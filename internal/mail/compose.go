package mail

import (
	"embed"
	"errors"
	"fmt"
	htmltemplate "html/template"
	"io/fs"
	"maps"
	netmail "net/mail"
	"path"
	"regexp"
	"slices"
	"strings"
	"text/template"
	"time"
	"unicode"

	gomail "github.com/wneessen/go-mail"
	"golang.org/x/net/idna"
)

// Limits from RFC 5321, in bytes.
const (
	maxAddress = 254
	maxLine    = 998
)

//go:embed templates
var templates embed.FS

var (
	textLayout = template.Must(template.ParseFS(templates, "templates/layout.txt"))
	htmlLayout = htmltemplate.Must(htmltemplate.ParseFS(templates, "templates/layout.html"))
	kinds      = parseKinds()
)

func parseKinds() map[string]*template.Template {
	files, err := fs.Glob(templates, "templates/kinds/*.txt")
	if err != nil {
		panic(err)
	}
	parsed := map[string]*template.Template{}
	for _, file := range files {
		kind := strings.TrimSuffix(path.Base(file), ".txt")
		parsed[kind] = template.Must(template.New(kind).Funcs(template.FuncMap{"when": inWords}).ParseFS(templates, "templates/closing.txt", file))
	}
	return parsed
}

// Kinds returns the kinds of letter that this program can write.
func Kinds() []string { return slices.Sorted(maps.Keys(kinds)) }

func inWords(moment time.Time) string {
	return moment.UTC().Format("2 January 2006 at 15:04 UTC")
}

// facts is what a kind's template may use.
type facts struct {
	Letter
	Service string
	Origin  string
}

// page is the input of the text and HTML layouts.
type page struct {
	Service, Subject      string
	Opening, Closing      []string
	Action, Link, Expires string
	CodeUse, Code         string

	ownURL *regexp.Regexp
}

func (m *Mailer) page(letter Letter) (page, error) {
	kind, known := kinds[letter.Kind]
	if !known {
		return page{}, fmt.Errorf("unknown kind of mail %q", letter.Kind)
	}
	given := facts{Letter: letter, Service: m.siteName, Origin: m.origin.Scheme + "://" + m.origin.Host}
	var failed error
	words := func(name string) string {
		var out strings.Builder
		failed = errors.Join(failed, kind.ExecuteTemplate(&out, name, given))
		return strings.TrimSpace(out.String())
	}
	action, closing := "action", "closing"
	if letter.TakesBack {
		action, closing = "take-back action", "take-back closing"
	}
	result := page{
		ownURL:  ownURLs(given.Origin),
		Service: given.Service,
		Subject: words("subject"),
		Opening: strings.Split(words("opening"), "\n"),
		Closing: strings.Split(words(closing), "\n"),
	}
	if kind.Lookup(action) != nil {
		if letter.Link == "" {
			return page{}, fmt.Errorf("mail of kind %q needs a link", letter.Kind)
		}
		result.Action, result.Link = words(action), letter.Link
		if !letter.LinkExpires.IsZero() {
			result.Expires = inWords(letter.LinkExpires)
		}
	}
	if kind.Lookup("code") != nil {
		if letter.Code == "" {
			return page{}, fmt.Errorf("mail of kind %q needs a code", letter.Kind)
		}
		result.CodeUse, result.Code = words("code"), letter.Code
	}
	return result, failed
}

func (m *Mailer) compose(letter Letter) (*gomail.Msg, error) {
	to, err := recipient(letter.To)
	if err != nil {
		return nil, err
	}
	content, err := m.page(letter)
	if err != nil {
		return nil, err
	}
	var text, html strings.Builder
	if err := errors.Join(textLayout.Execute(&text, content), htmlLayout.Execute(&html, content)); err != nil {
		return nil, err
	}
	encoding := gomail.EncodingQP
	if m.unencoded && linesFit(text.String()) && linesFit(html.String()) {
		encoding = gomail.NoEncoding
	}
	message := gomail.NewMsg(gomail.WithEncoding(encoding), gomail.WithNoDefaultUserAgent())
	message.FromMailAddress(m.from)
	message.ToMailAddress(to)
	message.Subject(content.Subject)
	message.SetMessageIDWithValue(letter.fingerprint() + "@" + domainOf(m.from))
	message.SetGenHeader("Auto-Submitted", "auto-generated")
	message.SetBodyString(gomail.TypeTextPlain, strings.ReplaceAll(text.String(), "\n", "\r\n"))
	message.AddAlternativeString(gomail.TypeTextHTML, strings.ReplaceAll(html.String(), "\n", "\r\n"))
	return message, nil
}

// recipient accepts one bare address only: a name, a comment or a list could
// send the link somewhere other than the address on the account.
func recipient(to string) (*netmail.Address, error) {
	if len(to) > maxAddress {
		return nil, fmt.Errorf("%w: the address is longer than %d bytes", ErrPermanent, maxAddress)
	}
	// Parse the name as if quoted. Some carriers gave out names with stray dots,
	// which are valid in quotes, and net/mail writes them so.
	name, domain, _ := strings.Cut(to, "@")
	address, err := netmail.ParseAddress(`"` + name + `"@` + domain)
	if err != nil || address.Address != to || strings.ContainsAny(name, "<>(),;:") || strings.ContainsFunc(to, isSpaceOrControl) {
		return nil, fmt.Errorf("%w: %q is not one plain email address", ErrPermanent, to)
	}
	// With its domain in ASCII, the address needs no SMTPUTF8 at any hop.
	if isASCII(name) && !isASCII(domain) {
		if ascii, err := idna.Lookup.ToASCII(domain); err == nil {
			address.Address = name + "@" + ascii
		}
	}
	return address, nil
}

func isSpaceOrControl(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }

func linesFit(body string) bool {
	for line := range strings.SplitSeq(body, "\n") {
		if len(line) > maxLine {
			return false
		}
	}
	return true
}
