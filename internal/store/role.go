package store

import (
	"fmt"

	"github.com/jackc/pgx/v5"
)

// GrantAdvice says how a user comes by one of Latch's roles, and who may give it.
func GrantAdvice(role, user string) string {
	return fmt.Sprintf("have a DBA run `GRANT %s TO %s` (on PostgreSQL 16 and later that takes ADMIN OPTION on the role, "+
		"which its maker and superusers have)", role, pgx.Identifier{user}.Sanitize())
}
