package auth

import (
	"context"

	"github.com/pglatch/pglatch/db"
)

// EndedLink returns what is still known of a link that FindLink has refused. It only saves typing, so a failure gives
// an empty link.
func (s *Service) EndedLink(ctx context.Context, visit *Visit, token string) db.Link {
	id, signed := s.verifyLink(visit, token)
	if !signed {
		return db.Link{}
	}
	ended, _ := s.queries(visit).FindEndedLink(ctx, id)
	return ended
}
