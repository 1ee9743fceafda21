package server

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/url"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// Config is the server's settings. Its tags are the flags of `latch serve`.
type Config struct {
	Listen         string        `default:"127.0.0.1:8080" placeholder:"HOST:PORT" help:"Where to listen. Unset: 127.0.0.1:8080."`
	PublicURL      string        `name:"public-url" placeholder:"URL" help:"The origin that browsers use, such as https://login.example.com. Unset: http://localhost:PORT, on loopback only."`
	AllowedOrigins []string      `placeholder:"ORIGIN" help:"Other origins that sign-in may return to, and whose pages may call the JSON routes. Unset: none."`
	CookieDomain   string        `placeholder:"DOMAIN" help:"Also set a cookie for this domain, such as example.com, so that /auth works for apps on its other hosts. Unset: only for apps on the host of --public-url."`
	TrustedProxies []string      `placeholder:"CIDR" help:"Proxies whose X-Forwarded-For is believed. Unset: none, or loopback with --dev."`
	ResponseFloor  time.Duration `placeholder:"DURATION" help:"The least time that a failed sign-in takes. It is raised to outlast the slowest hash stored. Unset: measured at start."`
	BreachSource   string        `placeholder:"SOURCE" help:"A range API's base URL, a corpus file or folder, or off. Unset: Have I Been Pwned, or a sample with --dev."`
	SMTPURL        string        `name:"smtp-url" placeholder:"URL" help:"Send mail through smtp://user:password@host:587 or smtps://user:password@host:465. Unset, and with no --mail-dir: mail stays queued."`
	MailDir        string        `placeholder:"DIR" help:"Write each mail to this folder as an .eml file instead."`
	MailFrom       string        `placeholder:"ADDRESS" help:"The sender. Unset: latch@ and the host of --public-url."`
	MetricsListen  string        `placeholder:"HOST:PORT" help:"Serve Prometheus metrics here, at /metrics, to anyone who can connect. Unset: no metrics."`
	DisableSignUp  bool          `help:"Refuse sign-ups. Accounts then come from latch account."`
	SiteName       string        `placeholder:"NAME" help:"Your name in pages, mails and authenticator apps. Unset: the host of --public-url."`
	Logo           string        `placeholder:"FILE" help:"An SVG, PNG, JPEG or WebP file for the top of each page. Unset: Latch's icon."`
	Stylesheet     string        `placeholder:"FILE" help:"A CSS file that the pages load after their own. Unset: none."`

	DatabaseURL string `kong:"-"`
	// Secret is LATCH_SECRET. It is not a flag, since any user of the machine can read a command line.
	Secret string       `kong:"-"`
	Log    *slog.Logger `kong:"-"`
	// Dev is --dev, which keeps the metrics on loopback.
	Dev bool `kong:"-"`
	// Links, if set, is shown each mailed link. Only --dev sets it.
	Links io.Writer `kong:"-"`
}

const maxResponseFloor = 10 * time.Second

func (c *Config) checkFloor() error {
	if c.ResponseFloor < 0 || c.ResponseFloor > maxResponseFloor {
		return fmt.Errorf("--response-floor must be between 0 and %s", maxResponseFloor)
	}
	return nil
}

const maxSiteName = 60

func (c *Config) siteName(origin *url.URL) (string, error) {
	name := strings.TrimSpace(c.SiteName)
	// An authenticator app reads a colon as the end of the name.
	unfit := func(r rune) bool {
		return r == ':' || r == utf8.RuneError || unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp)
	}
	if utf8.RuneCountInString(name) > maxSiteName || strings.ContainsFunc(name, unfit) {
		return "", fmt.Errorf("--site-name must be one line of at most %d characters, with no colon", maxSiteName)
	}
	return cmp.Or(name, origin.Hostname()), nil
}

func (c *Config) origin(listening *net.TCPAddr) (*url.URL, error) {
	if c.PublicURL != "" {
		return parseOrigin("--public-url", c.PublicURL)
	}
	if !listening.IP.IsLoopback() {
		return nil, errors.New("--listen is not loopback, so set --public-url to the origin that browsers use, such as https://login.example.com")
	}
	// Use localhost rather than 127.0.0.1, because passkeys need a domain name.
	return &url.URL{Scheme: "http", Host: fmt.Sprintf("localhost:%d", listening.Port)}, nil
}

func (c *Config) allowedOrigins() ([]string, error) {
	var origins []string
	for _, text := range c.AllowedOrigins {
		origin, err := parseOrigin("each of --allowed-origins", text)
		if err != nil {
			return nil, err
		}
		origins = append(origins, origin.String())
	}
	return origins, nil
}

// parseOrigin returns an origin as browsers write it: lower case, with no default port.
func parseOrigin(flag, text string) (*url.URL, error) {
	parsed, err := url.Parse(strings.TrimSuffix(strings.ToLower(strings.TrimSpace(text)), "/"))
	if err != nil || parsed.Hostname() == "" || strings.ContainsAny(parsed.Host, "*;,'") || (parsed.Scheme != "https" && parsed.Scheme != "http") ||
		parsed.String() != parsed.Scheme+"://"+parsed.Host {
		return nil, fmt.Errorf("%s must be an origin with no path, such as https://login.example.com", flag)
	}
	parsed.Host = strings.TrimSuffix(parsed.Host, map[string]string{"http": ":80", "https": ":443"}[parsed.Scheme])
	return parsed, nil
}
