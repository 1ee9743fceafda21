package server

import (
	"context"

	"golang.org/x/sync/singleflight"
)

// sharing lets callers that overlap share one run of check, which must have a timeout of its own. Anyone may ask whether
// the server is ready, and however many do, they take one database connection.
func sharing(check func(context.Context) error) func(context.Context) error {
	var runs singleflight.Group
	return func(ctx context.Context) error {
		_, err, _ := runs.Do("", func() (any, error) { return nil, check(context.WithoutCancel(ctx)) })
		return err
	}
}
