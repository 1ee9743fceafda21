// Package rules holds the tests of the gate's SQL, and no code.
//
// Each test has a database of its own and calls the gate as an integration would:
// through the db bindings, as the least role that may. Private tables are read, as
// their owner, only to show that something was not stored. Races are run twice: as a
// storm, and as a staged interleaving that waits until PostgreSQL reports the block.
package rules
