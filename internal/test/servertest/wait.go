package servertest

import (
	"sync"
	"testing"
	"time"
)

// Together calls do with 0 to n-1, all released at once, and waits for them.
func Together(n int, do func(i int)) {
	var running sync.WaitGroup
	start := make(chan struct{})
	for i := range n {
		running.Go(func() {
			<-start
			do(i)
		})
	}
	close(start)
	running.Wait()
}

// Eventually waits for a condition, and ends the test if two minutes are not enough. The server's jobs rest for
// twenty times as long as they ran, so a stall of a few seconds can put one off by a minute.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}
