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
	// MayBeFormer is true if the role could not tell whether Login is still the account's email.
	MayBeFormer bool
}

var mildestFirst = []string{"send_reset", "force_reset", "take_back"}

// Remedies returns the strongest remedy for each login. It leaves out a sign-in that a reset has followed, because
// another would void the owner's new password. One with no advice counts only if the operator chose it.
// The oldest comes first, since a later login may be the email that an intruder gave the same account.
func Remedies(suspects []db.Suspect, chosen bool) []Remedy {
	byLogin := map[string]Remedy{}
	for _, suspect := range suspects {
		if suspect.ResetAt != nil || suspect.Advice == nil && !chosen {
			continue
		}
		next := Remedy{Login: suspect.Login, Advice: "force_reset", Since: suspect.At}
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
	return slices.SortedFunc(maps.Values(byLogin), func(a, b Remedy) int {
		return cmp.Or(a.Since.Compare(b.Since), cmp.Compare(a.Login, b.Login))
	})
}

// OncePerAccount keeps each account's first take_back, and names the account by its present email. force_reset trusts
// a former email that it is given, and this one may be an intruder's. For a role that may not see accounts, it only
// sets MayBeFormer.
func OncePerAccount(ctx context.Context, queries *db.Queries, remedies []Remedy) (kept []Remedy, err error) {
	seen, seesAccounts := map[string]bool{}, true
	for _, remedy := range remedies {
		if remedy.Advice == "take_back" && seesAccounts {
			var account *db.Account
			if account, seesAccounts, err = FindAccount(ctx, queries, remedy.Login); err != nil {
				return nil, err
			} else if account != nil {
				remedy.Login = account.Email
			}
			if seen[remedy.Login] {
				continue
			}
			seen[remedy.Login] = true
		}
		remedy.MayBeFormer = !seesAccounts
		kept = append(kept, remedy)
	}
	return kept, nil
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
