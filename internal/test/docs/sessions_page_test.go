package docs

import "testing"

func TestSessionsPageRuns(t *testing.T) { runSQL(t, "../../../docs/sessions.md") }
