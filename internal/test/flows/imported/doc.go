// Package imported has only tests. They take hashes made by other systems' libraries through the password
// package, and through HTTP against real PostgreSQL. testdata/generate.py makes the hashes.
package imported
