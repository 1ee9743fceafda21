package main

import (
	"debug/buildinfo"
	"fmt"
	"testing"

	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

func TestVersionNamesTheBuildAndTheSchemaThatItInstalls(t *testing.T) {
	t.Parallel()
	command := servertest.Command(t, nil, "--version")
	build, err := buildinfo.ReadFile(command.Path)
	if err != nil {
		t.Fatal(err)
	}
	schema := pgtest.Value[int](pgtest.New(t), pgtest.Server, "SELECT latch.schema_version()")
	want := fmt.Sprintf("latch %s, schema %d, %s\n", build.Main.Version, schema, build.GoVersion)
	if got := succeeds(t, command, ""); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

// Deployments often keep an image's tag in LATCH_VERSION.
func TestVersionIsNotAVariable(t *testing.T) {
	t.Parallel()
	refuses(t, servertest.Command(t, []string{"LATCH_VERSION=v1.2.3"}, "locks"), "", "no database")
}
