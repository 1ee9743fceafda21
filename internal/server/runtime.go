package server

import (
	"runtime"

	"github.com/pglatch/pglatch/internal/auth/admission"
)

// spareThreads run everything but the hashes. Without them, each database reply would wait for Go to preempt a hash.
const spareThreads = 2

// ballast is never touched, so it takes no memory. It raises the heap that the collector aims for, which keeps the
// 19 MiB of a finished hash with the process: fetching them afresh from the system nearly doubles the next one's time.
var ballast []byte

// TuneRuntime sets up a process that does nothing but serve.
func TuneRuntime() {
	runtime.GOMAXPROCS(admission.Cores + spareThreads)
	ballast = make([]byte, admission.Cores*(20<<20))
	runtime.KeepAlive(ballast)
}
