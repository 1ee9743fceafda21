package httpbench

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/pprof/profile"
	"github.com/prometheus/procfs"
	"golang.org/x/sync/errgroup"

	"github.com/pglatch/pglatch/internal/test/bench"
	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

// profiler is added to the binary, which has none of its own. It serves on the listener that it inherits.
const profiler = `package main

import ("net"; "net/http"; "net/http/pprof"; "os")

func init() {
	listener, err := net.FileListener(os.NewFile(3, "profiler"))
	if err != nil {
		panic(err)
	}
	go http.Serve(listener, http.HandlerFunc(pprof.Profile))
}
`

// BenchmarkCPUShare divides the CPU time of a successful sign-in between the hash and everything else. The kernel's
// counters give each process's time, and a profile says how much of the server's own was inside argon2. Both cover
// the same seconds, so a machine that drifts moves the shares less than it moves a rate.
func BenchmarkCPUShare(b *testing.B) {
	if runtime.GOOS != "linux" {
		b.Skip("CPU time is read from Linux's /proc")
	}
	rounds, length := sized(5, 1), sized(5*time.Second, time.Second)
	inFlight := 4 * runtime.GOMAXPROCS(0)
	accounts := emails("user", inFlight*sized(12, 2))

	db := pgtest.Durable(b).DB
	addAccounts(db, accounts)
	server, pid, profileURL := startProfiled(b, db)
	signIn := returningBrowsers(b, latchClient(b, server), accounts, inFlight)
	postmaster := statOf(b, pgtest.Value[int](db, pgtest.Monitor, "SELECT pg_backend_pid()")).PPID

	parts := []string{"The hash", "The rest of the server", "The kernel, for the server", "PostgreSQL, with its kernel time"}
	shares := make([][]float64, len(parts))
	var notHash []float64
	for range rounds {
		var inHash float64
		var profiling errgroup.Group
		before, databaseBefore := statOf(b, pid), familyTicks(b, postmaster)
		profiling.Go(func() (err error) {
			inHash, err = shareInArgon2(profileURL, length)
			return err
		})
		signIn(length)
		check.NoError(b, profiling.Wait())
		after, database := statOf(b, pid), familyTicks(b, postmaster)-databaseBefore

		user, kernel := float64(after.UTime-before.UTime), float64(after.STime-before.STime)
		for i, ticks := range []float64{inHash * user, (1 - inHash) * user, kernel, database} {
			shares[i] = append(shares[i], 100*ticks/(user+kernel+database))
		}
		notHash = append(notHash, 100-shares[0][len(notHash)])
	}

	var rows [][]string
	for i, part := range parts {
		rows = append(rows, []string{part, spread(1, shares[i])})
	}
	fmt.Printf("\nCPU time of sign-ins, without the client's: %d in flight. Median (min-max) of %d rounds of %s.\n",
		inFlight, rounds, length)
	bench.Table(os.Stdout, []string{"Spent in", "Percent"}, append(rows, []string{"All but the hash", spread(1, notHash)})...)
	b.ReportMetric(median(notHash), "%-not-hash")
}

func startProfiled(b *testing.B, db *pgtest.DB) (server *servertest.Process, pid int, profileURL string) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	check.NoError(b, err)
	defer listener.Close()
	socket, err := listener.File()
	check.NoError(b, err)
	defer socket.Close()

	command := serveCommand(b, db)
	command.Path = buildWith(b, map[string]string{"../../../../cmd/latch/profiler.go": profiler})
	command.ExtraFiles = []*os.File{socket}
	server = servertest.Launch(b, command)
	return server, command.Process.Pid, "http://" + listener.Addr().String()
}

// shareInArgon2 profiles the server for that long, and returns the share of samples that have argon2 on their stack.
func shareInArgon2(profileURL string, length time.Duration) (float64, error) {
	response, err := http.Get(fmt.Sprintf("%s/?seconds=%.0f", profileURL, length.Seconds()))
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	samples, err := profile.Parse(response.Body)
	if err != nil {
		return 0, err
	}
	var hashing, all int64
	for _, sample := range samples.Sample {
		all += sample.Value[0]
		if slices.ContainsFunc(sample.Location, isArgon2) {
			hashing += sample.Value[0]
		}
	}
	if hashing == 0 {
		return 0, fmt.Errorf("none of the profile's %d samples is in argon2", all)
	}
	return float64(hashing) / float64(all), nil
}

func isArgon2(location *profile.Location) bool {
	return slices.ContainsFunc(location.Line, func(line profile.Line) bool {
		return strings.HasPrefix(line.Function.Name, "golang.org/x/crypto/argon2.")
	})
}

func statOf(b *testing.B, pid int) procfs.ProcStat {
	process, err := procfs.NewProc(pid)
	check.NoError(b, err)
	stat, err := process.Stat()
	check.NoError(b, err)
	return stat
}

// familyTicks returns the CPU time of a process and its children, those that have ended included.
func familyTicks(b *testing.B, parent int) (ticks float64) {
	processes, err := procfs.AllProcs()
	check.NoError(b, err)
	for _, process := range processes {
		// A process may end between the listing and the reading.
		if stat, err := process.Stat(); err == nil && (stat.PID == parent || stat.PPID == parent) {
			ticks += float64(stat.UTime+stat.STime) + float64(stat.CUTime+stat.CSTime)
		}
	}
	return ticks
}
