package main

import (
	"context"
	_ "embed"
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
	// Required counts a function's arguments that have no default.
	Required int
	Language string
	// Uses names the functions and views that PostgreSQL knows it to depend on. It knows none for plpgsql.
	Uses []string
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

// gainsDefaultedArguments reports whether next is the function o with more arguments at its end, all optional.
func (o object) gainsDefaultedArguments(next object) bool {
	return o.Kind == "FUNCTION" && next.Kind == o.Kind && next.Required == o.Required && next.Shape[1] == o.Shape[1] &&
		(o.Shape[0] == "" || strings.HasPrefix(next.Shape[0], o.Shape[0]+", "))
}

func (o object) isTrigger() bool { return o.Kind == "FUNCTION" && o.Shape[1] == "trigger" }

// catalog is the schema's objects, by name.
type catalog map[string]object

func (c catalog) sorted() []object {
	return slices.SortedFunc(maps.Values(c), func(a, b object) int { return strings.Compare(a.Name, b.Name) })
}

func (c catalog) has(name string) bool { return c[name].Name != "" }

// queryAfter runs the files in an empty database, then the query, and rolls back.
func queryAfter[Row any](ctx context.Context, scratch *pgx.Conn, query string, files []file) ([]Row, error) {
	tx, err := scratch.Begin(ctx)
	if err != nil {
		return nil, err
	}
	defer func() { _ = tx.Rollback(ctx) }() // If it fails, so does the connection's next use.
	if err := apply(ctx, tx, files); err != nil {
		return nil, err
	}
	rows, _ := tx.Query(ctx, query) // Collecting reports the error.
	return pgx.CollectRows(rows, pgx.RowToStructByName[Row])
}

// catalogAfter reads what the files make in an empty database.
func catalogAfter(ctx context.Context, scratch *pgx.Conn, files ...[]file) (catalog, error) {
	objects, err := queryAfter[object](ctx, scratch, catalogQuery, slices.Concat(files...))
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
	if _, err := tx.Exec(ctx, "SET LOCAL check_function_bodies = off; SET LOCAL jit = off"); err != nil {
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
