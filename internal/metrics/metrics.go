// Package metrics exports the server's activity to Prometheus, and logs each new alert that the database raises.
//
// The metrics in this file are this process's own. Those in health.go are the whole database's, and are read by a background
// job, so that scraping cannot run their query. Every label comes from a fixed set of words or from the names of
// policies: a client can neither add a series nor appear in one.
package metrics

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/auth/admission"
)

// Options is what Metrics reads from.
type Options struct {
	DB        *db.Queries
	Log       *slog.Logger
	Admission *admission.Scheduler
	Floor     func() time.Duration
	// Ready reports, within a few seconds, whether a claim could be committed.
	Ready func(context.Context) error
}

// Metrics is one server's registry. It is safe for concurrent use.
type Metrics struct {
	*Database

	attempts, locks, breaches, mail *prometheus.CounterVec
	overloads                       prometheus.Counter
}

// New returns metrics with every counter at zero.
func New(options Options) *Metrics {
	database := NewDatabase(options.DB, options.Log, options.Ready)
	const thisServer = " It covers this server alone."
	add := promauto.With(database.registry)
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return add.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help + thisServer}, labels)
	}
	gauge := func(name, help string, read func() float64) {
		add.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help + thisServer}, read)
	}

	m := &Metrics{
		Database:  database,
		attempts:  counter("latch_attempts_total", "Tries of a password, totp, recovery code, pin or mail_code, with the result that the log gives.", "secret", "result"),
		locks:     counter("latch_locks_started_total", "Failed tries that started a pause.", "secret"),
		breaches:  counter("latch_breach_lookups_total", "Look-ups in the breach source: clean, breached or error. None while it is off.", "result"),
		mail:      counter("latch_mail_deliveries_total", "Tries to send a mail: sent or failed.", "result"),
		overloads: counter("latch_overload_refusals_total", "Requests that got a 503 for want of a hash slot or a database connection.").WithLabelValues(),
	}
	// Create each series at 0: Prometheus would miss the first increase of one that appeared at 1.
	for _, secret := range []string{"password", "totp", "recovery", "pin"} {
		m.locks.WithLabelValues(secret)
		for _, result := range []string{"accepted", "wrong", "error"} {
			m.attempts.WithLabelValues(secret, result)
		}
	}
	m.attempts.WithLabelValues("password", "code_asked")
	for _, result := range []string{"accepted", "wrong", "error"} {
		m.attempts.WithLabelValues("mail_code", result)
	}
	for _, result := range []string{"clean", "breached", "error"} {
		m.breaches.WithLabelValues(result)
	}
	for _, result := range []string{"sent", "failed"} {
		m.mail.WithLabelValues(result)
	}

	gauge("latch_hashes_running", "Requests that hold a hash slot.", func() float64 { return float64(options.Admission.Stats().Hashing) })
	gauge("latch_hashes_waiting", "Requests that wait for a hash slot.", func() float64 { return float64(options.Admission.Stats().Waiting) })
	gauge("latch_response_floor_seconds", "The least time that a failed sign-in now takes.", func() float64 { return options.Floor().Seconds() })
	return m
}

// Attempt counts one try of a secret.
func (m *Metrics) Attempt(secret, result string) { m.attempts.WithLabelValues(secret, result).Inc() }

// LockStarted counts a failure that started a pause.
func (m *Metrics) LockStarted(secret string) { m.locks.WithLabelValues(secret).Inc() }

// Overloaded counts a request that found no room in a queue.
func (m *Metrics) Overloaded() { m.overloads.Inc() }

// Delivery counts one try to send a mail.
func (m *Metrics) Delivery(err error) {
	result := "sent"
	if err != nil {
		result = "failed"
	}
	m.mail.WithLabelValues(result).Inc()
}

// BreachLookup counts one answer of the breach source.
func (m *Metrics) BreachLookup(breached bool, err error) {
	result := "clean"
	switch {
	case errors.Is(err, context.Canceled):
		return // A client that hangs up says nothing about the source.
	case err != nil:
		result = "error"
	case breached:
		result = "breached"
	}
	m.breaches.WithLabelValues(result).Inc()
}
