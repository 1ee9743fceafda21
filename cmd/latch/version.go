package main

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/pglatch/pglatch/internal/store"
)

// version is what --version prints. Go stamps a build with its tag, or else with its commit's time and hash.
func version() string {
	build := "(devel)"
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		build = info.Main.Version
	}
	return fmt.Sprintf("latch %s, schema %d, %s", build, store.Version(), runtime.Version())
}
