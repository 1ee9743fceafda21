package httpbench

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
	"testing"
	"time"

	"golang.org/x/crypto/bcrypt"

	"github.com/pglatch/pglatch/internal/credential/password"
	"github.com/pglatch/pglatch/internal/test/bench"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

const (
	// triesPerSecond leaves the hash slots of two cores about half idle.
	triesPerSecond = 25
	// maxInFlight slows the tries down on a machine that cannot keep up.
	maxInFlight = 8
)

// A class is one reason for the same 401.
type class struct {
	name, typed string
	// logged is the result that the server must log for it.
	logged  string
	prepare func(b *testing.B, db *pgtest.DB, emails []string)
}

// The first two classes are the pair that only the dummy hash and the floor make alike.
var classes = []class{
	{"Unknown email", wrongPassword, "unknown", func(*testing.B, *pgtest.DB, []string) {}},
	{"Wrong password", wrongPassword, "wrong", prepareOrdinary},
	{"Locked", rightPassword, "locked", prepareLocked},
	{"Disabled", rightPassword, "unknown", prepareDisabled},
	{"Empty password", "", "wrong", prepareOrdinary},
	{"Imported bcrypt", wrongPassword, "wrong", prepareImported},
}

func prepareOrdinary(_ *testing.B, db *pgtest.DB, emails []string) { addAccounts(db, emails) }

func prepareLocked(_ *testing.B, db *pgtest.DB, emails []string) {
	addAccounts(db, emails)
	for range 5 {
		db.Exec(pgtest.App, "SELECT latch.claim_login_attempt(email) FROM unnest($1::text[]) email", emails)
	}
}

func prepareDisabled(_ *testing.B, db *pgtest.DB, emails []string) {
	addAccounts(db, emails)
	db.Exec(pgtest.Admin, "SELECT latch.disable_account(email) FROM unnest($1::text[]) email", emails)
}

func prepareImported(b *testing.B, db *pgtest.DB, emails []string) {
	foreign, err := bcrypt.GenerateFromPassword([]byte(rightPassword), 10)
	if err != nil {
		b.Fatal(err)
	}
	stored, kind, err := password.Import(string(foreign))
	if err != nil {
		b.Fatal(err)
	}
	addAccountsWithHash(db, emails, stored, kind)
}

// timing is what one build's refusals took.
type timing struct {
	build string
	// samples has the milliseconds of each class.
	samples [][]float64
	// floors is each length that the response floor had, in order.
	floors []string
}

// BenchmarkReplyTime looks for a difference in time between refusals, and shows on a leaky build that it can find one.
func BenchmarkReplyTime(b *testing.B) {
	leakyBinary := buildLeaky(b)
	latch := timeRefusals(b, "Latch", servertest.Binary(b), sized(1000, 15))
	// Fewer samples only make a leak harder to find.
	leaky := timeRefusals(b, "Without dummy hash and floor", leakyBinary, sized(200, 15))

	var rows [][]string
	addRow := func(name string, cell func(timing) string) {
		rows = append(rows, []string{name, cell(latch), cell(leaky)})
	}
	addPairRow := func(name string, distance func(a, b []float64) float64) {
		addRow(name, func(t timing) string {
			greatest, first, second := farthestPair(t.samples, distance)
			return fmt.Sprintf("%.2f (%s, %s)", greatest, classes[first].name, classes[second].name)
		})
	}
	addRow("Tries of each class", func(t timing) string { return fmt.Sprint(len(t.samples[0])) })
	for i, class := range classes {
		addRow(class.name+", ms", func(t timing) string { return spread(2, t.samples[i]) })
	}
	addPairRow("Widest gap between medians, ms", medianGap)
	addPairRow("Largest Welch's t", welch)
	fmt.Printf("\nReply time: up to %d tries a second in random order, each with its own email and address. Median (min-max).\n", triesPerSecond)
	bench.Table(os.Stdout, []string{"What", latch.build, leaky.build}, rows...)
	// A floor that moves widens every class alike, which makes Welch's t small whether or not there is a leak.
	fmt.Printf("Latch's response floor during the run: %v\n\n", latch.floors)

	// A smoke run has too few samples to be sure of finding it.
	if t := welch(leaky.samples[0], leaky.samples[1]); t < leakThreshold && !bench.Quick() {
		b.Errorf("the leaky build went unnoticed: t = %.1f between an unknown email and a wrong password", t)
	}
	largest, _, _ := farthestPair(latch.samples, welch)
	b.ReportMetric(largest, "welch-t")

	if folder := os.Getenv("LATCH_BENCH_CHARTS"); folder != "" {
		if err := os.WriteFile(filepath.Join(folder, "timing.svg"), timingChart(latch, leaky), 0o644); err != nil {
			b.Fatal(err)
		}
	}
}

var loggedFloor = regexp.MustCompile(`"floor":"([^"]+)"`)

// timeRefusals uses each email once, so that no try moves an account into another class or waits for another's turn.
func timeRefusals(b *testing.B, build, binary string, each int) timing {
	db := pgtest.Durable(b).DB
	all := emails("user", each*len(classes))
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	classOf := map[string]int{}
	for i, class := range classes {
		members := all[i*each : (i+1)*each]
		class.prepare(b, db, members)
		for _, email := range members {
			classOf[email] = i
		}
	}
	slices.Sort(all) // Classes were dealt at random, so this order is a random order of classes.

	command := serveCommand(b, db)
	command.Path = binary
	process := servertest.Launch(b, command)
	server := latchClient(b, process)
	strangers := emails("warm-up", triesPerSecond)
	paced(len(strangers), func(i int) { server.signIn(newBrowser(strangers[i]), wrongPassword) })
	replies := make([]reply, len(all))
	paced(len(all), func(i int) {
		replies[i] = server.signIn(newBrowser(all[i]), classes[classOf[all[i]]].typed)
	})
	process.Stop()

	logged := map[string]string{}
	for _, attempt := range process.Attempts() {
		logged[attempt.Email] = attempt.Result
	}
	result := timing{build: build, samples: make([][]float64, len(classes))}
	for i, got := range replies {
		index := classOf[all[i]]
		class := classes[index]
		if got.status != http.StatusUnauthorized || got.body != replies[0].body {
			b.Fatalf("%s, %s: got %d %s, want 401 %s", build, class.name, got.status, got.body, replies[0].body)
		}
		if logged[all[i]] != class.logged {
			b.Fatalf("%s, %s: the server logged %q, want %q", build, class.name, logged[all[i]], class.logged)
		}
		result.samples[index] = append(result.samples[index], got.milliseconds)
	}
	for _, found := range loggedFloor.FindAllStringSubmatch(process.String(), -1) {
		result.floors = append(result.floors, found[1])
	}
	result.floors = slices.Compact(result.floors)
	return result
}

// paced calls do(0) to do(count-1), one a tick. Unlike openLoop, it never sends a burst to catch up.
func paced(count int, do func(i int)) {
	ticker := time.NewTicker(time.Second / triesPerSecond)
	defer ticker.Stop()
	inFlight := make(chan struct{}, maxInFlight)
	var running sync.WaitGroup
	for i := range count {
		inFlight <- struct{}{}
		<-ticker.C
		running.Go(func() {
			do(i)
			<-inFlight
		})
	}
	running.Wait()
}
