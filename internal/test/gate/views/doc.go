// Package views tests what a DBA relies on: the views, the functions for an
// incident, backup and removal. It holds no code but tests.
package views
