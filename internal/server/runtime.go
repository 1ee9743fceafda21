package server

import (
	"runtime"

	"github.com/pglatch/pglatch/internal/auth/admission"
)

// spareThreads run everything but the hashes. Without them, each database reply would wait for Go to preempt a hash.
const spareThreads = 2

// ballast makes the garbage collector aim for a larger heap, so that the process keeps the 19 MiB of a finished hash
// for the next one. Fetching that memory from the system again nearly doubles a hash's time. The ballast itself is
// never written to, so it takes no physical memory.
var ballast []byte

// TuneRuntime sets up a process that does nothing but serve.
func TuneRuntime() {
	runtime.GOMAXPROCS(admission.Cores + spareThreads)
	ballast = make([]byte, admission.Cores*(20<<20))
	runtime.KeepAlive(ballast)
}
