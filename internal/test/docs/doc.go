// Package docs keeps the manual true, by running what it shows. It has only tests.
//
// The pages' SQL runs through psql, and their links and tables are checked. The programs in docs/examples each run as
// a real process on loopback. Every one logs a line from inside its hash comparison, naming the hash as stored or
// dummy. The tests count those lines, not what the gate says it allowed.
package docs
