// Package signin has only tests. They follow sign-in, lockout and sessions through HTTP, against real PostgreSQL.
package signin
