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
	Listen         string        `default:"127.0.0.1:8080" placeholder:"HOST:PORT" help:"Where to listen. The server speaks plain HTTP, so put a TLS proxy in front. Unset: 127.0.0.1:8080."`
	PublicURL      string        `name:"public-url" placeholder:"URL" help:"The origin that browsers use, with no path, such as https://login.example.com. Links, tokens and passkeys are bound to it, and cookies are Secure only if it is https. Required unless --listen is loopback. Unset: http://localhost:PORT."`
	AllowedOrigins []string      `placeholder:"ORIGIN" help:"Other origins, separated by commas, that sign-in may return to and whose scripts may call the JSON routes. No paths or wildcards. Unset: none."`
	CookieDomain   string        `placeholder:"DOMAIN" help:"Also set a cookie for this domain, such as example.com, so that /auth works for apps on its other hosts. It must cover the host of --public-url, and not be a public suffix. Unset: /auth works only for apps on that host."`
	TrustedProxies []string      `placeholder:"CIDR" help:"Your proxies' addresses or CIDRs, separated by commas; /0 is refused. X-Forwarded-For is read only from these, and the client is its last hop that is not one of them, so each must append the address that it saw. Unset: none, and clients behind a proxy share its rate limits; with --dev, loopback."`
	ResponseFloor  time.Duration `placeholder:"DURATION" help:"The least time that a failed sign-in takes, up to 10s. The server raises it to outlast the slowest hash stored, and under load. On unlike machines, give all servers one that suits the slowest. Unset: measured at start."`
	BreachSource   string        `placeholder:"SOURCE" help:"Where passwords are checked for breaches: a range API's base URL, the Pwned Passwords downloader's file or folder of SHA-1 hashes, or off. Unset: Have I Been Pwned; with --dev, a small sample."`
	SMTPURL        string        `name:"smtp-url" placeholder:"URL" help:"The mail relay. smtps://user:password@host uses TLS from the start, on port 465 unless another is given. smtp://user:password@host uses STARTTLS, on port 587; only a loopback host may go without. Percent-encode the user and password. Add ?ca=FILE to trust a private certificate authority. To keep the password out of the process list, use the variable or --smtp-url-file. Unset, and with no --mail-dir: mail stays queued."`
	MailDir        string        `placeholder:"DIR" help:"Write each mail to this folder as an .eml file, in place of --smtp-url. Unset: none; with --dev and no relay, mail under --data-dir."`
	MailFrom       string        `placeholder:"ADDRESS" help:"The sender of mail, which the relay must allow. Unset: latch@ and the host of --public-url."`
	MetricsListen  string        `placeholder:"HOST:PORT" help:"Serve Prometheus metrics here, at /metrics. Anyone who can connect may read them, so keep it private; with --dev it must be loopback. Unset: no metrics."`
	AlertURL       string        `name:"alert-url" placeholder:"URL" help:"POST JSON here when an attack or a siege begins or ends; a Slack webhook will do. It must be https, or loopback. Give every server the same. To keep it out of the process list, use the variable or --alert-url-file. Unset: alerts are only logged."`
	DisableSignUp  bool          `help:"Refuse /register and the sign-up links already mailed. Accounts then come from latch account add, invite and import. Unset: anyone may sign up."`
	SiteName       string        `placeholder:"NAME" help:"Your name in pages, mails and authenticator apps: one line of up to 60 characters, with no colon. Unset: the host of --public-url."`
	Logo           string        `placeholder:"FILE" help:"An SVG, PNG, JPEG or WebP file of up to 1 MiB, for the top of each page. It can load nothing from elsewhere. Unset: Latch's icon."`
	Stylesheet     string        `placeholder:"FILE" help:"A CSS file of up to 1 MiB, which the pages load after their own. It can load nothing from elsewhere. Unset: none."`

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
