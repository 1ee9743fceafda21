package flows

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"golang.org/x/net/idna"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

const (
	inUnicode = "ines@bücher.example"
	inASCII   = "ines@xn--bcher-kva.example"
)

func TestEitherFormOfADomainIsOneAccount(t *testing.T) {
	t.Parallel()
	for stored, typed := range map[string]string{inUnicode: inASCII, inASCII: inUnicode} {
		t.Run(stored, func(t *testing.T) {
			t.Parallel()
			s := newSite(t)
			s.ask("/register", typed).Expect(202, "")
			early := s.Mail.Await(inASCII, 1).Token()
			servertest.AddAccount(s.DB, stored, right)
			set(s.Browser(), early, "short").Expect(400, "INVALID_TOKEN")
			s.Browser().Login(strings.ToUpper(typed), right).Expect(200, "")

			s.ask("/register", typed).Expect(202, "")
			s.ask("/password/reset", typed).Expect(202, "")
			check.Equal(t, "mails to the account", s.queued("kind <> 'sign_up' AND recipient = '"+stored+"'"), 2)
			_, err := s.DB.Pool(pgtest.Admin).Exec(t.Context(), "SELECT latch.add_account($1, NULL, NULL)", typed)
			check.Equal(t, "adding it again", pgtest.SQLState(err), "23505")
			for _, dryRun := range []bool{true, false} {
				check.Equal(t, "new in an import", fmt.Sprint(pgtest.Values[bool](s.DB, pgtest.Admin,
					`SELECT is_new FROM latch.import_accounts_with_states($1, '{"","",""}', '{"","",""}', '{f,f,f}', '{f,f,f}', $2, true)`,
					[]string{typed, "a" + typed, "a" + stored}, dryRun)), "[false true false]")
			}
			check.Equal(t, "status", pgtest.Value[string](s.DB, pgtest.Support, "SELECT email FROM latch.account_status($1)", typed), stored)
			s.DB.Exec(pgtest.Admin, "SELECT latch.disable_account($1)", typed)
			s.Browser().Login(stored, right).Expect(401, "INVALID_CREDENTIALS")
			s.DB.Exec(pgtest.Admin, "SELECT latch.remove_account($1), latch.remove_account('a' || $1)", typed)
			check.Equal(t, "a trace after erasure", strings.Contains(strings.ToLower(s.dump()), "ines@"), false)
		})
	}
}

func TestBothFormsOfADomainShareABudgetWhetherOrNotTheAccountExists(t *testing.T) {
	t.Parallel()
	s := unstartedSite(t)
	servertest.AddAccount(s.DB, "a"+inUnicode, right)
	servertest.AddAccount(s.DB, "b"+inASCII, right)
	for _, name := range []string{"a", "b", "nobody"} {
		check.Equal(t, name, pgtest.Value[int](s.DB, pgtest.Server, `
			SELECT count(*) FROM generate_series(1, 8) n,
			  latch.claim_password_attempt(CASE n % 2 WHEN 0 THEN $1 ELSE $2 END, NULL, '{}') WHERE compare`,
			name+inUnicode, name+inASCII), 5)
	}
}

func TestAccountsStoredUnderBothFormsEachKeepWorking(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	servertest.AddAccount(s.DB, inUnicode, right)
	servertest.AddAccount(s.DB, ada, fresh)
	s.DB.Exec(pgtest.Owner, "UPDATE latch.accounts SET email = $1, email_key = $1 WHERE email = $2", inASCII, ada)
	s.Browser().Login(inUnicode, right).Expect(200, "")
	s.Browser().Login(inASCII, fresh).Expect(200, "")
	s.ask("/password/reset", inUnicode).Expect(202, "")
	set(s.Browser(), s.Mail.Await(inASCII, 1).Token(), fresh+"!").Expect(204, "")
	s.Browser().Login(inUnicode, fresh+"!").Expect(200, "")
	s.DB.Exec(pgtest.Admin, "SELECT latch.remove_account($1)", inUnicode)
	check.Equal(t, "the other's devices", s.DB.Count("latch.devices"), 1)
	s.Browser().Login(inASCII, fresh).Expect(200, "")
}

func TestBothFormsAddedAtOnceMakeOneAccount(t *testing.T) {
	t.Parallel()
	s := unstartedSite(t)
	servertest.Together(20, func(i int) {
		email := fmt.Sprint(i/2, []string{inUnicode, inASCII}[i%2])
		s.DB.Exec(pgtest.Owner, "SELECT latch._create_account($1, NULL, NULL), pg_sleep(0.02)", email)
	})
	check.Equal(t, "accounts", s.DB.Count("latch.accounts WHERE email LIKE '%ines%'"), 10)
}

func TestTwinKeysAgreeWithGosPunycode(t *testing.T) {
	t.Parallel()
	s := unstartedSite(t)
	random := rand.New(rand.NewPCG(1, 2))
	word := func(alphabet string, longest int) string {
		letters := []rune(alphabet)
		picked := make([]rune, 1+random.IntN(longest))
		for i := range picked {
			picked[i] = letters[random.IntN(len(letters))]
		}
		return string(picked)
	}
	twins := func(keys []string) []string {
		return pgtest.Values[string](s.DB, pgtest.Owner, "SELECT coalesce(latch._twin_key(k), '') FROM unnest($1::text[]) k", keys)
	}

	var unicode, ascii, garbled []string
	for range 300 {
		const alphabet = "ab9-üéñжяλ日本語한😀"
		domain := word(alphabet, 9) + "ø." + word(alphabet, 9) + ".test"
		encoded, err := idna.Punycode.ToASCII(domain)
		check.NoError(t, err)
		unicode, ascii = append(unicode, "a@"+domain), append(ascii, "a@"+encoded)
		garbled = append(garbled, "a@xn--"+word("abkz0189-", 12)+".test", "a@xn--"+word("9z", 70))
	}
	check.Equal(t, "encoded", fmt.Sprint(twins(unicode)), fmt.Sprint(ascii))
	check.Equal(t, "decoded", fmt.Sprint(twins(ascii)), fmt.Sprint(unicode))
	there := twins(garbled)
	for i, back := range twins(there) {
		if there[i] != "" {
			check.Equal(t, "the twin's twin", back, garbled[i])
		}
	}
	// A mix of forms, a sharp s (which folds to another domain), plain ASCII in disguise, and a label too long for DNS.
	lone := []string{"a@ü.xn--bcher-kva.test", "a@xn--strae-oqa.test", "a@xn--x-.test", "a@" + strings.Repeat("ü", 70)}
	check.Equal(t, "twins", strings.Join(twins(lone), ""), "")
}
