package flows

import (
	"maps"
	"strings"
	"testing"

	"github.com/pglatch/pglatch/internal/test/check"
)

func with(body object, field string, value any) object {
	changed := maps.Clone(body)
	changed[field] = value
	return changed
}

func TestMalformedInputGets400AndCostsNoAttempt(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	owner := s.signedIn()
	s.enrol(owner)
	token := s.pending()
	requests := []guardedChange{
		{path: "/login/totp", fields: object{"pendingToken": token, "code": "123456"}},
		{path: "/login/recovery", fields: object{"pendingToken": token, "code": "abcd"}},
		{path: "/totp/confirm", fields: object{"code": "123456"}},
		{path: "/pin", fields: object{"pin": freshPIN, "currentPin": rightPIN}},
		{path: "/pin/verify", fields: object{"pin": rightPIN}},
		{path: "/webauthn/login/options", fields: object{"pendingToken": token}},
		{path: "/webauthn/login/verify"},
		{path: "/webauthn/register/verify"},
	}
	for _, c := range changes(s.authenticator()) {
		fields := object{"password": right}
		maps.Copy(fields, c.fields)
		requests = append(requests, guardedChange{path: c.path, fields: fields})
	}

	before := s.DB.Count("latch.attempt_log")
	for _, r := range requests {
		bodies := []any{"", "{", "[]", "null", "{}", "{\"password\":\"\xff\"}"}
		for field := range r.fields {
			for _, value := range []any{nil, 123456, []string{"a"}, "a\x00b", strings.Repeat("A", 10_000)} {
				bodies = append(bodies, with(r.fields, field, value))
			}
		}
		for _, body := range bodies {
			if reply := owner.Post(r.path, body); reply.Code() != "INVALID_REQUEST" {
				t.Errorf("%s with %.40q: got %d %s", r.path, body, reply.Status, reply.Body)
			}
		}
	}
	for _, pin := range []string{"", "12345", "1234567", "12345a", "123456\n", "１２３４５", "一二三四五六"} {
		tryPIN(owner, pin).Expect(400, "INVALID_REQUEST")
		owner.Post("/pin", object{"pin": pin, "password": right}).Expect(400, "INVALID_REQUEST")
	}
	for _, id := range []any{"", "no uuid", 7} {
		owner.Post("/sessions/remove", object{"password": right, "id": id}).Expect(400, "INVALID_REQUEST")
	}
	check.Equal(t, "attempts", s.DB.Count("latch.attempt_log"), before)
}

func TestADamagedWebAuthnResponseIsRefusedWithoutAServerError(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	owner := s.signedIn()
	key := s.addPasskey(owner)
	refused := func(what string, status int) {
		t.Helper()
		if status != 400 && status != 401 {
			t.Errorf("%s: got %d, want 400 or 401", what, status)
		}
	}
	damage := func(body object, field string, value any) object {
		response, _ := body["response"].(object)
		return with(body, "response", with(response, field, value))
	}

	registration := s.registration(owner)
	for _, value := range []any{nil, 7, "", "!", "AAAA", urlText([]byte("{}")), urlText([]byte{0xa0}), strings.Repeat("_", 10_000)} {
		for _, field := range []string{"clientDataJSON", "authenticatorData", "signature"} {
			refused(field, verify(s.Browser(), damage(key.assert(s.challenge()), field, value)).Status)
		}
		for _, field := range []string{"rawId", "type", "response"} {
			refused(field, verify(s.Browser(), with(key.assert(s.challenge()), field, value)).Status)
		}
		for _, field := range []string{"clientDataJSON", "attestationObject"} {
			refused(field, register(owner, damage(s.authenticator().create(registration), field, value)).Status)
		}
	}
	for _, challenge := range []string{"", "a\x00b", strings.Repeat("a", 10_000)} {
		refused("challenge", verify(s.Browser(), key.assert(ceremony{Challenge: challenge})).Status)
		refused("challenge", register(owner, s.authenticator().create(ceremony{Challenge: challenge})).Status)
	}
	for _, length := range []int{0, 1024} {
		odd := s.authenticator()
		odd.id = make([]byte, length)
		refused("id", register(owner, with(with(odd.create(s.registration(owner)), "id", "AA"), "rawId", "AA")).Status)
	}
	register(owner, with(s.authenticator().create(s.registration(owner)), "name", "a\x00b")).Expect(400, "INVALID_REQUEST")
	verify(s.Browser(), with(key.assert(s.challenge()), "pendingToken", "a\x00b")).Expect(400, "INVALID_REQUEST")
	check.Equal(t, "passkeys", s.DB.Count("latch.passkeys"), 1)
}
