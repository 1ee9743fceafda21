package gate

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"pgregory.net/rapid"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
)

// Time moves by even numbers of minutes and every limit is an odd number, so the real
// time that a history takes would have to reach a minute to carry it over a boundary.
const minute = time.Minute

var (
	steps = []time.Duration{2 * minute, 4 * minute, 8 * minute, 16 * minute, 32 * minute}

	spellings = []spelling{
		{"ada@example.com", "ada"},
		{"ADA@example.com", "ada"},
		{" \uff41d\u200ba@example.com", "ada"},
		{"\u00e9ve@example.com", "eve"},
		{"E\u0301ve@example.com", "eve"},
	}
	blank = spelling{Text: " \t"}

	addresses = []address{
		{IP: "192.0.2.1", Network: "v4"},
		{IP: "::ffff:192.0.2.1", Network: "v4"},
		{IP: "64:ff9b::192.0.2.1", Network: "v4"},
		{IP: "2001:db8:0:100::1", Network: "v6"},
		{IP: "2001:db8:0:1ff::2", Network: "v6"},
		{IP: "2001:db8:0:200::1", Network: "next v6"},
		{IP: "198.51.100.7", Network: "office", Office: true},
	}
)

// policyFamilies each turn a random lockout policy into one of their own kind.
var policyFamilies = []struct {
	name    string
	adjust  func(*policy)
	reaches []string
}{
	{"lockout", func(*policy) {}, []string{"locked", "invalid", "known device", "stale device", "exempt", "not cleared"}},
	{"backoff", func(p *policy) {
		p.Delays, p.Restarts, p.RevealsWait = []time.Duration{0, 3 * minute, 7 * minute, 13 * minute}, false, true
	}, []string{"locked"}},
	{"max_failures", func(p *policy) { p.MaxFailures = len(p.Delays) + 1 }, []string{"locked", "blocked"}},
	{"dry_run", func(p *policy) { p.Enforced = false }, []string{"locked"}},
	{"site", func(p *policy) { p.Site = siteQuota{Limit: 5, Window: 29 * minute} },
		[]string{"locked", "besieged", "banned", "known device", "through on a pass"}},
	{"site_dry_run", func(p *policy) { p.Site, p.Enforced = siteQuota{Limit: 5, Window: 29 * minute}, false },
		[]string{"besieged", "banned"}},
	{"crowd", func(p *policy) {
		p.Site, p.Delays = siteQuota{Limit: 60, Window: 59 * minute}, append(make([]time.Duration, 9), 3*minute)
		p.PairLimit, p.AddressLimit = 3*p.PairLimit, 3*p.AddressLimit
	}, []string{"locked", "besieged address", "besieged login"}},
	{"confirm", func(p *policy) { p.FamiliarFor = 41 * minute },
		[]string{"confirm", "refused", "second_step", "by device", "by address", "by waiver", "unasked", "redeemed", "wrong code"}},
	{"confirm_dry_run", func(p *policy) { p.FamiliarFor, p.Enforced = 41*minute, false }, []string{"unasked"}},
}

func drawLockout(t *rapid.T) policy {
	free := make([]time.Duration, rapid.IntRange(1, 3).Draw(t, "free attempts"))
	return policy{
		Delays:         append(free, 15*minute),
		Restarts:       true,
		Enforced:       true,
		RevealsWait:    rapid.Bool().Draw(t, "reveals_wait"),
		ForgetAfter:    pick(t, "forget_after", 21*minute, 61*minute),
		RateWindow:     pick(t, "rate_window", 9*minute, 15*minute),
		PairLimit:      pick(t, "pair_limit", 3, 5, 0),
		AddressLimit:   pick(t, "address_limit", 6, 4, 0),
		MaxDevices:     pick(t, "max_devices", 2, 1),
		DeviceLifetime: pick(t, "device_lifetime", 999*minute, 45*minute),
	}
}

func pick[T any](t *rapid.T, label string, from ...T) T {
	return rapid.SampledFrom(from).Draw(t, label)
}

// Random histories run against PostgreSQL and against the model in model_test.go, and every answer must agree.
// The seed is fixed. To search further:
//
//	go test ./internal/test/gate -run Model -rapid.seed=0 -rapid.checks=200
func TestGateAgreesWithModel(t *testing.T) {
	t.Parallel()
	for _, family := range policyFamilies {
		t.Run(family.name, func(t *testing.T) {
			t.Parallel()
			database := pgtest.New(t)
			reached := map[string]int{}
			rapid.Check(t, func(t *rapid.T) {
				p := drawLockout(t)
				family.adjust(&p)
				h := newHistory(database, p, reached)
				// Deleting the policy deletes its rows, which would otherwise make Elapse slower with each history.
				defer database.Exec(pgtest.Admin, `DELETE FROM latch.policies WHERE name = $1`, h.policy)
				t.Repeat(h.actions())
			})
			t.Log(reached)
			for _, want := range append(family.reaches, "compare", "rate_limited", "latched", "cleared") {
				if reached[want] == 0 {
					t.Errorf("no history reached %q", want)
				}
			}
		})
	}
}

