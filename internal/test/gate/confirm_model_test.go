package gate

import (
	"slices"
	"time"

	"pgregory.net/rapid"

	"github.com/pglatch/pglatch/db"
	"github.com/pglatch/pglatch/internal/test/check"
)

// This file adds finishing, codes, familiar addresses and waivers to the model and to its histories.

type code struct {
	text         string
	spelling     spelling
	at           moment
	earned, dead bool
}

type visit struct {
	spelling spelling
	network  string
	at       moment
}

type waiver struct {
	spelling spelling
	ends     moment
}

type confirmModel struct {
	codes   []*code // Dead ones too.
	visits  []visit
	waivers []waiver
}

// unusedCodes returns a spelling's codes of one kind that are younger than age.
func (m *model) unusedCodes(s spelling, earned bool, age time.Duration) []*code {
	return slices.DeleteFunc(slices.Clone(m.confirm.codes), func(c *code) bool {
		return c.dead || c.spelling != s || c.earned != earned || m.now-c.at >= age
	})
}

func (m *model) dropWaiver(s spelling) (stood bool) {
	m.confirm.waivers = slices.DeleteFunc(m.confirm.waivers, func(w waiver) bool {
		stood = stood || w.spelling == s && w.ends > m.now
		return w.spelling == s
	})
	return stood
}

func (m *model) resetConfirmation(s spelling) {
	m.dropWaiver(s)
	m.confirm.visits = slices.DeleteFunc(m.confirm.visits, func(v visit) bool { return v.spelling == s })
	for _, c := range m.confirm.codes {
		c.dead = c.dead || c.spelling == s
	}
}

// finish returns the outcome, and the reason if it is signed_in.
func (m *model) finish(a *attempt, from address, canMail, secondStep bool) (outcome, reason string) {
	switch {
	case !m.clear(a):
		return "refused", ""
	case secondStep:
		return "second_step", ""
	case a.budget.device != nil:
		reason = "by device"
	case from.IP != "" && slices.ContainsFunc(m.confirm.visits, func(v visit) bool {
		return v.spelling == a.spelling && v.network == from.Network && m.now-v.at < m.FamiliarFor
	}):
		reason = "by address"
	case !canMail || !m.Enforced:
		reason = "unasked"
	case m.dropWaiver(a.spelling):
		reason = "by waiver"
	default:
		return "confirm", ""
	}
	m.confirm.visits = append(m.confirm.visits, visit{a.spelling, from.Network, m.now})
	return "signed_in", reason
}

func (m *model) redeem(s spelling, c *code, from address) bool {
	if c.dead || c.spelling != s || m.now-c.at >= day {
		if from.IP != "" && !from.Office {
			m.spend(quota{network: from.Network}, m.AddressLimit, &attempt{}, &answer{outcome: "compare"})
		}
		return false
	}
	c.dead = true
	m.confirm.visits = append(m.confirm.visits, visit{s, from.Network, m.now})
	return true
}

// finish takes an attempt that is already there, or makes one. Few logins and addresses make it likely that they recur.
func (h *history) finish(t *rapid.T) {
	m := h.model
	if len(m.attempts) == 0 || rapid.Bool().Draw(t, "a new attempt") {
		h.claims(t, pick(t, "login", spellings[:2]...), nil, nil)
	}
	if len(m.attempts) == 0 {
		return
	}
	a := m.attempts[len(m.attempts)-1-rapid.IntRange(0, min(2, len(m.attempts)-1)).Draw(t, "attempts ago")]
	from := pickAddress(t)
	params := db.FinishLoginAttemptParams{
		Attempt: h.ids[a], ClientIP: try{ip: from.IP}.params().ClientIP, KeepsCookies: true,
		CannotMail: !pick(t, "can_mail", true, true, true, false), SecondStep: pick(t, "second_step", false, false, false, true),
	}
	got, err := h.app.FinishLoginAttempt(t.Context(), params)
	check.NoError(t, err)
	outcome, reason := m.finish(a, from, !params.CannotMail, params.SecondStep)
	check.Equal(t, "outcome", got.Outcome, outcome)
	check.Equal(t, "a code", got.Code != nil, outcome == "confirm" && len(m.unusedCodes(a.spelling, true, time.Hour)) < 3)
	check.Equal(t, "a device", got.DeviceToken != nil, outcome == "signed_in" && a.budget.device == nil && a.spelling != blank)
	if got.Code != nil {
		m.confirm.codes = append(m.confirm.codes, &code{text: *got.Code, spelling: a.spelling, at: m.now, earned: true})
	}
	if got.DeviceToken != nil {
		h.issued = append(h.issued, m.remember(a.spelling, *got.DeviceToken))
	}
	h.reached[outcome]++
	h.reached[reason]++
}

func pickAddress(t *rapid.T) address {
	return pick(t, "from", append(slices.Clone(addresses), address{})...)
}

// request passes no address, since the mail policy's quotas outlive a history.
func (h *history) request(t *rapid.T) {
	m, s := h.model, pick(t, "login", spellings[:2]...)
	text, err := h.app.RequestCode(t.Context(), try{login: s.Text, policy: h.policy}.requesting())
	check.NoError(t, err)
	check.Equal(t, "a code", text != "", len(m.unusedCodes(s, false, day)) < 3 || len(m.unusedCodes(s, false, 4*time.Hour)) == 0)
	if text != "" {
		m.confirm.codes = append(m.confirm.codes, &code{text: text, spelling: s, at: m.now})
	}
}

func (h *history) redeem(t *rapid.T) {
	m := h.model
	if len(m.confirm.codes) == 0 {
		h.request(t)
	}
	c := m.confirm.codes[len(m.confirm.codes)-1-rapid.IntRange(0, len(m.confirm.codes)-1).Draw(t, "codes ago")]
	s, from := pick(t, "login", c.spelling, c.spelling, spellings[0], spellings[1]), pickAddress(t)
	token, err := h.app.RedeemCode(t.Context(), try{login: s.Text, ip: from.IP, policy: h.policy}.redeeming(c.text))
	check.NoError(t, err)
	check.Equal(t, "redeemed", token != "", m.redeem(s, c, from))
	if token == "" {
		h.reached["wrong code"]++
		return
	}
	h.issued = append(h.issued, m.remember(s, token))
	h.reached["redeemed"]++
}

func (h *history) waive(t *rapid.T) {
	m, s := h.model, pick(t, "login", spellings[:2]...)
	check.NoError(t, h.support.WaiveConfirmation(t.Context(), db.WaiveConfirmationParams{Login: s.Text, Duration: interval(7 * minute), Policy: h.policy}))
	m.dropWaiver(s)
	m.confirm.waivers = append(m.confirm.waivers, waiver{s, m.now + 7*minute})
}
