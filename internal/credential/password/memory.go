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

// reserveMemory waits until a hungry hash fits in the budget. Others never wait.
func reserveMemory(c cost) (release func()) {
	if !hungry(c) {
		return func() {}
	}
	_ = memoryBudget.Acquire(context.Background(), c.memoryBytes()) // Only its context can make it fail.
	return func() {
		runtime.GC() // Until then the memory is still held.
		memoryBudget.Release(c.memoryBytes())
	}
}
