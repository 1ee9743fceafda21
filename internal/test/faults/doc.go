// Package faults breaks what the server depends on, for real: PostgreSQL crashes, hangs and fails over, the server is
// killed, clients are slow, endless or too many, and a pooler takes away session state. It has only tests.
//
// Each guess comes from an address of its own, so each comparison in a server's log can be matched with the claim
// that paid for it. Deadlines are generous, and nothing here measures speed.
package faults
