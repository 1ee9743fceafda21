package servertest

import (
	"io"
	"net/http"
	"regexp"
	"strconv"
	"strings"

	"github.com/pglatch/pglatch/internal/server"
	"github.com/pglatch/pglatch/internal/test/check"
)

var metricsLine = regexp.MustCompile(`"url":"(http://[^"]+/metrics)"`)

// WithMetrics serves metrics on a free loopback port.
func WithMetrics(c *server.Config) { c.MetricsListen = "127.0.0.1:0" }

// ServesMetrics reports whether the server has logged a URL for its metrics.
func (s *Server) ServesMetrics() bool { return metricsLine.MatchString(s.String()) }

// Metrics scrapes the server, and returns the value of each series whose name has this prefix.
func (s *Server) Metrics(prefix string) map[string]float64 {
	s.t.Helper()
	values := map[string]float64{}
	for line := range strings.Lines(s.MetricsPage()) {
		if strings.HasPrefix(line, prefix) && !strings.HasPrefix(line, "#") {
			cut := strings.LastIndex(line, " ")
			value, err := strconv.ParseFloat(strings.TrimSpace(line[cut:]), 64)
			check.NoError(s.t, err)
			values[line[:cut]] = value
		}
	}
	return values
}

// MetricsPage returns the text of one scrape.
func (s *Server) MetricsPage() string {
	s.t.Helper()
	Eventually(s.t, "the metrics' URL", s.ServesMetrics)
	response, err := http.Get(metricsLine.FindStringSubmatch(s.String())[1])
	check.NoError(s.t, err)
	defer response.Body.Close()
	page, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != http.StatusOK {
		s.t.Fatalf("scrape: %s, %v: %s", response.Status, err, page)
	}
	return string(page)
}

// Metric returns the value of one series, which must exist.
func (s *Server) Metric(series string) float64 {
	s.t.Helper()
	value, exists := s.Metrics(series)[series]
	if !exists {
		s.t.Fatalf("no metric %s", series)
	}
	return value
}
