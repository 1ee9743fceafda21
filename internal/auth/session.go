package auth

import (
	"context"
	"errors"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/keyring/token"
)

// Session returns the live session behind the bearer token or, without one, the cookie.
func (s *Service) Session(ctx context.Context, visit *Visit) (db.Session, error) {
	if visit.Bearer == "" {
		return s.cookieSession(ctx, visit)
	}
	claims, err := s.Tokens.Verify(visit.Bearer)
	if err != nil {
		return db.Session{}, notSignedIn()
	}
	visit.client = knownAs(claims.Account.String())
	return lookUpSession(ctx, visit, s.queries(visit).FindSession, db.FindSessionParams{SessionID: &claims.Session})
}

// Refresh issues a new access token. It accepts only the session cookie, so that a stolen token cannot renew itself.
func (s *Service) Refresh(ctx context.Context, visit *Visit) (token.Access, error) {
	session, err := s.cookieSession(ctx, visit)
	if err != nil {
		return token.Access{}, err
	}
	return s.issueFor(session)
}

// issueFor signs an access token for a live session, with any methods that this request has added to its own.
func (s *Service) issueFor(session db.Session, added ...string) (token.Access, error) {
	return s.Tokens.Issue(token.Claims{
		Account: session.AccountID, Session: session.SessionID,
		Methods: slices.Concat(session.Methods, added), SignedInAt: session.SignedInAt,
	})
}

// SignOut ends the session behind the bearer token and the one behind the cookie, so that a token that has
// expired cannot leave its browser signed in. The browser stays a known device.
func (s *Service) SignOut(ctx context.Context, visit *Visit) error {
	var outcome error = notSignedIn()
	for _, find := range []func(context.Context, *Visit) (db.Session, error){s.Session, s.cookieSession} {
		session, err := find(ctx, visit)
		if isRefusal(err) {
			continue
		}
		if err != nil {
			return err
		}
		if outcome = s.queries(visit).EndSession(ctx, session.SessionID); outcome != nil {
			return outcome
		}
	}
	visit.DropSessionCookies()
	return outcome
}

// DropSessionCookies has the browser forget its session. It does not end the session.
func (v *Visit) DropSessionCookies() {
	v.SessionCookie, v.DomainCookies, v.CookieIsLive = "", nil, false
}

func (s *Service) cookieSession(ctx context.Context, visit *Visit) (db.Session, error) {
	if visit.SessionCookie == "" {
		return db.Session{}, notSignedIn()
	}
	session, err := lookUpSession(ctx, visit, s.queries(visit).FindSession, db.FindSessionParams{SessionToken: &visit.SessionCookie})
	visit.CookieIsLive = err == nil
	return session, err
}

// lookUpSession runs a query that returns a live session or no row.
func lookUpSession[Key any](ctx context.Context, visit *Visit, query func(context.Context, Key) (db.Session, error), key Key) (db.Session, error) {
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	session, err := query(ctx, key)
	if errors.Is(err, pgx.ErrNoRows) {
		return session, notSignedIn()
	}
	if err == nil {
		visit.client = knownAs(session.Email)
	}
	return session, err
}
