package gate

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5"

	"github.com/pglatch/pglatch/internal/test/pgtest"
)

const mixHash = "$argon2id$v=19$m=19456,t=2,p=1$c2FsdHNhbHRzYWx0c2FsdA$aGFzaGhhc2hoYXNoaGFzaGhhc2hoYXNoaGFzaGhhc2g"

// plainArguments are the names of those that need nothing prepared, with the values to choose from.
var plainArguments = map[string][]string{
	"enabled required signing_up permanent last_batch": {"true", "false"},
	"backup_eligible backed_up is_backed_up":           {"true", "false"},
	"breach_checked user_verified verifies_user":       {"true"},
	"disabled must_reset":                              {"{true}", "{false}"},
	"can_mail keeps_cookies":                           {"true", "true", "false"},
	"second_step":                                      {"true", "false", "false"},
	"keep_email":                                       {"true"},
	"removed as_list":                                  {"true", "false"},
	"undo_since":                                       {"2020-01-01"},
	"incident":                                         {"00000000-0000-0000-0000-000000000001"},
	"event":                                            {"begin", "end"},
	"delivered":                                        {"true", "false"},
	"dry_run":                                          {"false"},
	"password_hash new_hash compared_hash":             {mixHash},
	"password_hashes":                                  {`{"` + mixHash + `"}`},
	"hash_kind new_kind":                               {"argon2id m=19456,t=2,p=1"},
	"hash_kinds":                                       {`{"argon2id m=19456,t=2,p=1"}`},
	"sealed_secret sealed_pepper old_sealed new_sealed": {`\x01`},
	"compared typed_hash public_key":                    {`\x01`},
	"code_hashes key_ids":                               {`{"\\x01"}`},
	"client_ip trusted_ip":                              {home, home, away},
	"network":                                           {"198.51.100.0/24"},
	"networks":                                          {"{198.51.100.0/24,203.0.113.0/24}"},
	"since":                                             {"2020-01-01"},
	"until":                                             {"2040-01-01"},
	"bucket":                                            {"1000 days"},
	"max_rows":                                          {"10"},
	"after":                                             {"-infinity"},
	"min_age":                                           {"0"},
	"duration":                                          {"50 ms"},
	"policy":                                            {"login", "login", "login", "mail"},
	"factor":                                            {"pin", "totp"},
	"purpose":                                           {"sign_up", "reset", "unlock"},
	"kinds":                                             {"{reset,new_browser}"},
	"purposes":                                          {"{sign_up,reset,unlock}"},
	"user_agent name failure reason operator after_email": {"text"},
	"signatures grantees transports":                      {"{}"},
	"counter sign_count":                                  {"0"},
	"return_to":                                           {"https://app.example/"},
	"login_salt":                                          {"salt"},
	"page_size":                                           {"10"},
}

// A scene is what one call of the mix needs to get past its first checks: an account and, as its arguments ask for
// them, a session that has proved itself, an open attempt, a link and so on. Other calls may take any of it away.
type scene struct {
	gate
	random                *rand.Rand
	function, email, uniq string
	account, session      *string
	failure               error
}

func newScene(g gate, random *rand.Rand, function string) *scene {
	s := &scene{gate: g, random: random, function: function, uniq: fmt.Sprintf("%016x", random.Uint64())}
	s.email = s.oneOf("ada@x.test", bob)
	if function == "add_account" || strings.HasPrefix(function, "import_accounts") {
		s.email = s.oneOf(s.email, s.uniq+"@x.test")
		return s
	}
	switch function {
	case "invite_account":
		s.email = s.uniq + "@x.test"
		return s
	case "withdraw_invitation":
		s.email = s.oneOf(s.email, s.uniq+"@x.test")
		s.link()
		return s
	case "set_email", "change_email_by_link":
		// Failures move with an account and the log does not, which the mix would take for a miscount.
		s.email = s.uniq + "@old.test"
	case "take_account_back":
		s.email = s.oneOf(s.email, s.uniq+"@old.test")
	}
	s.stage(`INSERT INTO latch.accounts (email, email_key, password_hash, hash_kind) VALUES ($1, $1, $2, 'kind')
		ON CONFLICT DO NOTHING RETURNING id`, s.email, mixHash)
	if function != "enable_account" {
		s.stage("UPDATE latch.accounts SET disabled_at = NULL WHERE email_key = $1 AND disabled_at IS NOT NULL RETURNING id", s.email)
	}
	s.account = s.stage("SELECT id FROM latch.accounts WHERE email_key = $1", s.email)
	if s.account == nil && s.failure == nil { // Another call has just removed it.
		return newScene(g, random, function)
	}
	if strings.HasPrefix(function, "prune") {
		s.age()
	}
	return s
}

