package operate

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/pglatch/pglatch/db"
)

// A Remedy is the one thing to do for a login, however many suspect sign-ins it has.
type Remedy struct {
	Login string
	// Advice is as in latch.suspect_result.
	Advice string
	// Since is the first of its sign-ins with that advice.
	Since time.Time
}

var mildestFirst = []string{"send_reset", "force_reset", "take_back"}

// Remedies returns the strongest remedy for each login. It leaves out a sign-in that a reset has followed, because
// another would void the owner's new password. One with no advice counts only if the operator chose it.
func Remedies(suspects []db.Suspect, chosen bool) []Remedy {
	byLogin := map[string]Remedy{}
	for _, suspect := range suspects {
		if suspect.ResetAt != nil || suspect.Advice == nil && !chosen {
			continue
		}
		next := Remedy{suspect.Login, "force_reset", suspect.At}
		if suspect.Advice != nil {
			next.Advice = *suspect.Advice
		} else if suspect.GotIn {
			next.Advice = "take_back"
		}
		held, found := byLogin[next.Login]
		if !found || cmp.Or(slices.Index(mildestFirst, next.Advice)-slices.Index(mildestFirst, held.Advice), held.Since.Compare(next.Since)) > 0 {
			byLogin[next.Login] = next
		}
	}
	return slices.SortedFunc(maps.Values(byLogin), func(a, b Remedy) int { return cmp.Compare(a.Login, b.Login) })
}

// Apply carries the remedy out.
func (r Remedy) Apply(ctx context.Context, queries *db.Queries) (err error) {
	switch r.Advice {
	case "send_reset":
		_, err = queries.SendResetLink(ctx, r.Login)
	case "take_back":
		_, err = ForceReset(ctx, queries, db.ForceResetAndUndoParams{Email: r.Login, UndoSince: &r.Since})
	default:
		_, err = ForceReset(ctx, queries, db.ForceResetAndUndoParams{Email: r.Login})
	}
	return err
}
