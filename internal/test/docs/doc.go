// Package docs keeps the manual true, by running what it shows. It has only tests.
//
// The pages' SQL runs through psql, and their links and tables are checked. The demos in docs/examples are
// tested in package clients.
package docs
