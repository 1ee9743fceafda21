package console

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"path"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/http/httpguts"

	"github.com/pglatch/pglatch/internal/web"
)

const (
	contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self'; " +
		"form-action 'self'; frame-ancestors 'none'; base-uri 'none'"
	longestOperator = 320 // as in annotate_actions
)

// door decides who gets in. Nothing behind it checks again.
type door struct {
	site        *site
	crossOrigin *http.CrossOriginProtection

	// links is nil behind a proxy, and the rest is set only there.
	links          *links
	operatorHeader string
	proxies        web.Proxies
	publicHost     string
}

// newDoor refuses any settings that would expose the console.
func newDoor(config Config, address *net.TCPAddr) (*door, error) {
	behindProxy := config.OperatorHeader != ""
	switch {
	case behindProxy != (len(config.TrustedProxies) > 0):
		return nil, errors.New("--operator-header and --trusted-proxies go together: anyone can send a header, so it is believed only from your sign-in proxy")
	case !behindProxy && (!address.IP.IsLoopback() || config.PublicURL != ""):
		return nil, errors.New("the console has no sign-in of its own, so it stays on loopback. For another --listen or a --public-url, put it behind your sign-in proxy with --operator-header and --trusted-proxies")
	case behindProxy && !httpguts.ValidHeaderFieldName(config.OperatorHeader):
		return nil, fmt.Errorf("--operator-header: %q is not the name of a header, such as Remote-Email", config.OperatorHeader)
	}
	proxies, err := web.ParseProxies(config.TrustedProxies)
	if err != nil {
		return nil, err
	}
	d := &door{crossOrigin: http.NewCrossOriginProtection(), operatorHeader: config.OperatorHeader, proxies: web.TrustProxies(proxies)}
	if config.PublicURL == "" {
		return d, nil
	}
	public, err := url.Parse(config.PublicURL)
	if err != nil || public.Hostname() == "" || public.User != nil || public.Scheme != "https" && public.Scheme != "http" {
		return nil, errors.New("--public-url is not a URL such as https://console.example.com")
	}
	d.publicHost = public.Hostname()
	return d, d.crossOrigin.AddTrustedOrigin(public.Scheme + "://" + strings.ToLower(public.Host))
}

func (d *door) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Cache-Control", "no-store")
	header.Set("Content-Security-Policy", contentPolicy)
	header.Set("Cross-Origin-Opener-Policy", "same-origin")
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	header.Set("Referrer-Policy", "same-origin")
	header.Set("X-Content-Type-Options", "nosniff")
	r.Body = http.MaxBytesReader(w, r.Body, web.MaxBody)

	folder, file := path.Split(r.URL.Path)
	switch {
	case d.links == nil && !d.proxies.Sent(r):
		http.Error(w, "The console answers only its sign-in proxy. See --trusted-proxies.", http.StatusForbidden)
	case !d.isOwnHost(r):
		http.Error(w, "The console does not answer to this host name. Behind a proxy, set --public-url.", http.StatusForbidden)
	case d.crossOrigin.Check(r) != nil:
		http.Error(w, "Requests from other sites are refused.", http.StatusForbidden)
	case strings.HasSuffix(folder, "/assets/") && assets[file] != nil:
		assets[file].ServeHTTP(w, r)
	case d.links != nil:
		if name, admitted := d.links.admit(w, r); admitted {
			d.site.serve(w, r, name, "")
		}
	default:
		if operator, named := d.operator(r); named {
			d.site.serve(w, r, strings.TrimPrefix(r.URL.Path, "/"), operator)
		} else {
			showMessage(w, http.StatusForbidden, message{Title: "Sign in first",
				Text: "The sign-in proxy must name you in one " + d.operatorHeader + " header, and it did not."})
		}
	}
}

// isOwnHost stops DNS rebinding, in which a stranger's page reaches this port under a name of the stranger's. Any port
// will do, since a tunnel changes it.
func (d *door) isOwnHost(r *http.Request) bool {
	host := (&url.URL{Host: r.Host}).Hostname()
	if address := net.ParseIP(host); address != nil {
		local, _ := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
		if address.IsLoopback() || local != nil && address.Equal(local.IP) {
			return true
		}
	}
	return strings.EqualFold(host, "localhost") || d.publicHost != "" && strings.EqualFold(host, d.publicHost)
}

// operator refuses a repeated header, which means that the proxy passed on one from the client.
func (d *door) operator(r *http.Request) (name string, named bool) {
	names := r.Header.Values(d.operatorHeader)
	if len(names) != 1 {
		return "", false
	}
	name = strings.TrimSpace(names[0])
	return name, name != "" && utf8.ValidString(name) && utf8.RuneCountInString(name) <= longestOperator
}
