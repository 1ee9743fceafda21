package server

import (
	"context"
	"log/slog"
	"testing"
	"testing/synctest"
	"time"
)

func TestAnIdleConnectionOutlastsALoadBalancers(t *testing.T) {
	if idle := httpServer(slog.New(slog.DiscardHandler), nil).IdleTimeout; idle <= 600*time.Second {
		t.Errorf("an idle connection is closed after %s", idle)
	}
}

func TestReadinessChecksThatOverlapShareOneRun(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		runs := 0
		ready := sharing(func(context.Context) error { runs++; time.Sleep(time.Second); return context.DeadlineExceeded })
		errs := make(chan error)
		for range 100 {
			go func() { errs <- ready(t.Context()) }()
		}
		for range 100 {
			if <-errs == nil {
				t.Error("a caller missed the failure")
			}
		}
		if ready(t.Context()) == nil || runs != 1 {
			t.Errorf("%d runs for a burst and a call straight after it", runs)
		}
		time.Sleep(answerLifetime)
		if ready(t.Context()) == nil || runs != 2 {
			t.Errorf("%d runs for a burst and one later call", runs)
		}
	})
}
