package gate

import (
	"slices"
	"time"
)

// This file models the rules in docs/sql.md. It keeps lists of events where the SQL keeps counters, and is told which
// spellings and addresses belong together where the SQL computes it, so the two are unlikely to share a mistake.

const clearWithin = 5 * time.Minute

// moment is the time since a history began.
type moment = time.Duration

// policy is a row of latch.policies. A zero limit is null.
type policy struct {
	Delays                                  []time.Duration
	Restarts, RevealsWait, Enforced         bool
	ForgetAfter, RateWindow, DeviceLifetime time.Duration
	MaxFailures, PairLimit, AddressLimit    int
	MaxDevices                              int
	Site                                    siteQuota
	FamiliarFor                             time.Duration // Histories finish attempts only if it is set.
}

// spelling is a login as it was typed. Spellings of one Person share a budget, and one with no Person is invalid.
type spelling struct{ Text, Person string }

// address is where an attempt comes from. The zero value is the null address.
type address struct {
	IP, Network string
	Office      bool
}

type device struct {
	token    string
	spelling spelling
	issued   moment
	lastUse  int // The number of the last claim that it was recorded in.
}

// budget is the failures of one known device or, if it has no device, of all strangers together.
type budget struct {
	person string
	device *device
}

type failure struct {
	budget    budget
	spelling  spelling
	at        moment
	lapsed    bool // It earns no pause any more, and counts only towards MaxFailures.
	forgotten bool // It is no part of a streak either, unless MaxFailures is set.
}

type modelPause struct {
	until moment
	last  bool // The count restarts when it ends.
}

// quota names a rate limit: a network's, a network's for one person, or a device's.
type quota struct {
	network, person string
	device          *device
}

type window struct {
	ends    moment
	spent   int
	spender map[spelling]bool
}

type attempt struct {
	budget   budget
	spelling spelling
	at       moment
	charged  []*window
	closed   bool
	stranger bool
	network  string
}

// answer is what a claim should say. Zero stands for null.
type answer struct {
	outcome               string
	attempt               *attempt
	latched, knownDevice  bool
	alone                 string // Who is besieged, if it is not the site.
	retryAfter, lockedFor time.Duration
	limit, remaining      int
}

type model struct {
	policy
	now      moment
	claims   int
	failures []*failure
	pauses   map[budget]modelPause
	windows  map[quota]*window
	devices  []*device
	attempts []*attempt
	exempt   map[spelling]bool
	site     siteModel
	confirm  confirmModel
}

func newModel(p policy) *model {
	return &model{policy: p, pauses: map[budget]modelPause{}, windows: map[quota]*window{}, exempt: map[spelling]bool{},
		site: siteModel{parts: map[string]int{}}}
}

// elapse is the only place where anything expires.
func (m *model) elapse(d time.Duration) {
	m.now += d
	m.elapseSite()
	for b, p := range m.pauses {
		if p.until > m.now {
			continue
		}
		delete(m.pauses, b)
		for _, f := range m.failures {
			f.lapsed = f.lapsed || p.last && f.budget == b
		}
	}
	for _, f := range m.failures {
		f.forgotten = f.forgotten || !slices.ContainsFunc(m.failures, func(recent *failure) bool {
			return recent.budget == f.budget && recent.spelling == f.spelling && m.now-recent.at < m.ForgetAfter
		})
		f.lapsed = f.lapsed || f.forgotten
	}
	for q, w := range m.windows {
		if w.ends <= m.now {
			delete(m.windows, q)
		}
	}
	for _, a := range m.attempts {
		a.closed = a.closed || m.now-a.at > clearWithin
	}
	m.devices = slices.DeleteFunc(m.devices, func(d *device) bool { return m.now-d.issued >= m.DeviceLifetime })
}

// earned returns the pause that a budget's failures earn, and how many it has in all.
func (m *model) earned(b budget) (earned modelPause, consecutive int) {
	var standing []*failure
	for _, f := range m.failures {
		if f.budget == b {
			consecutive++
			if !f.lapsed {
				standing = append(standing, f)
			}
		}
	}
	if n := len(standing); n > 0 {
		earned = modelPause{standing[n-1].at + m.Delays[min(n, len(m.Delays))-1], m.Restarts && n >= len(m.Delays)}
	}
	return earned, consecutive
}

func (m *model) claim(s spelling, from address, presented *device, shown *pass) answer {
	m.claims++
	a := &attempt{budget: budget{person: s.Person}, spelling: s, at: m.now, network: from.Network}
	if slices.Contains(m.devices, presented) && presented.spelling == s {
		a.budget.device = presented
	}
	said := answer{outcome: "compare", knownDevice: a.budget.device != nil}
	if s.Person == "" {
		said.outcome = "invalid"
	} else if !said.knownDevice {
		m.passSite(a, from, shown, &said)
	}
	if said.outcome == "compare" && from.IP != "" {
		m.passQuotas(a, from, &said)
	}
	if said.outcome == "compare" && !m.exempt[s] {
		m.passPauses(a, &said)
	}
	if said.outcome == "compare" && a.stranger {
		m.site.spenders = append(m.site.spenders, a)
		m.site.parts[a.network]++
	}
	if !m.Enforced {
		said.retryAfter = 0
	}
	if said.outcome == "compare" || !m.Enforced {
		said.attempt = a
		m.attempts = append(m.attempts, a)
	}
	if said.knownDevice && (said.attempt != nil || len(a.charged) > 0) {
		presented.lastUse = m.claims
	}
	return said
}

