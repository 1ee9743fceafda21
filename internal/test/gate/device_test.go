package gate

import (
	"strings"
	"testing"
	"time"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/test/check"
	"github.com/pglatch/pglatch/internal/test/pgtest"
)

func (g gate) knows(login, token string) bool {
	g.t.Helper()
	return g.claim(try{login: login, device: token}).KnownDevice
}

func TestKnownDeviceHasItsOwnBudget(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	laptop, phone := try{login: bob, device: g.remember(bob)}, try{login: bob, device: g.remember(bob)}
	g.exhaust(5, "locked", laptop)
	g.exhaust(5, "locked", try{login: bob})
	g.signIn(phone)
	g.expect("locked", try{login: bob})
	g.expect("locked", laptop)
	g.exhaust(5, "locked", phone)
}

func TestKnownDeviceHasItsOwnQuotaWhereverItIs(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	g.SetLoginPolicy("address_limit = 1, delays = '{0}'")
	token := g.remember(bob)
	g.exhaust(1, "rate_limited", try{login: bob, ip: home})
	g.signIn(try{login: bob, ip: home, device: token})
	g.fail(6, try{login: bob, ip: home, device: token})
	g.exhaust(4, "rate_limited", try{login: bob, ip: away, device: token})
	check.Equal(t, "limited devices", g.status(bob).LimitedDevices, 1)
	g.fail(1, try{login: bob, ip: away})
}

func TestTokenIsValidForOneSpellingPolicyAndLifetime(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	g.Exec(pgtest.Admin, "INSERT INTO latch.policies (name) VALUES ('shop')")
	token := g.remember(bob)
	check.Equal(t, "tables with the token", g.tablesHolding(token), "")
	for _, a := range []try{
		{login: lookAlike, device: token}, {login: "ada", device: token}, {login: bob, device: token, policy: "shop"},
		{login: bob, device: token + "x"}, {login: bob, device: token[1:]}, {login: bob, device: strings.Repeat("é", 10_000)},
	} {
		check.Equal(t, "known", g.fail(1, a).KnownDevice, false)
	}
	check.Equal(t, "the strangers' failures", g.status(bob).Failures, 4)
	g.Elapse(179 * 24 * time.Hour)
	check.Equal(t, "after 179 days", g.knows(bob, token), true)
	g.SetLoginPolicy("max_devices = 0")
	check.Equal(t, "with devices off", g.knows(bob, token), false)
	check.Equal(t, "a new token", g.remember(bob), "")
	g.SetLoginPolicy("max_devices = 10")
	g.Elapse(26 * time.Hour)
	check.Equal(t, "after 180 days", g.knows(bob, token), false)
}

func TestUnpresentedDevicesAreEvictedFirst(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	g.SetLoginPolicy("max_devices = 3")
	browser := g.remember(bob)
	g.signIn(try{login: bob, device: browser})
	var scripts []string
	for range 5 {
		scripts = append(scripts, g.remember(bob))
	}
	for range 5 {
		g.remember(lookAlike)
	}
	check.Equal(t, "the browser", g.knows(bob, browser), true)
	for i, token := range scripts {
		check.Equal(t, "a script's token", g.knows(bob, token), i >= 3)
	}
}

func (g gate) offer(login string) string {
	g.t.Helper()
	token, err := g.as(pgtest.App).OfferDevice(g.t.Context(), db.OfferDeviceParams{Login: login, Policy: "login"})
	check.NoError(g.t, err)
	return token
}

func TestOffersReplaceEachOtherAndEvictNoBrowser(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	browser, other := g.remember(bob), g.offer(lookAlike)
	var offers []string
	for range 30 {
		offers = append(offers, g.offer(bob))
	}
	check.Equal(t, "rows that the offers left", g.Count("latch.devices WHERE offered AND login = '"+bob+"'"), 1)
	check.Equal(t, "the browser", g.knows(bob, browser), true)
	check.Equal(t, "another spelling's offer", g.knows(lookAlike, other), true)
	check.Equal(t, "an earlier offer", g.knows(bob, offers[28]), false)
	check.Equal(t, "the last offer", g.knows(bob, offers[29]), true)
	g.offer(bob)
	check.Equal(t, "an offer that was presented", g.knows(bob, offers[29]), true)
}

func TestOfferNeedsRoomAndIsEvictedFirst(t *testing.T) {
	t.Parallel()
	g := newGate(t)
	g.SetLoginPolicy("max_devices = 2")
	first, offer, second := g.remember(bob), g.offer(bob), g.remember(bob)
	check.Equal(t, "an offer with no room", g.offer(bob), "")
	check.Equal(t, "the offer", g.knows(bob, offer), false)
	check.Equal(t, "both browsers", g.knows(bob, first) && g.knows(bob, second), true)
	g.Elapse(181 * 24 * time.Hour)
	check.Equal(t, "an offer in place of expired devices", g.knows(bob, g.offer(bob)), true)
	check.Equal(t, "an offer to an invalid login", g.offer(" "), "")
}
