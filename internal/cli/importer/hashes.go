package importer

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"time"

	"github.com/pglatch/pglatch/internal/auth/floor"
	"github.com/pglatch/pglatch/internal/credential/password"
)

// hashLike matches a scheme's prefix, or a longer run of hex or base64 than people type.
var hashLike = regexp.MustCompile(`^\$\w+\$|^\{[\w@-]+\}|^[\w:]+\$.*\$|[A-Za-z0-9+/.=]{27}`)

// readHash returns what to store. Both are empty for an account without a password.
func readHash(exported string) (hash, kind string, err error) {
	if exported == "" || exported == "NULL" || exported == `\N` {
		return "", "", errors.New("the hash is empty: write ! for an account without a password")
	}
	hash, kind, err = password.Import(exported)
	switch {
	case errors.Is(err, password.ErrNoPassword):
		return "", "", nil
	case err != nil && !hashLike.MatchString(exported):
		return "", "", errors.New("the hash looks like a plain-text password: only hashes can be imported")
	}
	return hash, kind, err
}

// Cost is what the slowest kind of hash does to failed sign-ins, on this machine.
type Cost struct {
	Kind           string
	Compare, Floor time.Duration
}

// Measure times these kinds and the live one, as a server will.
func Measure(ctx context.Context, kinds map[string]bool) (Cost, error) {
	all := []string{password.LiveKind}
	for kind := range kinds {
		if kind != password.LiveKind {
			all = append(all, kind)
		}
	}
	var slowest Cost
	for _, kind := range all {
		took, err := password.Measure(kind)
		if err := errors.Join(err, ctx.Err()); err != nil {
			return Cost{}, fmt.Errorf("time hashes of kind %q: %w", kind, err)
		}
		if took > slowest.Compare {
			slowest = Cost{Kind: kind, Compare: took, Floor: floor.For(took)}
		}
	}
	return slowest, nil
}
