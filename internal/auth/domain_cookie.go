package auth

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"slices"

	"github.com/pglatch/pglatch/db"
)

// The domain cookie is the hash of a session's token, as PostgreSQL stores it, and this server's signature of that.
// The hash ends the cookie when the token is replaced, and does not reveal the token. The signature keeps a copy of
// the database from yielding a cookie.

const (
	domainCookiePurpose = "domain cookie"
	// maxDomainCookies bounds the queries of one request.
	maxDomainCookies = 4
)

var domainCookieEncoding = base64.RawURLEncoding.Strict()

// DomainCookieFor returns the domain cookie that belongs to a session cookie.
func (s *Service) DomainCookieFor(sessionCookie string) string {
	hash := sha256.Sum256([]byte(sessionCookie))
	return domainCookieEncoding.EncodeToString(append(hash[:], s.Keys.Sign(domainCookiePurpose, hash[:])...))
}

// ForwardedSession returns the live session of a request for an app behind a proxy. It accepts the session cookie or
// the domain cookie, and no bearer token. No other flow may accept the domain cookie, which every host of the domain sees.
func (s *Service) ForwardedSession(ctx context.Context, visit *Visit) (db.Session, error) {
	if session, err := s.cookieSession(ctx, visit); !isRefusal(err) {
		return session, err
	}

	// Another host of the domain can add cookies of this name. Invalid ones are ignored. If the live ones name two
	// accounts, there is no telling which is the browser's own.
	hashes := s.signedHashes(visit.DomainCookies)
	if len(hashes) > maxDomainCookies {
		return db.Session{}, rivalCookies()
	}
	var live []db.Session
	for _, hash := range hashes {
		// A signed cookie queues as a known client, so that a flood of strangers cannot crowd it out.
		visit.client = knownAs(domainCookieEncoding.EncodeToString(hash))
		session, err := lookUpSession(ctx, visit, s.queries(visit).FindSessionByHash, hash)
		if isRefusal(err) {
			continue
		}
		if err != nil {
			return db.Session{}, err
		}
		if live = append(live, session); session.AccountID != live[0].AccountID {
			return db.Session{}, rivalCookies()
		}
	}
	if len(live) == 0 {
		return db.Session{}, notSignedIn()
	}
	return live[0], nil
}

// signedHashes returns the hash in each distinct cookie that one of the keys signed.
func (s *Service) signedHashes(cookies []string) [][]byte {
	var hashes [][]byte
	for _, cookie := range slices.Compact(slices.Sorted(slices.Values(cookies))) {
		raw, err := domainCookieEncoding.DecodeString(cookie)
		if err == nil && len(raw) > sha256.Size && s.Keys.Verify(domainCookiePurpose, raw[:sha256.Size], raw[sha256.Size:]) {
			hashes = append(hashes, raw[:sha256.Size])
		}
	}
	return hashes
}

func isRefusal(err error) bool {
	_, refused := errors.AsType[*Refusal](err)
	return refused
}

func rivalCookies() *Refusal {
	return &Refusal{Code: Blocked, Detail: "This browser sent the cookies of more than one sign-in. Clear its cookies for this site, and sign in again."}
}
