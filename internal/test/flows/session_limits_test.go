package flows

import (
	"fmt"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

const day = 24 * time.Hour

func (s *site) setSessionRules(assignments string) {
	s.DB.Exec(pgtest.Admin, "UPDATE latch.session_rules SET "+assignments)
}

// signInBySQL is a right password from this address, without the cost of a hash. It returns a column of the result.
func (s *site) signInBySQL(address, column string) string {
	attempt := pgtest.Value[uuid.UUID](s.DB, pgtest.Server, "SELECT attempt FROM latch.claim_password_attempt($1, $2::text::inet, '{}')", bob, address)
	s.DB.Exec(pgtest.Server, givesHash, attempt)
	return pgtest.Value[string](s.DB, pgtest.Server,
		"SELECT "+column+" FROM latch.sign_in_with_password($1, true, $2::text::inet, '', '', '{}')", attempt, address)
}

func (s *site) useSession(token string) (live bool) {
	return pgtest.Value[bool](s.DB, pgtest.Server, "SELECT EXISTS (SELECT FROM latch.find_session($1, NULL))", token)
}

// storeUncappedSessions gives Bob sessions from before there were rules. Their tokens are old1, old2 and so on.
func (s *site) storeUncappedSessions(count int) {
	s.DB.Exec(pgtest.Owner, `INSERT INTO latch.sessions (account_id, created_at, expires_at, token_hash, methods, user_agent)
		SELECT a.id, now() - interval '20 days' - n * interval '1 ms', now() + interval '9 days', latch._token_hash('old' || n), '{pwd}', ''
		FROM latch.accounts a, generate_series(1, $2::int) n WHERE a.email = $1`, bob, count)
}

func TestASessionEndsWhenIdleOrOldAndLongerLimitsDoNotReviveIt(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	busy, idle := s.signedIn(), s.signedIn()
	for range 2 {
		s.DB.Elapse(13 * day)
		busy.Get("/me").Expect(200, "")
	}
	idle.Get("/me").Expect(401, "UNAUTHENTICATED")
	s.setSessionRules("idle_timeout = NULL")
	idle.Get("/me").Expect(401, "UNAUTHENTICATED")
	busy.Get("/me").Expect(200, "")

	s.setSessionRules("lifetime = '25 days'")
	busy.Get("/me").Expect(401, "UNAUTHENTICATED")
	s.setSessionRules("lifetime = '90 days'")
	busy.Get("/me").Expect(401, "UNAUTHENTICATED")

	lasting := s.signInBySQL("192.0.2.1", "session_token")
	s.DB.Elapse(89 * day)
	check.Equal(t, "live after 89 days", s.useSession(lasting), true)
	s.DB.Elapse(day)
	check.Equal(t, "live after 90 days", s.useSession(lasting), false)
}

func TestOnlyAnAdminChangesSessionRulesAndEachChangeIsLogged(t *testing.T) {
	t.Parallel()
	s := unstartedSite(t)
	for _, c := range []struct {
		role       pgtest.Role
		sql, state string
	}{
		{pgtest.Server, "UPDATE latch.session_rules SET max_sessions = 5", pgerrcode.InsufficientPrivilege},
		{pgtest.Support, "UPDATE latch.session_rules SET max_sessions = 5", pgerrcode.InsufficientPrivilege},
		{pgtest.Admin, "DELETE FROM latch.session_rules", pgerrcode.InsufficientPrivilege},
		{pgtest.Admin, "UPDATE latch.session_rules SET max_sessions = 0", pgerrcode.CheckViolation},
		{pgtest.Admin, "UPDATE latch.session_rules SET idle_timeout = '1 minute'", pgerrcode.CheckViolation},
		{pgtest.Admin, "UPDATE latch.session_rules SET lifetime = '2 years'", pgerrcode.CheckViolation},
	} {
		_, err := s.DB.Pool(c.role).Exec(t.Context(), c.sql)
		check.Equal(t, c.sql, pgtest.SQLState(err), c.state)
	}
	for range 2 {
		s.setSessionRules("max_sessions = 5")
	}
	check.Equal(t, "the one entry", pgtest.Value[string](s.DB, pgtest.Monitor,
		"SELECT string_agg(detail::text, '') FROM latch.admin_log WHERE action = 'update_session_rules'"),
		`{"max_sessions": {"to": 5, "from": 100}}`)
}

func TestAFloodOfSignInsIsCappedAndSparesTheOwner(t *testing.T) {
	t.Parallel()
	s := unstartedSite(t)
	s.setSessionRules("max_sessions = 6")
	s.storeUncappedSessions(10)
	inUse := s.signInBySQL("192.0.2.1", "session_token")
	s.useSession(inUse)

	for i := range 20 {
		check.Equal(t, "the newest is live", s.useSession(s.signInBySQL(fmt.Sprint("198.51.100.", i), "session_token")), true)
	}
	check.Equal(t, "in use, after a flood from many networks", s.useSession(inUse), true)

	notYetUsed := s.signInBySQL("192.0.2.2", "session_token")
	for i := range 20 {
		s.useSession(s.signInBySQL(fmt.Sprint("2001:db8::", i+1), "session_token"))
	}
	check.Equal(t, "opened amid a flood from one network", s.useSession(notYetUsed), true)

	servertest.Together(4, func(i int) { s.signInBySQL(fmt.Sprint("203.0.113.", i), "session_token") })
	check.Equal(t, "sessions under the cap", s.DB.Count("latch.sessions WHERE client_ip IS NOT NULL"), 6)
	check.Equal(t, "sessions from before the cap", s.DB.Count("latch.sessions WHERE client_ip IS NULL"), 10)
}

func TestAFloodOfPendingSignInsIsCappedAndSparesTheOwner(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	known := s.signedIn()
	app := s.enrol(known)
	s.setSessionRules("max_sessions = 4")
	fromKnown := known.Login(bob, right).Expect(403, "SECOND_FACTOR_REQUIRED").Text("pendingToken")
	fromNew := s.pending()

	for range 10 {
		s.signInBySQL("198.51.100.1", "pending_token")
	}
	check.Equal(t, "a new browser's, after a flood from one network",
		pgtest.Value[int](s.DB, pgtest.Server, "SELECT count(*) FROM latch.find_pending($1)", fromNew), 1)
	for i := range 10 {
		s.signInBySQL(fmt.Sprint("203.0.113.", i), "pending_token")
	}
	check.Equal(t, "pending", s.DB.Count("latch.pending_sign_ins"), 4)
	step(known, "totp", fromKnown, app.unspent()).Expect(200, "")
}

func TestEndingVeryManySessionsDeletesFewAndEndsAll(t *testing.T) {
	t.Parallel()
	const stored = 5000
	for name, c := range map[string]struct {
		end        func(*site, *servertest.Browser)
		keepsOwner bool
	}{
		"reset":  {end: func(s *site, _ *servertest.Browser) { set(s.Browser(), s.resetToken(), right).Expect(204, "") }},
		"change": {func(_ *site, owner *servertest.Browser) { change(owner, right, fresh).Expect(204, "") }, true},
		"all others": {func(_ *site, owner *servertest.Browser) {
			owner.Post("/sessions/remove", object{"password": right, "allOthers": true}).Expect(204, "")
		}, true},
		"remove a passkey": {func(s *site, owner *servertest.Browser) {
			owner.Post("/webauthn/remove", object{"password": right, "id": urlText(s.addPasskey(owner).id)}).Expect(204, "")
		}, true},
		"disable and enable": {end: func(s *site, _ *servertest.Browser) {
			s.disable(bob)
			s.DB.Exec(pgtest.Admin, "SELECT latch.enable_account($1)", bob)
		}},
		"one account": {end: func(s *site, _ *servertest.Browser) {
			s.DB.Exec(pgtest.Admin, "SELECT latch.end_account_sessions($1)", bob)
		}},
		"everyone": {end: func(s *site, _ *servertest.Browser) { s.DB.Exec(pgtest.Admin, "SELECT latch.end_all_sessions()") }},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t)
			s.storeUncappedSessions(stored)
			owner, oldest := s.signedIn(), fmt.Sprint("old", stored)
			check.Equal(t, "the oldest, before", s.useSession(oldest), true)

			c.end(s, owner)
			check.Equal(t, "at most 2,000 were deleted", s.DB.Count("latch.sessions") > stored-2000, true)
			check.Equal(t, "the newest", s.useSession("old1"), false)
			check.Equal(t, "the oldest", s.useSession(oldest), false)
			check.Equal(t, "the owner's is live", owner.Get("/me").Status == 200, c.keepsOwner)
			check.Equal(t, "the next is live", s.useSession(s.signInBySQL("192.0.2.1", "session_token")), true)

			s.DB.Elapse(10 * day)
			s.DB.Exec(pgtest.Admin, "SELECT latch.prune_accounts() FROM generate_series(1, 10)")
			check.Equal(t, "left after pruning", s.DB.Count("latch.sessions WHERE client_ip IS NULL"), 0)
		})
	}
}

