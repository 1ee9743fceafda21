package flows

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
	"github.com/pglatch/pglatch/internal/test/servertest"
)

// intruder has Bob's password, and keeps all that it gains.
type intruder struct {
	*site
	browser         *servertest.Browser
	email, password string
	moves           int

	browsers      []*servertest.Browser
	emails        []string
	passwords     []string
	keys          []*authenticator
	recoveryCodes []string
}

// intruderMoves each report whether the server allowed them.
var intruderMoves = map[string]func(*intruder) bool{
	"sign in from a new browser": func(i *intruder) bool {
		return i.arrive(i.Browser())
	},
	"sign out and in": func(i *intruder) bool {
		i.browser.Post("/logout", nil)
		return i.arrive(i.browser)
	},
	"sign in with a passkey": func(i *intruder) bool {
		browser := i.Browser()
		return len(i.keys) > 0 && i.keep(browser, i.use(browser, i.keys[len(i.keys)-1], ""))
	},
	"change the password": func(i *intruder) bool {
		chosen := fmt.Sprint("an intruder's own password ", i.moves)
		if change(i.browser, i.password, chosen).Status != 204 {
			return false
		}
		i.password, i.passwords = chosen, append(i.passwords, chosen)
		return true
	},
	"change the email": func(i *intruder) bool {
		email, token := i.askForEmail()
		if token == "" || confirmMove(i.browser, token).Status != 204 {
			return false
		}
		i.email = email
		return true
	},
	"ask for an email and keep the link": func(i *intruder) bool {
		_, token := i.askForEmail()
		return token != ""
	},
	"ask for a reset and keep the link": func(i *intruder) bool {
		return i.email != bob && i.ask("/password/reset", i.email).Status == 202
	},
	"add an app": func(i *intruder) bool {
		begun := i.send("/totp/enroll", object{})
		if begun.Status != 200 {
			return false
		}
		a := app{site: i.site, secret: begun.Text("secret")}
		i.recoveryCodes = recoveryCodes(i.T, i.browser.Post("/totp/confirm", object{"code": a.code(0)}))
		return true
	},
	"add a passkey": (*intruder).addKey,
	"require a passkey": func(i *intruder) bool {
		if !i.addKey() {
			return false
		}
		reply := i.send("/webauthn/require", object{"required": true})
		if codes := decode[struct{ RecoveryCodes []string }](i.T, reply.Body).RecoveryCodes; len(codes) > 0 {
			i.recoveryCodes = codes
		}
		return reply.Status == 200 && i.arrive(i.browser)
	},
	"set a PIN": func(i *intruder) bool {
		return i.send("/pin", object{"pin": rightPIN}).Status == 204
	},
	"end the other sessions": func(i *intruder) bool {
		return i.send("/sessions/remove", object{"allOthers": true}).Status < 300
	},
	"lock the owner out": func(i *intruder) bool {
		i.Guess(bob, 5)
		return true
	},
	"wait": func(i *intruder) bool {
		i.DB.Elapse(9 * time.Hour)
		return i.arrive(i.browser)
	},
}

func (i *intruder) send(path string, body object) servertest.Reply {
	body["password"] = i.password
	return i.browser.Post(path, body)
}

func (i *intruder) keep(browser *servertest.Browser, reply servertest.Reply) bool {
	if reply.Status == 200 {
		i.browser, i.browsers = browser, append(i.browsers, browser)
	}
	return reply.Status == 200
}

func (i *intruder) arrive(browser *servertest.Browser) bool {
	reply := browser.Login(i.email, i.password)
	if reply.Status == 403 && len(i.recoveryCodes) > 0 {
		reply = step(browser, "recovery", reply.Text("pendingToken"), i.recoveryCodes[0])
		i.recoveryCodes = i.recoveryCodes[1:]
	}
	return i.keep(browser, reply)
}

func (i *intruder) addKey() bool {
	options := i.send("/webauthn/register/options", object{})
	if options.Status != 200 {
		return false
	}
	key := i.authenticator()
	register(i.browser, key.create(i.ceremony(options))).Expect(201, "")
	i.keys = append(i.keys, key)
	return true
}

func (i *intruder) askForEmail() (email, token string) {
	email = fmt.Sprintf("intruder%d@evil.test", i.moves)
	if i.send("/email/change", object{"email": email}).Status != 202 {
		return "", ""
	}
	i.emails = append(i.emails, email)
	return email, i.Mail.Await(email, 1).Token()
}

