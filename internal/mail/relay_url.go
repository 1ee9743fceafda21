package mail

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"strconv"

	"github.com/pglatch/pglatch/internal/loopback"
)

var defaultPorts = map[string]string{"smtp": "587", "smtps": "465"}

// newRelay reads --smtp-url. Its errors quote no part of the URL: a password
// with an unescaped character can end up in any of them.
func newRelay(rawURL, helo string) (*relay, error) {
	parsed, err := url.Parse(rawURL)
	if err != nil || defaultPorts[parsed.Scheme] == "" || parsed.Hostname() == "" ||
		(parsed.Path != "" && parsed.Path != "/") || parsed.Fragment != "" {
		return nil, errors.New("--smtp-url must look like smtp://user:password@host:587 or smtps://user:password@host:465, " +
			"with punctuation in the user and password percent-encoded")
	}
	host, port := parsed.Hostname(), cmp.Or(parsed.Port(), defaultPorts[parsed.Scheme])
	if number, err := strconv.ParseUint(port, 10, 16); err != nil || number == 0 {
		return nil, errors.New("--smtp-url needs a port from 1 to 65535")
	}
	roots, err := privateCA(parsed.RawQuery)
	if err != nil {
		return nil, err
	}
	password, _ := parsed.User.Password()
	return &relay{
		address:     net.JoinHostPort(host, port),
		helo:        helo,
		sendTimeout: SendTimeout,
		user:        parsed.User.Username(),
		password:    password,
		implicitTLS: parsed.Scheme == "smtps",
		loopback:    loopback.IsHost(host),
		tls:         &tls.Config{ServerName: host, RootCAs: roots, MinVersion: tls.VersionTLS12},
	}, nil
}

// privateCA returns nil, which means the system's roots, if the URL names no CA.
func privateCA(rawQuery string) (*x509.CertPool, error) {
	if rawQuery == "" {
		return nil, nil
	}
	query, err := url.ParseQuery(rawQuery)
	if err != nil || len(query) != 1 || len(query["ca"]) != 1 {
		return nil, errors.New("--smtp-url takes one option, ?ca=FILE: remove the others, and percent-encode punctuation in the password")
	}
	pem, err := os.ReadFile(query.Get("ca"))
	if err != nil {
		return nil, fmt.Errorf("--smtp-url: ?ca= must name a readable file: %w", errors.Unwrap(err))
	}
	roots := x509.NewCertPool()
	if !roots.AppendCertsFromPEM(pem) {
		return nil, errors.New("--smtp-url: ?ca= must name a file with a certificate in PEM form")
	}
	return roots, nil
}
