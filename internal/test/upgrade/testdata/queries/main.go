// Command queries calls every query of the db package that it is built with, each in a transaction that it rolls
// back. It prints, as JSON, the types that PostgreSQL gave each query and how the call ended.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"net/netip"
	"os"
	"reflect"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pglatch/pglatch/db"
)

type call struct{ Types, Outcome string }

// recorder keeps the text of the query that it was given.
type recorder struct {
	pgx.Tx
	sql string
}

func (r *recorder) Exec(ctx context.Context, sql string, args ...any) (pgconn.CommandTag, error) {
	r.sql = sql
	return r.Tx.Exec(ctx, sql, args...)
}

func (r *recorder) Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error) {
	r.sql = sql
	return r.Tx.Query(ctx, sql, args...)
}

func (r *recorder) QueryRow(ctx context.Context, sql string, args ...any) pgx.Row {
	r.sql = sql
	return r.Tx.QueryRow(ctx, sql, args...)
}

// sample returns an argument that takes the call as far into its function as a guess can.
func sample(kind reflect.Type, name string) reflect.Value {
	value := reflect.New(kind).Elem()
	switch {
	case kind == reflect.TypeFor[netip.Addr]():
		value.Set(reflect.ValueOf(netip.MustParseAddr("192.0.2.200")))
	case kind == reflect.TypeFor[netip.Prefix]():
		value.Set(reflect.ValueOf(netip.MustParsePrefix("198.51.100.0/24")))
	case kind == reflect.TypeFor[time.Time]():
		value.Set(reflect.ValueOf(time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)))
	case kind.Kind() == reflect.Struct:
		for i := range kind.NumField() {
			value.Field(i).Set(sample(kind.Field(i).Type, kind.Field(i).Name))
		}
	case kind.Kind() == reflect.Slice:
		value.Set(reflect.MakeSlice(kind, 0, 0))
	case value.CanInt():
		value.SetInt(10)
	case kind.Kind() == reflect.String:
		text, named := map[string]string{
			"Policy": "login", "UnlockAll": "login", "RevokeAllDevices": "login", "Factor": "totp", "AfterEmail": "",
		}[name]
		if !named {
			text = "ada@example.com"
		}
		value.SetString(text)
	}
	return value
}

func outcome(err error) string {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		return refusal.Code
	}
	if err != nil {
		return err.Error()
	}
	return "ok"
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func main() {
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, os.Args[1])
	check(err)
	calls := map[string]call{}
	for method := range reflect.TypeFor[*db.Queries]().Methods() {
		if method.Name == "WithTx" {
			continue
		}
		tx, err := conn.Begin(ctx)
		check(err)
		recorded := &recorder{Tx: tx}
		args := []reflect.Value{reflect.ValueOf(db.New(recorded)), reflect.ValueOf(ctx)}
		for i := len(args); i < method.Type.NumIn(); i++ {
			args = append(args, sample(method.Type.In(i), method.Name))
		}
		results := method.Func.Call(args)
		failure, _ := results[len(results)-1].Interface().(error)
		check(tx.Rollback(ctx))

		described, err := conn.Prepare(ctx, "", recorded.sql)
		if err != nil {
			calls[method.Name] = call{Outcome: outcome(err)}
			continue
		}
		types := fmt.Sprint(described.ParamOIDs)
		for _, field := range described.Fields {
			types += fmt.Sprint(" ", field.Name, ":", field.DataTypeOID)
		}
		calls[method.Name] = call{Types: types, Outcome: outcome(failure)}
	}
	check(json.NewEncoder(os.Stdout).Encode(calls))
}
