package httpbench

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/pglatch/pglatch/internal/test/bench"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

const (
	floodMultiple = 10
	deviceCookie  = "latch_device"
	ownerEmail    = "owner@example.test"
	// floodLead lets the queues fill before the owner first tries.
	floodLead = time.Second
)

// BenchmarkFlood times the owner's known device on the idle server, and while strangers send far more than it can hash.
func BenchmarkFlood(b *testing.B) {
	rounds, length := sized(5, 1), sized(6*time.Second, 2*time.Second)

	db := pgtest.Durable(b).DB
	others := emails("user", 1000)
	addAccounts(db, append([]string{ownerEmail}, others...))
	command := serveCommand(b, db)
	process := servertest.Launch(b, command)
	// The owner's connection is not one that the flood can take.
	owner, ownersClient, floodsClient := newBrowser(ownerEmail), latchClient(b, process), latchClient(b, process)
	if err := ownersClient.mustSignIn(owner); err != nil || owner.cookies[deviceCookie] == "" {
		b.Fatalf("the owner's browser got no device cookie: %v", err)
	}
	capacity := bareHashRate(b, sized(2*time.Second, time.Second))
	perSecond := floodMultiple * capacity
	random := rand.New(rand.NewPCG(1, 2))

	var idle, flooded, strangers series
	var offered []float64
	for range rounds {
		idle = append(idle, keepSigningIn(ownersClient, owner, length/4))

		flood := floodBrowsers(random, int(perSecond*length.Seconds()), others, owner.cookies[deviceCookie])
		tries := make(chan []reply, 1)
		time.AfterFunc(floodLead, func() { tries <- keepSigningIn(ownersClient, owner, length-floodLead) })
		replies := make([]reply, len(flood))
		offered = append(offered, openLoop(len(flood), perSecond, func(i int) {
			replies[i] = floodsClient.signIn(flood[i], wrongPassword)
		}))
		flooded, strangers = append(flooded, <-tries), append(strangers, replies)
	}

	shed := strangers.with(http.StatusServiceUnavailable)
	refused := strangers.with(http.StatusUnauthorized).count()
	if idle.with(http.StatusOK).count() != idle.count() || strangers.with(http.StatusOK).count() > 0 {
		b.Error("the owner failed on the idle server, or a wrong password signed in")
	}
	if slices.ContainsFunc(shed, func(round []reply) bool { return len(round) == 0 }) {
		b.Fatal("a round of the flood did not overload the server")
	}
	slowdown, peak := ratios(flooded.quantile(0.5), idle.quantile(0.5)), peakMebibytes(b, command.Process.Pid)

	fmt.Printf("\nFlood: each request from a new address; half for the owner's account, and half of those with a forged "+
		"device cookie. Median (min-max) of %d rounds of %s.\n", rounds, length)
	bench.Table(os.Stdout, []string{"What", "Result"},
		[]string{"Hash capacity, a second", fmt.Sprintf("%.0f", capacity)},
		[]string{"Flood offered, a second", spread(0, offered)},
		[]string{"Owner's sign-ins that succeeded in the flood", fmt.Sprintf("%d of %d", flooded.with(http.StatusOK).count(), flooded.count())},
		[]string{"Owner's median when idle, ms", spread(1, idle.quantile(0.5))},
		[]string{"Owner's median in the flood, ms", spread(1, flooded.quantile(0.5))},
		[]string{"Flood ÷ idle", spread(2, slowdown)},
		[]string{"Owner's slowest in the flood, ms", spread(0, flooded.quantile(1))},
		[]string{"Flood's replies: 503, 401, other or none", fmt.Sprintf("%d, %d, %d", shed.count(), refused, strangers.count()-shed.count()-refused)},
		[]string{"Median time to a 503, ms", spread(1, shed.quantile(0.5))},
		[]string{"99th percentile to a 503, ms", spread(1, shed.quantile(0.99))},
		[]string{"Server's peak resident memory, MiB", fmt.Sprintf("%.0f", peak)},
	)
	b.ReportMetric(median(slowdown), "times-idle")
	b.ReportMetric(peak, "peak-MiB")
}

// keepSigningIn tries one sign-in after another for about this long.
func keepSigningIn(server *client, from *browser, length time.Duration) []reply {
	var replies []reply
	for started := time.Now(); len(replies) == 0 || time.Since(started) < length; {
		replies = append(replies, server.signIn(from, rightPassword))
		// A try sent at once would arrive just as the one before gave back its hash slot.
		time.Sleep(50*time.Millisecond + rand.N(50*time.Millisecond))
	}
	return replies
}

// floodBrowsers draws four kinds of stranger in equal shares.
func floodBrowsers(random *rand.Rand, count int, others []string, realCookie string) []*browser {
	flood := make([]*browser, count)
	for i := range flood {
		switch random.IntN(4) {
		case 0:
			flood[i] = newBrowser(ownerEmail)
		case 1:
			flood[i] = newBrowser(ownerEmail)
			flood[i].cookies[deviceCookie] = forge(random, realCookie)
		case 2:
			flood[i] = newBrowser(others[random.IntN(len(others))])
		default:
			flood[i] = newBrowser(fmt.Sprintf("nobody-%x@example.test", random.Uint64()))
		}
	}
	return flood
}

// forge keeps a cookie's shape, so that the server must check its signature.
func forge(random *rand.Rand, cookie string) string {
	return strings.Map(func(r rune) rune {
		if r == '~' {
			return r
		}
		return rune("0123456789abcdef"[random.IntN(16)])
	}, cookie)
}

// A series is the replies of each round.
type series [][]reply

func (s series) count() int { return len(slices.Concat(s...)) }

func (s series) with(status int) series {
	var kept series
	for _, round := range s {
		kept = append(kept, slices.DeleteFunc(slices.Clone(round), func(r reply) bool { return r.status != status }))
	}
	return kept
}

// quantile returns that quantile of each round's times.
func (s series) quantile(q float64) []float64 {
	var figures []float64
	for _, round := range s {
		var times []float64
		for _, r := range round {
			times = append(times, r.milliseconds)
		}
		figures = append(figures, quantile(times, q))
	}
	return figures
}

func quantile(values []float64, q float64) float64 {
	return slices.Sorted(slices.Values(values))[min(len(values)-1, int(q*float64(len(values))))]
}

var highWaterMark = regexp.MustCompile(`VmHWM:\s+(\d+) kB`)

// peakMebibytes asks /proc, since the figure from wait4 can be that of the parent.
func peakMebibytes(b *testing.B, pid int) float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	found := highWaterMark.FindSubmatch(status)
	if found == nil {
		b.Fatalf("read the server's peak memory, which needs Linux: %v", err)
	}
	kibibytes, err := strconv.ParseFloat(string(found[1]), 64)
	if err != nil {
		b.Fatal(err)
	}
	return kibibytes / 1024
}