// history applies each action to the database and to the model.
type history struct {
	database            *pgtest.DB
	app, support, admin *db.Queries
	policy              string
	model               *model
	ids                 map[*attempt]uuid.UUID
	issued              []*device // Those that are no longer valid too.
	passes              []*pass
	reached             map[string]int
}

// newHistory starts afresh under a policy of its own.
func newHistory(database *pgtest.DB, p policy, reached map[string]int) *history {
	name := fmt.Sprint("history_", reached["history"])
	reached["history"]++
	database.Exec(pgtest.Admin, `
		INSERT INTO latch.policies (name, delays, restarts, reveals_wait, enforced, forget_after, rate_window,
			max_failures, pair_limit, address_limit, max_devices, device_lifetime, exempt_networks, familiar_for)
		VALUES ($1, $2, $3, $4, $5, $6, $7, nullif($8, 0), nullif($9, 0), nullif($10, 0), $11, $12, '{198.51.100.0/24}',
			nullif($13, interval '0'))`,
		name, p.Delays, p.Restarts, p.RevealsWait, p.Enforced, p.ForgetAfter, p.RateWindow,
		p.MaxFailures, p.PairLimit, p.AddressLimit, p.MaxDevices, p.DeviceLifetime, p.FamiliarFor)
	startSite(database, name, p.Site)
	return &history{
		database: database,
		app:      db.New(database.Pool(pgtest.App)),
		support:  db.New(database.Pool(pgtest.Support)),
		admin:    db.New(database.Pool(pgtest.Admin)),
		policy:   name,
		model:    newModel(p),
		ids:      map[*attempt]uuid.UUID{},
		reached:  reached,
	}
}

// actions groups the rarer ones, so that failures pile up between them.
func (h *history) actions() map[string]func(*rapid.T) {
	rare := map[string]func(*rapid.T){
		"remember": h.remember, "reset": h.reset, "unlock login": h.unlockLogin,
		"unlock address": h.unlockAddress, "exempt": h.exempt, "prune": h.prune,
	}
	actions := map[string]func(*rapid.T){
		"claim":             h.claimAsStranger,
		"claim again":       h.claimAsStranger,
		"claim with device": h.claimWithDevice,
		"clear":             h.clear,
		"elapse":            h.elapse,
		"other": func(t *rapid.T) {
			rare[pick(t, "which", "remember", "reset", "exempt", "prune", "unlock login", "unlock address")](t)
		},
	}
	if h.model.Site.Window > 0 {
		actions["claim with pass"], actions["defend"] = h.claimWithPass, h.defend
	}
	if h.model.FamiliarFor > 0 {
		actions["finish"], actions["finish again"], actions["redeem"] = h.finish, h.finish, h.redeem
		actions["request"], actions["waive"] = h.request, h.waive
	}
	return actions
}

func (h *history) claimAsStranger(t *rapid.T) {
	s := pick(t, "login", append(slices.Clone(spellings), blank)...)
	h.claims(t, s, nil, nil)
}

func (h *history) claimWithDevice(t *rapid.T) {
	if len(h.issued) == 0 {
		h.remember(t)
	}
	d := h.issued[len(h.issued)-1-rapid.IntRange(0, len(h.issued)-1).Draw(t, "devices ago")]
	h.claims(t, pick(t, "login", d.spelling, d.spelling, spellings[0], spellings[1]), d, nil)
}

