// Generate writes the next release's migration from sql/changes, sql/functions and sql/views, and today's tables
// to sql/schema.sql. Run it from the top of the repository.
//
// It asks a private PostgreSQL what the released migrations build and what the source files describe. The migration
// holds the difference, so moving a file changes nothing. A released migration is never rewritten.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/pglatch/pglatch/internal/dev/localpg"
)

func main() {
	check := flag.Bool("check", false, "change nothing; fail if a generated file is out of date")
	release := flag.Bool("release", false, "also record the hash of every migration and table change, which freezes them")
	flag.Parse()
	ctx := context.Background()
	err := withScratchDatabase(ctx, func(scratch *pgx.Conn) error { return run(ctx, scratch, *check) })
	if err == nil && *release && !*check {
		err = recordRelease()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "generate:", err)
		os.Exit(1)
	}
}

func withScratchDatabase(ctx context.Context, use func(*pgx.Conn) error) error {
	dir, err := os.MkdirTemp("", "latch-generate-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	server, err := localpg.Start(ctx, localpg.Options{Dir: dir, Settings: map[string]string{"fsync": "off"}})
	if err != nil {
		return err
	}
	defer server.Kill()
	scratch, err := pgx.Connect(ctx, server.URL(localpg.Superuser, "postgres"))
	if err != nil {
		return err
	}
	defer scratch.Close(ctx)
	return use(scratch)
}

// run brings the generated files up to date or, with check, fails if one is not. scratch is an empty database.
func run(ctx context.Context, scratch *pgx.Conn, check bool) error {
	wanted, err := plan(ctx, scratch)
	if err != nil {
		return err
	}
	for _, path := range slices.Sorted(maps.Keys(wanted)) {
		current, err := os.ReadFile(path)
		switch {
		case err != nil && !errors.Is(err, fs.ErrNotExist):
			return err
		case string(current) == wanted[path]:
			continue
		case check:
			return fmt.Errorf("%s is out of date: run `make generate`", path)
		case wanted[path] == "":
			err = os.Remove(path)
		default:
			err = os.WriteFile(path, []byte(wanted[path]), 0o644)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// plan returns what each generated file should hold. An empty text means that the file should not exist.
func plan(ctx context.Context, scratch *pgx.Conn) (map[string]string, error) {
	past, err := readHistory()
	if err != nil {
		return nil, err
	}
	objects, err := readSources()
	if err != nil {
		return nil, err
	}
	wanted := map[string]string{}
	for _, path := range past.drafts {
		wanted[path] = ""
	}

	version := past.releasedVersion()
	released, err := catalogAfter(ctx, scratch, past.releasedMigrations())
	if err != nil {
		return nil, err
	}
	described, err := catalogAfter(ctx, scratch, past.tables(), objects.at(version))
	if err != nil {
		return nil, err
	}
	removals, err := readRemovals()
	if err != nil {
		return nil, err
	}
	step := change{released, described, past.newTables}
	if err := step.keepsPromises(removals); err != nil {
		return nil, err
	}

	if len(past.newMigrations)+len(past.newTables) > 0 || len(differences(released, described)) > 0 {
		var drafts []file
		version = past.nextVersion()
		if step.needsLocks() {
			hold, err := renderHold(version, past.releasedVersion(), released)
			if err != nil {
				return nil, err
			}
			drafts = append(drafts, hold)
			version++
		}
		if step.described, err = catalogAfter(ctx, scratch, past.tables(), objects.at(version)); err != nil {
			return nil, err
		}
		migration, err := renderMigration(version, step, objects.at(version))
		if err != nil {
			return nil, err
		}
		drafts = append(drafts, migration)
		migrated, err := catalogAfter(ctx, scratch, past.releasedMigrations(), past.newMigrations, drafts)
		if err != nil {
			return nil, err
		}
		if left := differences(migrated, step.described); len(left) > 0 {
			return nil, fmt.Errorf("after %s these would still differ from their source: %v", migration.path, left)
		}
		for _, draft := range drafts {
			wanted[draft.path] = draft.text
		}
	}

	if wanted[schemaFile], err = renderSchema(ctx, scratch, past.tables(), objects); err != nil {
		return nil, err
	}
	stamped := objects.versionFunction(version)
	wanted[stamped.path] = stamped.text
	wanted[grantsFile], err = renderGrants(described)
	return wanted, err
}
