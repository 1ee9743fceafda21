// Package pooler runs the gate and the server through a real PgBouncer in transaction mode.
//
// The pool is far smaller than the number of clients and hands its connections out in turn, so anything that
// depends on session state fails. It has only tests.
package pooler
