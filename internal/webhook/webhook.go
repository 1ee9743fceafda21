// Package webhook posts to --alert-url when an attack or a siege begins or ends. The database decides what to post,
// which server posts it, and when to try again.
//
// Whoever has the URL can post to the channel, so no part of it reaches a log or an error.
package webhook

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"strings"
	"syscall"
	"time"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/loopback"
)

// Both together are well within the minute for which an event is leased.
const (
	postTimeout   = 10 * time.Second
	settleTimeout = 5 * time.Second
)

// Webhook is a URL that takes alerts.
type Webhook struct {
	url    string
	client *http.Client
}

// New checks the URL. It returns nil if that is empty.
func New(address string) (*Webhook, error) {
	if address == "" {
		return nil, nil
	}
	parsed, err := url.Parse(strings.TrimSpace(address))
	if err != nil || parsed.Hostname() == "" || (parsed.Scheme != "https" && parsed.Scheme != "http") {
		return nil, errors.New("--alert-url must be a URL such as https://hooks.example.com/path")
	}
	if parsed.Scheme == "http" && !loopback.IsHost(parsed.Hostname()) {
		return nil, errors.New("--alert-url must be https unless its host is loopback, since the URL is a secret and alerts name logins")
	}
	noRedirects := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Webhook{url: parsed.String(), client: &http.Client{Timeout: postTimeout, CheckRedirect: noRedirects}}, nil
}

// PostNext posts one event, if any is due. A post that fails is logged and left for the database to offer again.
func (w *Webhook) PostNext(ctx context.Context, queries *db.Queries, log *slog.Logger) error {
	leased, err := queries.LeaseAlert(ctx)
	if err != nil || len(leased) == 0 {
		return err
	}
	alert := leased[0]
	log = log.With("id", alert.ID, "event", alert.Event, "kind", alert.Kind, "policy", alert.Policy)

	// Finish even if the server is stopping, or the next one would post it a second time.
	ctx = context.WithoutCancel(ctx)
	failure := w.post(ctx, alert)
	if failure != nil {
		log.Warn("a post to --alert-url failed, and will be tried again", "error", failure)
	} else {
		log.Info("posted to --alert-url")
	}
	ctx, cancel := context.WithTimeout(ctx, settleTimeout)
	defer cancel()
	return queries.SettleAlert(ctx, db.SettleAlertParams{Incident: alert.ID, Event: alert.Event, Delivered: failure == nil})
}

func (w *Webhook) post(ctx context.Context, alert db.AlertPost) error {
	body, err := json.Marshal(newMessage(alert))
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, w.url, bytes.NewReader(body))
	if err != nil {
		return withoutURL(err)
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := w.client.Do(request)
	if err != nil {
		return withoutURL(err)
	}
	defer response.Body.Close() // It is not read, since a reply may quote the URL.
	switch response.StatusCode / 100 {
	case 2:
		return nil
	case 3:
		return fmt.Errorf("it answered %d, and redirects are not followed: give the final URL", response.StatusCode)
	default:
		return fmt.Errorf("it answered %d", response.StatusCode)
	}
}

// withoutURL puts a failure in Latch's own words. Go's name the URL or its host, which some services make the secret.
func withoutURL(err error) error {
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return errors.New("its host name could not be looked up")
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return errors.New("its certificate is expired, for another name, or from an authority that is not trusted")
	}
	if failure, ok := errors.AsType[net.Error](err); ok && failure.Timeout() {
		return fmt.Errorf("it did not answer within %s", postTimeout)
	}
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return errno
	}
	if errors.Is(err, http.ErrSchemeMismatch) {
		return http.ErrSchemeMismatch
	}
	return errors.New("it closed the connection, or its answer was not valid")
}
