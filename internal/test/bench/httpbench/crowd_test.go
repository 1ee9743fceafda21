package httpbench

import (
	"fmt"
	"maps"
	"net/http"
	"os"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/pglatch/pglatch/internal/test/bench"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

const crowdAddress = "192.0.2.1"

// BenchmarkFloodOfValidAccounts times the owner's known device while one address signs in to accounts of its own, with
// right passwords and real device cookies, far faster than the server can hash.
func BenchmarkFloodOfValidAccounts(b *testing.B) {
	rounds, length := sized(5, 1), sized(6*time.Second, 2*time.Second)
	perSecond := floodMultiple * bareHashRate(b, sized(2*time.Second, time.Second))
	var rows [][]string
	for _, size := range []int{8, sized(500, 40)} {
		rows = append(rows, floodWithCrowd(b, size, rounds, length, perSecond))
	}
	fmt.Printf("\nA crowd at one address offers %.0f right passwords a second. Median (min-max) of %d rounds of %s.\n", perSecond, rounds, length)
	bench.Table(os.Stdout, []string{
		"Accounts", "Owner's sign-ins that succeeded", "Idle, ms", "In the flood, ms", "Flood ÷ idle", "Crowd's replies: 200, 503, all", "Peak MiB",
	}, rows...)
}

func floodWithCrowd(b *testing.B, size, rounds int, length time.Duration, perSecond float64) []string {
	db := pgtest.Durable(b).DB
	accounts := emails("member", size)
	addAccounts(db, append([]string{ownerEmail}, accounts...))
	command := serveCommand(b, db)
	process := servertest.Launch(b, command)
	defer process.Stop()
	owner, ownersClient, crowdsClient := newBrowser(ownerEmail), latchClient(b, process), latchClient(b, process)

	var firstVisits errgroup.Group
	firstVisits.SetLimit(4)
	firstVisits.Go(func() error { return ownersClient.mustSignIn(owner) })
	members := make([]*browser, size)
	for i, email := range accounts {
		members[i] = newBrowser(email)
		firstVisits.Go(func() error { return crowdsClient.mustSignIn(members[i]) })
	}
	if err := firstVisits.Wait(); err != nil {
		b.Fatal(err)
	}

	var idle, flooded, crowd series
	for range rounds {
		idle = append(idle, keepSigningIn(ownersClient, owner, length/4))
		tries := make(chan []reply, 1)
		time.AfterFunc(floodLead, func() { tries <- keepSigningIn(ownersClient, owner, length-floodLead) })
		replies := make([]reply, int(perSecond*length.Seconds()))
		openLoop(len(replies), perSecond, func(i int) {
			member := members[i%size]
			replies[i] = crowdsClient.signIn(&browser{member.email, crowdAddress, maps.Clone(member.cookies)}, rightPassword)
		})
		flooded, crowd = append(flooded, <-tries), append(crowd, replies)
	}

	served, shed, ownerServed := crowd.with(http.StatusOK).count(), crowd.with(http.StatusServiceUnavailable).count(), flooded.with(http.StatusOK).count()
	if served == 0 || shed == 0 || ownerServed != flooded.count() {
		b.Errorf("%d accounts: %d of their sign-ins succeeded and %d were shed; %d of the owner's %d succeeded", size, served, shed, ownerServed, flooded.count())
	}
	return []string{
		fmt.Sprint(size), fmt.Sprintf("%d of %d", ownerServed, flooded.count()),
		spread(1, idle.quantile(0.5)), spread(1, flooded.quantile(0.5)), spread(2, ratios(flooded.quantile(0.5), idle.quantile(0.5))),
		fmt.Sprintf("%d, %d, %d", served, shed, crowd.count()), fmt.Sprintf("%.0f", peakMebibytes(b, command.Process.Pid)),
	}
}