func (s *scene) oneOf(values ...string) string { return values[s.random.IntN(len(values))] }

// stage runs a statement that writes at most one row, so that it can be no part of a deadlock, and returns its value.
// That is null if what the row belongs to has just been removed.
func (s *scene) stage(sql string, args ...any) (value *string) {
	err := s.Pool(pgtest.Owner).QueryRow(s.t.Context(), "WITH staged (value) AS ("+sql+") SELECT value::text FROM staged", args...).Scan(&value)
	if state := pgtest.SQLState(err); !errors.Is(err, pgx.ErrNoRows) && state != pgerrcode.ForeignKeyViolation && state != pgerrcode.NotNullViolation {
		s.failure = errors.Join(s.failure, err)
	}
	return value
}

// age gives pruning something to do in the rows that other calls are using.
func (s *scene) age() {
	s.stage("UPDATE latch.sessions SET expires_at = now() WHERE id = (SELECT id FROM latch.sessions WHERE account_id = $1 LIMIT 1) RETURNING id", s.account)
	s.stage(`UPDATE latch.mail SET state = 'sent', due_at = now() - interval '8 days'
		WHERE id = (SELECT id FROM latch.links LIMIT 1) RETURNING id`)
	s.stage("UPDATE latch.challenges SET expires_at = now() WHERE token_hash = (SELECT token_hash FROM latch.challenges LIMIT 1) RETURNING 1")
}

// argument returns, as text, a value for the argument of that name.
func (s *scene) argument(name string) (value any, known bool) {
	switch name {
	case "email":
		return s.email, true
	case "account_key":
		return "shop:" + s.email, true
	case "just_chosen":
		return s.oneOf("true", "false"), true
	case "new_email":
		return s.newEmail(), true
	case "emails":
		return "{" + s.email + "}", true
	case "login":
		return s.oneOf(s.email, s.email, strings.ToUpper(s.email)), true
	case "account", "account_id":
		return s.account, true
	case "session_id":
		return s.provedSession(), true
	case "session_token", "presented_session":
		// A browser may present the session of another account.
		return s.stage("SELECT user_agent FROM latch.sessions ORDER BY id = $1 DESC, md5(user_agent || $2) LIMIT 1", s.session, s.uniq), true
	case "token_hash":
		return s.stage("SELECT token_hash FROM latch.sessions WHERE id = $1", s.provedSession()), true
	case "only_session":
		return nil, true
	case "attempt":
		return s.openAttempt(), true
	case "device_token":
		return s.device(), true
	case "device_tokens":
		return s.stage("SELECT ARRAY[$1::text]", s.device()), true
	case "code":
		return s.stage("SELECT latch._new_code(latch._policy_named('login'), $1, 'copy', gen_random_uuid())", s.email), true
	case "step":
		return s.stage("SELECT (extract(epoch FROM now()) * 1000)::bigint"), true
	case "pending_token":
		return s.pendingSignIn(), true
	case "challenge":
		return s.challenge(), true
	case "credential_id":
		return s.passkey(), true
	case "link", "mail_id":
		return s.link(), true
	}
	for names, values := range plainArguments {
		if slices.Contains(strings.Fields(names), name) {
			return s.oneOf(values...), true
		}
	}
	return nil, false
}

// provedSession keeps the session's token as its user agent, where other scenes find it.
func (s *scene) provedSession() *string {
	s.session = s.stage(`
		INSERT INTO latch.sessions (account_id, token_hash, user_agent, expires_at, proved_at, second_step_at, methods)
		VALUES ($1, latch._token_hash($2), $2, now() + interval '1 day', now(), now(), '{passkey}') RETURNING id`, s.account, s.uniq)
	s.stage(`INSERT INTO latch.totp_enrolments (session_id, expires_at, sealed) VALUES ($1, now() + interval '1 hour', '\x01') RETURNING 1`, s.session)
	return s.session
}

func (s *scene) device() *string {
	if s.random.IntN(2) == 0 {
		return nil
	}
	return s.stage("SELECT latch.remember_device($1)", s.email)
}

