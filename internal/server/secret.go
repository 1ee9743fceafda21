package server

import "context"

// checkSecret says so if LATCH_SECRET cannot decrypt every stored factor. The server runs all the same: other ways in
// do not need the secret, and they are how people replace a factor whose secret is lost.
func (s *Server) checkSecret(ctx context.Context) {
	bounded, cancel := context.WithTimeout(ctx, jobTimeout)
	defer cancel()
	count, err := s.queries.CountUnreadableFactors(bounded, s.auth.Keys.KeyIDs())
	switch {
	case err != nil && ctx.Err() == nil:
		s.log.Warn("LATCH_SECRET could not be checked against the stored factors", "error", err)
	case count > 0:
		s.log.Error("LATCH_SECRET lacks the secret that encrypted some authenticator apps and PINs: they get 503, and no attempt is counted",
			"factors", count,
			"fix", "add that secret to LATCH_SECRET, after a comma. If it is lost, their owners sign in with a recovery code "+
				"or a passkey and set them up again, or you run `latch account reset-factors`")
	}
}
