// Package web is the HTTP edge that every route passes through. It bounds a request's size and time, checks its origin,
// finds the client's address, and turns it into an auth.Visit. Afterwards it turns the flow's changes to that visit
// into cookies and headers. Links and cookies follow the configured origin, never the Host header.
package web

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/pglatch/pglatch/internal/auth"
	"github.com/pglatch/pglatch/internal/auth/admission"
)

const (
	// MaxBody is the largest request body, in bytes.
	MaxBody = 64 << 10
	// requestTimeout bounds the waits in queues and most database calls. Checking a secret has its own timeouts.
	requestTimeout = 8 * time.Second
)

// Edge holds what all routes share.
type Edge struct {
	// CookieDomain, if set, is the domain whose hosts get the domain cookie.
	CookieDomain string
	// DomainCookieFor returns the domain cookie that belongs to a session cookie.
	DomainCookieFor func(sessionCookie string) string

	origin      *url.URL
	allowed     []string
	addresses   Proxies
	crossOrigin *http.CrossOriginProtection
	log         *slog.Logger
}

// New returns the edge of a server that browsers reach at origin, and that the allowed origins may also call.
func New(origin *url.URL, allowed []string, addresses Proxies, log *slog.Logger) (*Edge, error) {
	crossOrigin := http.NewCrossOriginProtection()
	// Trust the server's own origin by name: behind a proxy, Host may differ from the Origin that its pages send.
	for _, trusted := range append([]string{origin.String()}, allowed...) {
		if err := crossOrigin.AddTrustedOrigin(trusted); err != nil {
			return nil, err
		}
	}
	return &Edge{origin: origin, allowed: allowed, addresses: addresses, crossOrigin: crossOrigin, log: log}, nil
}

func (e *Edge) isLocal() bool { return e.origin.Hostname() == "localhost" }

// Request is an HTTP request that has passed the edge.
type Request struct {
	*http.Request
	Visit *auth.Visit
	// Content is the whole body.
	Content []byte
}

// A Route runs a flow and returns how to answer. It writes nothing itself, so that cookies and headers go first.
type Route func(*Request) (http.Handler, error)

// A Refuser renders a refusal with this status, as JSON or as a page.
type Refuser func(r *Request, refusal *auth.Refusal, status int) http.Handler

// Handle serves a route.
func (e *Edge) Handle(route Route, refuse Refuser) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Cache-Control", "no-store")
		header.Set("X-Content-Type-Options", "nosniff")

		request := &Request{Request: r, Visit: &auth.Visit{}}
		err := e.read(w, request)
		before := *request.Visit
		var answer http.Handler
		if err == nil {
			ctx, cancel := context.WithTimeout(r.Context(), requestTimeout)
			defer cancel()
			request.Request = r.WithContext(ctx)
			done := keepOpen(r)
			answer, err = route(request)
			done()
		}

		var refusal *auth.Refusal
		if err != nil {
			var status int
			refusal, status = e.Refuse(r, err)
			answer = refuse(request, refusal, status)
		}
		e.writeCookies(w, &before, request.Visit)
		writeLimits(header, request.Visit.Quota, refusal)
		answer.ServeHTTP(w, r)
	})
}

func (e *Edge) read(w http.ResponseWriter, r *Request) error {
	if e.crossOrigin.Check(r.Request) != nil {
		return &auth.Refusal{Code: CrossOrigin, Detail: "Requests from other sites are refused."}
	}
	tooLarge := &auth.Refusal{Code: TooLarge, Detail: "The request body is over 64 KiB."}
	if r.ContentLength > MaxBody {
		return tooLarge
	}
	content, err := io.ReadAll(http.MaxBytesReader(w, r.Body, MaxBody))
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return tooLarge
	} else if err != nil {
		return &auth.Refusal{Code: auth.InvalidRequest, Detail: "The request body was cut short or came too slowly."}
	}
	address, err := e.addresses.Client(r.Request)
	if err != nil {
		return err
	}

	r.Content = content
	*r.Visit = auth.Visit{
		Address:       address,
		AddressIsOwn:  e.addresses.isOwn(r.Request, e.isLocal()),
		UserAgent:     strings.ToValidUTF8(r.UserAgent(), "?"),
		SessionCookie: e.cookie(r.Request, sessionCookie),
		DeviceCookie:  e.cookie(r.Request, deviceCookie),
		DomainCookies: e.domainCookies(r.Request),
	}
	if scheme, credentials, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		r.Visit.Bearer = strings.TrimSpace(credentials)
	}
	return nil
}

// Refuse returns the refusal and the status for a route's error.
func (e *Edge) Refuse(r *http.Request, err error) (*auth.Refusal, int) {
	refusal := e.refusalFor(r, err)
	return refusal, statusOf(refusal.Code)
}

// refusalFor fails closed: whatever is not a refusal is a 503, and its cause goes only to the log.
func (e *Edge) refusalFor(r *http.Request, err error) *auth.Refusal {
	if refusal, ok := errors.AsType[*auth.Refusal](err); ok {
		return refusal
	}
	if errors.Is(err, admission.ErrOverloaded) {
		return auth.Overloaded()
	}
	// A client that hangs up is no fault of the server's, and must not be able to fill the log with errors.
	if !errors.Is(err, context.Canceled) {
		e.log.Error("request failed", "route", r.Pattern, "error", err)
	}
	return auth.NotAvailable()
}
