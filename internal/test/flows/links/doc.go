// Package links has only tests. They follow sign-up, reset, password change, unlocking and the breach check
// through HTTP, against real PostgreSQL, a real SMTP server and a stand-in range API, all on loopback.
package links
