package docs

import "testing"

func TestMailPageRuns(t *testing.T) { runSQL(t, "../../../docs/mail.md") }
