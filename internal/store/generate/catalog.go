package main

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
)

//go:embed catalog.sql
var catalogQuery string

// object is one function, view or table, as PostgreSQL holds it.
type object struct {
	Name string
	// Kind is FUNCTION, VIEW or TABLE, and Signature is what follows that word in a DROP.
	Kind, Signature string
	// Shape is what a caller depends on: a function's arguments and result, or a relation's columns.
	Shape []string
	// Definition includes comments and triggers.
	Definition string
	Grantees   []string
	// Privileges are such as "SELECT to latch_admin".
	Privileges []string
	// Public is true if it is granted, or if a granted function returns its rows.
	Public bool
}

// canBecome reports whether callers of o work with next too: the only change of shape is appended columns.
func (o object) canBecome(next object) bool {
	return o.Kind == next.Kind && len(next.Shape) >= len(o.Shape) && slices.Equal(o.Shape, next.Shape[:len(o.Shape)])
}

// catalog is the schema's objects, by name.
type catalog map[string]object

func (c catalog) sorted() []object {
	return slices.SortedFunc(maps.Values(c), func(a, b object) int { return strings.Compare(a.Name, b.Name) })
}

// catalogAfter runs the files in an empty database, reads what they made, and rolls back.
func catalogAfter(ctx context.Context, scratch *pgx.Conn, files ...[]file) (catalog, error) {
	tx, err := scratch.Begin(ctx)
	if err != nil {
		return nil, err
	}
	defer func() { _ = tx.Rollback(ctx) }() // If it fails, so does the connection's next use.
	if err := apply(ctx, tx, slices.Concat(files...)); err != nil {
		return nil, err
	}
	rows, _ := tx.Query(ctx, catalogQuery) // Collecting reports the error.
	objects, err := pgx.CollectRows(rows, pgx.RowToStructByName[object])
	found := catalog{}
	for _, o := range objects {
		if twin, taken := found[o.Name]; taken {
			return nil, fmt.Errorf("%s and %s have the same name", twin.Signature, o.Signature)
		}
		found[o.Name] = o
	}
	return found, err
}

func apply(ctx context.Context, tx pgx.Tx, files []file) error {
	if _, err := tx.Exec(ctx, "SET LOCAL check_function_bodies = off"); err != nil {
		return err
	}
	for _, f := range files {
		up, _, _ := strings.Cut(f.text, "-- +goose Down")
		// An index cannot be built concurrently in a transaction, and here nobody is waiting for it.
		if _, err := tx.Exec(ctx, strings.ReplaceAll(up, " CONCURRENTLY", "")); err != nil {
			return fmt.Errorf("%s: %w", f.path, err)
		}
	}
	return nil
}

// differences names the objects that only one catalog has, or that are not the same in both.
func differences(a, b catalog) []string {
	both := maps.Clone(a)
	maps.Copy(both, b)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(both)), func(name string) bool {
		return reflect.DeepEqual(a[name], b[name])
	})
}

// keepsPromises refuses a change that would break a program written against the released schema.
func keepsPromises(released, described catalog) error {
	var broken []error
	for _, old := range released.sorted() {
		switch next := described[old.Name]; {
		case !old.Public:
		case !next.Public:
			broken = append(broken, fmt.Errorf("%s is released, so it must stay and be granted", old.Signature))
		case !old.canBecome(next):
			broken = append(broken, fmt.Errorf("%s is released, so it cannot change from %q to %q: "+
				"append a column, or add a function with another name", old.Signature, old.Shape, next.Shape))
		}
	}
	return errors.Join(broken...)
}
