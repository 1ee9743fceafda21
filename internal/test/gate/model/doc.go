// Package model holds a property test of the gate, and no other code.
//
// Random histories run against PostgreSQL and against a model of the rules in
// docs/sql.md, and every answer must agree. The model keeps lists of events where
// the SQL keeps counters, and is told which spellings and addresses belong together
// where the SQL computes it, so the two are unlikely to share a mistake.
//
// The seed is fixed. To search further:
//
//	go test ./internal/test/gate/model -rapid.seed=0 -rapid.checks=200
package model
