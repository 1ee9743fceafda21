package server

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"

	"github.com/pglatch/pglatch/internal/dev"
)

// listenForScrapes opens --metrics-listen. It returns nil if that is unset.
func listenForScrapes(ctx context.Context, address string, loopbackOnly bool) (net.Listener, error) {
	if address == "" {
		return nil, nil
	}
	if loopbackOnly {
		if err := dev.CheckLoopback(address); err != nil {
			return nil, fmt.Errorf("--metrics-listen: %w", err)
		}
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return nil, fmt.Errorf("cannot listen; choose another --metrics-listen: %w", err)
	}
	return listener, nil
}

// serveScrapes answers in the background until its result is closed. It sends to failed why it stopped.
func serveScrapes(log *slog.Logger, listener net.Listener, metrics http.Handler, failed chan<- error) io.Closer {
	scrapes := httpServer(log, metrics)
	log.Info("serving metrics", "url", "http://"+listener.Addr().String()+"/metrics")
	go func() { failed <- scrapes.Serve(listener) }()
	return scrapes
}
