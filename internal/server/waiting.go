package server

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/pglatch/pglatch/internal/store"
)

const waitReminder = time.Minute

// ErrStopped means that the context ended during the wait for the database. That is a clean stop.
var ErrStopped = errors.New("stopped while waiting for the database")

// awaitDatabase opens the pool once the database is up, and logs each minute why it is not.
// The public port, if there is one, says meanwhile that the process is alive and not ready.
func awaitDatabase(ctx context.Context, log *slog.Logger, url string, public net.Listener) (*pgxpool.Pool, error) {
	var loggedAt time.Time
	handBack := func() {}
	if public != nil {
		log = log.With("address", public.Addr().String())
	}
	pool, err := store.Await(ctx, url, func(cause error) {
		if loggedAt.IsZero() && public != nil {
			handBack = answerUnavailable(log, public.(*net.TCPListener))
		}
		if time.Since(loggedAt) >= waitReminder {
			log.Warn("waiting for the database", "error", cause)
			loggedAt = time.Now()
		}
	})
	handBack()
	if err != nil && ctx.Err() != nil {
		log.Info("stopping")
		return nil, ErrStopped
	}
	return pool, err
}

// answerUnavailable serves the port until handBack is called, which leaves it open. Without this, connections would
// hang unanswered, and a supervisor that probes /healthz would kill a server that is only waiting.
func answerUnavailable(log *slog.Logger, listener *net.TCPListener) (handBack func()) {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, `{"status":"ok"}`)
	})
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/problem+json")
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("Retry-After", "5")
		w.WriteHeader(http.StatusServiceUnavailable)
		_, _ = io.WriteString(w, `{"title":"Service Unavailable","status":503,"code":"UNAVAILABLE","detail":"The server is starting. Try again shortly."}`)
	})
	standIn := httpServer(log, mux)
	standIn.SetKeepAlivesEnabled(false)
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_ = standIn.Serve(borrowed{listener}) // If the port has failed, Run meets that too and reports it.
	}()
	return func() {
		grace, cancel := context.WithTimeout(context.Background(), goodbyeTimeout)
		defer cancel()
		_ = standIn.Shutdown(grace) // A client that is slower than this is ended by the server's own timeouts.
		<-ended
		_ = listener.SetDeadline(time.Time{})
	}
}

// borrowed is a listener whose Close interrupts Accept and keeps the port.
type borrowed struct{ *net.TCPListener }

func (b borrowed) Close() error { return b.SetDeadline(time.Now()) }