func TestSignInsGoOnWhileEverySessionIsEnded(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	before := s.signedIn()
	var during *servertest.Browser
	check.NoError(t, pgx.BeginFunc(t.Context(), s.DB.Pool(pgtest.Admin), func(tx pgx.Tx) error {
		_, err := tx.Exec(t.Context(), "SELECT latch.end_all_sessions()")
		during = s.signedIn()
		return err
	}))
	before.Get("/me").Expect(401, "UNAUTHENTICATED")
	during.Get("/me").Expect(200, "")
}

func TestLastUseIsShownAndWrittenAtMostOnceAMinute(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.storeUncappedSessions(1)
	browser := s.signedIn()
	list := func() []struct{ CreatedAt, LastUsedAt time.Time } {
		return decode[struct {
			Sessions []struct{ CreatedAt, LastUsedAt time.Time }
		}](t, browser.Get("/sessions").Expect(200, "").Body).Sessions
	}
	first := list()[0].LastUsedAt
	if again := list()[0].LastUsedAt; !again.Equal(first) && again.Sub(first) < time.Minute {
		t.Errorf("written at %s and again at %s", first, again)
	}
	s.DB.Elapse(time.Hour)
	listed := list()
	check.Equal(t, "used an hour after it began", listed[0].LastUsedAt.Sub(listed[0].CreatedAt) >= time.Hour, true)
	check.Equal(t, "unknown for a session older than the rules", listed[1].LastUsedAt.IsZero(), true)
}

