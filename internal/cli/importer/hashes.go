package importer

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/pglatch/pglatch/internal/auth/floor"
	"github.com/pglatch/pglatch/internal/cli/accountfile"
	"github.com/pglatch/pglatch/internal/credential/password"
)

// hashLike matches a scheme's prefix, or a longer run of hex or base64 than people type.
var hashLike = regexp.MustCompile(`^\$\w+\$|^\{[\w@-]+\}|^[\w:]+\$.*\$|[A-Za-z0-9+/.=]{27}|[\w-]{60}`)

// foreignHashes tell which system made a hash that Latch does not read.
var foreignHashes = []struct {
	start  *regexp.Regexp
	system string
}{
	{regexp.MustCompile(`^\$(P|wp)\$`), "WordPress (or another user of phpass)"},
	{regexp.MustCompile(`^\$H\$`), "phpBB"},
	{regexp.MustCompile(`^U?\$S\$|^U\$[PH]\$`), "Drupal"},
	{regexp.MustCompile(`^\$firescrypt\$`), "Firebase"},
	{regexp.MustCompile(`^\{\s*"value"`), "Keycloak"},
	{regexp.MustCompile(`^\$pbkdf2[-$]`), "Ory or passlib"},
	{regexp.MustCompile(`^\$(1|5|6|y|apr1)\$`), "Unix crypt"},
	{regexp.MustCompile(`^\{S?(SHA\d*|MD5)\}`), "LDAP"},
	{regexp.MustCompile(`^[0-9a-f]{32}:[0-9a-f]{128}$`), "better-auth"},
}

var errEmptyHash = mendable("the hash is empty: pass --allow-empty-hash to make accounts without a password")

// readHash returns what to store. Both are empty for an account without a password.
func (o Options) readHash(row *accountfile.Row) (hash, kind string, err error) {
	switch {
	case row.Is(accountfile.NoPassword):
		return "", "", nil
	case row.Hash == "" && o.AllowEmptyHash:
		return "", "", nil
	case row.Hash == "":
		return "", "", errEmptyHash
	case row.Is(accountfile.Normalised):
		return password.ImportNormalised(row.Hash)
	}
	hash, kind, err = password.Import(row.Hash)
	if err == nil || errors.Is(err, password.ErrNoPassword) {
		return hash, kind, nil
	}
	for _, foreign := range foreignHashes {
		if foreign.start.MatchString(row.Hash) {
			return "", "", o.unsupported("the hash is from " + foreign.system + ", whose format is unsupported")
		}
	}
	switch {
	case !hashLike.MatchString(row.Hash):
		err = errors.New("the hash looks like a plain-text password: only hashes can be imported")
	case errors.Is(err, password.ErrUnsupported):
		err = o.unsupported(err.Error())
	case errors.Is(err, password.ErrMalformed) && row.Hash[0] == 'A' && !strings.HasPrefix(row.Hash, "AQAAAA"):
		// Any hash in hex or base64 may start as ASP.NET's do.
		err = o.unsupported(password.ErrUnsupported.Error())
	}
	return "", "", err
}

func (o Options) unsupported(why string) error {
	if o.DropUnsupportedHashes {
		return nil
	}
	return mendable(why + ": pass --drop-unsupported-hashes to make accounts without a password, whose owners then reset it")
}

// Cost is what the slowest kind of hash does to failed sign-ins, on this machine.
type Cost struct {
	Kind           string
	Compare, Floor time.Duration
}

// Slowest times these kinds and the live one, as a server will.
func Slowest(ctx context.Context, kinds map[string]bool, measure func(kind string) (time.Duration, error)) (Cost, error) {
	all := []string{password.LiveKind}
	for kind := range kinds {
		if kind != password.LiveKind {
			all = append(all, kind)
		}
	}
	var slowest Cost
	for _, kind := range all {
		took, err := measure(kind)
		if err := errors.Join(err, ctx.Err()); err != nil {
			return Cost{}, fmt.Errorf("time hashes of kind %q: %w", kind, err)
		}
		if took > slowest.Compare {
			slowest = Cost{Kind: kind, Compare: took, Floor: floor.For(took)}
		}
	}
	return slowest, nil
}
