// Package check has the assertions that every package's tests share. It imports nothing of Latch's, so any test can
// use it.
package check

import "strings"

// T is the part of a test that an assertion needs. Tests, benchmarks and property tests all have it.
type T interface {
	Helper()
	Errorf(format string, args ...any)
	Fatal(args ...any)
}

// Equal fails the test, without ending it, unless got is want.
func Equal[V comparable](t T, what string, got, want V) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// NoError ends the test if there is an error.
func NoError(t T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Contains fails the test, and goes on, unless text holds part.
func Contains(t T, what, text, part string) {
	t.Helper()
	if !strings.Contains(text, part) {
		t.Errorf("%s lacks %q:\n%s", what, part, text)
	}
}