func TestASessionIsFoundWhenItsUseCannotBeWritten(t *testing.T) {
	t.Parallel()
	s := unstartedSite(t)
	token := s.signInBySQL("192.0.2.1", "session_token")
	check.NoError(t, pgx.BeginFunc(t.Context(), s.DB.Pool(pgtest.Owner), func(tx pgx.Tx) error {
		_, err := tx.Exec(t.Context(), "SELECT FROM latch.sessions FOR UPDATE")
		check.Equal(t, "found while its row is locked", s.useSession(token), true)
		return err
	}))
	check.NoError(t, pgx.BeginTxFunc(t.Context(), s.DB.Pool(pgtest.Server), pgx.TxOptions{AccessMode: pgx.ReadOnly}, func(tx pgx.Tx) error {
		return tx.QueryRow(t.Context(), "SELECT FROM latch.find_session($1, NULL)", token).Scan()
	}))
}

func TestAPendingSignInKeepsItsSourceWhenItsLogRowIsMerged(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	known := s.signedIn()
	app := s.enrol(known)
	s.setSessionRules("max_sessions = 4")
	s.DB.SetLoginPolicy("keep_successes = 1")
	flood := func() {
		for i := range 10 {
			s.signInBySQL(fmt.Sprint("203.0.113.", i), "pending_token")
		}
	}
	flood()
	pending := known.Login(bob, right).Expect(403, "SECOND_FACTOR_REQUIRED").Text("pendingToken")
	flood()
	check.Equal(t, "pending from nowhere", s.DB.Count("latch.pending_sign_ins WHERE device_id IS NULL AND network IS NULL"), 0)
	step(known, "totp", pending, app.unspent()).Expect(200, "")
}
