package manual

import "testing"

func TestMailPageRuns(t *testing.T) { RunSQL(t, "../../../../docs/mail.md") }
