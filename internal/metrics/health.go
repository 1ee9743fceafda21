package metrics

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/pglatch/pglatch/db"
)

var (
	alertsDesc   = describe("latch_alerts", "Attacks under way, of the kind guessing, stuffing or slow_stuffing. Absent when 0.", "kind", "policy")
	lockedDesc   = describe("latch_locked_logins", "Logins in latch.locked_logins, estimated from a sample once the budgets pass 32 MiB. Absent when 0.", "policy")
	attemptsDesc = describe("latch_gate_attempts_total", "Attempts that succeeded, failed or were refused, as latch.activity counts them. "+
		"It is seconds behind, or minutes in a flood, and stalls if nothing prunes.", "policy", "result")
	summarisedDesc = describe("latch_summarised_timestamp_seconds", "The time up to which prune has searched the log for attacks, or 0.")
	besiegedDesc   = describe("latch_under_siege", "1 during a siege, a dry run's too, and otherwise 0.", "policy")
	siteUsedDesc   = describe("latch_site_quota_used", "Units of the site quota spent in this window. Absent while the quota is off.", "policy")
	siteLimitDesc  = describe("latch_site_quota_limit", "The policy's site_limit. Absent while the quota is off.", "policy")
	refusalsDesc   = describe("latch_siege_refusals_total", "Strangers refused: the sum of refused in latch.sieges.", "policy")
	bansDesc       = describe("latch_banned_networks", "Bans in force.")
	mailQueuedDesc = describe("latch_mail_queued", "Mails that wait to be sent.")
	mailDeadDesc   = describe("latch_mail_dead", "Mails that were given up.")
	mailOldestDesc = describe("latch_mail_oldest_queued_seconds", "The age of the oldest mail that waits, or 0.")
	refreshedDesc  = prometheus.NewDesc("latch_health_refreshed_timestamp_seconds",
		"When this process last read the whole database's metrics, or 0. It reads them every 3 seconds, or rests 20 times "+
			"as long as a slow reading took, and never for a scrape. If a reading fails, the last one stands.", nil, nil)
)

// describe defines a metric that covers every application and server.
func describe(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc(name, help+" It covers the whole database: take the max over servers.", labels, nil)
}

// Health keeps the last answer of latch.server_health().
type Health struct {
	db   *db.Queries
	log  *slog.Logger
	last atomic.Pointer[reading]
}

type reading struct {
	Alerts            []alert    `json:"alerts"`
	AlertCounts       []tally    `json:"alert_counts"`
	LockedLogins      []tally    `json:"locked_logins"`
	Attempts          []attempts `json:"attempts"`
	SummarisedTo      float64    `json:"summarised_to"`
	Sites             []site     `json:"sites"`
	Bans              float64    `json:"bans"`
	MailQueued        float64    `json:"mail_queued"`
	MailDead          float64    `json:"mail_dead"`
	MailOldestSeconds float64    `json:"mail_oldest_seconds"`

	at time.Time
}

type tally struct {
	Kind, Policy string
	Count        float64
}

// attempts is one policy's running totals.
type attempts struct {
	Policy                     string
	Succeeded, Failed, Refused float64
}

// keepRising holds each total at its last value until it has passed that. The newest attempts are counted before
// they are final, so a late success or an erasure can lower a total, and Prometheus would take that for a reset.
func (r *reading) keepRising(last *reading) {
	for i, now := range r.Attempts {
		for _, before := range last.Attempts {
			if before.Policy == now.Policy {
				r.Attempts[i] = attempts{
					now.Policy, max(now.Succeeded, before.Succeeded), max(now.Failed, before.Failed), max(now.Refused, before.Refused),
				}
			}
		}
	}
}

// site is how one policy stands against a wide attack. Limit is nil if its site quota is off.
type site struct {
	Policy        string
	Limit         *float64 `json:"site_limit"`
	Used, Refused float64
	Besieged      bool
}

// subject identifies an alert from one reading to the next, so that it is logged once while it lasts.
type subject struct{ Kind, Policy, Login string }

type alert struct {
	subject
	Failures, Logins, Addresses int64
	FirstAt                     time.Time `json:"first_at"`
}

// Refresh reads the database, and logs each alert that the reading before did not have. Call it from one goroutine.
func (h *Health) Refresh(ctx context.Context) error {
	answer, err := h.db.ServerHealth(ctx)
	if err != nil {
		return fmt.Errorf("read alerts, locks and the mail queue: %w", err)
	}
	next := &reading{at: time.Now()}
	if err := json.Unmarshal(answer, next); err != nil {
		return fmt.Errorf("decode latch.server_health(): %w", err)
	}

	logged := map[subject]bool{}
	if last := h.last.Load(); last != nil {
		next.keepRising(last)
		for _, a := range last.Alerts {
			logged[a.subject] = true
		}
	}
	for _, a := range next.Alerts {
		if !logged[a.subject] {
			h.log.Warn("alert", "kind", a.Kind, "policy", a.Policy, "login", a.Login,
				"failures", a.Failures, "logins", a.Logins, "addresses", a.Addresses, "first_at", a.FirstAt)
		}
	}
	h.last.Store(next)
	return nil
}

// Describe implements prometheus.Collector.
func (h *Health) Describe(descs chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{
		alertsDesc, lockedDesc, besiegedDesc, siteUsedDesc, siteLimitDesc, refusalsDesc, bansDesc,
		mailQueuedDesc, mailDeadDesc, mailOldestDesc, refreshedDesc, attemptsDesc, summarisedDesc,
	} {
		descs <- desc
	}
}

// Collect implements prometheus.Collector.
func (h *Health) Collect(metrics chan<- prometheus.Metric) {
	gauge := func(desc *prometheus.Desc, value float64, labels ...string) {
		metrics <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, labels...)
	}
	last := h.last.Load()
	if last == nil {
		gauge(refreshedDesc, 0)
		return
	}
	gauge(refreshedDesc, float64(last.at.UnixMilli())/1000)
	gauge(mailQueuedDesc, last.MailQueued)
	gauge(mailDeadDesc, last.MailDead)
	gauge(mailOldestDesc, last.MailOldestSeconds)
	for _, alerts := range last.AlertCounts {
		gauge(alertsDesc, alerts.Count, alerts.Kind, alerts.Policy)
	}
	for _, locked := range last.LockedLogins {
		gauge(lockedDesc, locked.Count, locked.Policy)
	}
	gauge(summarisedDesc, last.SummarisedTo)
	for _, total := range last.Attempts {
		for result, count := range map[string]float64{"succeeded": total.Succeeded, "failed": total.Failed, "refused": total.Refused} {
			metrics <- prometheus.MustNewConstMetric(attemptsDesc, prometheus.CounterValue, count, total.Policy, result)
		}
	}
	gauge(bansDesc, last.Bans)
	for _, site := range last.Sites {
		besieged := 0.0
		if site.Besieged {
			besieged = 1
		}
		gauge(besiegedDesc, besieged, site.Policy)
		metrics <- prometheus.MustNewConstMetric(refusalsDesc, prometheus.CounterValue, site.Refused, site.Policy)
		if site.Limit != nil {
			gauge(siteUsedDesc, site.Used, site.Policy)
			gauge(siteLimitDesc, *site.Limit, site.Policy)
		}
	}
}