// expectNothingWorks tries every session, password, passkey and mailed link that the intruder has held.
func (i *intruder) expectNothingWorks() {
	i.DB.Exec(pgtest.Admin, "UPDATE latch.policies SET delays = '{0}', pair_limit = NULL, confirm_strangers = true WHERE name = 'login'")
	for _, browser := range i.browsers {
		browser.Get("/me").Expect(401, "UNAUTHENTICATED")
	}
	for _, password := range i.passwords {
		i.browser.Login(bob, password).Expect(401, "INVALID_CREDENTIALS")
	}
	for _, key := range i.keys {
		i.use(i.Browser(), key, "").Expect(401, "INVALID_PASSKEY")
	}
	for _, email := range i.emails {
		for _, message := range i.arrived(email) {
			if token := message.Token(); token != "" {
				takeBack(i.browser, token, wrong+wrong).Expect(400, "INVALID_TOKEN")
				set(i.browser, token, wrong+wrong).Expect(400, "INVALID_TOKEN")
				confirmMove(i.browser, token).Expect(400, "INVALID_TOKEN")
			}
		}
	}
	// Even with the new password, its browser and its address are a stranger's.
	i.browser.Login(bob, fresh).Expect(403, "SECOND_FACTOR_REQUIRED")
}

func TestWhateverAnIntruderDoesTheFirstLinkUndoesIt(t *testing.T) {
	t.Parallel()
	const games, movesAGame = 6, 12
	names := slices.Sorted(maps.Keys(intruderMoves))
	allowed := map[string]bool{}
	for seed := range uint64(games) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			s := newSite(t)
			owner := s.longKnown()
			olderKey := s.addPasskey(owner)
			i := &intruder{site: s, email: bob, password: right, passwords: []string{right}}
			i.arrive(s.Browser())
			first := s.AwaitMail(bob, "new browser").Token()

			random := rand.New(rand.NewPCG(seed, 0))
			for ; i.moves < movesAGame; i.moves++ {
				name := names[random.IntN(len(names))]
				done := intruderMoves[name](i)
				t.Log(name, done)
				allowed[name] = allowed[name] || done
			}

			phone := s.Browser()
			takeBack(phone, first, fresh).Expect(204, "")
			phone.Login(bob, fresh).Expect(200, "")
			factors := decode[struct {
				TOTP, PIN, PasskeyRequired bool
				RecoveryCodesLeft          int
				Passkeys                   []object
			}](t, phone.Get("/factors").Expect(200, "").Body)
			check.Equal(t, "factors", fmt.Sprint(factors.TOTP, factors.PIN, factors.PasskeyRequired, factors.RecoveryCodesLeft, len(factors.Passkeys)),
				"false false false 0 1")
			s.use(s.Browser(), olderKey, "").Expect(200, "")
			i.expectNothingWorks()
			phone.Get("/me").Expect(200, "")
		})
	}
	for name, done := range allowed {
		check.Equal(t, "the intruder was ever able to "+name, done, true)
	}
}

// The owner has a second step, and then uses new browsers and passkeys in any order. None of that mails a link.
func TestAMailboxThiefPassesNoOlderFactor(t *testing.T) {
	t.Parallel()
	for seed := range uint64(3) {
		s := newSite(t)
		owner := &intruder{site: s, browser: s.longKnown(), email: bob, password: right}
		moves := []string{"sign in from a new browser", "sign in from a new browser", "add a passkey", "sign in with a passkey", "sign out and in"}
		random := rand.New(rand.NewPCG(seed, 1))
		random.Shuffle(len(moves), func(a, b int) { moves[a], moves[b] = moves[b], moves[a] })
		intruderMoves[[]string{"add an app", "require a passkey"}[seed%2]](owner)
		for _, name := range moves {
			intruderMoves[name](owner)
		}

		for _, message := range s.arrived(bob) {
			check.Equal(t, "link in "+message.Subject, message.Token(), "")
		}
		thief := s.reset()
		thief.Login(bob, fresh).Expect(403, "SECOND_FACTOR_REQUIRED")
		check.Equal(t, "take-backs", s.DB.Count("latch.take_backs"), 0)
	}
}