func (s *scene) openAttempt() *string {
	login, policy := &s.email, "login"
	for _, factor := range []string{"totp", "pin", "recovery"} {
		if s.account != nil && (strings.Contains(s.function, factor) || s.function == "claimed_factor") {
			login, policy = s.account, factor
			break
		}
	}
	attempt := s.stage("SELECT attempt FROM latch.claim_login_attempt($1, $2::text::inet, $3, $4)", login, s.oneOf(home, away), s.device(), policy)
	if policy == "login" && !strings.HasPrefix(s.function, "claimed_") {
		s.stage("UPDATE latch.attempt_log SET secret_read = true WHERE id = $1 RETURNING id", attempt)
	}
	return attempt
}

func (s *scene) pendingSignIn() *string {
	if strings.HasSuffix(s.function, "_passkey") && s.random.IntN(2) == 0 {
		return nil
	}
	s.stage(`INSERT INTO latch.factors (account_id, kind, sealed, last_step) VALUES ($1, 'totp', '\x01', 0) ON CONFLICT DO NOTHING RETURNING 1`, s.account)
	s.stage(`INSERT INTO latch.recovery_codes (account_id, code_hash) SELECT a.id, '\x01' FROM latch.accounts a
		WHERE a.id = $1 FOR NO KEY UPDATE ON CONFLICT DO NOTHING RETURNING 1`, s.account)
	return s.stage(`INSERT INTO latch.pending_sign_ins (token_hash, account_id, expires_at, by_mail)
		VALUES (latch._token_hash($1), $2, now() + interval '1 hour', $3) RETURNING $1::text`,
		s.uniq, s.account, s.function == "try_mail_code" || s.function == "resend_sign_in_code")
}

func (s *scene) challenge() string {
	if s.function != "begin_passkey" && s.function != "request_challenge" {
		s.stage("INSERT INTO latch.challenges (token_hash, session_id, taken) VALUES (latch._token_hash($1), $2, $3) RETURNING 1",
			s.uniq, s.session, s.function != "take_challenge")
	}
	return s.uniq
}

func (s *scene) passkey() string {
	id := `\x` + s.uniq
	if !strings.HasPrefix(s.function, "add_") {
		s.stage(`INSERT INTO latch.passkeys (id, account_id, sign_count, backup_eligible, backed_up, verifies_user, public_key, transports, name)
			VALUES ($1::text::bytea, $2, 0, true, true, true, '', '{}', 'key') RETURNING 1`, id, s.account)
	}
	return id
}

// newEmail is one that is free, or one that other scenes use and may have just given up.
func (s *scene) newEmail() string {
	if s.function == "set_email" { // It raises an error for one that is taken.
		return s.uniq + "@x.test"
	}
	return s.oneOf("ada@x.test", bob, s.uniq+"@x.test")
}

// takeBackLink is for a sign-in under the account's email, or under one that it has since left.
func (s *scene) takeBackLink() *string {
	email := s.email
	if strings.HasSuffix(email, "@old.test") {
		email = s.newEmail()
	}
	id := s.stage(`INSERT INTO latch.take_backs (account_id, signed_in_at, expires_at, email, email_key, user_agent)
		VALUES ($1, now() - interval '1 s', now() + interval '1 s', $2, $2, '') RETURNING id`, s.account, email)
	return s.stage(`INSERT INTO latch.mail (kind, recipient, email_key, account_id, take_back_id)
		VALUES ('pin_set', $1, $1, $2, $3::text::bigint) RETURNING id`, email, s.account, id)
}

func (s *scene) link() *string {
	purpose, recipient := "reset", s.email
	switch s.function {
	case "withdraw_invitation":
		purpose = "invite"
	case "take_account_back", "find_take_back":
		return s.takeBackLink()
	case "unlock_by_link":
		purpose = "unlock"
	case "change_email_by_link":
		purpose, recipient = "email_change", s.newEmail()
	}
	id := s.stage("INSERT INTO latch.mail (kind, recipient, email_key, account_id, state) VALUES ('reset', $1, $1, $2, $3) RETURNING id",
		recipient, s.account, s.oneOf("queued", "dead"))
	return s.stage(`INSERT INTO latch.links (id, purpose, lifetime, expires_at) VALUES ($1, $2, '1 hour', now() + interval '1 hour')
		RETURNING id`, id, purpose)
}
