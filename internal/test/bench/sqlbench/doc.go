// Package sqlbench measures the gate in PostgreSQL, beside other projects' defences.
// It has only benchmarks: run them with make bench.
//
// Each timed contender has a private server with PostgreSQL's default settings, so
// the WAL and the transaction ids that a server used are that contender's alone. A
// benchmark fails if the work it timed was not really done, never for being slow.
package sqlbench