func (h *history) claims(t *rapid.T, s spelling, d *device, shown *pass) {
	from := pickAddress(t)
	params := db.ClaimLoginAttemptParams{Login: s.Text, Policy: h.policy}
	if from.IP != "" {
		params.ClientIP = new(netip.MustParseAddr(from.IP))
	}
	if d != nil {
		params.DeviceToken = &d.token
	} else if shown != nil {
		params.DeviceToken = &shown.token
	}
	for range rapid.IntRange(1, max(3, len(h.model.Delays)-1)).Draw(t, "times") {
		got, err := h.app.ClaimLoginAttempt(t.Context(), params)
		check.NoError(t, err)
		besieged := h.model.besiegedFor() > 0
		want := h.model.claim(s, from, d, shown)
		compare(t, got, want)
		if want.attempt != nil {
			h.ids[want.attempt] = *got.Attempt
		}
		h.reached[strings.TrimSpace(want.outcome+" "+want.alone)]++
		for event, happened := range map[string]bool{
			"latched": want.latched, "known device": want.knownDevice, "exempt": h.model.exempt[s],
			"through on a pass": besieged && shown != nil && !from.Office && want.outcome == "compare",
			"stale device":      d != nil && d.spelling == s && !want.knownDevice,
		} {
			if happened {
				h.reached[event]++
			}
		}
	}
}

func compare(t *rapid.T, got db.Claim, want answer) {
	var lockedFor time.Duration
	if got.LockedUntil != nil {
		lockedFor = time.Until(*got.LockedUntil)
	}
	for _, column := range []struct {
		name      string
		got, want any
	}{
		{"outcome", got.Outcome, want.outcome},
		{"compare", got.Compare, want.attempt != nil},
		{"attempt is set", got.Attempt != nil, want.attempt != nil},
		{"needs_pass", got.NeedsPass, want.outcome == "besieged" && want.attempt == nil},
		{"latched", got.Latched, want.latched},
		{"known_device", got.KnownDevice, want.knownDevice},
		{"retry_after", (time.Duration(orZero(got.RetryAfter)) * time.Second).Round(minute), want.retryAfter},
		{"locked_until", lockedFor.Round(minute), want.lockedFor},
		{"rate_limit", orZero(got.RateLimit), want.limit},
		{"rate_remaining", orZero(got.RateRemaining), want.remaining},
	} {
		if column.got != column.want {
			t.Fatalf("%s is %v, but the model says %v (%+v)", column.name, column.got, column.want, want)
		}
	}
}

func (h *history) clear(t *rapid.T) {
	attempts := h.model.attempts
	if len(attempts) == 0 {
		t.Skip("nothing to clear")
	}
	a := attempts[len(attempts)-1-rapid.IntRange(0, min(8, len(attempts)-1)).Draw(t, "attempts ago")]
	got, err := h.app.ClearLoginAttempt(t.Context(), h.ids[a])
	check.NoError(t, err)
	if want := h.model.clear(a); got != want {
		t.Fatalf("clear is %v, but the model says %v", got, want)
	}
	h.reached[map[bool]string{true: "cleared", false: "not cleared"}[got]]++
}

func (h *history) elapse(t *rapid.T) {
	d := pick(t, "by", steps...)
	h.database.Elapse(d)
	h.model.elapse(d)
}

func (h *history) remember(t *rapid.T) {
	s := pick(t, "login", spellings...)
	token, err := h.app.RememberDevice(t.Context(), db.RememberDeviceParams{Login: s.Text, Policy: h.policy})
	check.NoError(t, err)
	h.issued = append(h.issued, h.model.remember(s, token))
}

func (h *history) reset(t *rapid.T) {
	s := pick(t, "login", spellings...)
	check.NoError(t, h.app.ResetLogin(t.Context(), db.ResetLoginParams{Login: s.Text, Policy: h.policy}))
	h.model.reset(s)
}

func (h *history) unlockLogin(t *rapid.T) {
	s := pick(t, "login", spellings...)
	_, err := h.support.UnlockLogin(t.Context(), db.UnlockLoginParams{Login: s.Text, Policy: h.policy})
	check.NoError(t, err)
	h.model.unlockLogin(s)
}

func (h *history) unlockAddress(t *rapid.T) {
	from := pick(t, "from", addresses...)
	_, err := h.support.UnlockAddress(t.Context(), db.UnlockAddressParams{ClientIP: netip.MustParseAddr(from.IP), Policy: h.policy})
	check.NoError(t, err)
	h.model.unlockAddress(from)
}

func (h *history) exempt(t *rapid.T) {
	s, exempt := pick(t, "login", spellings...), rapid.Bool().Draw(t, "exempt")
	check.NoError(t, h.admin.SetLockoutEnabled(t.Context(), db.SetLockoutEnabledParams{Login: s.Text, Enabled: !exempt, Policy: h.policy}))
	h.model.setExempt(s, exempt)
}

// prune has no counterpart in the model, because it must change no answer.
func (h *history) prune(t *rapid.T) {
	_, err := h.app.Prune(t.Context())
	check.NoError(t, err)
}

func orZero(n *int32) int {
	if n == nil {
		return 0
	}
	return int(*n)
}
