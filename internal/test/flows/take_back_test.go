package flows

import (
	"strings"
	"testing"
	"time"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

const evil = "intruder@evil.test"

func takeBack(browser *servertest.Browser, token, password string) servertest.Reply {
	return browser.Post("/account/take-back", object{"token": token, "password": password})
}

// longKnown returns a browser of Bob's whose first sign-in can no longer be taken back.
func (s *site) longKnown() *servertest.Browser {
	owner := s.signedIn()
	s.DB.Exec(pgtest.Owner, "DELETE FROM latch.take_backs")
	return owner
}

// brokenInto returns a site where Bob has signed in, and then someone else.
func brokenInto(t *testing.T) (s *site, owner, intruder *servertest.Browser) {
	s = newSite(t)
	return s, s.longKnown(), s.signedIn()
}

func (s *site) moveTo(browser *servertest.Browser, email string) {
	s.T.Helper()
	askToMove(browser, email).Expect(202, "")
	confirmMove(s.Browser(), s.AwaitMail(email, "Confirm your new email").Token()).Expect(204, "")
}

func (s *site) sqlState(role pgtest.Role, sql string, args ...any) string {
	_, err := s.DB.Pool(role).Exec(s.T.Context(), sql, args...)
	return pgtest.SQLState(err)
}

func TestEachNoticeTakesTheLinkOnlyToTheEmailOfTheSignIn(t *testing.T) {
	t.Parallel()
	s, owner, intruder := brokenInto(t)
	setPIN(owner)
	check.Equal(t, "link for the owner's own browser", s.AwaitMail(bob, "PIN").Token(), "")
	s.moveTo(intruder, evil)
	key := s.addPasskey(intruder)
	elsewhere := s.Browser()
	s.use(elsewhere, key, "").Expect(200, "")
	s.enrol(elsewhere)

	for _, message := range s.arrived(evil) {
		check.Equal(t, "take-back link in "+message.Subject, strings.Contains(message.Text, "/take-back"), false)
	}
	s.AwaitMail(evil, "authenticator app")
	var token string
	for _, subject := range []string{"new browser", "was asked for", "was changed", "passkey was added", "authenticator app"} {
		token = s.AwaitMail(bob, subject).Token()
		page := string(s.Browser().Get("/take-back?token="+token).Expect(200, "").Body)
		mentions(t, page, intruder.Address, "email goes back", "app is removed", "PIN is removed", "passkeys are removed")
	}

	set(owner, token, fresh).Expect(400, "INVALID_TOKEN")
	takeBack(owner, token, "short").Expect(422, "PASSWORD_TOO_SHORT")
	check.Equal(t, "uses", burst(3, func(int) servertest.Reply { return takeBack(owner, token, fresh) })["204"], 1)
	before := s.queued(newBrowser)
	owner.Login(bob, fresh).Expect(200, "")
	check.Equal(t, "mails about the owner's browser", s.queued(newBrowser), before)
}

func TestALaterLinkCannotUndoTheUndoing(t *testing.T) {
	t.Parallel()
	s, _, intruder := brokenInto(t)
	s.moveTo(intruder, evil)
	s.Browser().Login(evil, right).Expect(200, "")
	takeBack(s.Browser(), s.AwaitMail(evil, "new browser").Token(), wrong+wrong).Expect(204, "")
	s.Browser().Login(evil, wrong+wrong).Expect(200, "")
	later := s.lastMail(evil, "new browser")

	takeBack(s.Browser(), s.AwaitMail(bob, "was changed").Token(), fresh).Expect(204, "")
	takeBack(s.Browser(), later.Token(), wrong+wrong).Expect(400, "INVALID_TOKEN")
	s.DB.Exec(pgtest.Admin, "SELECT latch.force_reset($1, now() - interval '1 ms')", evil)
	s.AwaitMail(bob, "must be replaced")
}

func TestAMailedCodeStillLeavesALinkInLaterNotices(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.longKnown()
	s.ConfirmStrangers()
	intruder := s.Browser()
	pending := intruder.Login(bob, right).Expect(403, "SECOND_FACTOR_REQUIRED").Text("pendingToken")
	step(intruder, "mail", pending, s.AwaitMail(bob, "code").Code()).Expect(200, "")
	change(intruder, right, wrong+wrong).Expect(204, "")
	intruder.SetCookie(sessionCookie, "")
	intruder.Login(bob, wrong+wrong).Expect(200, "")
	intruder.Post("/pin", object{"pin": rightPIN, "password": wrong + wrong}).Expect(204, "")
	check.Equal(t, "new-browser mails", s.queued(newBrowser), 0)
	takeBack(s.Browser(), s.AwaitMail(bob, "PIN").Token(), fresh).Expect(204, "")
}

func TestALinkHoldsTheEmailForAWeekAndOperatorsFindItForAMonth(t *testing.T) {
	t.Parallel()
	s, _, intruder := brokenInto(t)
	s.moveTo(intruder, evil)
	page := "/take-back?token=" + s.AwaitMail(bob, "was changed").Token()
	s.arrived(bob)
	age := func(d time.Duration) {
		s.DB.Elapse(d)
		s.DB.Exec(pgtest.Server, "SELECT latch.prune_accounts()")
	}
	imports := func() bool {
		return pgtest.Value[bool](s.DB, pgtest.Admin,
			`SELECT is_new FROM latch.import_accounts_with_states(ARRAY[$1], '{""}', '{""}', '{f}', '{f}', true, true)`, bob)
	}
	found := func() string {
		return strings.Join(pgtest.Values[string](s.DB, pgtest.Support, "SELECT email FROM latch.account_status($1)", bob), "")
	}

	age(7*day - time.Hour)
	s.Browser().Get(page).Expect(200, "")
	check.Equal(t, "add", s.sqlState(pgtest.Admin, "SELECT latch.add_account($1, NULL, NULL)", bob), "23505")
	check.Equal(t, "invite", s.sqlState(pgtest.Admin, "SELECT latch.invite_account($1)", bob), "23505")
	check.Equal(t, "import", imports(), false)
	s.Browser().Get("/take-back?token="+s.mailed("/password/reset", bob).Token()).Expect(200, "")
	before := len(s.delivered(bob))
	check.Equal(t, "answer to a sign-up", string(s.ask("/register", bob).Body), string(s.ask("/register", ada).Body))
	check.Equal(t, "mails after a second request that day", len(s.delivered(bob)), before)

	age(2 * time.Hour)
	check.Equal(t, "the page after a week", s.Browser().Get(page).Status, 400)
	check.Equal(t, "import after a week", imports(), false)
	check.Equal(t, "found", found(), evil)
	age(23 * day)
	check.Equal(t, "import after a month", imports(), true)
	check.Equal(t, "found after a month", found(), "")
	check.Equal(t, "rows", s.DB.Count("latch.former_emails")+s.DB.Count("latch.take_backs"), 0)
}

func TestErasureReachesAFormerEmail(t *testing.T) {
	t.Parallel()
	s, _, intruder := brokenInto(t)
	s.moveTo(intruder, evil)
	s.DB.Exec(pgtest.Admin, "SELECT latch.remove_account($1)", bob)
	for _, table := range []string{"accounts", "attempt_log", "former_emails", "take_backs", "mail"} {
		check.Equal(t, table, s.DB.Count("latch."+table), 0)
	}
}

func TestAFloodOfSignInsKeepsTheEarliestLinkInFewRows(t *testing.T) {
	t.Parallel()
	s := unstartedSite(t)
	for range 40 {
		s.openSession("192.0.2.1", "script")
	}
	check.Equal(t, "take-backs", s.DB.Count("latch.take_backs"), 10)
	check.Equal(t, "links of the mail that went and the one that waits", pgtest.Value[string](s.DB, pgtest.Owner,
		"SELECT string_agg(take_back_id::text, ' ' ORDER BY due_at) FROM latch.mail"), "2 3")
}

func TestSupportUndoesOnlyWhatALinkCould(t *testing.T) {
	t.Parallel()
	const undo = "SELECT latch.force_reset($1, now() - interval '1 hour')"
	s := newSite(t)
	owner := s.longKnown()
	s.addPasskey(owner)
	s.signedIn()
	check.Equal(t, "a factor older than the link", s.sqlState(pgtest.Support, undo, bob), "42501")
	check.Equal(t, "the future", s.sqlState(pgtest.Admin, "SELECT latch.force_reset($1, now() + interval '1 hour')", bob), "22023")
	owner.Get("/me").Expect(200, "")
	check.Equal(t, "an admin", s.sqlState(pgtest.Admin, undo, bob), "")
	check.Equal(t, "passkeys", s.DB.Count("latch.passkeys"), 0)
}

func TestDisablingEndsALinkForGood(t *testing.T) {
	t.Parallel()
	s, _, _ := brokenInto(t)
	token := s.AwaitMail(bob, "new browser").Token()
	s.DB.Exec(pgtest.Admin, "SELECT latch.disable_account($1), latch.enable_account($1)", bob)
	takeBack(s.Browser(), token, fresh).Expect(400, "INVALID_TOKEN")
}

func TestAfterAResetAnIntrudersPasskeyIsShownAndMailedAtOnce(t *testing.T) {
	t.Parallel()
	s, _, intruder := brokenInto(t)
	key := s.addPasskey(intruder)
	token, owner := s.resetToken(), s.Browser()
	mentions(t, string(owner.Get("/set-password?token="+token).Body), "will still sign in", intruder.Address)
	set(owner, token, fresh).Expect(204, "")
	owner.Login(bob, fresh).Expect(200, "")
	check.Equal(t, "mails once the owner is in", s.queued(newBrowser), 1)

	s.use(intruder, key, "").Expect(200, "")
	check.Equal(t, "passkeys in the diagnosis", pgtest.Value[int](s.DB, pgtest.Support,
		"SELECT count(*) FROM latch.diagnose_login($1) WHERE cause = 'passkey_used'", bob), 1)
	takeBack(owner, s.lastMail(bob, "new browser").Token(), fresh).Expect(204, "")
	s.use(intruder, key, "").Expect(401, "INVALID_PASSKEY")
}

func TestAnIntruderWhoSignsInBeforeTheOwnerLeavesALink(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	set(s.Browser(), s.mailed("/register", ada).Token(), right).Expect(204, "")
	intruder := s.Browser()
	intruder.Login(ada, right).Expect(200, "")
	s.moveTo(intruder, evil)
	takeBack(s.Browser(), s.AwaitMail(ada, "was changed").Token(), fresh).Expect(204, "")
}

func TestAPhishedCodeAtTheFirstSignInLeavesALink(t *testing.T) {
	t.Parallel()
	s := confirmingSite(t)
	set(s.Browser(), s.mailed("/register", ada).Token(), right).Expect(204, "")
	intruder := s.Browser()
	pending := s.asked(intruder, ada)
	step(intruder, "mail", pending, s.lastMail(ada, "code").Code()).Expect(200, "")
	s.moveTo(intruder, evil)
	takeBack(s.Browser(), s.AwaitMail(ada, "was changed").Token(), fresh).Expect(204, "")
}

func TestTheFirstSignInOfTheBrowserThatSignedUpLeavesNoLink(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	owner := s.Browser()
	set(owner, s.mailed("/register", ada).Token(), right).Expect(204, "")
	owner.Login(ada, right).Expect(200, "")
	setPIN(owner)
	check.Equal(t, "link", s.AwaitMail(ada, "PIN").Token(), "")
}
