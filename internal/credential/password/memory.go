package password

import (
	"context"
	"runtime"

	"golang.org/x/sync/semaphore"
)

const (
	maxMemoryBytes    = 256 << 20
	memoryBudgetBytes = 2 * maxMemoryBytes
)

var memoryBudget = semaphore.NewWeighted(memoryBudgetBytes)

func hungry(c cost) bool { return c.memoryBytes() > live.memoryBytes() }

// reserveMemory waits until a hash that needs a lot of memory fits in the 512 MiB that such hashes share in
// each server. Those that need no more than Latch's own never wait.
func reserveMemory(c cost) (release func()) {
	if !hungry(c) {
		return func() {}
	}
	_ = memoryBudget.Acquire(context.Background(), c.memoryBytes()) // Only its context can make it fail.
	return func() {
		runtime.GC() // Free the hash's memory before the next one is let in.
		memoryBudget.Release(c.memoryBytes())
	}
}
