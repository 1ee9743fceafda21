// Package gate tests the gate's SQL: its rules, its views, the functions for an incident, and backup. It has only tests.
//
// Each test has a database of its own and calls the gate as an integration would: through the db bindings, as the
// least role that may. Private tables are read only to show what was or was not stored.
//
// Races are run twice: as a storm, and as a staged interleaving that waits until PostgreSQL reports the block. Storms
// are not parallel, since each takes 40 connections. Nor are the tests that count page reads after deleting rows.
package gate