func (m *model) spend(q quota, limit int, a *attempt, said *answer) {
	if m.isSpent(q, limit) {
		said.outcome, said.retryAfter = "rate_limited", max(said.retryAfter, m.windows[q].ends-m.now)
	}
	if limit == 0 || said.outcome != "compare" {
		return
	}
	if m.windows[q] == nil {
		m.windows[q] = &window{ends: m.now + m.RateWindow, spender: map[spelling]bool{}}
	}
	w := m.windows[q]
	w.spent++
	w.spender[a.spelling] = true
	a.charged = append(a.charged, w)
}

func (m *model) isSpent(q quota, limit int) bool {
	return m.windows[q] != nil && m.windows[q].spent >= limit
}

func (m *model) passQuotas(a *attempt, from address, said *answer) {
	own := quota{network: from.Network, person: a.spelling.Person}
	if said.knownDevice {
		own = quota{person: a.spelling.Person, device: a.budget.device}
	} else if !from.Office {
		m.spend(quota{network: from.Network}, m.AddressLimit, a, said)
	}
	m.spend(own, m.PairLimit, a, said)
	said.limit, said.remaining = m.PairLimit, m.PairLimit
	if w := m.windows[own]; w != nil {
		said.remaining -= w.spent
	}
}

func (m *model) passPauses(a *attempt, said *answer) {
	if _, consecutive := m.earned(a.budget); m.MaxFailures > 0 && consecutive >= m.MaxFailures {
		said.outcome = "blocked"
		return
	}
	if p, paused := m.pauses[a.budget]; paused {
		said.outcome, said.lockedFor = "locked", p.until-m.now
		if m.RevealsWait {
			said.retryAfter = said.lockedFor
		}
		return
	}
	m.failures = append(m.failures, &failure{budget: a.budget, spelling: a.spelling, at: m.now})
	if p, _ := m.earned(a.budget); p.until > m.now {
		m.pauses[a.budget] = p
		said.latched, said.lockedFor = true, p.until-m.now
	}
}

func (m *model) clear(a *attempt) bool {
	if a.closed {
		return false
	}
	a.closed = true
	if slices.Contains(m.site.spenders, a) {
		m.site.parts[a.network] = max(0, m.site.parts[a.network]-1)
	}
	m.site.spenders = slices.DeleteFunc(m.site.spenders, func(spender *attempt) bool { return spender == a })
	for _, w := range a.charged {
		w.spent--
	}
	m.forgive(func(f *failure) bool { return f.budget == a.budget && f.spelling == a.spelling })
	return true
}

// forgive drops failures, and shortens their budgets' pauses to what the rest earn.
func (m *model) forgive(matches func(*failure) bool) {
	touched := map[budget]bool{}
	m.failures = slices.DeleteFunc(m.failures, func(f *failure) bool {
		touched[f.budget] = touched[f.budget] || matches(f)
		return matches(f)
	})
	for b, stood := range m.pauses {
		if !touched[b] {
			continue
		}
		p, _ := m.earned(b)
		p.until = min(p.until, stood.until)
		m.pauses[b] = p
		if p.until <= m.now {
			delete(m.pauses, b)
		}
	}
}

func (m *model) remember(s spelling, token string) *device {
	own := slices.DeleteFunc(slices.Clone(m.devices), func(d *device) bool { return d.spelling != s })
	if len(own) >= m.MaxDevices {
		idlest := slices.MinFunc(own, func(a, b *device) int { return a.lastUse - b.lastUse })
		m.devices = slices.DeleteFunc(m.devices, func(d *device) bool { return d == idlest })
	}
	d := &device{token: token, spelling: s, issued: m.now}
	m.devices = append(m.devices, d)
	return d
}

func (m *model) reset(s spelling) {
	m.resetConfirmation(s)
	m.forgive(func(f *failure) bool { return f.spelling == s })
	m.devices = slices.DeleteFunc(m.devices, func(d *device) bool { return d.spelling == s })
	for q, w := range m.windows {
		if q.person != "" && w.spender[s] && len(w.spender) == 1 {
			delete(m.windows, q)
		}
	}
	for _, a := range m.attempts {
		a.closed = a.closed || a.spelling == s
	}
}

func (m *model) unlockLogin(s spelling) {
	m.forgive(func(f *failure) bool { return f.budget.person == s.Person })
	for q := range m.windows {
		if q.person == s.Person {
			delete(m.windows, q)
		}
	}
}

func (m *model) unlockAddress(from address) {
	delete(m.site.parts, from.Network)
	for q := range m.windows {
		if q.network == from.Network {
			delete(m.windows, q)
		}
	}
}

func (m *model) setExempt(s spelling, exempt bool) {
	m.exempt[s] = exempt
	if exempt {
		m.forgive(func(f *failure) bool { return f.spelling == s })
	}
}
