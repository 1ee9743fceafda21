package metrics

import (
	"context"
	"log/slog"
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/pglatch/pglatch/db"
)

// Database is a registry of the metrics that need no sign-in server. It is safe for concurrent use.
type Database struct {
	// Health holds the database's gauges. Call its Refresh in the background.
	Health *Health

	registry *prometheus.Registry
}

// NewDatabase returns metrics that have read nothing yet. For ready, see Options.
func NewDatabase(queries *db.Queries, log *slog.Logger, ready func(context.Context) error) *Database {
	d := &Database{Health: &Health{db: queries, log: log}, registry: prometheus.NewRegistry()}
	up := prometheus.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "latch_database_up", Help: "1 if the schema is current and a claim could be committed, as /readyz asks.",
	}, func() float64 {
		if ready(context.Background()) != nil {
			return 0
		}
		return 1
	})
	d.registry.MustRegister(d.Health, up, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return d
}

// Handler serves GET /metrics and nothing else.
func (d *Database) Handler() http.Handler {
	mux := http.NewServeMux()
	// A scrape can wait seconds for the database, so bound how many do.
	mux.Handle("GET /metrics", promhttp.HandlerFor(d.registry, promhttp.HandlerOpts{MaxRequestsInFlight: 4}))
	return mux
}
