package flows

import (
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

func TestAChangeOfPasswordRenewsTheCookieAndKeepsTheDeviceKnown(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	owner, copied := s.signedIn(), s.Browser()
	copied.SetCookie(sessionCookie, owner.Cookie(sessionCookie))
	copied.SetCookie(deviceCookie, owner.Cookie(deviceCookie))
	s.lock(bob)

	change(owner, right, fresh).Expect(204, "")
	owner.Get("/me").Expect(200, "")
	copied.Get("/me").Expect(401, "UNAUTHENTICATED")

	s.Guess(bob, 5)
	check.Equal(t, "lock notices", s.queued("kind = 'lock_notice'"), 2)
	copied.Login(bob, fresh).Expect(401, "INVALID_CREDENTIALS")
	owner.Post("/logout", nil).Expect(204, "")
	owner.Login(bob, fresh).Expect(200, "")
}

func TestAChangeOfPasswordGivesAnAccessTokenNoCookie(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	browser := s.Browser()
	client := bearing(s.Server, browser.Login(bob, right))
	change(client, right, fresh).Expect(204, "")
	check.Equal(t, "the cookie", client.Cookie(sessionCookie), "")
	client.Get("/me").Expect(200, "")
	browser.Get("/me").Expect(401, "UNAUTHENTICATED")
}

func TestAnOwnerRemovesAnIntruderWhileTheBreachSourceIsDown(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	owner, intruder := s.signedIn(), s.signedIn()
	key := s.addPasskey(intruder)
	s.StartWithBreachAPI().Stop()
	owner = owner.At(s.Server)

	owner.Post("/sessions/remove", object{"password": wrong, "allOthers": true}).Expect(401, "INVALID_CREDENTIALS")
	owner.Post("/sessions/remove", object{"password": right, "allOthers": true}).Expect(204, "")
	intruder.Get("/me").Expect(401, "UNAUTHENTICATED")
	owner.Post("/webauthn/remove", object{"password": right, "id": urlText(key.id)}).Expect(204, "")
	owner.Post("/totp/enroll", object{"password": right}).Expect(503, "UNAVAILABLE")
}

func TestEveryTokenOfASessionNamesItsClientAndItsSignIn(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	expect := func(reply servertest.Reply) {
		t.Helper()
		token, err := jwt.ParseSigned(reply.Expect(200, "").Text("accessToken"), []jose.SignatureAlgorithm{jose.ES256})
		check.NoError(t, err)
		var got struct {
			ClientID string `json:"client_id"`
			AuthTime int64  `json:"auth_time"`
		}
		check.NoError(t, token.UnsafeClaimsWithoutVerification(&got))
		check.Equal(t, "client_id", got.ClientID, s.Origin)
		check.Equal(t, "auth_time", got.AuthTime, pgtest.Value[time.Time](s.DB, pgtest.Owner, "SELECT created_at FROM latch.sessions").Unix())
	}
	owner := s.Browser()
	expect(owner.Login(bob, right))
	owner.Post("/pin", object{"pin": "804716", "password": right}).Expect(204, "")
	s.DB.Elapse(time.Hour)
	expect(owner.Post("/token", nil))
	expect(tryPIN(owner, "804716"))
}
