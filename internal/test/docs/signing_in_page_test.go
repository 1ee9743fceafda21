package docs

import "testing"

func TestSigningInPageRuns(t *testing.T) { runSQL(t, "../../../docs/signing-in.md") }
