package breach

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/sync/semaphore"
	"golang.org/x/sync/singleflight"
)

const (
	userAgent = "Latch (https://github.com/pglatch/pglatch)"
	// requestDeadline includes the wait for one of the maxRequests turns.
	requestDeadline = 3 * time.Second
	maxRequests     = 16
	// silenceLimit is how long an HTTP/2 connection may be silent before a ping, and again before it is closed.
	silenceLimit = 3 * time.Second
)

type rangeAPI struct {
	base     string
	client   *http.Client
	deadline time.Duration
	turns    *semaphore.Weighted
	inFlight singleflight.Group
	cache    *rangeCache
}

// openRangeAPI does not quote the URL in its errors, since a mirror's may hold a password.
func openRangeAPI(address string) (*rangeAPI, error) {
	base := strings.TrimRight(address, "/")
	parsed, err := url.Parse(base)
	switch {
	case err != nil, parsed.Scheme != "http" && parsed.Scheme != "https", parsed.Hostname() == "":
		return nil, errors.New("it is not an http(s) URL with a host: write it like " + DefaultSource + ", or give a corpus as a plain path")
	case strings.ContainsAny(base, "?#"):
		return nil, errors.New("the URL has a query or a fragment: remove it, since /range/XXXXX is added to the end")
	case strings.HasSuffix(parsed.Path, "/range"):
		return nil, errors.New("the URL ends in /range: remove that, since /range/XXXXX is added to the end")
	}
	cache, err := newRangeCache()
	if err != nil {
		return nil, err
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = maxRequests
	// Over HTTP/2 all requests share one connection, and one that times out leaves it open. Without pings, a connection
	// that a firewall has dropped would be used until TCP gave up.
	transport.HTTP2 = &http.HTTP2Config{SendPingTimeout: silenceLimit, PingTimeout: silenceLimit}
	client := &http.Client{
		Transport: transport,
		// Follow no redirect, so that a hash's prefix is sent only to the configured source.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	return &rangeAPI{base: base, client: client, deadline: requestDeadline, turns: semaphore.NewWeighted(maxRequests), cache: cache}, nil
}

func (a *rangeAPI) contains(ctx context.Context, hash digest) (bool, error) {
	address := fmt.Sprintf("%s/range/%05X", a.base, hash.prefix())
	shared, err, _ := a.inFlight.Do(address, func() (any, error) {
		if hashes, found := a.cache.get(hash.prefix(), time.Now()); found {
			return hashes, nil
		}
		// Others may be waiting for this request, so it outlives a caller who leaves.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), a.deadline)
		defer cancel()
		hashes, err := a.fetch(ctx, address)
		if errors.Is(err, context.DeadlineExceeded) {
			// Whatever silenced this connection may have silenced the idle ones, and each would fail a look-up.
			a.client.CloseIdleConnections()
		}
		if err != nil {
			return nil, err
		}
		a.cache.add(hash.prefix(), hashes, time.Now())
		return hashes, nil
	})
	if err != nil {
		return false, fmt.Errorf("range API: %w", err)
	}
	return shared.(hashRange).contains(hash), nil
}

func (a *rangeAPI) fetch(ctx context.Context, address string) (hashRange, error) {
	if err := a.turns.Acquire(ctx, 1); err != nil {
		return nil, fmt.Errorf("%d requests are already waiting for it: %w", maxRequests, err)
	}
	defer a.turns.Release(1)

	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, a.loggable(err)
	}
	request.Header.Set("User-Agent", userAgent)
	request.Header.Set("Add-Padding", "true")
	response, err := a.client.Do(request)
	if err != nil {
		return nil, a.loggable(err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("it answered with status %d", response.StatusCode)
	}
	if endsOnlyByClosing(response) {
		return nil, errors.New("its reply may be cut short: it has no Content-Length and is not chunked")
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, maxRangeBytes+1))
	if err != nil {
		return nil, a.loggable(err)
	}
	hashes, err := parseRange(body)
	if err != nil {
		return nil, fmt.Errorf("its reply is not a range: %w", err)
	}
	return hashes, nil
}

// endsOnlyByClosing reports whether a reply has no marked end, so that a dropped connection would look like a full
// range.
func endsOnlyByClosing(r *http.Response) bool {
	return r.ProtoMajor == 1 && r.ContentLength < 0 && len(r.TransferEncoding) == 0 && !r.Uncompressed
}

// loggable reduces an error to a cause that is safe to log. net/http's errors quote the URL, which holds a hash's
// prefix.
func (a *rangeAPI) loggable(err error) error {
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("no whole reply within %s: %w", a.deadline, context.DeadlineExceeded)
	}
	if cause, ok := errors.AsType[*net.OpError](err); ok {
		return cause
	}
	if cause, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return cause
	}
	if errors.Is(err, http.ErrSchemeMismatch) {
		return http.ErrSchemeMismatch
	}
	return errors.New("its reply is cut short or is not HTTP")
}

func (a *rangeAPI) Close() error {
	a.client.CloseIdleConnections()
	return nil
}
