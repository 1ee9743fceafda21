package flows

import (
	"maps"
	"testing"
	"time"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

// A guardedChange is a request that needs the password, with the status and the mail that follow its success.
type guardedChange struct {
	path    string
	fields  object
	status  int
	subject string
}

// changes succeed in this order for an account with TOTP, this passkey and a second session.
func changes(key *authenticator) []guardedChange {
	return []guardedChange{
		{"/totp/enroll", nil, 200, ""},
		{"/webauthn/register/options", nil, 200, ""},
		{"/pin", object{"pin": rightPIN}, 204, "new PIN was set"},
		{"/pin/remove", nil, 204, "PIN was removed"},
		{"/recovery-codes", nil, 200, "recovery codes were replaced"},
		{"/sessions/remove", object{"allOthers": true}, 204, "session was signed out"},
		{"/webauthn/require", object{"required": true}, 200, "passkey is now required"},
		{"/webauthn/require", object{"required": false}, 200, "passkey is no longer required"},
		{"/webauthn/remove", object{"id": urlText(key.id)}, 204, "passkey was removed"},
		{"/totp/remove", nil, 204, "authenticator app was removed"},
	}
}

func (c guardedChange) send(browser *servertest.Browser, password any) servertest.Reply {
	body := object{"password": password}
	maps.Copy(body, c.fields)
	return browser.Post(c.path, body)
}

func TestEveryChangeNeedsThePasswordAndARecentSecondStepAndMailsTheOwner(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	owner, older := s.signedIn(), s.signedIn()
	a, key := s.enrol(owner), s.addPasskey(owner)
	older.Post("/totp/remove", object{"password": right}).Expect(403, "SECOND_FACTOR_REQUIRED")

	for _, c := range changes(key) {
		s.DB.Elapse(5 * time.Minute)
		mails, factors := s.DB.Count("latch.mail"), string(owner.Get("/factors").Body)
		c.send(s.Browser(), right).Expect(401, "UNAUTHENTICATED")
		c.send(owner, wrong).Expect(401, "INVALID_CREDENTIALS")
		due := c.send(owner, right).Expect(403, "SECOND_FACTOR_REQUIRED")
		check.Equal(t, c.path+": factors after refusals", string(owner.Get("/factors").Body), factors)
		check.Equal(t, c.path+": mails after refusals", s.DB.Count("latch.mail"), mails)

		if c.fields["required"] == false {
			s.use(owner, key, due.Text("pendingToken")).Expect(200, "")
		} else {
			step(owner, "totp", due.Text("pendingToken"), a.unspent()).Expect(200, "")
		}
		s.DB.Elapse(4 * time.Minute)
		c.send(owner, right).Expect(c.status, "")
	}
	if t.Failed() {
		return // Rather than wait for mail that will not come.
	}
	s.AwaitMail(bob, "authenticator app was added")
	s.AwaitMail(bob, "passkey was added")
	for _, c := range changes(key) {
		if c.subject != "" {
			s.AwaitMail(bob, c.subject)
		}
	}
	check.Equal(t, "factors", string(owner.Get("/factors").Body),
		`{"passkeyRequired":false,"passkeys":[],"pin":false,"recoveryCodesLeft":0,"totp":false}`+"\n")
	s.signedIn()
}

func TestABurstAtAFirstPINHasFivePasswordsComparedAndThenNoRouteComparesOne(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	owner := s.signedIn()
	key := s.addPasskey(owner)
	before := s.read("login")
	got := burst(9, func(int) servertest.Reply { return owner.Post("/pin", object{"pin": rightPIN, "password": wrong}) })
	if got["401 INVALID_CREDENTIALS"] != 5 || got["429 ACCOUNT_LOCKED"] != 4 {
		t.Errorf("got %v, want 5 wrong and 4 locked", got)
	}

	// The browser's rate quota would otherwise answer before the lock does.
	s.DB.Exec(pgtest.Admin, "UPDATE latch.policies SET pair_limit = NULL WHERE name = 'login'")
	for _, c := range changes(key) {
		expectPause(t, c.send(owner, right), "ACCOUNT_LOCKED")
	}
	expectPause(t, owner.Post("/password/change", object{"currentPassword": right, "newPassword": fresh}), "ACCOUNT_LOCKED")
	owner.Login(bob, right).Expect(401, "INVALID_CREDENTIALS")
	check.Equal(t, "hashes read", s.read("login")-before, 5)
}

type listedSession struct {
	ID, Address, UserAgent string
	Current                bool
}

func (s *site) sessions(owner *servertest.Browser) []listedSession {
	s.T.Helper()
	return decode[struct{ Sessions []listedSession }](s.T, owner.Get("/sessions").Expect(200, "").Body).Sessions
}

func TestSessionsAreListedAndRemovedOnlyByTheirOwner(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	third, second, owner, neighbour := s.signedIn(), s.signedIn(), s.Browser(), s.neighbour()
	owner.Header.Set("User-Agent", "Heron/1 \xff")
	owner.Login(bob, right).Expect(200, "")
	listed := s.sessions(owner)
	if len(listed) != 3 {
		t.Fatalf("got %v, want 3 sessions", listed)
	}
	check.Equal(t, "newest", listed[0].Current && listed[0].Address == owner.Address && listed[0].UserAgent[:7] == "Heron/1", true)
	check.Equal(t, "next", listed[1].Current || listed[1].Address != second.Address, false)

	one := object{"password": right, "id": listed[1].ID}
	neighbour.Post("/sessions/remove", one).Expect(404, "NOT_FOUND")
	owner.Post("/sessions/remove", one).Expect(204, "")
	second.Get("/me").Expect(401, "UNAUTHENTICATED")
	third.Get("/me").Expect(200, "")

	owner.Post("/sessions/remove", object{"password": right}).Expect(400, "INVALID_REQUEST")
	owner.Post("/sessions/remove", object{"password": right, "allOthers": true}).Expect(204, "")
	third.Get("/me").Expect(401, "UNAUTHENTICATED")
	check.Equal(t, "Bob's sessions", len(s.sessions(owner)), 1)
	check.Equal(t, "Ada's sessions", len(s.sessions(neighbour)), 1)
}

func TestFactorsAreListedAndRemovedOnlyByTheirOwner(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	owner, neighbour := s.signedIn(), s.neighbour()
	s.enrol(owner)
	setPIN(owner)
	key := s.addPasskey(owner)

	neighbour.Post("/totp/remove", object{"password": right}).Expect(404, "NOT_FOUND")
	neighbour.Post("/pin/remove", object{"password": right}).Expect(404, "NOT_FOUND")
	neighbour.Post("/webauthn/remove", object{"password": right, "id": urlText(key.id)}).Expect(404, "NOT_FOUND")
	neighbour.Post("/webauthn/require", object{"password": right, "required": true}).Expect(409, "CONFLICT")

	type factors struct {
		TOTP, PIN         bool
		RecoveryCodesLeft int
		Passkeys          [2]struct{ ID string }
	}
	check.Equal(t, "Ada's", decode[factors](t, neighbour.Get("/factors").Expect(200, "").Body), factors{})
	check.Equal(t, "Bob's", decode[factors](t, owner.Get("/factors").Expect(200, "").Body),
		factors{true, true, 10, [2]struct{ ID string }{{urlText(key.id)}}})
}

func TestOnlyASessionThatHasTakenTheSecondStepChangesThePassword(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	owner, older := s.signedIn(), s.signedIn()
	a := s.enrol(owner)
	change := func(browser *servertest.Browser, from, to string) servertest.Reply {
		return browser.Post("/password/change", object{"currentPassword": from, "newPassword": to})
	}

	due := change(older, right, fresh).Expect(403, "SECOND_FACTOR_REQUIRED")
	owner.Get("/me").Expect(200, "")
	step(older, "totp", due.Text("pendingToken"), a.unspent()).Expect(200, "")
	s.DB.Elapse(24 * time.Hour)
	change(older, right, fresh).Expect(204, "")
	owner.Get("/me").Expect(401, "UNAUTHENTICATED")
}
