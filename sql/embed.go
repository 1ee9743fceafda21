package sql

import "embed"

// Migrations holds goose migrations in the folder "migrations". Their version
// table is latch_migrations.latch_goose_version.
//
//go:embed migrations/*.sql
var Migrations embed.FS
